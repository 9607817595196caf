"""Verdicts on trained networks, with their checks. Arguments name the parts to run."""

import runpy
import sys
import time
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import scipy.optimize  # noqa: F401 - part of start-up
import torch
from _measure import ROOT, command, contender, heading, in_child, line, seconds
from _models import PRIME, TOYS, MajorityOfNine, modular_adder
from _suite import FOLDER, saved, trained

from cubecut import exact, formats, numeric
from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.network_proofs.branch_and_bound.branching import LIST
from cubecut.exact.network_proofs.branch_and_bound.forest import branching_json
from cubecut.exact.network_proofs.prover import Prover
from cubecut.numeric.api.networks import reading_of
from cubecut.proofs import Certificate
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.options import ModelOptions

OWN = FOLDER / "toys"
cpu_seconds = partial(seconds, clock=time.process_time)
torch.set_num_threads(1)


def time_verdict(name, weights, target, goal, inputs="pm1", limit=40):
    case = saved(OWN / "case.json", weights, target, inputs)
    verdict, took = contender("cubecut", case, limit)
    is_met = verdict != "undecided" and took <= goal
    line(name, f"{verdict}, {took:.2f} CPU s", f"{goal} s", is_met)


def toys():
    corners = np.arange(1 << 16)
    digits = (corners % 256 + corners // 256)[:, None] >> np.arange(9) & 1
    adder = ["0x" + np.packbits(bits[::-1]).tobytes().hex() for bits in digits.T]
    for name, target, goal in [
        ("adder8", adder, 1),
        ("parity40-deep", "P1234", 1.5),
        ("parity40-three-layers", "P123", 3),
        ("../grokked-40", "P123", 5),
    ]:
        time_verdict(Path(name).name, dict(np.load(TOYS / f"{name}.npz")), target, goal)
    layers = formats.read_network(TOYS / "clauses48.onnx").network.layers
    weights = {f"{2 * i}.weight": layer.weights for i, layer in enumerate(layers)}
    weights |= {f"{2 * i}.bias": layer.biases for i, layer in enumerate(layers)}
    time_verdict("clauses48", weights, "0", 2, "01")


def checkpoints():
    """Around the time when a 40-1000-1 network becomes right. The slowest is barely right."""
    train, results = runpy.run_path(ROOT / "examples" / "sparse_parity.py")["train"], []
    for seed in range(11, 14):
        for epoch, weights in train(seed, every=30)[1].items():
            if epoch >= 150:  # earlier ones are wrong at many inputs
                case = saved(OWN / f"seed {seed}, epoch {epoch}.json", weights, "P123", "pm1")
                results.append((*contender("cubecut", case, 30)[::-1], case.stem, weights))
    for verdict in sorted({result[1] for result in results}):
        times = [took for took, each, *_ in results if each == verdict]
        line(f"{len(times)} checkpoints {verdict}", f"worst {max(times):.2f} CPU s")
    *_, name, weights = max(results, key=lambda result: result[0])
    time_verdict(f"the slowest: {name}", weights, "P123", 5, limit=80)


def listing():
    _, weights = trained(0, "P123", [24, 64, 32])
    document = numeric.inspect(weights, "P123", n=24, activation="relu").proof.certificate.document
    document["claims"] = [{"claim": "right", "evidence": branching_json([[LIST]])}]
    OWN.mkdir(parents=True, exist_ok=True)
    path = exact.save_certificate(Certificate(document), OWN / "listed.json")
    _, cpu, peak, found = command("check", path)
    is_met = found["valid"] and cpu <= 60 and peak <= 1024
    line("24-64-32-1, all inputs listed", f"{cpu:.1f} CPU s, {peak:.0f} MB", "60 s, 1 GB", is_met)


@one_thread()
def verdict_on(model, target, domain=None, n=None, **model_options):
    """Its verdict and CPU seconds, once the model is read."""
    reading = reading_of(model, ModelOptions(domain=domain, **model_options), n)
    wanted = Matching(reading, Selection(), domain).target(target)
    network = reading.against(wanted).network
    took, proof = cpu_seconds(Prover(network, wanted, Deadline(300)).decide)
    return proof.verdict, took


def tokens():
    pairs = [f"x{i} & x{j}" for i, j in combinations(range(1, 25), 2)]
    for name, target, options in [
        ("mod53", "(a + b) % 53", {"domain": "a:53, b:53"}),
        ("majority31", "majority:31", {}),
        ("all-ands", pairs, {"domain": "sum <= 2", "inputs": "01"}),
    ]:
        weights = dict(np.load(TOYS / f"{name}.npz"))
        verdict, took = verdict_on(weights, target, activation="relu", **options)
        line(name, f"{verdict}, {took:.2f} CPU s", "2 s", verdict == "proved" and took <= 2)
    verdict, took = verdict_on(MajorityOfNine().eval(), "majority:9", n=9)
    is_met = verdict == "proved" and took <= 5
    line("majority9-transformer", f"{verdict}, {took:.2f} CPU s", "5 s", is_met)
    modular_adder()
    _, peak, output = in_child(
        f"import sys; sys.path.insert(0, {str(ROOT / 'benchmarks')!r}); import networks as n\n"
        f"print(*n.verdict_on(n.modular_adder(), '(a + b) % {PRIME}', 'a:{PRIME}, b:{PRIME}'))"
    )
    verdict, took = output.split()
    is_met = verdict == "proved" and float(took) <= 60 and peak <= 2048
    figure = f"{verdict}, {float(took):.1f} CPU s, {peak:.0f} MB"
    line(f"addition mod {PRIME}, a transformer of width 128", figure, "60 s, 2 GB", is_met)


def inside():
    """Of a 24-32-16-1 network for x1 & x2 | x3."""
    _, weights = trained(0, "x1 & x2 | x3", [24, 32, 16])
    inspect = partial(numeric.inspect, weights, activation="relu", inputs="pm1")
    swap = partial(numeric.interchange, weights, "z", activation="relu", inputs="pm1")
    for name, claim in [
        ("a direction for x1 & x2", partial(inspect, "x1 & x2", inside=1)),
        ("none for x7 ^ x9", partial(inspect, "x7 ^ x9", inside=1)),
        ("a unit, with its failures counted", partial(inspect, "x1 & x2 | x3", inside="2.1")),
        (
            "an interchange along the output's weights",
            partial(swap, z="x1 & x2 | x3", inside=2, direction=weights["4.weight"][0]),
        ),
    ]:
        took, found = cpu_seconds(claim)
        failures = "" if found.errors is None else f", {found.errors.lower} to {found.errors.upper}"
        line(name, f"{found.proof.verdict}, {took:.2f} CPU s{failures}")


def commands():
    """Start-up is included."""
    grokked = ROOT / "examples" / "data" / "grokked-40.npz", "--activation", "relu"
    sweep = "sweep", "P123", "--activation", "relu", "--hidden", 4, "--runs", 64, "--workers", 1
    for name, words in [
        ("inspect grokked-40 against P123", ["inspect", *grokked, "P123", "--n", 40]),
        ("inspect grokked-40 without a target", ["inspect", *grokked]),
        ("inspect clauses48 against 0", ["inspect", TOYS / "clauses48.onnx", 0, "--inputs", "01"]),
        ("train parity:10 --hidden 100", ["train", "parity:10", "--hidden", 100]),
        ("sweep 64 networks", [*sweep, "--out", OWN / f"sweep-{time.time_ns()}"]),
        ("  with --batch 4", [*sweep, "--batch", 4, "--out", OWN / f"batches-{time.time_ns()}"]),
    ]:
        wall, _, peak, _ = command(*words)
        line(name, f"{wall:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    heading("Trained networks")
    parts = {part.__name__: part for part in (toys, checkpoints, listing, tokens, inside, commands)}
    for name in sys.argv[1:] or parts:
        parts[name]()
