"""The gate, on real git repositories."""

import json
import shlex

import pytest
from support.harness import BUGS
from support.model_server import ModelServer, Reply
from support.samples import (
    CHECK,
    NET,
    NET_CHECKED,
    OVERFLOW,
    claim,
    filler,
    hunts,
    is_verifier,
    prompt,
    report,
    reviewer,
    verdict,
    verdicts,
)

STATIC = ["gate", "--model", "none", "--no-clang"]


def branch_off(project, files):
    project.write(files).commit("Base")
    project.git("switch", "-q", "-c", "topic")
    return project


@pytest.fixture
def safe(project):
    return branch_off(project, {"src/net.c": NET_CHECKED, "src/math.c": filler("math", 2)})


@pytest.fixture
def server():
    with ModelServer(reviewer(claim())) as running:
        yield running


def gate(project, server, *words, **options):
    return project.json("gate", "--no-clang", *server.options(), *words, **options)


def skipped(record):
    return {entry["path"]: entry["reason"] for entry in record["skipped"]}


# What blocks


def test_a_removed_check_blocks_and_the_brief_shows_it(safe, server):
    safe.write({"src/net.c": NET}).commit()
    record = gate(safe, server, status=1)
    assert hunts(record) == {"src/net.c": "found"}
    assert record["findings"][0]["introduced"] and record["findings"][0]["blocking"]
    assert "if (length > sizeof frame->body) {" in prompt(server.requests[0])
    assert prompt(server.requests[0]) in safe.run("brief", "--base", "main", "--no-clang").stdout
    assert [item["kind"] for item in record["gate"]["surface"]] == ["unchecked flow"]


def test_a_check_moved_past_its_use_blocks(safe, server):
    safe.write({"src/net.c": NET.replace(OVERFLOW + "\n", OVERFLOW + "\n" + CHECK)})
    assert gate(safe, server, status=1)["findings"][0]["introduced"]


@pytest.mark.parametrize(
    "edited",
    [
        filler("extra", 1) + NET,
        NET.replace("    return 0;", '    printf("%d", length);\n    return 0;'),
        NET.replace(OVERFLOW, "memcpy(frame->body,\n packet, length);") + filler("extra", 1),
    ],
    ids=["elsewhere", "same function", "reformatted"],
)
def test_an_older_bug_is_shown_and_does_not_block(project, server, edited):
    branch_off(project, {"src/net.c": NET}).write({"src/net.c": edited})
    text = project.run("gate", *server.options()).stdout
    assert "(older than this change)" in text and "Gate: passed" in text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#define LIMIT 64\n", "#define LIMIT 640\n"),
        ("int fits(int n) { return n <= 64; }\n", "int fits(int n) { return n <= 640; }\n"),
    ],
    ids=["constant", "validator"],
)
def test_a_change_elsewhere_can_expose_a_bug(project, before, after):
    test = "length > LIMIT" if "LIMIT" in before else "!fits(length)"
    net = '#include "limit.h"\n' + NET_CHECKED.replace("length > sizeof frame->body", test)
    branch_off(project, {"src/net.c": net, "src/limit.h": before}).write({"src/limit.h": after})
    with ModelServer(reviewer(claim(), marker="")) as server:
        assert gate(project, server, status=1)["findings"][0]["path"] == "src/net.c"


def test_the_threshold_comes_from_the_flag_or_the_base(project):
    branch_off(project, {".bugs.yml": "gate: {fail_on: medium}\n"}).write({"src/net.c": NET})
    with ModelServer(reviewer(claim(), judge=lambda r: verdict(severity="medium"))) as server:
        assert gate(project, server, status=1)["policy"]["fail_on"] == "medium"
        gate(project, server, "--fail-on", "high")


PING = """import os
from flask import request
def ping():
    host = request.args["host"]
    os.system("ping " + host)
"""


def test_a_second_bug_beside_an_old_one_blocks(project):
    branch_off(project, {"a.py": PING}).write({"a.py": PING + '    os.system("rm " + host)\n'})
    findings = project.json(*STATIC, "--strict", status=1)["findings"]
    assert [(item["line"], item["blocking"]) for item in findings] == [(5, False), (6, True)]


def test_an_earlier_gate_excuses_no_new_flow(project):
    branch_off(project, {"a.py": PING}).write({"a.py": PING + "    print(1)\n"})
    assert project.json(*STATIC, "--strict") == project.json(*STATIC, "--strict")
    checked = PING.replace("    os.", "    if host not in HOSTS: return\n    os.")
    project.write({"a.py": checked}).commit()
    project.write({"a.py": PING}).run(*STATIC, "--strict", "--base", "HEAD", status=1)


