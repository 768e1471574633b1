"""Replays the proofs of tests/eval/proofs/ at the parent of each fix, and at the fix.

A trial counts if its proof is proven or demonstrated at the parent, and not at the fix. Each
project has one work tree, so that its build is kept from trial to trial. Dependencies are
downloaded by the project's `download` command, outside the sandbox. Those of Python must be
installed for the python3 in PATH. `sparse` lists the parts that are checked out, to save time.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import tomllib
from pathlib import Path

from corpus import Json, arguments, find_objects, git

TRIALS = Path(__file__).parent / "proofs"
WORK = Path(tempfile.gettempdir(), "bugs-proof-trials")
SHOWN = ("proven", "demonstrated")


def check_out(clones: Path, project: Json, trial: Json, revision: str) -> Path:
    tree: Path = WORK / project["repo"].split("/")[1]
    if not tree.exists():
        tree.mkdir(parents=True)
        git(tree, "init")
        objects = find_objects(clones, project["repo"], trial["fix"])
        (tree / ".git/objects/info/alternates").write_text(f"{objects}\n")
    patterns = project.get("sparse", ["/*"])
    git(tree, "config", "core.sparseCheckout", "true")
    (tree / ".git/info/sparse-checkout").write_text("\n".join(patterns) + "\n")
    # A clone may lack its largest blobs; everything else is still written.
    git(tree, "checkout", "--force", "--detach", revision, check=False)
    git(tree, "diff", "--quiet", revision, "--", trial["path"])
    if project.get("trim_workspace"):
        manifest = tree / "Cargo.toml"
        members = f'members = ["{trial["path"].split("/")[0]}"]'
        manifest.write_text(re.sub(r"(?ms)^members = \[.*?\]", members, manifest.read_text()))
    if "download" in project:
        subprocess.run(project["download"], shell=True, cwd=tree, check=True, capture_output=True)
    return tree


def write_claim(tree: Path, project: Json, trial: Json) -> Json:
    """Cites the first of the trial's quotes that the file has, since a fix may rewrite one."""
    text = (tree / trial["path"]).read_text()
    quote = next(quote for quote in trial["quotes"] if quote in text)
    proof = dict(trial["proof"])
    for member in proof.keys() & {"driver", "source"}:
        proof[member] = re.sub(r"@(\w+)@\n", lambda name: project["parts"][name[1]], proof[member])
    if "source" in proof:
        proof.setdefault("path", trial["path"])
    line = text[: text.index(quote)].count("\n") + 1
    place = {"path": trial["path"], "line": line, "quote": quote}
    return place | {"class": trial["class"], "severity": "high", "proof": proof}


def prove(bugs: Path, tree: Path, claim: Json, options: str) -> tuple[Json, float]:
    """With the user's toolchains and downloads, and none of their settings or keys."""
    names = ("PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME")
    settings = {"XDG_CONFIG_HOME": str(WORK / "config"), "XDG_CACHE_HOME": str(WORK / "cache")}
    settings["BUGS_PROOF_OPTIONS"] = options
    words = ["triage", "-", "--prove", "--model", "none", "--no-clang", "--no-history"]
    start = time.monotonic()
    result = subprocess.run(
        [str(bugs.resolve()), *words, "--format", "json"],
        cwd=tree,
        env={name: os.environ[name] for name in names if name in os.environ} | settings,
        input=json.dumps({"findings": [claim]}),
        capture_output=True,
        text=True,
        check=False,
    )
    if not result.stdout:
        raise SystemExit(f"bugs exited {result.returncode} in {tree}: {result.stderr.strip()}")
    (finding,) = json.loads(result.stdout)["findings"]
    proof = finding.get("proof_run", {"status": "rejected", "reason": finding["reason"]})
    return proof, time.monotonic() - start


def time_reuse(bugs: Path, clones: Path, project: Json, trials: list[Json]) -> None:
    """From an empty cache, a run for each trial, all at the parent of the first one's fix."""
    tree = check_out(clones, project, trials[0], trials[0]["fix"] + "^")
    shutil.rmtree(WORK / "cache", ignore_errors=True)
    for trial in trials:
        claim = write_claim(tree, project, trial)
        proof, seconds = prove(bugs, tree, claim, project.get("options", ""))
        print(f"{trial['fix'][:9]} {proof['status']:12} {seconds:6.1f} s", flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("only", nargs="*", help="names of projects, or the starts of fixes' ids")
    parser.add_argument("--verbose", action="store_true", help="print each proof's output")
    parser.add_argument("--reuse", action="store_true", help="time proofs that share one build")
    options = parser.parse_args()
    for file in sorted(TRIALS.glob("*.toml")):
        project = tomllib.loads(file.read_text())
        wanted = ("",) if not options.only or file.stem in options.only else tuple(options.only)
        trials = [trial for trial in project["trial"] if trial["fix"].startswith(wanted)]
        if options.reuse and trials:
            time_reuse(options.bugs, options.clones, project, trials)
            continue
        before = after = 0
        for trial in trials:
            shown = []
            for label, revision in (("parent", trial["fix"] + "^"), ("fix", trial["fix"])):
                tree = check_out(options.clones, project, trial, revision)
                claim = write_claim(tree, project, trial)
                proof, seconds = prove(options.bugs, tree, claim, project.get("options", ""))
                shown.append(proof["status"] in SHOWN)
                outcome = f"{proof['status']:12} {seconds:5.0f} s  {proof['reason']}"
                print(f"{trial['fix'][:9]} {label:6} {outcome}", flush=True)
                if options.verbose:
                    print(proof.get("output", ""), flush=True)
            before, after = before + shown[0], after + shown[1]
        if trials:
            print(f"{file.stem}: of {len(trials)}, {before} at the parent and {after} at the fix")


if __name__ == "__main__":
    main()
