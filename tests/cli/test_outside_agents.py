"""brief, answers, verifier briefs and verdicts: a whole audit with no model of our own."""

import json

import pytest
from support.model_server import ModelServer
from support.samples import claim, hunts, prompt, reviewer, three_files, verdict, verdicts


@pytest.fixture
def answered(project):
    project.write(three_files())
    project.run("brief", "-o", project.home / "briefs")
    (project.home / "answers").mkdir()
    for brief in (project.home / "briefs").iterdir():
        findings = [claim()] if "int read_frame(" in brief.read_text() else []
        answer = {"brief": brief.stem, "findings": findings}
        (project.home / "answers" / f"{brief.stem}.json").write_text(json.dumps(answer))
    return project


def test_briefs_are_exactly_what_is_sent(answered):
    with ModelServer(reviewer()) as server:
        answered.run(*server.options())
    sent = {f"{request.system}\n{prompt(request)}" for request in server.requests}
    assert sent == {brief.read_text() for brief in (answered.home / "briefs").iterdir()}


def test_the_report_is_that_of_a_direct_audit(answered):
    home = answered.home
    answered.run("triage", home / "answers", "--verifier-briefs", home / "checks")
    (check,) = (home / "checks").iterdir()
    assert "disprove" in check.read_text()
    (home / "verdicts").mkdir()
    (home / "verdicts" / f"{check.stem}.json").write_text(verdict().calls[0].json)
    markdown = ["--format", "markdown"]
    outside = answered.run("triage", home / "answers", "--verdicts", home / "verdicts", *markdown)
    with ModelServer(reviewer(claim())) as server:
        direct = answered.run(*server.options(), *markdown).stdout
    cost = direct[direct.index("### Cost") : direct.index("### Coverage")]
    assert outside.stdout == direct.replace(cost, "")


def test_a_missing_answer_or_verdict_is_incomplete(answered):
    home = answered.home
    (home / "verdicts").mkdir()
    record = answered.json("triage", home / "answers", "--verdicts", home / "verdicts", status=3)
    assert verdicts(record) == ["unverified"]
    next(path for path in (home / "answers").iterdir() if "math" in path.name).unlink()
    assert hunts(answered.json("triage", home / "answers", status=3))["src/math.c"] == "incomplete"


def test_an_answer_may_list_the_files_that_it_hunted(project):
    project.write(three_files())
    answer = json.dumps({"hunted": ["src/math.c"], "findings": []})
    assert hunts(project.json("triage", "-", stdin=answer)) == {
        "src/net.c": "not_run",
        "src/math.c": "no_bug",
        "src/util.c": "not_run",
    }


def test_an_answer_to_another_selection_is_an_error(answered):
    result = answered.run("triage", answered.home / "answers", "--top", "1", status=2)
    assert "repeat the options" in result.stderr


def test_an_error_in_any_answer_is_kept(project):
    project.write({"a.py": "a = 1\n"})
    record = project.json("triage", "-", stdin='{"findings": [], "error": "quota"}', status=3)
    assert record["problems"] == ["- reports an error: quota"]
