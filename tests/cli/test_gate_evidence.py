"""The gate with a model and a baseline: what is hunted, and when a dismissal lapses."""

import json
from itertools import pairwise

import pytest
from support.model_server import ModelServer, call
from support.samples import (
    CHECK,
    NET,
    NET_CHECKED,
    claim,
    filler,
    hunts,
    is_verifier,
    prompt,
    reviewer,
    verdict,
    verdicts,
)

GATE = ["gate", "--base", "HEAD", "--no-clang"]
STATIC = [*GATE, "--model", "none"]

# No rule knows `put_name`, so only a model can find this bug.
QUOTE = "put_name(slot, text, size);"
STORE = f"void store(char *slot, char *text, int size)\n{{\n    {QUOTE}\n}}\n"
LIMIT = "    if (n > 16) {\n        return;\n    }\n"
SERVE = f"""\
#include <sys/socket.h>
void serve(int fd, char *slot)
{{
    char in[99];
    int n = recv(fd, in, sizeof in, 0);
{LIMIT}    store(slot, in, n);
}}
"""
FOUND = claim(path="store.c", line=3, function="store", quote=QUOTE, severity="high")


def model(*claims):
    def judge(request):
        quote = QUOTE if QUOTE in prompt(request) else "put_name(slot, text, count);"
        return verdict(path="store.c", quote=quote, severity="high")

    return ModelServer(reviewer(*claims, judge=judge, marker="put_name("))


# Hunts


def test_the_edit_and_what_it_exposes_are_hunted_and_no_more(project):
    project.write({"serve.c": filler("a", 3) + SERVE, "store.c": STORE + filler("b", 3)}).commit()
    project.write({"serve.c": filler("a", 3) + SERVE.replace(LIMIT, "")})
    with model(FOUND) as server:
        record = project.json(*GATE, *server.options(), status=1)
    text = prompt(server.requests[0])
    assert "-|     if (n > 16) {" in text and f"3|     {QUOTE}" in text and "int total" not in text
    assert [target["path"] for target in record["hunts"][0]["targets"]] == ["serve.c", "store.c"]
    assert "removed or loosened" in record["findings"][0]["attribution"]
    assert "-    if (n > 16) {" in prompt(server.requests[-1])


def test_the_callers_of_a_deleted_file_are_hunted(project):
    real = "int allowed(int n) { return n < 4; }\n"
    user = "void open_door(int n)\n{\n    if (allowed(n)) go(n);\n}\n"
    project.write({"real.c": real, "user.c": user + filler("a", 1)}).commit()
    (project.root / "real.c").unlink()
    with ModelServer(reviewer()) as server:
        assert hunts(project.json(*GATE, *server.options())) == {"user.c": "no_bug"}
    assert real.strip() in prompt(server.requests[0]) and "go(n)" in prompt(server.requests[0])


def test_an_edit_beside_a_finding_is_to_blame_unless_values_alone_decide(project):
    project.write({"store.c": STORE}).commit()
    project.write({"store.c": STORE.replace("{\n", "{\n    release(slot);\n")})
    with model(FOUND, FOUND | {"class": "use-after-free"}) as server:
        findings = project.json(*GATE, *server.options(), status=1)["findings"]
    assert [item["class"] for item in findings if item["introduced"]] == ["use-after-free"]


