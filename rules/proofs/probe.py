"""Runs a Python driver, and writes an uncaught exception to a file of its own, so that nothing a
program prints can pass for one. With --reach, notes whether the cited function runs."""

import dis
import os
import runpy
import sys
import threading
import traceback
from types import CodeType, FrameType

REPORT = os.environ.pop("REPORT")
DRIVER = os.environ["DRIVER"]
CITED = "/src/" + os.environ["CITED"]
CITED_LINES = range(int(os.environ["FIRST"]), int(os.environ["LAST"]) + 1)
CO_NEWLOCALS = 2  # set for functions, and not for the body of a module or a class


def report(error: BaseException) -> None:
    kind = type(error)
    name = kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"
    lines = [f"uncaught {name}: {' '.join(str(error).split())}"]
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        path = frame.f_code.co_filename
        path = path if path.startswith("<") else os.path.realpath(path)
        lines.append(f"    at {frame.f_code.co_name} {path}:{line}")
    with open(REPORT, "a", errors="replace") as file:
        print(*lines, sep="\n", file=file)
    os._exit(1)


def is_cited(code: CodeType) -> bool:
    """Goes by the last line, since the first may be a decorator's."""
    if os.path.basename(code.co_filename) != os.path.basename(CITED):
        return False
    last = max(line or 0 for _, line in dis.findlinestarts(code))
    wanted = bool(code.co_flags & CO_NEWLOCALS) or CITED_LINES.start == 0
    return wanted and last in CITED_LINES and os.path.realpath(code.co_filename) == CITED


def watch(frame: FrameType, event: str, _: object) -> None:
    if event == "call" and is_cited(frame.f_code):
        with open(REPORT, "w") as file:
            print("reached", file=file)
        os._exit(0)


def main() -> None:
    if "--reach" in sys.argv:
        sys.setprofile(watch)
        threading.setprofile(watch)
    threading.excepthook = lambda failure: report(failure.exc_value)
    sys.argv = [DRIVER]
    del sys.path[0]
    try:
        runpy.run_path(DRIVER, run_name="__main__")
    except Exception as error:
        report(error)


main()
