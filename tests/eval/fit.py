#!/usr/bin/env python3
"""Fit the weights of rules/ranking.yml to labelled security fixes. Needs numpy.

The model: a fix falls on a file with a chance in proportion to exp(score / 10). The weights
of FITTED are those that make the labelled fixes likeliest. The others are policy, and stay
as they are: the labels are too few to tell one signal from another, and a signal must never
lower a score. Last, size is charged for, since a long file costs more to read.

It prints top25/effort20 for each folder of labels. Each repository is scored with weights
fitted to all the others: first with every term, then with each group of terms left out.
"""

from __future__ import annotations

import json
import math
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import corpus
import numpy as np
import score_rank

RANKING = Path(__file__).resolve().parents[2] / "rules" / "ranking.yml"
ROW = re.compile(r"^  (\w+): \{weight: ([-\d.]+), unit: ([\d.]+)", re.M)
CEILING = 100  # as in analyzers/rank/terms.c

FITTED = "exposure reach variety vocabulary name branching size aside churn".split()
GROUPS = {
    "signals": "input sink unsafe ffi auth resource crypto protocol restore variety".split(),
    "flows": ["flows", "crossing", "exposure", "reach"],
    "vocabulary": ["vocabulary"],
    "path": ["name", "aside"],
    "size, branching": ["size", "branching"],
    "history": ["churn", "fixes"],
}

SCALE = 10
SIZE_CHARGE = 0.3 * SCALE * math.log(2)  # divides a file's chance by its length to the power 0.3
RIDGE = 0.3 / SCALE**2
MOST_FIXES = 25  # a repository with more has no more say
NEWTON_STEPS = 8

Weights = dict[str, float]


@dataclass
class Repository:
    folder: str
    fixes: list[score_rank.Fix]
    lines: dict[str, int]
    paths: list[str]
    points: dict[str, np.ndarray]  # by term: what each file earns at a weight of 1
    sites: np.ndarray  # a row for each fix that has a ranked file, a column for each file

    def scores(self, weights: Weights) -> np.ndarray:
        return sum(weight * self.points[term] for term, weight in weights.items())


def amounts_in(bugs: Path, tree: Path) -> dict[str, dict[str, float]]:
    """Path -> term -> amount."""
    home = Path(tempfile.gettempdir(), "bugs-corpus", "home")
    command = [bugs.resolve().parent / "tests" / "explain_ranking", tree, home / ".cache" / "bugs"]
    output = subprocess.check_output(command, env={"PATH": os.environ["PATH"], "HOME": str(home)})
    files = map(json.loads, output.splitlines())
    return {file["path"]: {t["name"]: t["amount"] for t in file["terms"]} for file in files}


def saturate(units: np.ndarray) -> np.ndarray:
    return np.log2(1 + units * CEILING / (units + CEILING - 1))


def load(file: Path, bugs: Path, clones: Path, units: dict[str, float]) -> Repository:
    labels = json.loads(file.read_text(encoding="utf-8"))
    fixes = [frozenset(site["path"] for site in fix["sites"]) for fix in labels["fixes"]]
    tree = corpus.checkout(clones, labels["repo"], labels["commit"])
    amounts = amounts_in(bugs, tree)
    paths = sorted(amounts)
    points = {
        term: saturate(np.array([amounts[path].get(term, 0) for path in paths]) / unit)
        for term, unit in units.items()
    }
    sites = np.array([[path in fix for path in paths] for fix in fixes])
    lines = score_rank.count_lines(tree)
    return Repository(file.parent.name, fixes, lines, paths, points, sites[sites.any(axis=1)])


def slope(repo: Repository, weights: Weights, free: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of the fixes' negative log-likelihood, and a bound on its curvature."""
    terms = np.stack([repo.points[term] for term in free], axis=1) / SCALE
    chance = np.exp(repo.scores(weights) / SCALE)
    chance /= chance.sum()
    blame = repo.sites * chance
    blame = (blame / blame.sum(axis=1, keepdims=True)).mean(axis=0)
    mean = chance @ terms
    say = math.sqrt(min(len(repo.sites), MOST_FIXES) / MOST_FIXES)
    return say * (mean - blame @ terms), say * ((terms.T * chance) @ terms - np.outer(mean, mean))


def fit(repos: Sequence[Repository], start: Weights, without: Collection[str] = ()) -> Weights:
    weights = {term: weight for term, weight in start.items() if term not in without}
    free = [term for term in FITTED if term in weights]
    for _ in range(NEWTON_STEPS):
        now = np.array([weights[term] for term in free])
        slopes = [slope(repo, weights, free) for repo in repos]
        gradient = sum(pair[0] for pair in slopes) + RIDGE * now
        curvature = sum(pair[1] for pair in slopes) + RIDGE * np.eye(len(free))
        weights.update(zip(free, now - np.linalg.solve(curvature, gradient), strict=True))
    if "size" in weights:
        weights["size"] -= SIZE_CHARGE
    return weights


def validate(name: str, repos: list[Repository], start: Weights, without: Collection[str]) -> None:
    rows = defaultdict(list)
    for repo in repos:
        weights = fit([other for other in repos if other is not repo], start, without)
        ranking = [repo.paths[i] for i in np.argsort(-repo.scores(weights), kind="stable")]
        rows[repo.folder].append(score_rank.score(repo.fixes, repo.lines, ranking))
    means = {folder: np.mean(scores, axis=0) for folder, scores in rows.items()}
    print(f"{name:24}", *(f"  {f} {top:4.1f}/{effort:4.1f}" for f, (top, effort) in means.items()))


def main() -> None:
    parser = corpus.arguments(__doc__)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="put the weights in ranking.yml")
    args = parser.parse_args()

    text = RANKING.read_text(encoding="utf-8")
    start = {row[1]: float(row[2]) for row in ROW.finditer(text)}
    units = {row[1]: float(row[3]) for row in ROW.finditer(text)}
    repos = [load(file, args.bugs, args.clones, units) for file in args.labels]

    validate("every term", repos, start, ())
    for group, terms in GROUPS.items():
        validate(f"without {group}", repos, start, terms)
    weights = fit(repos, start)
    print(", ".join(f"{term} {weights[term]:.1f}" for term in FITTED))
    if args.write:
        for term in FITTED:
            text = re.sub(rf"(?<=  {term}: {{weight: )[-\d.]+", f"{weights[term]:.1f}", text)
        RANKING.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