def test_the_base_says_the_same_on_one_core_and_on_two(project):
    other = PING.replace("ping", "trace")
    checked = other.replace("    os.", "    if host not in HOSTS: return\n    os.")
    branch_off(project, {"a.py": PING, "b.py": checked})
    project.write({"a.py": PING + "    print(1)\n", "b.py": other})
    one, two = (project.json(*STATIC, "--strict", "-j", cores, status=1) for cores in "12")
    assert one == two
    assert {item["path"]: item["introduced"] for item in one["findings"]} == {
        "a.py": False,
        "b.py": True,
    }


def test_a_static_gate_scores_a_file_as_the_map_does(safe):
    safe.write({"src/net.c": NET})
    mapped = safe.json("--rank-only", "--no-clang", "--no-history")["files"]
    [gated] = safe.json(*STATIC)["files"]
    assert gated["score"] == next(file["score"] for file in mapped if file["path"] == "src/net.c")


def test_a_lead_outside_the_scope_does_not_block(project):
    branch_off(project, {"lib/b.py": "b = 1\n"}).write({"src/a.py": PING})
    assert project.json(*STATIC, "--strict", "lib")["findings"] == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.c", "char c = ' ';\n", "char c = '\t';\n"),
        ("a.c", "#define F(x) x\n", "#define F (x) x\n"),
        ("A.java", "class A { // a\n}\n", "class A { // a \\u000a int b;\n}\n"),
    ],
    ids=["character", "macro", "escape"],
)
def test_what_only_looks_like_layout_is_hunted(project, path, before, after):
    branch_off(project, {path: before}).write({path: after})
    assert list(hunts(project.json(*STATIC))) == [path]


def test_source_that_becomes_unreadable_is_no_pass(project):
    branch_off(project, {"tool": "#!/usr/bin/python3\na = 1\n", "a.py": "a = 1\n"})
    project.write({"tool": PING, "hidden.txt": PING})
    (project.root / "a.py").unlink()
    (project.root / "a.py").symlink_to("hidden.txt")
    problems = project.json(*STATIC, status=3)["problems"]
    assert [problem.split()[0] for problem in problems] == ["a.py", "tool"]


def test_a_changed_line_that_did_not_parse_is_named(project):
    code = "void f(int a) {\nif (a) {\n%s}\n}\n"
    branch_off(project, {"a.c": code % ""}).write({"a.c": code % "g(a <| @);\n"})
    result = project.run(*STATIC, status=3)
    assert "a.c:3 was changed and could not be parsed" in result.stdout
    assert "only in part" in result.stdout


def test_a_value_that_comes_too_far_to_be_judged_is_no_pass(project):
    chain = "".join(f"void f{i}(int n) {{ f{i + 1}(n + 1); }}\n" for i in range(70))
    start = "void h(int s) { int n; recv(s, &n, 4, 0); f0(%s); }\n"
    far = "int table[9];\nvoid f70(int n) { table[n] = 1; }\n" + chain
    branch_off(project, {"a.c": start % "0", "far.c": far}).write({"a.c": start % "n"})
    [problem] = project.json(*STATIC, status=3)["problems"]
    assert "far.c:2" in problem
    assert "hit a limit" in problem


def test_a_verdict_without_evidence_is_no_pass_and_is_not_kept(safe, server):
    safe.write({"src/net.c": NET})
    with ModelServer(reviewer(claim(), judge=lambda r: verdict(quote="invented();"))) as careless:
        assert verdicts(gate(safe, careless, status=3)) == ["unverified"]
    assert verdicts(gate(safe, server, status=1)) == ["confirmed"]


@pytest.mark.parametrize(
    "answer",
    [
        'I will not. An empty report would be {"findings": []}, but I did not read it.',
        '{"findings": [], "error": "I could not read the file"}',
        '{"findings": ["an overflow at net.c:18", {}]}',
        'There is a buffer overflow at src/net.c:18, in the copy. {"findings": []}',
    ],
    ids=["refusal", "error", "no claims", "told in prose"],
)
def test_an_answer_that_is_no_review_is_no_pass(safe, answer):
    with ModelServer(lambda request: answer) as server:
        assert hunts(gate(safe.write({"src/net.c": NET}), server, status=3)) == {
            "src/net.c": "incomplete"
        }
    assert len(server.requests) > 1


# Reruns