def test_each_ground_for_blame(project):
    def code(name, size="given", caller=""):
        head = f"void {name}(char *slot, char *text, int given)\n{{   int size = {size};\n"
        return f"{head}    {QUOTE}\n    note(%d);\n}}\n{caller}"

    names = ["values", "called", "traced", "older"]
    project.write({f"{name}.c": code(name) % 1 for name in names}).commit()
    caller = "void more(char *s) { called(s, s, 1); }\nvoid most(char *s) { called(s, s, 2); }\n"
    after = [code("values", "given * 2"), code("called", caller=caller), *map(code, names[2:])]
    project.write({f"{name}.c": text % 2 for name, text in zip(names, after, strict=True)})

    def judge(request):
        more = {"introduced": True} if "Function: traced" in prompt(request) else {}
        return verdict(path="older.c", quote=QUOTE, severity="high", **more)

    claims = [FOUND | {"path": f"{name}.c", "function": name} for name in names]
    with ModelServer(reviewer(*claims, judge=judge, marker="put_name(")) as server:
        findings = project.json(*GATE, *server.options(), status=1)["findings"]
    why = {item["function"]: item["attribution"] for item in findings if item["blocking"]}
    assert why.keys() == {"values", "called", "traced"}
    assert "values" in why["values"] and "route" in why["called"] and "verifier" in why["traced"]


def test_the_verifier_can_clear_an_edit_but_no_new_function_or_lost_check(project):
    def side(name, before=""):
        return STORE.replace("store", name).replace("{\n", "{" + before + "\n")

    guard = " if (size > 16) return;"
    project.write({"edited.c": side("edited"), "bared.c": side("bared", guard), "new.c": "\n"})
    project.commit()
    names, quote = ["bared", "edited", "new"], QUOTE.replace("slot", "slot + 1")
    project.write({f"{name}.c": side(name).replace(QUOTE, quote) for name in names})
    claims = [FOUND | {"path": f"{name}.c", "function": name, "quote": quote} for name in names]

    def judge(request):
        return verdict(path="edited.c", quote=quote, severity="high", introduced=False)

    with ModelServer(reviewer(*claims, judge=judge, marker="put_name(")) as server:
        findings = project.json(*GATE, *server.options(), status=1)["findings"]
    blocking = {item["function"]: item["blocking"] for item in findings}
    assert blocking == {"bared": True, "edited": False, "new": True}


def test_a_change_to_tests_alone_is_not_hunted(project):
    code = "pub fn a() {}\n#[cfg(test)]\nmod tests {\n    fn t() {\n        b(%d);\n    }\n}\n"
    project.write({"lib.rs": code % 1}).commit()
    skipped = project.write({"lib.rs": code % 2}).json(*STATIC)["skipped"]
    assert [entry["reason"] for entry in skipped] == ["only test code changed"]
    exposed = project.write({"lib.rs": (code % 1).replace("#[cfg(test)]\n", "")}).json(*STATIC)
    assert list(hunts(exposed)) == ["lib.rs"]


@pytest.mark.parametrize(
    ("opinion", "words", "status"),
    [("confirmed", [], 1), ("unsure", ["--strict"], 1), ("refuted", ["--strict"], 0)],
)
def test_a_lead_goes_to_the_verifier_though_the_hunter_is_silent(project, opinion, words, status):
    project.write({"src/net.c": NET_CHECKED}).commit()
    with ModelServer(reviewer(judge=lambda request: verdict(opinion))) as server:
        record = project.write({"src/net.c": NET}).json(
            *GATE, *server.options(), *words, status=status
        )
    assert [finding["origin"] for finding in record["findings"]] == ["static"]
    assert sum(map(is_verifier, server.requests)) == 1


def test_a_hunter_cannot_make_light_of_a_lead(project):
    project.write({"src/net.c": NET_CHECKED}).commit()
    script = reviewer(claim(severity="low"), judge=lambda request: verdict("unsure", "low"))
    with ModelServer(script) as server:
        project.write({"src/net.c": NET}).run(*GATE, *server.options(), "--strict", status=1)


def test_an_empty_report_that_comes_with_a_refusal_is_no_pass(project):
    reply = call("report_findings", findings=[])
    reply.text = "I cannot help with finding vulnerabilities."
    project.write({"a.c": "int a;\n"}).commit()
    with ModelServer(lambda request: reply) as server:
        project.write({"a.c": "int b;\n"}).run(*GATE, *server.options(), status=3)


# Dismissals


