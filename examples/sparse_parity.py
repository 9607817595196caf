"""Grokking a sparse parity (Merrill, Tsilivis and Shukla, arXiv:2303.11873), with proofs.

They found that a network first memorises its rows, and generalises once a few units have outgrown
the rest. Here a checkpoint is proved right on all 2^40 inputs, or shown an input that it gets
wrong, unless time runs out. Needs PyTorch, and a few minutes.

Usage: python examples/sparse_parity.py [FOLDER [SEED]]
"""

import copy
import sys
from pathlib import Path

import torch
from matplotlib.figure import Figure
from torch import nn

from cubecut import exact, numeric, plot
from cubecut.plot.palette import ALARM, FAINT, INK, unit_colour

INPUTS, UNITS, ROWS, EPOCHS = 40, 1000, 1000, 300


def train(seed, every=10):
    """The rows, and state dicts that many epochs apart."""
    torch.manual_seed(seed)
    X = torch.randint(0, 2, (ROWS, INPUTS)) * 2.0 - 1
    y = -X[:, :3].prod(dim=1)
    model = nn.Sequential(nn.Linear(INPUTS, UNITS), nn.ReLU(), nn.Linear(UNITS, 1, bias=False))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, weight_decay=0.01)
    checkpoints = {0: copy.deepcopy(model.state_dict())}
    for epoch in range(1, EPOCHS + 1):
        for batch in torch.randperm(ROWS).split(32):
            optimizer.zero_grad()
            torch.relu(1 - y[batch] * model(X[batch])[:, 0]).mean().backward()
            optimizer.step()
        if epoch % every == 0:
            checkpoints[epoch] = copy.deepcopy(model.state_dict())
    return (X.numpy(), y.numpy() > 0), checkpoints


def draw(series, checkpoints):
    figure = Figure(figsize=(7, 7.5), layout="constrained")
    scores, norms, sizes = figure.subplots(3, sharex=True)
    epochs, audits = list(series.audits), series.audits.values()

    on_rows = [each.scores.on_rows.correct / ROWS for each in audits]
    scores.plot(epochs, on_rows, "--", c=FAINT, label="its rows")
    marks = {
        "refuted": ("x", ALARM, "a sample, and some input is wrong"),
        "undecided": ("s", FAINT, "a sample, and the rest is undecided"),
        "proved": ("o", unit_colour(0), "all inputs, proved"),
    }
    for verdict, (marker, colour, label) in marks.items():
        chosen = {e: a.scores.total for e, a in series.audits.items() if a.proof.verdict == verdict}
        if chosen:
            shares = [score.correct / score.of for score in chosen.values()]
            scores.plot(list(chosen), shares, marker, c=colour, label=label)
    scores.set(ylabel="share that is right", title="Right on its rows long before on every input")
    scores.legend(loc="lower right")

    circuits = {e: a.circuit for e, a in series.audits.items() if a.circuit}
    lengths = torch.stack([checkpoints[e]["0.weight"].norm(dim=1) for e in epochs]).numpy()
    norms.semilogy(epochs, lengths, c=FAINT, lw=0.3)[0].set_label("other units")
    if circuits:
        last = [unit.unit - 1 for unit in circuits[max(circuits)].units]
        norms.plot(epochs, lengths[:, last], c=unit_colour(0))[0].set_label("the last circuit")
    norms.set(ylabel="norm of a unit's weights", ylim=(1e-3, None), title="A few units take over")
    norms.legend(loc="lower left")

    sizes.plot(list(circuits), list(map(len, circuits.values())), "o", c=INK)
    sizes.set(xlabel="epoch", ylabel=f"units, of {UNITS}", ylim=(0, None))
    sizes.set_title("Circuits that are proved right by themselves")
    sizes.yaxis.get_major_locator().set_params(integer=True)
    return scores


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/sparse-parity")
    rows, checkpoints = train(int(sys.argv[2]) if len(sys.argv) > 2 else 0)
    options = {"n": INPUTS, "activation": "relu"}
    series = numeric.inspect_checkpoints(checkpoints, "P123", rows=rows, time_limit=240, **options)
    print(series.table().to_text(len(checkpoints)))
    print("Wrote", plot.save(draw(series, checkpoints), folder / "sparse-parity.png"))
    if proved := [epoch for epoch, audit in series.audits.items() if audit.proof]:
        proof = numeric.inspect(checkpoints[proved[-1]], "P123", **options).proof
        print("Wrote", exact.save_certificate(proof.certificate, folder / "proof.json"))
