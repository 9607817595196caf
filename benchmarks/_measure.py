"""Timing and reporting, shared by the benchmarks."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def seconds(work, repeats=1, clock=time.perf_counter):
    """The least time of several calls, and the last result."""
    times = []
    for _ in range(repeats):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def in_child(code):
    """Wall seconds, peak megabytes and output of some Python in a process of its own."""
    start = time.perf_counter()
    # A child's peak starts from its parent's, so a small process in between does the measuring.
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, "-c", code]
    *output, peak = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()
    return time.perf_counter() - start, int(peak) / 1024, "\n".join(output)


def command(*words):
    """Wall seconds, CPU seconds, megabytes and JSON of a whole command."""
    wall, peak, output = in_child(
        "import contextlib, sys, time; from cubecut.cli.main import main\n"
        f"sys.argv[1:] = {[*map(str, words), '--json']}\n"
        "with contextlib.suppress(SystemExit): main()\n"
        "print(time.process_time())"
    )
    answer, _, cpu = output.rpartition("\n")
    return wall, float(cpu), peak, json.loads(answer)


def line(what, figure, target="", met=None):
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"{what:<58} {figure:<34} {target:<26} {verdict}".rstrip(), flush=True)


def heading(title):
    print(f"\n{title} ({os.cpu_count()} cores)")


def contender(name, case, limit):
    """Its verdict and CPU seconds on one core. A crash, or twice the limit, leaves it undecided."""
    settings = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    words = [sys.executable, ROOT / "benchmarks" / "_contenders.py", name, case, str(limit)]
    try:
        output = subprocess.check_output(words, env=os.environ | settings, timeout=2 * limit + 10)
    except subprocess.SubprocessError:
        return "undecided", limit
    verdict, took = output.decode().split()[-2:]
    return verdict, float(took)