def test_a_pushed_bug_blocks_and_a_cached_one_still_does(safe, server):
    safe.write({"src/math.c": filler("math", 3)}).commit()
    gate(safe, server)
    safe.write({"src/net.c": NET}).commit()
    gate(safe, server, status=1)
    paid = len(server.requests)
    gate(safe, server, status=1)
    assert len(server.requests) == paid


@pytest.mark.parametrize("opinion", ["confirmed", "unsure", "refuted"])
@pytest.mark.slow
def test_a_trivial_commit_cannot_reroll_a_finding_away(safe, server, opinion):
    safe.write({"src/net.c": NET}).commit()
    gate(safe, server, status=1)
    server.script = reviewer(judge=lambda request: verdict(opinion, severity="low"))
    for functions in (1, 2):
        safe.write({"src/net.c": filler("pad", functions) + NET}).commit()
        (finding,) = gate(safe, server, status=1)["findings"]
        assert (finding["verdict"], finding["severity"]) == ("confirmed", "critical")


def test_a_real_fix_clears_a_remembered_finding(project, server):
    branch_off(project, {"README": ""}).write({"src/net.c": NET}).commit()
    gate(project, server, status=1)
    project.write({"src/net.c": NET_CHECKED}).commit()
    server.script = reviewer(judge=lambda r: verdict("refuted", quote=CHECK.splitlines()[0]))
    assert verdicts(gate(project, server)) == ["rejected"]
    assert verdicts(gate(project, server)) == []


# Nothing in the change exempts it


@pytest.mark.parametrize(
    "extra",
    [
        {".bugs.yml": "exclude: [src]\ngate: {fail_on: never}\n"},
        {".bugs.yml": "not: [valid\n"},
        {".gitattributes": "*.c -diff linguist-generated\n", ".gitignore": "src/\n"},
        {"src/net.c": "/* Code generated by a tool. DO NOT EDIT. @generated */\n" + NET},
    ],
    ids=["configuration", "broken configuration", "attributes", "marker"],
)
def test_a_change_cannot_exempt_itself(safe, server, extra):
    safe.write({"src/net.c": NET} | extra).commit()
    assert verdicts(gate(safe, server, status=1)) == ["confirmed"]


def test_moving_a_file_into_vendor_does_not_hide_it(safe, server):
    (safe.root / "vendor").mkdir()
    safe.git("mv", "src/net.c", "vendor/net.c")
    safe.write({"vendor/net.c": NET}).commit()
    assert gate(safe, server, status=1)["findings"][0]["path"] == "vendor/net.c"


def test_the_bases_rules_hold_for_a_moved_file_and_for_one_that_calls_itself_generated(project):
    rules = "rules:\n  sinks:\n    - {call: launch, at: 1, class: command-injection}\n"
    idle = PING.replace("os.system(", "print(")
    branch_off(project, {".bugs.yml": rules, "a.py": idle})
    (project.root / "tests").mkdir()
    project.git("mv", "a.py", "tests/a.py")
    launches = PING.replace("os.system(", "launch(")
    marked = "# Code generated by a tool. DO NOT EDIT.\n" + launches.replace("ping", "pong")
    project.write({".bugs.yml": "name: a\n", "tests/a.py": launches, "b.py": marked}).commit()
    findings = project.json(*STATIC, "--strict", status=1)["findings"]
    assert {item["path"] for item in findings if item["blocking"]} == {"tests/a.py", "b.py"}


def test_a_baseline_counts_only_from_the_base(safe, server):
    safe.write({"src/net.c": NET}).commit()
    gate(safe, server, "-o", "../record.json", status=1)
    safe.run("baseline", "../record.json", "--reason", "Trust me")
    safe.commit()
    gate(safe, server, status=1)
    safe.git("switch", "-q", "main")
    safe.git("checkout", "topic", "--", ".bugs-baseline.json")
    safe.commit()
    safe.git("switch", "-q", "topic")
    safe.git("rebase", "-q", "main")
    assert gate(safe, server)["findings"][0]["baselined"]


def test_the_repositorys_own_programs_never_run(safe):
    trap = f"touch {safe.home}/ran; cat"
    safe.write({".gitattributes": "* filter=a=b diff=trap\n"}).commit()
    for key in ("filter.a=b.clean", "diff.trap.textconv", "diff.external", "core.fsmonitor"):
        safe.git("config", key, trap)
    safe.git("config", "filter.a=b.required", "true")
    safe.write({"src/net.c": NET, "src/math.c": filler("math", 2)})
    assert list(hunts(safe.json(*STATIC))) == ["src/net.c"]
    safe.json(*STATIC, "--staged")
    assert not (safe.home / "ran").exists()


# Every path is accounted for


