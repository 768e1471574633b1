"""Code that is built to be costly still gives its leads, and crashes nothing."""

import json
import sys

from support.harness import BUGS

PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
READER = "int number(int s) { char b[9]; recv(s, b, 8, 0); return atoi(b); }\nint table[9];\n"


def lead_lines(project, text):
    project.write({"a.c": READER + text})
    flows = project.json("look", "flows", "a.c", "--no-clang")["results"]
    return [flow["line"] - READER.count("\n") for flow in flows if flow.get("lead")]


def test_a_function_with_thousands_of_tainted_variables(project):
    body = "".join(f"int v{i} = n; if (v{i} == {i}) g(v{i});\n" for i in range(3000))
    text = f"void f(int s) {{\nint n = number(s);\n{body}table[n] = 1;\n}}\n"
    assert lead_lines(project, text) == [3003]


def test_a_chain_of_calls_deeper_than_any_stack(project):
    chain = "".join(f"int f{i}(int n) {{ return f{i + 1}(n); }}\n" for i in range(2000))
    text = "void g(int s) { int n = number(s); f0(n); table[n] = 1; }\n" + chain
    assert lead_lines(project, text) == [1]


def test_a_path_of_any_length_makes_a_lead(project):
    chain = "".join(f"void f{i}(char *c) {{ f{i + 1}(c); }}\n" for i in range(300))
    start = "void g(int s) { char c[99]; recv(s, c, 98, 0); f0(c); }\n"
    project.write({"a.c": start + chain + "void f300(char *c) { system(c); }\n"})
    [lead] = project.json("--model", "none", "--no-clang")["findings"]
    assert [lead["trace"][0]["line"], lead["trace"][-1]["line"]] == [1, 302]
    assert sum("not shown" in step["note"] for step in lead["trace"]) == 1


def test_leads_on_one_line_take_memory_in_line_with_it(project):
    def peak(count):
        routes = (f'app.get("/{i}",(q,r)=>{{eval(q.query.a)}});' for i in range(count))
        project.write({"a.js": 'const app=require("express")();' + "".join(routes) + "\n"})
        command = [BUGS, "--model", "none", "--no-cache", "-o", project.home / "record.json"]
        kilobytes = project.execute(sys.executable, "-c", PRINT_PEAK, *command).stdout
        assert len(json.loads(command[-1].read_text())["findings"]) == 1
        return int(kilobytes)

    assert peak(3200) < 4 * peak(800)


def test_functions_that_all_call_each_other(project):
    calls = "".join(f"n = f{i}(n);" for i in range(40))
    web = "".join(
        f"int f{i}(int n) {{ if (g()) return n; {calls} return n; }}\n" for i in range(40)
    )
    assert lead_lines(project, "void h(int s) { table[f0(number(s))] = 1; }\n" + web) == [1]


def test_a_cap_that_is_hit_is_reported(project):
    def warnings(count):
        values = "".join(f"int v{i} = number(s);\n" for i in range(count))
        project.write({"a.c": READER + f"void f(int s) {{\n{values}table[v{count - 1}] = 1;\n}}\n"})
        return project.json("--model", "none", "--no-clang")["warnings"]

    assert warnings(20) == []
    [warning] = warnings(550)
    assert "a.c:3 (too many untrusted values at once)" in warning


def test_a_value_that_is_not_followed_to_its_start_is_reported(project):
    chain = "".join(f"void f{i}(int n) {{ f{i + 1}(n + 1); }}\n" for i in range(70))
    ends = "void f70(int n) { table[n] = 1; }\nvoid h(int s) { f0(number(s)); }\n"
    project.write({"a.c": READER + ends + chain})
    [warning] = project.json("--model", "none", "--no-clang")["warnings"]
    assert "a.c:3 (one value comes too far)" in warning


def test_definitions_without_end_are_no_trouble(project):
    names = "#define A B + B\n#define B (A * A)\n#define C(x) C(x) + 1\ntypedef T U; typedef U T;\n"
    sums = "n = n + 1;\n" * 3000
    text = f"{names}void f(int s) {{ T b[A]; int n = number(s);\n{sums}b[C(n)] = table[n]; }}\n"
    assert set(lead_lines(project, text)) == {3006}
