"""Every format, rendered from one saved record whose texts are hostile."""

import json
import re
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from support.model_server import ModelServer, Reply
from support.samples import HOSTILE_PATH, HOSTILE_TEXT, hostile_record, reviewer, three_files

FORMATS = ["text", "markdown", "json", "sarif", "html", "github", "gitlab"]


@pytest.fixture
def saved(project):
    return hostile_record(project)


def render(project, record, form, *words, **options):
    return project.run("report", record, "--format", form, *words, **options).stdout


def test_no_format_lets_text_steer_a_terminal_or_a_runner(project, saved):
    outputs = [render(project, saved, form, "-v") for form in FORMATS if form != "github"]
    live = project.run("-v", "--no-clang")
    outputs += [live.stdout, live.stderr, project.run("--rank-only", "--no-clang").stdout]
    outputs.append(project.run("look", "grep", "memcpy").stdout)
    for output in outputs:
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", output)
        assert not re.search(r"^\s*::|##\[", output, re.MULTILINE)


def test_markdown_stays_text(project, saved):
    parser = MarkdownIt("commonmark", {"html": True}).enable("table")
    tokens = parser.parse(render(project, saved, "markdown", "-v"))
    kinds = {child.type for token in tokens for child in [token, *(token.children or [])]}
    assert not kinds & {"html_block", "html_inline", "link_open", "image", "em_open"}
    assert sum(token.type == "td_open" for token in tokens) == 5
    assert sum(token.tag == "h2" for token in tokens) == 2


def test_annotations_are_one_line_each(project, saved):
    summary = project.home / "summary.md"
    summary.write_text("Earlier step\n")
    lines = render(project, saved, "github", env={"GITHUB_STEP_SUMMARY": str(summary)}).splitlines()
    assert len(lines) == 2 and lines[0].startswith("::notice title=bugs::1 bugs found")
    assert re.fullmatch(
        r"::error file=[^,:]+,line=18,endLine=18,title=Critical%3A [^,:]+::.*", lines[1]
    )
    assert "##[" not in lines[1] and "\x1b" not in lines[1]
    assert summary.read_text().startswith("Earlier step\n## CTF Security Audit")


def test_sarif_has_what_github_and_gitlab_need(project, saved):
    (run,) = json.loads(render(project, saved, "sarif"))["runs"]
    (rule,) = run["tool"]["driver"]["rules"]
    (result,) = run["results"]
    assert result["ruleId"] == rule["id"] == "out-of-bounds-write/critical"
    assert rule["properties"] == {
        "security-severity": "9.5",
        "tags": ["security", "external/cwe/cwe-787"],
    }
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    place = result["locations"][0]["physicalLocation"]
    assert unquote(place["artifactLocation"]["uri"]) == HOSTILE_PATH
    assert re.fullmatch(r"[\w%./~-]+", place["artifactLocation"]["uri"])
    assert "{{0}}" in result["message"]["text"] and "\\[link\\]" in result["message"]["text"]
    identity = json.loads(saved.read_text())["findings"][0]["id"]
    assert result["partialFingerprints"] == {"primaryLocationLineHash": identity}
    assert result["codeFlows"][0]["threadFlows"][0]["locations"]
    assert run["invocations"][0]["executionSuccessful"] and run["columnKind"]


def test_code_quality(project, saved):
    (issue,) = json.loads(render(project, saved, "gitlab"))
    assert issue["location"] == {"path": HOSTILE_PATH, "lines": {"begin": 18}}
    assert (issue["severity"], issue["check_name"]) == ("blocker", "out-of-bounds-write")


def test_a_saved_record_renders_as_the_run_did(project):
    project.write(three_files())
    names = ["a.txt", "a.md", "a.json", "a.sarif", "a.html", "github:a.log", "gitlab:a.cq"]
    with ModelServer(reviewer()) as server:
        project.run(*server.options(), *(f"--output={name}" for name in names))
    for form, name in zip(FORMATS, names, strict=True):
        written = (project.root / name.rpartition(":")[2]).read_text()
        assert render(project, "a.json", form) == written, form


def test_every_format_shows_an_incomplete_run(project):
    project.write(three_files())
    with ModelServer(lambda request: Reply(refusal=True)) as server:
        project.run(*server.options(), "-o", "a.json", status=3)
    for form in FORMATS:
        assert "refused" in render(project, "a.json", form, status=3), form


def test_a_report_decides_again_from_the_record(project, saved):
    assert json.loads(render(project, saved, "json"))["findings"][0]["title"] == HOSTILE_TEXT
    project.run("report", saved, "--fail-on", "critical", status=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"schema": 2}, "upgrade"),
        ({"schema": None}, "not a record"),
        ({"revision": "0abc"}, "different revisions"),
        ({"shard": {"index": 1, "count": 2, "plan": "x"}}, "different selections"),
        ({"findings": [{"verdict": "confirmd"}]}, 'did you mean "confirmed"'),
    ],
)
def test_a_record_that_does_not_fit_is_an_error(project, saved, change, message):
    other = json.dumps(json.loads(saved.read_text()) | change)
    assert message in project.run("report", saved, "-", stdin=other, status=2).stderr