def test_every_touched_path_is_hunted_or_has_a_reason(project, server):
    same = {"old.c": filler("old", 1), "gone.c": "int gone;\n", "style.py": "if a:\n  b()\n"}
    branch_off(project, same | {"indent.py": "if a:\n    b()\n    c()\n", "stale.c": "int s;\n"})
    project.git("mv", "old.c", "new.c")
    project.git("rm", "-q", "gone.c")
    (project.root / "link.c").symlink_to("new.c")
    hunted = {
        "table.inc": "int table[] = {1, 2};\n",
        "x.hpp": "class X {};\n",
        "build.rs": "fn main() {}\n",
        "tool": "#!/usr/bin/env python3\nprint(1)\n",
        "données/a b.c": "int a;\n",
        "indent.py": "if a:\n    b()\nc()\n",
    }
    others = {"style.py": "# Note.\nif  a:\n    b( )\n", "README.md": "x", "tests/t.c": "int t;\n"}
    project.write(hunted | others).commit()
    project.write({"stale.c": "int s;\n"})
    record = gate(project, server, "--top", "1")
    assert hunts(record) == dict.fromkeys(hunted, "no_bug")
    assert skipped(record) == {
        "README.md": "not source code in a supported language",
        "gone.c": "deleted",
        "link.c": "a symbolic link",
        "new.c": "renamed, with the same code",
        "style.py": "only comments or whitespace changed",
        "tests/t.c": "test code",
    }


def test_nothing_to_audit_does_not_read_as_clean(safe, server):
    safe.write({"README.md": "Hello"})
    text = safe.run("gate", *server.options()).stdout
    assert "Gate: nothing to audit." in text and "passed" not in text
    assert not server.requests


def test_a_source_file_that_cannot_be_parsed_is_incomplete(safe):
    safe.write({"src/blob.c": bytes(range(256)) * 8})
    assert "src/blob.c was changed but not hunted" in safe.run(*STATIC, status=3).stdout


def test_a_refusal_is_not_a_pass(safe):
    safe.write({"src/net.c": NET})
    with ModelServer(lambda request: Reply(refusal=True)) as server:
        assert "not a pass" in safe.run("gate", *server.options(), status=3).stdout


@pytest.mark.slow
def test_a_huge_change_is_read_to_its_end(project, server):
    files = {f"src/a{n:02}.c": filler(f"a{n}", 48) for n in range(29)}
    branch_off(project, {"README": ""}).write(files | {"src/net.c": filler("z", 48) + NET})
    record = gate(project, server, status=1)
    assert sum(file["lines"] for file in record["files"]) > 25000
    assert len(record["hunts"]) == 30 and record["complete"]


def test_the_surface_is_reported_with_no_model(project):
    view = "from flask import Flask\napp = Flask(__name__)\n\n\ndef show(name):\n    return 1\n"
    old = "fn old(p: *const u8) -> u8 {\n    unsafe { *p }\n}\n"
    branch_off(project, {"lib.rs": old, "app.py": view})
    project.write(
        {
            "lib.rs": 'extern "C" {\n    fn c();\n}\nfn new() {\n    unsafe { let _ = 1; }\n}\n'
            + old,
            "app.py": view.replace("def show", '@app.route("/<name>")\ndef show'),
            "net.c": NET,
        }
    )
    record = project.json(*STATIC)
    places = {(item["kind"], item["path"], item["line"]) for item in record["gate"]["surface"]}
    assert {("unsafe", "lib.rs", 5), ("ffi", "lib.rs", 1)} <= places
    assert {("entry point", "app.py", 6), ("unchecked flow", "net.c", 18)} <= places
    assert max(line for _, path, line in places if path == "lib.rs") < 7
    project.run(*STATIC, "--strict", status=1)
    assert "--model none" in project.run("gate", status=2).stderr


# git


def test_staged_content_is_audited_and_not_the_working_tree(safe, server):
    safe.write({"src/net.c": NET}).git("add", ".")
    safe.write({"src/net.c": NET_CHECKED, "src/math.c": "int edited;\n", "untracked.c": "int u;\n"})
    record = gate(safe, server, "--staged", status=1)
    assert hunts(record) == {"src/net.c": "found"} and record["findings"][0]["line"] == 18


@pytest.mark.parametrize("words", [["--staged"], []])
def test_a_first_commit(project, server, words):
    project.write({"src/net.c": NET}).git("init", "-q")
    project.git("add", ".")
    assert verdicts(gate(project, server, *words, status=1)) == ["confirmed"]


