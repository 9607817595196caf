"""Networks to verify, trained from fixed seeds and kept in build/. No choice looks at a prover."""

import copy
import json
from itertools import pairwise, product

import numpy as np
import torch
from _measure import ROOT
from torch import nn

from cubecut.exact.notation.outputs import target_of

FOLDER = ROOT / "build" / "benchmark-networks"
TRAINED = [
    ("P123", [24, 32]),
    ("P1234", [30, 100]),
    ("P12345", [22, 128]),
    ("P123", [50, 300]),
    ("P12", [60, 32, 32]),
    ("P123", [28, 48, 24]),
    ("P1234", [32, 64, 64]),
    ("P123", [26, 32, 32, 32]),
    ("x1 & x2 & x3 | x4 & x5", [40, 48]),
    ("x1 & x3 | ~x1 & x2 & x4 | ~x2 & x5", [36, 32, 16]),
    ("majority:25", [25, 16]),
    ("majority:35", [35, 16, 16]),
]
FORMULAS = [(50, 215, 1), (60, 270, 2), (80, 340, 3), (80, 370, 4), (100, 400, 5), (100, 450, 6)]
_SAMPLE, _MORE_STEPS = 20_000, 1500


def cases():
    """The paths of their descriptions. Each lies beside its weights."""
    for seed, (target, widths) in enumerate(TRAINED, 100):
        name = (
            f"{target.replace(':', '') if ' ' not in target else 'DNF'} "
            f"{'-'.join(map(str, widths))}-1"
        )
        paths = [FOLDER / f"{name} {stage}.json" for stage in ("early", "late")]
        if not all(path.exists() for path in paths):
            for path, weights in zip(paths, trained(seed, target, widths), strict=True):
                saved(path, weights, target, "pm1")
        yield from paths
    for n, clauses, seed in FORMULAS:
        yield saved(
            FOLDER / f"3-CNF {n}-{clauses}-1.json", _of_clauses(n, clauses, seed), "0", "01"
        )


def trained(seed, text, widths):
    """The first checkpoint that is right on a large sample, and a later one."""
    torch.manual_seed(seed)
    target, n = target_of(text, widths[0]), widths[0]
    hidden = [part for shape in pairwise(widths) for part in (nn.Linear(*shape), nn.ReLU())]
    model = nn.Sequential(*hidden, nn.Linear(widths[-1], 1))
    optimizer = torch.optim.AdamW(model.parameters(), 0.003, weight_decay=0.1)

    def margins(count):
        X = torch.randint(0, 2, (count, n)) * 2.0 - 1
        return model(X)[:, 0] * torch.tensor(target.at(X.numpy())[:, 0])

    def train(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            nn.functional.softplus(-margins(256)).mean().backward()
            optimizer.step()

    while margins(_SAMPLE).min() <= 0:
        train(20)
    early = copy.deepcopy(model.state_dict())
    train(_MORE_STEPS)
    return early, model.state_dict()


def _of_clauses(n, count, seed):
    """A unit is on where its clause is false. So it answers 1 just where all clauses hold."""
    random, W = np.random.default_rng(seed), np.zeros((count, n))
    for row in W:
        row[random.choice(n, 3, replace=False)] = random.choice([-1, 1], 3)
    first = {"0.weight": -W, "0.bias": 1.0 - (W < 0).sum(axis=1)}
    return first | {"2.weight": np.full((1, count), -2.0), "2.bias": np.ones(1)}


def saved(path, weights, text, inputs):
    """For other solvers, `parts` divide the cube so that a single target is constant on each."""
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path.with_suffix(".npz"), **{key: np.asarray(each) for key, each in weights.items()})
    n = weights["0.weight"].shape[1]
    if isinstance(text, list):
        parts = None
    elif text.startswith("majority"):
        parts = [([], 0, n // 2, -1), ([], n // 2 + 1, n, 1)]
    else:
        target = target_of(text, n)
        settings = product((0, 1), repeat=len(target.support))
        parts = [(x, 0, n, target.at(np.array([x + (0,) * (n - len(x))])).item()) for x in settings]
    path.write_text(json.dumps({"target": text, "inputs": inputs, "parts": parts}))
    return path
