"""Replays each fuzz target's seeds, and whatever once made it fail."""

from pathlib import Path

import pytest
from support.harness import BUILD

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("target", sorted(path.stem for path in FOLDER.glob("fuzz_*.c")))
def test_replay(project, target):
    inputs = sorted((FOLDER / "corpus" / target.removeprefix("fuzz_")).iterdir())
    result = project.execute(BUILD / "tests" / target, *inputs)
    assert result.stdout.count("ok ") >= len(inputs) > 0
