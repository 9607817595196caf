"""CPU time and peak memory of `inspect`, at a usual size and at ten times that.

Arguments name the parts to run. The networks are written down, not trained: a circuit for P123
among weak random units, and a circle's inside among points.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from _measure import command, heading, line

RELU = ["--activation", "relu"]
MOST_GROWTH = 10


def parity_network(n, width, random):
    """Right on P123, by a margin of about 1."""
    W1, b1 = random.normal(size=(width, n)) / n**0.5, random.normal(size=width)
    W2 = random.normal(size=(1, width)) / (10 * width)
    W1[:3], W1[:3, :3] = 0, [[-1], [-1], [1]]
    b1[:3], W2[0, :3] = [-1, 1, -1], [4, -2, -2]
    return {"0.weight": W1, "0.bias": b1, "2.weight": W2, "2.bias": np.array([2.0])}


def save(path, weights):
    np.savez(path, **{name: array.astype(np.float32) for name, array in weights.items()})
    return path


def units(folder, count):
    weights = parity_network(40, count, np.random.default_rng(0))
    return [save(folder / "net.npz", weights), "P123", "--n", 40, *RELU]


def rows(folder, count):
    X = np.random.default_rng(0).uniform(-1, 1, (count, 2))
    table = np.column_stack([X, np.hypot(*X.T) < 0.8])
    np.savetxt(folder / "rows.csv", table, "%.6g", ",", header="x1,x2,y", comments="")
    angles = np.arange(16) * np.pi / 8
    W1 = np.column_stack([np.cos(angles), np.sin(angles)])
    weights = {"0.weight": W1, "0.bias": np.zeros(16), "2.weight": -np.ones((1, 16))}
    weights["2.bias"] = np.array([16 * 0.8 / np.pi])
    return [save(folder / "net.npz", weights), folder / "rows.csv", *RELU]


def checkpoints(folder, count):
    """From a random 20-24-1 network, in a straight line to a right one."""
    random = np.random.default_rng(0)
    last = parity_network(20, 24, random)
    first = {name: random.normal(size=array.shape) / 10 for name, array in last.items()}
    (folder / "run").mkdir()
    for epoch, share in enumerate(np.linspace(0, 1, count)):
        weights = {name: (1 - share) * first[name] + share * last[name] for name in last}
        save(folder / "run" / f"epoch{epoch}.npz", weights)
    return [folder / "run", "P123", "--n", 20, *RELU]


def measured(make, count, limit, has_page):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = ["--time-limit", limit, *(["--out", folder / "out"] if has_page else [])]
        _, cpu, peak, answer = command("inspect", *make(folder, count), *options)
    found = answer["proof"]["verdict"] if answer["proof"] else "scored"
    if series := answer["checkpoints"]:
        decided = sum(each["proof"]["verdict"] != "undecided" for each in series)
        found = f"{decided} decided, {sum(bool(each['circuit']) for each in series)} circuits"
    return cpu, peak, found


def compare(make, usual, limit):
    for has_page in (False, True):
        before = None
        for count in (usual, 10 * usual):
            cpu, peak, found = measured(make, count, limit, has_page)
            name = f"{count} {make.__name__}, limit {limit} s{', --out' if has_page else ''}"
            is_linear = before and max(cpu / before[0], peak / before[1]) <= MOST_GROWTH
            line(name, f"{cpu:.1f} CPU s, {peak:.0f} MB", found, is_linear)
            before = cpu, peak


PARTS = {
    "units": (units, 1200, 10),
    "rows": (rows, 10_000, 10),
    "checkpoints": (checkpoints, 50, 60),
    "hurried": (checkpoints, 100, 2),
}

if __name__ == "__main__":
    heading("inspect at ten times the usual size")
    for part in sys.argv[1:] or PARTS:
        compare(*PARTS[part])
