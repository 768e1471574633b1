"""Calls and fields resolve as the comments in fixtures/ say.

A comment such as `=> exact Ring::pop, writes Ring.head` lists what its line does. Calls must be
listed in full (`=> nothing` for none); field uses only where they matter. A name may end in
`@PATH` or `@PATH:LINE` to say which of its namesakes is meant.
"""

import re
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from support.harness import BUILD

FIXTURES = Path(__file__).parent / "fixtures"
EXPECTATION = re.compile(r"(?://|#|/\*) => (.*?)(?: \*/)?$")
CALL_KINDS = {"exact", "dispatch", "guess", "value"}


def observe(project):
    seen = defaultdict(set)
    for row in project.execute(BUILD / "tests" / "dump_program").stdout.splitlines():
        place, *fact = row.split("\t")
        seen[place].add(tuple(fact))
    return seen


def expectations(root):
    for path in sorted(file for file in root.rglob("*") if file.is_file()):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if match := EXPECTATION.search(line):
                items = [item for item in match[1].split(", ") if item != "nothing"]
                yield f"{path.relative_to(root)}:{number}", items


def agrees(item, fact):
    kind, name, definition = fact
    return item in (
        f"{kind} {name}",
        f"{kind} {name}@{definition}",
        f"{kind} {name}@{definition.rpartition(':')[0]}",
    )


@pytest.mark.parametrize("tree", sorted(path.name for path in FIXTURES.iterdir()))
def test_resolves(project, tree):
    shutil.copytree(FIXTURES / tree, project.root, dirs_exist_ok=True)
    seen = observe(project)
    expected = dict(expectations(project.root))
    assert expected
    faults = []
    for place, items in expected.items():
        missing = [item for item in items if not any(agrees(item, fact) for fact in seen[place])]
        surplus = [
            fact
            for fact in seen[place]
            if fact[0] in CALL_KINDS and not any(agrees(item, fact) for item in items)
        ]
        if missing or surplus:
            faults.append(f"{place}: missing {missing}, surplus {surplus}")
    assert not faults, "\n".join(faults)


def test_circular_declarations_end(project):
    project.write(
        {
            "a.py": "from b import f, B\nfrom b import *\nclass A(B): pass\nf()\nA().g()\nh()\n",
            "b.py": "from a import f, A\nfrom a import *\nclass B(A):\n  def g(self): pass\n",
            "c.c": "typedef a b;\ntypedef b a;\nvoid f(a x) { x.y(); }\n",
            "d.rs": "use self::x as y;\nuse self::y as x;\ntype T = Vec<T>;\nfn f(t: T) { x(); }\n",
            "e.js": "export * from './e';\nexport { x as default } from './e';\nx();\n",
        }
    )
    assert {fact[1] for fact in observe(project)["a.py:5"]} == {"B.g"}


def test_long_chains_do_not_overflow_the_stack(project):
    aliases = "".join(f"typedef t{n} t{n + 1};\n" for n in range(3000))
    nested = "Option<" * 200 + "u8" + ">" * 200
    project.write(
        {
            "a.c": aliases + "void g(void) {}\nvoid f(t3000 x) { x" + ".y" * 3000 + "; g(); }\n",
            "b.rs": f"fn f(x: {nested}) {{ x.len(); }}\n",
        }
    )
    assert ("exact", "g", "a.c:3001") in observe(project)["a.c:3002"]
