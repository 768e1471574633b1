"""Write data files as a C table: embed.py SYMBOL FOLDER OUTPUT FILE..."""

import sys
from pathlib import Path

BYTES_PER_LINE = 32


def array(index: int, data: bytes) -> str:
    data += b"\0"
    rows = (data[at : at + BYTES_PER_LINE] for at in range(0, len(data), BYTES_PER_LINE))
    body = "".join(",".join(map(str, row)) + ",\n" for row in rows)
    return f"static const unsigned char FILE_{index}[] = {{\n{body}}};\n"


def main(symbol: str, folder: str, output: str, *inputs: str) -> None:
    root = Path(folder).resolve()
    files = sorted(Path(name).resolve() for name in inputs)
    text = '#include "base/embedded.h"\n'
    text += "".join(array(index, file.read_bytes()) for index, file in enumerate(files))
    text += f"const EmbeddedFile {symbol}[] = {{\n"
    for index, file in enumerate(files):
        text += f'{{"{file.relative_to(root).as_posix()}", (const char *)FILE_{index}}},\n'
    Path(output).write_text(text + "{0, 0}};\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
