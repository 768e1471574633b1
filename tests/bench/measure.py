"""Time and memory of a command, with every process that it starts."""

import contextlib
import ctypes
import os
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Cost:
    wall: float
    cpu: float
    memory: int  # bytes at the peak; 0 unless it was watched
    output: bytes


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def memory_of(pid):
    """Of a process and all below it. A page that several share counts once."""
    total = 0
    with contextlib.suppress(OSError, IndexError):
        summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total += int(summary.split("Pss:")[1].split()[0]) * 1024
    return total + sum(memory_of(child) for child in children_of(pid))


def children_of(pid):
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return listing.stdout.split()


def watch_memory(process):
    peak = 0
    while True:
        peak = max(peak, memory_of(process.pid))
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
        if ended:
            process.returncode = os.waitstatus_to_exitcode(status)
            return max(peak, usage.ru_maxrss * 1024)


def reap_orphans():
    """A worker that outlives its parent must count too."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def measure(command, folder, environment, stdin=b"", statuses=(0,), memory=False):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out:
        given.write(stdin)
        given.seek(0)
        with tempfile.TemporaryFile() as err:
            words = [str(word) for word in command]
            cpu, start = children_cpu(), time.perf_counter()
            process = subprocess.Popen(
                words, cwd=folder, env=environment, stdin=given, stdout=out, stderr=err
            )
            peak = watch_memory(process) if memory else 0
            process.wait()
            wall = time.perf_counter() - start
            reap_orphans()
            if process.returncode not in statuses:
                err.seek(0)
                complaint = err.read().decode(errors="replace")[-2000:]
                raise SystemExit(f"{' '.join(words[:8])}: exit {process.returncode}\n{complaint}")
        out.seek(0)
        return Cost(wall, children_cpu() - cpu, peak, out.read())