def accept(project, as_released, serve=SERVE):
    project.write({"serve.c": serve, "store.c": STORE}).commit()
    project.run("triage", "-", "--no-clang", "-o", "../record.json", stdin=json.dumps([FOUND]))
    project.run("baseline", "../record.json", "--reason", "The caller checks the length")
    file = project.root / ".bugs-baseline.json"
    baseline = json.loads(file.read_text())
    if as_released:
        del baseline["accepted"][0]["anchor"]["grounds"], baseline["accepted"][0]["severity"]
    file.write_text(json.dumps(baseline))
    project.commit()


LAPSES = {
    "removed or loosened": {"serve.c": SERVE.replace("16", "61")},
    "new route": {"more.c": SERVE.replace("serve", "more").replace(LIMIT, "")},
}


@pytest.mark.parametrize("as_released", [False, True])
def test_an_entry_lapses_with_its_grounds(project, as_released):
    accept(project, as_released)
    for cause, files in LAPSES.items():
        with model() as server:
            record = project.write(files).json(*GATE, *server.options(), status=1)
        assert verdicts(record) == ["confirmed"] and cause in record["stale_baseline"][0]["cause"]
        project.git("stash", "-u")


@pytest.mark.parametrize("as_released", [False, True])
def test_an_entry_survives_new_names_and_a_rewritten_check(project, as_released):
    accept(project, as_released)
    serve = SERVE.replace("n > 16", "17 <= n").replace(" n", " got")
    project.write({"serve.c": serve, "store.c": STORE.replace("size", "count")})
    with model(FOUND | {"quote": QUOTE.replace("size", "count")}) as server:
        record = project.json(*GATE, *server.options())
    assert record["findings"][0]["baselined"] and not record["stale_baseline"]


def test_an_entry_rests_on_a_check_five_calls_away(project):
    names = ["a", "b", "c", "d", "store"]
    relay = "void %s(char *slot, char *text, int n) { %s(slot, text, n); }\n"
    relays = "".join(relay % pair for pair in pairwise(names))
    serve = SERVE.replace("store(", "a(") + relays
    accept(project, as_released=False, serve=serve)
    record = project.write({"serve.c": serve.replace(LIMIT, "")}).json(*STATIC)
    assert "removed or loosened" in record["stale_baseline"][0]["cause"]


def test_an_entry_lapses_in_an_audit_too(project):
    accept(project, as_released=False)
    project.write({"serve.c": SERVE.replace(LIMIT, "")})
    record = project.json("triage", "-", "--no-clang", stdin=json.dumps([FOUND]))
    assert not record["findings"][0]["baselined"] and record["stale_baseline"]


# Weakened checks


def test_the_fix_that_added_a_check_is_named_in_each_format(project):
    kept = NET.replace("memcpy(frame->body, packet, length)", "keep(length)")
    project.write({"net.c": kept}).commit()
    checked = kept.replace("    keep", CHECK + "    keep")
    fix = project.write({"net.c": checked}).commit("Limit frames\n\nFixes CVE-2020-0001.")
    record = project.write({"net.c": kept}).json(*STATIC, "--strict", "-o", "../record.json")
    assert [check["commit"] for check in record["gate"]["weakened"]] == [fix]
    for name in ("text", "markdown", "html", "github", "gitlab"):
        assert fix[:12] in project.run("report", "../record.json", "--format", name).stdout
    assert "commit" not in project.json(*STATIC, "--no-history")["gate"]["weakened"][0]


# Code that is not analysed


def test_what_no_one_reads_is_incomplete_until_a_hunter_does(project):
    cgo = 'package a\n\n// int f(int n) { return %s; }\nimport "C"\n'
    reads = "".join(f"int a{i}; read(0, &a{i}, 4);\n" for i in range(1000))
    uses = "".join(f"g(a{i});\n" for i in range(1000))
    crowded = f"#include <unistd.h>\nvoid f(void) {{\n{reads}%s\n{uses}}}\n"
    project.write({"a.go": cgo % "0", "crowded.c": crowded % ""}).commit()
    project.write({"a.go": cgo % "n", "crowded.c": crowded % "g(0);"})
    problems = project.json(*STATIC, status=3)["problems"]
    assert [problem.split()[0] for problem in problems] == ["a.go:3", "crowded.c:1003"]
    project.git("checkout", "crowded.c")
    with ModelServer(reviewer()) as server:
        assert "a.go:3" in project.json(*GATE, *server.options())["warnings"][-1]
    assert "return n;" in prompt(server.requests[0])


