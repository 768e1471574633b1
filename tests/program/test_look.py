"""Each verb of `bugs look`."""

import pytest
from program.sample import DEVICES, SERVER, TOKEN
from support.model_server import ModelServer, call


@pytest.fixture
def server(project):
    return project.write(SERVER)


def text(project, *words):
    return project.run("--no-clang", "look", *words).stdout


def results(project, *words):
    return project.json("--no-clang", "look", *words)["results"]


def places(project, *words):
    found = results(project, *words)
    return [(each.get("kind"), f"{each['path']}:{each['line']}") for each in found]


def test_read_numbers_the_lines(server):
    assert text(server, "read", "src/names.c:2-3") == (
        "src/names.c:2-3\n2| {\n3|     return name[0] != '.';\n"
    )


@pytest.mark.parametrize(
    ("argument", "first", "last"),
    [("loop.c", 1, 16), ("./src/loop.c:14", 4, 16), ("src/loop.c:15-4000000000", 15, 16)],
)
def test_read_takes_loose_arguments(server, argument, first, last):
    (found,) = results(server, "read", argument)
    assert (found["path"], found["first_line"], found["last_line"]) == ("src/loop.c", first, last)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["read", "../home/note:1-2"], "not a file of this repository"),
        (["read", "link.c"], "link"),
        (["read", "src/names.c:9-10"], "ends at line 4"),
        (["read", "src/names.c:3-1"], "not a line or a range"),
        (["read", "names.c"], "old/names.c, src/names.c"),
        (["guards", "src/table.c"], "needs a line"),
        (["flows", "Makefile"], "not indexed"),
        (["grep", "store("], "backslash"),
        (["callers", "store --depth 99"], "give 1 to 5"),
        (["caller", "store"], 'did you mean "callers"'),
    ],
)
def test_a_bad_question_says_what_to_ask(server, words, advice):
    (server.home / "note").write_text("private\n")
    (server.root / "link.c").symlink_to(server.home / "note")
    server.write({"old/names.c": "int unused;\n"})
    result = server.run("--no-clang", "look", *words, status=2)
    assert advice in result.stderr
    assert "private" not in result.stdout + result.stderr


def test_def_shows_a_body_with_its_comment(server):
    shown = text(server, "def", "store")
    assert shown.startswith("src/table.c:5-12 store [function]\n5| /* The caller holds the lock.")
    assert shown.endswith("12| }\n")


def test_def_finds_what_is_no_function(server):
    assert places(server, "def", "MAX_NAME") == [("constant", "src/session.h:1")]
    assert places(server, "def", "session.slot") == [("field", "src/session.h:3")]
    assert "Nothing found" in text(server, "def", "other.slot")


def test_callers_climb_and_give_conditions(server):
    direct, above = results(server, "callers", "store", "--depth", "2")
    assert (direct["function"], direct["line"], direct["kind"]) == ("serve", 12, "exact")
    assert "WITH_TABLE" in direct["condition"]
    assert (above["function"], above["depth"]) == ("main", 2)


def test_callers_count_values_and_outside_functions(server):
    assert places(server, "callers", "src/loop.c:forget") == [("value", "src/loop.c:10")]
    assert places(server, "callers", "recv") == [("unresolved", "src/loop.c:8")]


def test_callees_name_what_did_not_resolve(server):
    shown = text(server, "callees", "serve")
    assert "src/loop.c:12 in serve [exact] -> store (src/table.c:6)" in shown
    assert "did not resolve: recv." in shown


def test_refs_pass_over_comments_and_strings(server):
    server.write({"src/log.c": '/* forget */\nchar *verb = "forget";\nint forgetful;\n'})
    assert places(server, "refs", "forget") == [
        ("definition", "src/loop.c:3"),
        ("use", "src/loop.c:10"),
    ]


def test_field_lists_writers_before_readers(server):
    assert places(server, "field", "slot") == [
        ("definition", "src/session.h:3"),
        ("write", "src/loop.c:3"),
        ("write", "src/loop.c:9"),
        ("read", "src/table.c:11"),
    ]
    assert places(server, "field", "session.slot", "--reads") == [("read", "src/table.c:11")]


def test_impls_of_methods_traits_and_slots(server):
    server.write(DEVICES)
    methods = results(server, "impls", "Device::poke")
    assert [each["function"] for each in methods] == ["Disk::poke", "Net::poke"]
    assert [each["name"] for each in results(server, "impls", "Device")] == ["Disk", "Net"]
    assert places(server, "impls", "session.on_close") == [("function", "src/loop.c:3")]


def test_guards_show_the_test_and_its_helper(server):
    found = places(server, "guards", "src/table.c:11")
    assert ("true", "src/table.c:8") in found
    assert ("in a helper", "src/names.c:3") in found


@pytest.mark.parametrize("place", ["src/table.c", "src/table.c:11", "src/loop.c:9"])
def test_flows_give_the_whole_path_wherever_they_are_met(server, place):
    flow = results(server, "flows", place)[0]
    steps = [(step["path"], step["line"]) for step in flow["trace"]]
    assert (steps[0], steps[-1]) == (("src/loop.c", 8), ("src/table.c", 11))
    assert (flow["kind"], flow["checked"]) == ("out-of-bounds-write", False)


def test_flows_without_a_sink_or_a_path(server):
    assert places(server, "flows", "src/loop.c:12")[0][1] == "src/loop.c:12"
    assert "unknown, not safe" in text(server, "flows", "src/names.c")


def test_grep_covers_build_files(server):
    assert places(server, "grep", "WITH_T.BLE") == [(None, "src/loop.c:11"), (None, "Makefile:1")]
    assert places(server, "grep", "WITH_TABLE", "--in", "*.c") == [(None, "src/loop.c:11")]


def test_grep_gives_up_on_a_catastrophic_pattern(project):
    project.write({"notes.txt": ("a" * 60 + "!\n") * 500, "a.c": "int b;\n"})
    assert "stopped early" in text(project, "grep", "^(a|aa)+$")


def test_credentials_are_neither_shown_nor_searchable(project):
    project.write({"a.c": f'void f(void) {{ login("{TOKEN}"); }}\n'})
    for words in (["read", "a.c"], ["def", "f"], ["grep", "login"], ["facts", "a.c"]):
        shown = text(project, *words)
        assert "login" in shown
        assert TOKEN[4:12] not in shown
    assert results(project, "grep", TOKEN[:8]) == []


def test_why_and_facts(server):
    assert text(server, "why", "src/loop.c").startswith("src/loop.c scores ")
    facts = text(server, "facts", "src/loop.c:9")
    assert "serve" in facts
    assert "function main" not in facts


def test_a_hunter_is_told_what_was_cut(project):
    project.write({"a.c": "int f(void) { return 0; }\n", "big.txt": "a line of text\n" * 9000})

    def script(request):
        steps = [call("read", arg="big.txt"), call("grep", arg="line")]
        return [*steps, call("report_findings", findings=[])][len(request.results)]

    with ModelServer(script) as model:
        project.run("--no-clang", *model.options())
    read, grep = (result.text for result in model.requests[-1].results)
    shown = read.count("| a line of text")
    assert f"go on with: read big.txt:{shown + 1}-9000" in read
    assert f"[{9000 - grep.count('a line of text')} more results cut" in grep
