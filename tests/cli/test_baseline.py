import json

import pytest
from support.samples import NET, OVERFLOW, claim, filler

STRICT = ["--fail-on", "low", "--strict", "--no-clang"]


def triage(project, *claims, status=0):
    text = json.dumps(list(claims))
    return project.json("triage", "-", *STRICT, "-o", "../record.json", stdin=text, status=status)


@pytest.fixture
def accepted(project):
    project.write({"src/net.c": NET}).commit()
    triage(project, claim(trace=[{"path": "src/net.c", "line": 14}]), status=1)
    project.run("baseline", "../record.json", "--reason", "Only our own peer connects")
    return project


def entries(project):
    return json.loads((project.root / ".bugs-baseline.json").read_text())["accepted"]


def test_an_entry_survives_moved_lines_a_rename_and_rewording(accepted):
    accepted.git("mv", "src/net.c", "src/wire.c")
    accepted.write({"src/wire.c": filler("pad", 1) + NET.replace(", ", ",\n        ")})
    reworded = claim(path="src/wire.c", title="Other words", **{"class": "buffer overflow"})
    (finding,) = triage(accepted, reworded)["findings"]
    assert finding["baselined"] and finding["baseline_reason"] == "Only our own peer connects"


def test_it_covers_its_evidence_but_no_other_bug(accepted):
    assert triage(accepted, claim(quote="if (recv(fd, &length,"))["findings"][0]["baselined"]
    triage(accepted, claim(quote="frame->kind = packet[0];"), status=1)
    triage(accepted, claim(**{"class": "use-after-free"}), status=1)
    accepted.write({"src/copy.c": NET})
    triage(accepted, claim(path="src/copy.c"), status=1)


def test_it_lapses_with_its_code_and_can_be_pruned(accepted):
    changed = OVERFLOW.replace("length", "length + 1")
    accepted.write({"src/net.c": NET.replace(OVERFLOW, changed)})
    record = triage(accepted, claim(quote=changed), status=1)
    assert [entry["path"] for entry in record["stale_baseline"]] == ["src/net.c"]
    assert "Stale baseline entries (1)" in accepted.run("report", "../record.json").stdout
    accepted.run("baseline", "../record.json", "--prune")
    assert entries(accepted) == []


def test_adding_an_entry_only_adds_lines_in_order(accepted):
    accepted.write({"a.c": NET, "z.c": NET}).commit()
    record = triage(accepted, claim(path="z.c"), claim(path="a.c"), status=1)
    accepted.run("baseline", "../record.json", record["findings"][0]["id"][:6], "--reason", "Same")
    assert [entry["path"] for entry in entries(accepted)] == ["a.c", "src/net.c"]
    assert accepted.git("diff", "--numstat").split()[1] == "0"


@pytest.mark.parametrize(
    ("words", "message"), [([], "--reason"), (["ffff0", "--reason", "x"], "has the id ffff0")]
)
def test_mistakes_leave_the_file_alone(accepted, words, message):
    before = entries(accepted)
    assert message in accepted.run("baseline", "../record.json", *words, status=2).stderr
    assert entries(accepted) == before


def test_a_damaged_or_later_file_is_an_error_and_a_resaved_one_is_not(accepted):
    file = accepted.root / ".bugs-baseline.json"
    text = file.read_text()
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert triage(accepted, claim())["findings"][0]["baselined"]
    file.write_text("<<<<<<< HEAD\n" + text)
    assert "merge conflict" in accepted.run(status=2).stderr
    file.write_text('{"schema": 2}')
    assert "upgrade" in accepted.run(status=2).stderr
