#!/usr/bin/env python3
"""Label a repository for score_rank.py with the security fixes that followed a date.

The ranked commit is the last one on the main line before that date. A later commit is a fix if
its message names a CVE, GHSA or RUSTSEC id, if GitHub merged it from an advisory's private fork,
or if an advisory database links to it; with --words, also if its subject names a kind of
vulnerability. Its sites are the source files that it changes and that
the ranked commit already has. Upgrades of dependencies and sweeping commits are left out, and
commits with one id or one subject are one fix.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from corpus import Json
from score_rank import is_source

MOST_FILES = 5

ADVISORY = re.compile(r"CVE-\d{4}-\d{4,}|GHSA(?:-[a-z0-9]{4}){3}|RUSTSEC-\d{4}-\d{4}", re.I)
PRIVATE_FORK = re.compile(r"Merge commit from fork")
VULNERABILITY = re.compile(
    r"\b(xss|csrf|ssrf|xxe|redos|vulnerability|(sql|command|code|header) injection|security fix"
    r"|(path|directory) traversal|use.after.free|double.free|denial.of.service|open redirect"
    r"|(buffer|heap|integer).over(flow|run|read)|out.of.bounds? (read|write|access))\b",
    re.I,
)
NO_FIX = re.compile(r"\b(bump|upgrad|revert|deps|dependenc|vendor|changelog|typo|release)", re.I)
NO_FIX_MERGE = re.compile(r"Merge (branch|tag|remote|pull request #)")


def git(clone: Path, *words: str) -> str:
    command = ["git", "-C", str(clone), "-c", "core.quotePath=false", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace").stdout


def linked_commits(database: str, repo: str) -> dict[str, str]:
    """Commit hash -> advisory, from `CLONE[@BRANCH]`: links, or project KB's lists of commits."""
    clone, _, branch = database.partition("@")
    branch = branch or "HEAD"
    name = f"github.com/{repo}"
    link = re.compile(
        rf"{re.escape(name)}/(?:pull/\d+/)?commits?/(\w{{40}})|- id: (\w{{40}})", re.I
    )
    linked = {}
    for entry in git(Path(clone), "grep", "-ilF", name, branch, "--", "*.yaml").splitlines():
        path = Path(entry.partition(":")[2])
        advisory = path.parent.name if path.stem == "statement" else path.stem
        text = git(Path(clone), "show", entry)
        alias = re.search(r"- (CVE-\d+-\d+)$", text, re.M)
        for match in link.finditer(text):
            linked[match[1]] = alias[1] if alias else advisory
    return linked


def later_fixes(
    clone: Path, base: str, linked: dict[str, str], words: bool
) -> Iterator[tuple[str, str, str]]:
    """The hash, subject and advisory of each, oldest first. Release branches count."""
    since = git(clone, "log", "-1", "--format=%ct", base).strip()
    log = git(clone, "log", "-z", "--reverse", "--format=%H %at %B", "--all", f"^{base}")
    main_line = set(git(clone, "rev-list", "HEAD", f"^{base}").split())
    for entry in filter(None, log.split("\0")):
        commit, time, message = entry.split(" ", 2)
        subject = message.partition("\n")[0]
        if int(time) <= int(since):
            continue
        if commit in linked:
            yield commit, subject, linked[commit]
        elif commit not in main_line or NO_FIX.search(subject) or NO_FIX_MERGE.match(subject):
            continue
        elif named := ADVISORY.search(message):
            yield commit, subject, named[0]
        elif PRIVATE_FORK.match(subject) or (words and VULNERABILITY.search(subject)):
            yield commit, subject, commit[:10]


def sites_of(clone: Path, commit: str, places: dict[str, str]) -> list[str]:
    changed = git(clone, "diff-tree", "-r", "--name-only", f"{commit}^", commit).splitlines()
    sources = [path for path in changed if is_source(path)]
    found = (places.get(path) or places.get(Path(path).name) for path in sources)
    return sorted(set(filter(None, found))) if len(sources) <= MOST_FILES else []


def places_at(clone: Path, base: str) -> dict[str, str]:
    """Each source file by its path and, to follow moves, by its name where that is unique."""
    paths = [*filter(is_source, git(clone, "ls-tree", "-r", "--name-only", base).splitlines())]
    names = Counter(Path(path).name for path in paths)
    unique = {Path(path).name: path for path in paths if names[Path(path).name] == 1}
    return unique | {path: path for path in paths}


def label(clone: Path, base: str, linked: dict[str, str], words: bool) -> list[Json]:
    places = places_at(clone, base)
    fixes, seen = [], set()
    for commit, subject, advisory in later_fixes(clone, base, linked, words):
        keys = {advisory.upper(), commit if PRIVATE_FORK.match(subject) else subject}
        if seen.isdisjoint(keys) and (paths := sites_of(clone, commit, places)):
            seen |= keys
            fixes.append(
                {"id": advisory, "fix_commit": commit, "sites": [{"path": p} for p in paths]}
            )
    return fixes


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("repo", help="OWNER/NAME on GitHub")
    parser.add_argument("date", help="YYYY-MM-DD")
    parser.add_argument("--database", nargs=2, metavar=("CREDIT", "CLONE[@BRANCH]"))
    parser.add_argument("--words", action="store_true")
    args = parser.parse_args()

    before = f"--before={args.date}T00:00Z"
    base = git(args.clone, "rev-list", "-1", "--first-parent", before, "HEAD").strip()
    linked = linked_commits(args.database[1], args.repo) if args.database else {}
    source = f"{args.database[0]} + commit-message" if linked else "commit-message"
    source += " + subject words" if args.words else ""
    head = json.dumps({"repo": args.repo, "commit": base, "label_source": source})
    fixes = ",\n ".join(json.dumps(fix) for fix in label(args.clone, base, linked, args.words))
    print(f'{head[:-1]}, "fixes": [\n {fixes}\n]}}')


if __name__ == "__main__":
    main()
