"""Runs the built programs on scratch projects, in an emptied environment."""

import json
import os
import subprocess
import textwrap
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUGS_BUILD", SOURCE / "build")).resolve()
BUGS = BUILD / "bugs"
SANITIZER_EXIT = 99


def environment(home, **extra):
    """No key, proxy or configuration of the machine reaches a program under test."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "G_SLICE": "always-malloc",
        "G_DEBUG": "fatal-criticals",
        "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
        "UBSAN_OPTIONS": f"halt_on_error=1:print_stacktrace=1:exitcode={SANITIZER_EXIT}",
        "TSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
        "GIT_CONFIG_NOSYSTEM": "1",
        **extra,
    }


class Project:
    """A folder to audit (`root`), with a home folder beside it."""

    def __init__(self, folder):
        self.root = folder / "project"
        self.home = folder / "home"
        self.root.mkdir()
        self.home.mkdir()

    def write(self, files):
        """Writes {path: content}. Text is dedented and loses its leading newline."""
        for name, content in files.items():
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return self

    def execute(self, *command, status=0, stdin="", env=None, cwd=None, **options):
        """Runs any program. `status=None` accepts every exit but a crash."""
        result = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.root,
            env=environment(self.home, **(env or {})),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=options.pop("timeout", 180),
            **options,
        )
        assert 0 <= result.returncode != SANITIZER_EXIT, result.stderr
        assert status in (None, result.returncode), (result.returncode, result.stderr)
        return result

    def run(self, *words, **options):
        return self.execute(BUGS, *words, **options)

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--format", "json", **options).stdout)

    def git(self, *words, **options):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        return self.execute("git", *identity, *words, **options).stdout.strip()

    def commit(self, message="Change"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def hurry(self):
        """Makes retries come at once."""
        settings = self.home / ".config/bugs/config.yml"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("network: {first_wait: 0.001}\n")
        return self