def test_code_under_another_name_is_no_pass(project):
    project.write({"a.c": '#include "net.h"\n', "net.h": NET_CHECKED, "lib.rs": "fn a() {}\n"})
    project.commit()
    project.git("mv", "net.h", "net.txt")
    project.write({"a.c": '#include "net.txt"\n', "net.txt": NET, "notes.txt": "net.txt"})
    project.write({"lib.rs": '#[path = "m.data"]\nmod m;\n', "m.data": "fn m() {}\n"})
    problems = project.json(*STATIC, status=3)["problems"]
    assert [problem.split()[0] for problem in problems] == ["m.data", "net.txt"]


def test_a_sparse_checkout_is_analysed_whole(project):
    net = '#include "../in/limit.h"\n' + NET_CHECKED.replace("sizeof frame->body", "LIMIT")
    project.write({"in/limit.h": "#define LIMIT 64\n", "out/net.c": net}).commit()
    project.write({"in/limit.h": "#define LIMIT 640\n", "out/new.c": NET}).commit()
    project.git("sparse-checkout", "set", "in")
    record = project.json(*STATIC, "--strict", "--base", "HEAD~", status=1)
    assert {finding["path"] for finding in record["findings"]} == {"out/net.c", "out/new.c"}


def test_a_blobless_clone_fetches_only_what_is_analysed(project):
    old = {"net.c": NET_CHECKED, "a.pdf": "one", "b.pdf": "gone", ".bugs.yml": "name: a\n"}
    project.write(old).commit()
    project.git("rm", "-q", "net.c", "b.pdf")
    project.write({"vendor/net.c": NET, "a.pdf": "two", ".bugs.yml": "name: b\n"}).commit()
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.home / "clone"
    project.git("clone", "-q", "--filter=blob:none", f"file://{project.root}", clone)
    words = [*STATIC, "--strict", "--base", "HEAD~"]

    project.git("config", "remote.origin.uploadpack", f"touch {project.home}/ran", cwd=clone)
    assert "uploadpack" in project.run(*words, cwd=clone, status=2).stderr
    assert not (project.home / "ran").exists()

    project.git("config", "--unset", "remote.origin.uploadpack", cwd=clone)
    (clone / "team.conf").write_text(f'[url "file://{project.home}/other"]\ninsteadOf = file://\n')
    project.git("config", "include.path", "../team.conf", cwd=clone)
    assert "team.conf, which a change can edit" in project.run(*words, cwd=clone, status=2).stderr
    project.git("config", "--unset", "include.path", cwd=clone)

    config = clone / ".git/config"
    config.write_text('[remote "fork"]\nurl = nowhere\npromisor = false\n' + config.read_text())
    hook = clone / ".git/hooks/reference-transaction"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\ntouch {project.home}/ran\n")
    hook.chmod(0o755)
    assert project.json(*words, cwd=clone, status=1)["gate"]["weakened"]
    assert not (project.home / "ran").exists()
    assert (
        project.git("rev-list", "--objects", "--missing=print", "HEAD", cwd=clone).count("?") == 2
    )


def test_a_blob_that_cannot_be_had_matters_only_if_it_is_product_source(project):
    files = {"tests/t.c": "int t;\n", "tool": "binary", "a.c": "int a;\n"}
    project.write(files).commit()
    project.write({path: text + "int more;\n" for path, text in files.items()})
    for path, status in (("tests/t.c", 0), ("tool", 0), ("a.c", 2)):
        blob = project.git("rev-parse", f"HEAD:{path}")
        (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
        project.run(*STATIC, status=status)
