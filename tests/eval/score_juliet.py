#!/usr/bin/env python3
"""Score static leads on NIST's Juliet suite for C and C++.

A family such as CWE78:char_connect_socket_system holds one flaw in some fifty
shapes of control and data flow, each with repaired twins. A case is found when a
lead lies in one of its flawed functions, and falsely flagged when one lies in a
repaired function. The files are copied, and the words that give the answer away
are replaced, so that only the flow can tell the two apart.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path

import corpus

REPO = "arichardson/juliet-test-suite-c"
COMMIT = "f88433e3443648a17671398797a04ea1f8e1a274"
GIVEAWAYS = {"bad": "qa", "good": "qb", "flaw": "note", "fix": "note"}


def disguise(text: str) -> str:
    def swap(match: re.Match[str]) -> str:
        word = GIVEAWAYS[match[0].lower()]
        return word if match[0].islower() else word.upper()

    return re.sub(r"bad|good|\bflaw\b|\bfix\b", swap, text, flags=re.IGNORECASE)


def copy_family(suite: Path, family: str, tree: Path) -> set[str]:
    """Copies one family with the suite's headers, and returns its case numbers."""
    cwe, name = family.split(":")
    files = list(suite.glob(f"testcases/{cwe}_*/**/*__{name}_[0-9][0-9]*"))
    for file in [*files, *suite.glob("testcasesupport/std_testcase*.h")]:
        text = disguise(file.read_text(encoding="latin-1"))
        (tree / disguise(file.name)).write_text(text, encoding="latin-1")
    return {case_of(file.name) for file in files}


def case_of(file_name: str) -> str:
    match = re.search(r"_(\d\d)(?:[a-e]|_\w+)?\.\w+$", file_name)
    return match[1] if match else ""


def side_of(file: Path, line: int) -> str:
    """Juliet wraps flawed code in `#ifndef OMITBAD`, and repaired code in OMITGOOD."""
    above = file.read_text(encoding="latin-1").split("\n")[:line]
    opened = re.findall(r"#ifndef OMIT(Q[AB])", "\n".join(above))
    return {"QA": "flawed", "QB": "repaired"}[opened[-1]] if opened else ""


def main() -> int:
    parser = corpus.arguments(__doc__)
    parser.add_argument("families", nargs="+")
    parser.add_argument("--need", type=float, nargs=2, default=[0, 100], metavar=("FOUND", "FALSE"))
    args = parser.parse_args()

    suite = corpus.checkout(args.clones, REPO, COMMIT)
    cases = found = flagged = 0
    for family in args.families:
        tree = Path(tempfile.mkdtemp())
        numbers = copy_family(suite, family, tree)
        if not numbers:
            raise SystemExit(f"no such family: {family}")
        record = corpus.run_bugs(args.bugs, tree, "--model", "none", "--top", "1000")
        hits: dict[str, set[str]] = {"flawed": set(), "repaired": set(), "": set()}
        for lead in record["findings"]:
            if lead["verdict"] != "rejected":
                for place in [lead, *lead.get("also_at", [])]:
                    hits[side_of(tree / place["path"], place["line"])].add(case_of(place["path"]))
        shutil.rmtree(tree)
        print(
            f"{family}: missed {sorted(numbers - hits['flawed'])}, false {sorted(hits['repaired'])}"
        )
        cases += len(numbers)
        found += len(hits["flawed"])
        flagged += len(hits["repaired"])
    rates = 100 * found / cases, 100 * flagged / cases
    print(f"{cases} cases: {rates[0]:.0f}% found, {rates[1]:.0f}% falsely flagged")
    return int(rates[0] < args.need[0] or rates[1] > args.need[1])


if __name__ == "__main__":
    raise SystemExit(main())
