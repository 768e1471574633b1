#!/usr/bin/env python3
"""Fit the weights of rules/ranking.yml to labelled security fixes. Needs numpy and scipy.

It maximises top25 and effort20 with their edges smoothed, holding each weight near its prior
and above its floor. The floors are policy: a signal never lowers a score.

It prints top25/effort20 for each folder of labels, scoring each repository with weights fitted
to others: first leaving out one repository at a time, then a fifth of them at a time, with
every term and without each group of terms.
"""

from __future__ import annotations

import json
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
from scipy.optimize import minimize
from scipy.special import expit

RANKING = Path(__file__).resolve().parents[2] / "rules" / "ranking.yml"
UNIT = re.compile(r"^  (\w+): \{weight: [-\d.]+, unit: ([\d.]+)", re.M)
CEILING = 100  # as in analyzers/rank/terms.c

SIGNALS = "input sink unsafe ffi auth resource crypto protocol restore".split()

# Term -> prior, floor. The other terms are not fitted.
FITTED = dict.fromkeys(SIGNALS, (0.5, 0.3)) | {
    "sink": (0.8, 0.8),
    "unsafe": (0.8, 0.8),
    "ffi": (0.8, 0.8),
    "flows": (1, 0.5),
    "lead": (8, 8),
    "crossing": (0.2, 0.1),
    "exposure": (6, 1),
    "reach": (2, 1),
    "variety": (1, 0.3),
    "vocabulary": (12, 1),
    "name": (6, 1),
    "branching": (1, 0.2),
    "size": (2, 0.2),
    "cost": (-14, None),
    "aside": (-10, None),
    "churn": (3, 0.3),
    "fixes": (0.5, 0.3),
}
GROUPS = {
    "signals": [*SIGNALS, "variety"],
    "flows": ["flows", "lead", "crossing", "exposure", "reach"],
    "vocabulary": ["vocabulary"],
    "path": ["name", "aside"],
    "size, branching": ["size", "cost", "branching"],
    "history": ["churn", "fixes"],
}

BLUR = 2.5  # files this many points apart are taken to be partly ahead of each other
STIFFNESS = 0.03  # of the pull towards the priors
EFFORT_SAY = 0.5  # beside top25's 1
FOLDS = 5


@dataclass
class Repository:
    folder: str
    fixes: list[score_rank.Fix]
    lines: dict[str, int]
    paths: list[str]
    points: np.ndarray  # file, term: what is earned at a weight of 1
    sites: np.ndarray  # fix, file: for the fixes that have a ranked file
    spending: np.ndarray  # measure, file: the share of the measure's budget that reading it takes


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
    counts = np.array([[amounts[path].get(t, 0) / units[t] for t in FITTED] for path in paths])
    sites = np.array([[path in fix for path in paths] for fix in fixes])
    lines = score_rank.count_lines(tree)
    source_lines = sum(count for path, count in lines.items() if score_rank.is_source(path))
    effort = [lines.get(path, 0) / (score_rank.EFFORT_SHARE * source_lines) for path in paths]
    spending = np.array([[1 / score_rank.TOP_FILES] * len(paths), effort])
    ranked_sites = sites[sites.any(axis=1)]
    return Repository(
        file.parent.name, fixes, lines, paths, saturate(counts), ranked_sites, spending
    )


def smooth_reach(repo: Repository, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The share of fixes reached, summed over the two measures, and its gradient."""
    scores = repo.points @ weights
    best_site = np.where(repo.sites, scores, -np.inf).argmax(axis=1)
    ahead = expit((scores - scores[best_site, None]) / BLUR)
    value, gradient = 0.0, np.zeros_like(weights)
    for spending, say in zip(repo.spending, (1, EFFORT_SAY), strict=True):
        spent = ahead @ spending + spending[best_site] / 2
        reached = 1 / (1 + spent**3)
        pull = ahead * (1 - ahead) / BLUR * spending * (-3 * (spent * reached) ** 2)[:, None]
        value += say * reached.sum()
        gradient += say * (
            pull.sum(axis=0) @ repo.points - pull.sum(axis=1) @ repo.points[best_site]
        )
    return value / len(repo.fixes), gradient / len(repo.fixes)


def fit(repos: Sequence[Repository], without: Collection[str] = ()) -> np.ndarray:
    prior = np.array([prior for prior, _ in FITTED.values()], dtype=float)
    bounds = [(0, 0) if term in without else (floor, None) for term, (_, floor) in FITTED.items()]
    stiffness = STIFFNESS / (1 + abs(prior))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        values, gradients = zip(*(smooth_reach(repo, weights) for repo in repos), strict=True)
        drift = weights - prior
        return stiffness @ drift**2 - sum(values), 2 * stiffness * drift - sum(gradients)

    return minimize(loss, prior, jac=True, bounds=bounds, options={"maxiter": 20}).x.round(1)


def validate(name: str, repos: list[Repository], folds: int, without: Collection[str] = ()) -> None:
    rows = defaultdict(list)
    for fold in range(folds):
        weights = fit([repo for i, repo in enumerate(repos) if i % folds != fold], without)
        for repo in repos[fold::folds]:
            ranking = [repo.paths[i] for i in np.argsort(-repo.points @ weights, kind="stable")]
            rows[repo.folder].append(score_rank.score(repo.fixes, repo.lines, ranking))
    means = {folder: np.mean(scores, axis=0) for folder, scores in rows.items()}
    print(f"{name:24}", *(f"  {f} {top:4.1f}/{effort:4.1f}" for f, (top, effort) in means.items()))


def main() -> None:
    parser = corpus.arguments(__doc__)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="put the weights in ranking.yml")
    args = parser.parse_args()

    text = RANKING.read_text(encoding="utf-8")
    units = {term: float(unit) for term, unit in UNIT.findall(text)}
    repos = [load(file, args.bugs, args.clones, units) for file in args.labels]

    validate("leaving one out", repos, len(repos))
    validate("every term", repos, FOLDS)
    for group, terms in GROUPS.items():
        validate(f"without {group}", repos, FOLDS, terms)
    for term, weight in zip(FITTED, fit(repos), strict=True):
        print(f"{term}: {weight}")
        text = re.sub(rf"(?<=  {term}: {{weight: )[-\d.]+", str(weight), text)
    if args.write:
        RANKING.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
