#!/usr/bin/env python3
"""Score naive orders of files, by the measures and labels of score_rank.py."""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import corpus
import score_rank

RISKY = re.compile(rb"\b(unsafe|memcpy|memmove|strcpy|strcat|sprintf|exec|eval|system|popen)\b")
TWO_YEARS = 2 * 365 * 24 * 60 * 60
SHUFFLES = 100


def recent_commits(tree: Path) -> Counter[str]:
    def log(*words: str) -> str:
        return subprocess.check_output(["git", "-C", tree, "log", *words], errors="replace")

    since = int(log("-1", "--format=%ct")) - TWO_YEARS
    return Counter(
        log(f"--max-age={since}", "--format=", "--name-only", "--no-renames").split("\n")
    )


def orders(tree: Path, lines: dict[str, int]) -> Iterator[tuple[str, list[str]]]:
    paths = sorted(filter(score_rank.is_source, lines))
    for seed in range(SHUFFLES):
        yield "random", random.Random(seed).sample(paths, len(paths))
    risky = {path: len(RISKY.findall((tree / path).read_bytes())) for path in paths}
    counts = {"risky calls": risky, "largest": lines, "commits": recent_commits(tree)}
    for name, count in counts.items():
        yield name, sorted(paths, key=count.__getitem__, reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, required=True, help="a folder of git clones")
    parser.add_argument("labels", type=Path, nargs="+")
    args = parser.parse_args()

    rows = defaultdict(list)
    for file in args.labels:
        labels = json.loads(file.read_text(encoding="utf-8"))
        fixes = [frozenset(site["path"] for site in fix["sites"]) for fix in labels["fixes"]]
        tree = corpus.checkout(args.clones, labels["repo"], labels["commit"])
        lines = score_rank.count_lines(tree)
        for name, order in orders(tree, lines):
            rows[name].append(score_rank.score(fixes, lines, order))
    for name, scores in rows.items():
        top, effort = map(fmean, zip(*scores, strict=True))
        print(f"{name:12} {top:4.1f}/{effort:4.1f}")


if __name__ == "__main__":
    main()
