"""What users stored with a release opens in every later one. Never edit these fixtures."""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "fixtures").glob("stored-*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(project, request):
    shutil.copytree(request.param, project.root, dirs_exist_ok=True)
    return project


def test_the_record_keeps_every_member(stored):
    record = json.loads((stored.root / "record.json").read_text())
    again = stored.json("report", "record.json")
    assert {key: again[key] for key in record} == record


def test_the_configuration_and_the_baseline_still_apply(stored):
    record = stored.json("core", "--no-clang")
    assert [(item["component"], item["baselined"]) for item in record["findings"]] == [
        ("Frames", True)
    ]


def test_a_baseline_edited_by_hand_still_applies(stored):
    file = stored.root / ".bugs-baseline.json"
    file.write_text(file.read_text().replace('"bounds"', '" Bounds"'), encoding="utf-16")
    assert stored.json("--no-clang")["findings"][0]["baselined"]
