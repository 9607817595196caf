"""The prover beside four other solvers. The argument is the limit in seconds."""

import sys
from importlib.util import find_spec
from statistics import geometric_mean

from _contenders import SOLVERS
from _measure import contender, heading, line
from _suite import cases

NAMES = ["cubecut", *SOLVERS]


def cell(result, limit):
    verdict, took = result
    return "-" if verdict == "undecided" or took > limit else f"{took:.2f}"


if __name__ == "__main__":
    for solver, (_, module) in SOLVERS.items():  # a missing one would seem to decide nothing
        if not find_spec(module.partition(".")[0]):
            sys.exit(f"{solver} is not installed: see benchmarks/requirements.txt")
    limit, table = float(sys.argv[1]) if sys.argv[1:] else 10, {}
    heading(f"CPU seconds to a verdict; a dash is none within {limit:g}")
    print("| Network | Verdict |", " | ".join(NAMES), "|")
    for case in cases():
        table[case.stem] = row = {name: contender(name, case, limit) for name in NAMES}
        verdicts = sorted({verdict for verdict, _ in row.values()} - {"undecided"})
        cells = " | ".join(cell(row[name], limit) for name in NAMES)
        print(f"| {case.stem} | {' or '.join(verdicts) or 'unknown'} | {cells} |", flush=True)
    times = {
        name: [limit if cell(row[name], limit) == "-" else row[name][1] for row in table.values()]
        for name in NAMES
    }
    times["the best other solver on each"] = list(map(min, *(times[name] for name in SOLVERS)))
    for name, own in times.items():
        decided = f"{sum(took < limit for took in own)} of {len(own)} decided"
        ratio = geometric_mean(own) / geometric_mean(times["cubecut"])
        line(name, decided, f"{ratio:.1f} times cubecut's time")
    pairs = zip(table, times["cubecut"], times["the best other solver on each"], strict=True)
    print("Lost:", ", ".join(case for case, ours, theirs in pairs if ours > theirs) or "none")
