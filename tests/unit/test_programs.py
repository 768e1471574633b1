"""Runs each GLib test program of this folder."""

from pathlib import Path

import pytest
from support.harness import BUILD


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(__file__).parent.glob("*.c")))
def test_program(project, name):
    result = project.execute(BUILD / "tests" / name, status=None)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "\nok " in result.stdout
