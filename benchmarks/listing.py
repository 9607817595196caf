"""Counting errors by a listing, beside PyTorch's forward pass. Arguments pick cases by name."""

import sys
import time
from functools import partial
from itertools import pairwise
from operator import add
from resource import RUSAGE_SELF, getrusage

import onnx
import torch
from _measure import ROOT, heading, line, seconds
from _suite import FOLDER
from torch import nn

from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.network_proofs.branch_and_bound.forest import branching_json
from cubecut.exact.network_proofs.errors import count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.numeric.api.networks import reading_of
from cubecut.proofs.checker.networks.branching import LIST
from cubecut.proofs.checker.networks.counts import added_up
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.options import ModelOptions

cpu_seconds = partial(seconds, clock=time.process_time)
torch.set_num_threads(1)
_STEPS, _BATCH = 600, 4096
MAX4 = ROOT / "examples/data/toys/max4-64.onnx"


def dense(*widths, activation=nn.ReLU, has_norms=False):
    layers = []
    for before, width in pairwise(widths):
        norms = [nn.LayerNorm(width)] if has_norms else []
        layers += [nn.Linear(before, width), *norms, activation()]
    return nn.Sequential(*layers, nn.Linear(widths[-1], 1))


class Encoder(nn.Module):
    def __init__(self, length, tokens, width, depth, outputs):
        super().__init__()
        self.embed, self.unembed = nn.Embedding(tokens, width), nn.Linear(width, outputs)
        self.places = nn.Parameter(torch.randn(length, width) / 10)
        block = partial(nn.TransformerEncoderLayer, width, 2, 2 * width, 0.0, batch_first=True)
        self.blocks = nn.Sequential(*(block() for _ in range(depth)))

    def forward(self, tokens):
        return self.unembed(self.blocks(self.embed(tokens) + self.places).mean(1))


class Attention(nn.Module):
    """One head, and nothing else. It answers at the last place."""

    def __init__(self, length, tokens, width):
        super().__init__()
        self.embed, self.unembed = nn.Embedding(tokens, width), nn.Linear(width, tokens)
        self.places = nn.Parameter(torch.randn(length, width) / 10)
        self.attention = nn.MultiheadAttention(width, 1, bias=False, batch_first=True)

    def forward(self, tokens):
        x = self.embed(tokens) + self.places
        return self.unembed(x + self.attention(x, x, x, need_weights=False)[0])[:, -1]


class Bits:
    """A parity of three of n inputs, which are -1/+1."""

    target, domain = "P123", None

    def __init__(self, n):
        self.n, self.size = n, 1 << n

    def inputs(self, numbers):
        return (numbers[:, None] >> torch.arange(self.n) & 1) * 2.0 - 1

    def labels(self, X):
        return X[:, :3].prod(dim=1) < 0


class Majority(Bits):
    """Of n tokens, which are 0 or 1."""

    def __init__(self, n):
        super().__init__(n)
        self.target = f"majority:{n}"

    def inputs(self, numbers):
        return numbers[:, None] >> torch.arange(self.n) & 1

    def labels(self, X):
        return 2 * X.sum(dim=1) > self.n


class Maximum:
    def __init__(self, length, tokens):
        names = "abcdefgh"[:length]
        self.target = f"max({', '.join(names)})"
        self.domain = ", ".join(f"{name}:{tokens}" for name in names)
        self.n, self.size, self.tokens = None, tokens**length, tokens
        self.powers = tokens ** torch.arange(length)

    def inputs(self, numbers):
        return numbers[:, None] // self.powers % self.tokens

    def labels(self, X):
        return X.amax(dim=1)


CASES = {
    "22-24-1": (partial(dense, 22, 24), Bits(22)),
    "21-64-32-1": (partial(dense, 21, 64, 32), Bits(21)),
    "18-256-256-256-1": (partial(dense, 18, 256, 256, 256), Bits(18)),
    "20-64-1, GELU": (partial(dense, 20, 64, activation=nn.GELU), Bits(20)),
    "20-32-32-1, tanh": (partial(dense, 20, 32, 32, activation=nn.Tanh), Bits(20)),
    "19-64-32-1, LayerNorm": (partial(dense, 19, 64, 32, has_norms=True), Bits(19)),
    "transformer, 15 bits": (partial(Encoder, 15, 2, 16, 1, 1), Majority(15)),
    "transformer, 2 blocks": (partial(Encoder, 5, 8, 24, 2, 8), Maximum(5, 8)),
    "attention alone": (partial(Attention, 4, 24, 32), Maximum(4, 24)),
}


