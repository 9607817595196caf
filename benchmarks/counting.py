"""Counts of errors with their checks, beside a compiled loop. Arguments pick cases by name."""

import sys
import time
from functools import partial

import numba
import numpy as np
import torch
from _measure import heading, line, seconds
from _models import TOYS
from _suite import FOLDER, trained
from numba.cpython.unsafe.numbers import trailing_zeros

from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.network_proofs.errors import count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.notation.outputs import target_of
from cubecut.numeric.api.networks import reading_of
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.options import ModelOptions

cpu_seconds = partial(seconds, clock=time.process_time)
torch.set_num_threads(1)
SAMPLES = {"nearly30": 2, "nearly36": 10}
"""With their targets in seconds."""
FURTHER = [
    ("P123", [28, 24]),
    ("P123", [34, 48]),
    ("P1234", [30, 64]),
    ("x1 & x2 & x3 | x4 & x5", [32, 32]),
    ("P12", [26, 16, 16]),
    ("P123", [30, 32, 16]),
    ("P123", [24, 24, 16, 16]),
]
_LIMIT, _MOST_PRODUCTS = 60, 1 << 36
_INNER = 7
_BLOCK = 1 << _INNER


@numba.njit(fastmath=True)
def wrong_in_blocks(W, b, inner, later, biases, widths, table, blocks):
    """`inner` is what the first inputs add to each unit, and the target reads only those.

    Each block flips one of the other inputs, in Gray order. Loops over a block are vectorised.
    """
    values, wrong, outer = np.zeros((len(widths), widths.max(), _BLOCK)), 0, 0
    sums = b - W.sum(axis=0)
    for block in range(1, blocks + 1):
        for k in range(widths[0]):
            for i in range(_BLOCK):
                values[0, k, i] = sums[k] + inner[k, i]
        for depth in range(len(later)):
            for unit in range(widths[depth + 1]):
                total = values[depth + 1, unit]
                total[:] = biases[depth, unit]
                for k in range(widths[depth]):
                    weight, before = later[depth, unit, k], values[depth, k]
                    for i in range(_BLOCK):
                        total[i] += weight * max(before[i], 0.0)
        for i in range(_BLOCK):
            wrong += (values[len(later), 0, i] > 0) != table[i]
        j = min(trailing_zeros(block), len(W) - 1)
        outer ^= 1 << j
        sums += (2.0 if outer >> j & 1 else -2.0) * W[j]
    return wrong


def looped(network, text):
    """Its CPU seconds and its count. A long loop is timed on a part, and gives no count."""
    first, *others = network.layers
    widths = np.array(network.widths[1:])
    later = np.zeros((len(others), widths.max(), widths.max()))
    biases = np.zeros(later.shape[:2])
    for depth, layer in enumerate(others):
        later[depth, : layer.width, : widths[depth]] = layer.weights
        biases[depth, : layer.width] = layer.biases
    X = 2 * (np.arange(_BLOCK)[:, None] >> np.arange(network.n) & 1) - 1
    table = target_of(text, network.n).at(X)[:, 0] > 0
    inner = first.weights[:, :_INNER] @ X[:, :_INNER].T
    W = first.weights[:, _INNER:].T.copy()
    loop = partial(wrong_in_blocks, W, first.biases.copy(), inner, later, biases, widths, table)
    loop(1)
    whole = (1 << network.n) // _BLOCK
    blocks = min(whole, _MOST_PRODUCTS // _BLOCK // sum(layer.weights.size for layer in others))
    took, wrong = cpu_seconds(partial(loop, blocks))
    return took * whole / blocks, wrong if blocks == whole else None


def compare(name, path, text, goal=None):
    reading = reading_of(path, ModelOptions(activation="relu"), None)
    target = Matching(reading, Selection(n=reading.network.n), None).target(text)
    network, deadline = reading.against(target).network, Deadline(_LIMIT)
    took, errors = cpu_seconds(partial(count_errors, Prover(network, target, deadline), deadline))
    loop_took, wrong = looped(network, text)
    if wrong is not None and not errors.lower <= wrong <= errors.upper:
        raise SystemExit(f"{name}: the loop finds {wrong} errors, and the proof {errors}")
    found = f"{errors.lower:,}" if errors.is_exact else f"{errors.lower:,} to {errors.upper:,}"
    baseline = f"loop {loop_took:.1f} s" + (", from a part" if wrong is None else "")
    is_met = None if goal is None else errors.is_exact and took <= goal
    line(f"{name}: {found} errors", f"{took:.2f} CPU s", baseline, is_met)


def further(seed, text, widths):
    """The first checkpoint that is right on a large sample, kept in build/."""
    path = FOLDER / f"counted-{seed}.npz"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        weights, _ = trained(seed, text, widths)
        np.savez(path, **{key: each.numpy() for key, each in weights.items()})
    return path


def is_chosen(name):
    return not sys.argv[1:] or any(part in name for part in sys.argv[1:])


if __name__ == "__main__":
    heading("Counting errors")
    for name, goal in SAMPLES.items():
        if is_chosen(name):
            compare(name, TOYS / f"{name}.npz", "P123", goal)
    for seed, (text, widths) in enumerate(FURTHER, 200):
        name = f"{text} {'-'.join(map(str, widths))}-1"
        if is_chosen(name):
            compare(name, further(seed, text, widths), text)
