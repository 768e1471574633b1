"""From the two ways in which people get `bugs`, and outside the checkout: a budgeted audit with a
ledger, against a real model. The clone has only what is committed."""

import json
import subprocess
from pathlib import Path

import pytest
from support.harness import SOURCE

SAMPLE = (Path(__file__).parent / "fixtures" / "frame.c").read_text()


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def from_the_package(folder):
    """Unpacked and not installed, which would need root."""
    output_of("dpkg-deb", "--extract", output_of(SOURCE / "scripts/deb").strip(), folder)
    return folder / "usr/bin/bugs"


def from_a_clone(folder):
    output_of("git", "clone", "--quiet", "--depth", "1", SOURCE.as_uri(), folder)
    output_of(folder / "scripts/run", "--version")
    return folder / "scripts/run"


@pytest.mark.parametrize("obtain", [from_the_package, from_a_clone])
def test_a_budgeted_audit_with_a_ledger(project, tmp_path, llama_server, obtain):
    program = obtain(tmp_path / "bugs")
    settings = {"models": {"small": {"window": 8192, "max_output": 96}}}
    project.write({"frame.c": SAMPLE, "../home/.config/bugs/config.yml": json.dumps(settings)})
    project.commit()
    model = ["--model", "chat/small", "--base-url", f"{llama_server}/v1"]
    ledger = ["--ledger", project.home / "ledger"]

    def run(*words):
        return json.loads(project.execute(program, *words, "--format", "json", timeout=1200).stdout)

    checks = {check["name"]: check["status"] for check in run("doctor", *model)["checks"]}
    assert (checks["model"], checks["libclang"]) == ("ok", "ok")
    record = run("--budget", "10k", *ledger, *model)
    assert record["complete"] and record["usage"]["output_tokens"] > 0
    assert run("status", *ledger)["functions"] == {"audited": 1, "stale": 0, "never": 0}
    assert run("--stale", *ledger, *model)["usage"]["requests"] == 0