def trained(name):
    """Briefly, so that some are still wrong here and there. It is kept in build/."""
    torch.manual_seed(list(CASES).index(name))
    make, task = CASES[name]
    model, path = make(), FOLDER / f"listing {name}.pt"
    if path.exists():
        model.load_state_dict(torch.load(path, weights_only=True))
        return model.eval()
    optimizer = torch.optim.AdamW(model.parameters(), 0.003, weight_decay=0.1)
    for _ in range(_STEPS):
        X = task.inputs(torch.randint(task.size, (128,)))
        logits = model(X)
        if logits.shape[1] == 1:
            logits = torch.hstack([torch.zeros_like(logits), logits])
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, task.labels(X).long()).backward()
        optimizer.step()
    FOLDER.mkdir(parents=True, exist_ok=True)
    torch.save(model.state_dict(), path)
    return model.eval()


@torch.no_grad()
def forward_pass(model, task, half):
    """Over every second batch: the CPU seconds in the model alone, and its errors in float32."""
    total, errors = 0.0, 0
    for first in range(half * _BATCH, task.size, 2 * _BATCH):
        X = task.inputs(torch.arange(first, min(first + _BATCH, task.size)))
        took, logits = cpu_seconds(partial(model, X))
        answers = logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(dim=1)
        total += took
        errors += int((answers != task.labels(X)).sum())
    return total, errors


def prover_for(model, task):
    reading = reading_of(model, ModelOptions(domain=task.domain), task.n)
    target = Matching(reading, Selection(n=task.n), task.domain).target(task.target)
    return Prover(reading.against(target).network, target, Deadline(3600))


@one_thread()
def counted(prover):
    """With its check. Where bounds could settle faces, the checker is made to list instead."""
    if prover.network.without_bounds:
        errors = count_errors(prover, prover.deadline)
        return errors.lower, errors.upper
    return added_up(prover.judge, branching_json([[LIST]])).bounds()[-1]


def compare(name, model, task, most=10, file=None):
    """Half of the pass runs before the count and half after it, to even out the machine's load."""
    before = forward_pass(model, task, 0)
    took, (lower, upper) = cpu_seconds(partial(counted, prover_for(file or model, task)))
    baseline, in_floats = map(add, before, forward_pass(model, task, 1))
    figure = f"{took:.2f} CPU s / {baseline:.2f} = {took / baseline:.1f}"
    what = f"{name}: {lower} errors ({in_floats} in floats)"
    line(what, figure, f"{most} times PyTorch", lower == upper and took <= most * baseline)


def max4():
    """The model of the ONNX file, as its author ran it."""
    stored = onnx.load(MAX4).graph.initializer
    W = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in stored}
    is_later = torch.ones(4, 4, dtype=torch.bool).triu(1)

    def forward(tokens):
        x = W["W_E"][tokens] + W["W_pos"]
        q, k, v = (torch.einsum("bpd,hde->bhpe", x, W[name]) for name in ("W_Q", "W_K", "W_V"))
        shares = (q @ k.mT / 32**0.5).masked_fill(is_later, -torch.inf).softmax(-1)
        return ((x + torch.einsum("bhpe,hed->bpd", shares @ v, W["W_O"])) @ W["W_U"])[:, -1]

    return forward


def is_picked(name):
    return any(word in name for word in sys.argv[1:] or [""])


if __name__ == "__main__":
    heading("Listing every input")
    for case in filter(is_picked, CASES):
        compare(case, trained(case), CASES[case][1])
    if is_picked("max4-64"):
        compare("max4-64", max4(), Maximum(4, 64), most=3, file=MAX4)
        line("its peak memory", f"{getrusage(RUSAGE_SELF).ru_maxrss >> 10} MB, PyTorch included")