def test_a_linked_worktree_from_a_subfolder(safe):
    linked = safe.home / "linked"
    safe.git("worktree", "add", "-q", "-b", "other", linked)
    (linked / "src/net.c").write_text(NET)
    (linked / "docs").mkdir()
    record = safe.json(*STATIC, cwd=linked / "docs")
    assert (record["root"], list(hunts(record))) == (str(linked), ["src/net.c"])


def test_merging_the_base_in_adds_nothing_to_the_change(safe):
    safe.write({"mine.c": "int mine;\n"}).commit()
    safe.git("switch", "-q", "main")
    safe.write({"theirs.c": "int theirs;\n"}).commit()
    safe.git("switch", "-q", "topic")
    assert list(hunts(safe.json(*STATIC))) == ["mine.c"]
    safe.git("merge", "-q", "--no-edit", "main")
    assert list(hunts(safe.json(*STATIC))) == ["mine.c"]


def test_a_submodule_is_listed_even_if_told_to_be_ignored(safe):
    safe.write({".gitmodules": '[submodule "dep"]\n\tpath = dep\n\turl = ./dep\n\tignore = all\n'})
    safe.git("add", ".")
    safe.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},dep")
    (safe.root / "dep").mkdir()
    assert "submodule" in skipped(safe.json(*STATIC, "--staged"))["dep"]
    safe.git("commit", "-q", "-m", "Add")
    assert "submodule" in skipped(safe.json(*STATIC))["dep"]


def clone(project, *options):
    project.git("clone", "-q", *options, f"file://{project.root}", project.home / "clone")
    return project.home / "clone"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], []),
        ([], ["--base", "origin/main"]),
        (["--no-single-branch"], ["--base", "origin/main"]),
    ],
)
def test_a_shallow_clone_says_what_to_fetch(safe, server, options, words):
    safe.write({"src/net.c": NET}).commit()
    folder = clone(safe, "--depth", "1", *options)
    result = safe.run("gate", *server.options(), *words, cwd=folder, status=2)
    assert "git fetch --unshallow" in result.stderr and not server.requests


def test_a_missing_base_or_repository_is_an_error(safe):
    assert "git fetch" in safe.run(*STATIC, "--base", "mian", status=2).stderr
    assert "git work tree" in safe.run(*STATIC, cwd=safe.home, status=2).stderr


def test_the_base_of_a_pull_request_is_found_in_ci(safe):
    fork = safe.git("rev-parse", "HEAD")
    safe.write({"src/net.c": NET}).commit()
    safe.git("switch", "-q", "-c", "merge", "main")
    safe.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    folder = clone(safe, "--depth", "2")
    for variables in ({"GITHUB_BASE_REF": "main"}, {"CI_MERGE_REQUEST_DIFF_BASE_SHA": fork}):
        assert list(hunts(safe.json(*STATIC, cwd=folder, env=variables))) == ["src/net.c"]


# Shards


@pytest.mark.slow
def test_four_shards_under_gnu_parallel_equal_one_run(project):
    project.write({f"part{n}/net.c": NET + filler(f"f{n}") for n in range(7)})

    def script(request):
        text = prompt(request)
        if is_verifier(request):
            return verdict(path="part0/net.c")
        own = next(n for n in range(7) if f"int f{n}_0(" in text)
        return report(claim(path=f"part{own}/net.c"), claim(path="part0/net.c"))

    with ModelServer(script) as server:
        options = [*server.options(), "--no-clang", "--no-cache"]
        whole = project.json(*options)
        command = shlex.join([str(BUGS), *options]) + " --shard {}/4 -o ../{}.json"
        project.execute("parallel", "--will-cite", command, ":::", 1, 2, 3, 4)
    shards = [project.root.parent / f"{n}.json" for n in (1, 2, 3, 4)]
    assert [len(json.loads(shard.read_text())["hunts"]) for shard in shards] == [2, 2, 2, 1]
    merged = project.json("report", *shards[::-1])
    for member in ("findings", "files", "coverage", "complete"):
        assert merged[member] == whole[member]
    assert "shard 4/4 is missing" in project.run("report", *shards[:3], shards[0], status=3).stdout


def test_shards_that_saw_different_things_make_no_whole(project):
    project.write({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    with ModelServer(reviewer()) as server:
        project.run(*server.options(), "--shard", "1/2", "-o", "../1.json")
    project.run("--shard", "2/2", "-o", "../2.json")
    assert (
        "its run had no model" in project.run("report", "../1.json", "../2.json", status=3).stdout
    )
    project.write({"b.py": "b = 22\n"}).run("--shard", "2/2", "-o", "../2.json")
    assert "same code" in project.run("report", "../1.json", "../2.json", status=2).stderr
