"""Print the licences of the code that is compiled into bugs: notices.py LICENSE..."""

import sys
from pathlib import Path


def main(paths: list[str]) -> None:
    print("bugs contains tree-sitter and its grammars, under these licences.")
    for path in map(Path, paths):
        package = next(part for part in reversed(path.parts) if part.startswith("tree-sitter"))
        name = package if path.parent.name == package else f"{package}: {path.parent.name}"
        sys.stdout.flush()
        sys.stdout.buffer.write(f"\n\n{name}\n{'=' * len(name)}\n\n".encode() + path.read_bytes())


if __name__ == "__main__":
    main(sys.argv[1:])
