"""The verdict on a model as it was read: in exact arithmetic, as it runs, and read otherwise."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cubecut.exact.networks import readouts
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.networks.layered import LayeredNetwork
from cubecut.exact.networks.reading import Reading, in_words
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.prover import Proof, Prover
from cubecut.exact.proving.scores import first_sample
from cubecut.exact.proving.search.costs import SECOND, Budget
from cubecut.exact.proving.sharing import SharingProver
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp, argument
from cubecut.runtime.parallel.workers import Runner

USUAL_FORMAT = "float32"
_LAST_FUNCTIONS = {"linear": None, "argmax": None, "log_softmax": "softmax"}
_COMMON_SLOPES = (0.1, 0.2, 0.3, 0.5)
_FEW_CORNERS = 256


def verdict_of(
    reading: Reading,
    target: Target,
    deadline: Deadline,
    runner: Runner | None = None,
    *,
    in_floats: bool = True,
) -> tuple[Prover, Proof]:
    """The prover has the claims so far, and can add more."""
    notes = list(reading.remarks)
    if target.stated or target.rule:  # the checker's sentence has no such name for it
        notes.insert(0, f"The target was given as {target.name}.")
    prover = Prover(reading.network, target, deadline, notes)
    if runner is not None:
        prover = SharingProver(reading.network, target, deadline, notes, runner)
    proof = prover.decide(first_sample(reading.network, target))
    if proof.variables and reading.takes_indices and target.domain.tokens:
        proof = replace(proof, input=tuple(proof.variables.values()))
    if not (proof and in_floats):
        return prover, proof
    last, formats = _LAST_FUNCTIONS.get(reading.ending, reading.ending), []
    prover.deadline = deadline.share(0.5)
    with suppress(GaveUp):
        for name in formats_asked(reading):
            if prover.holds_in(name, last):
                formats.append(name)
    prover.deadline = deadline
    return prover, prover.attested(replace(proof, holds_in=tuple(formats)))


def formats_asked(reading: Reading) -> list[str]:
    return list(dict.fromkeys([USUAL_FORMAT, reading.number_format or USUAL_FORMAT]))


@dataclass(frozen=True)
class OtherReading:
    """With these `options` in place of what was assumed, the checker gives this `verdict`."""

    options: dict[str, Any]
    verdict: str

    def to_json(self) -> dict[str, Any]:
        return {"options": self.options, "verdict": self.verdict}

    def __str__(self) -> str:
        flags = [
            argument(key, ",".join(value) if key == "layers" else str(value))
            for key, value in self.options.items()
        ]
        return f"{way_of_reading(self.options)} ({' '.join(flags)})"


def way_of_reading(options: dict[str, Any]) -> str:
    """``as 0/1``, or ``with`` and the choices in words."""
    if list(options) == ["inputs"]:
        return f"as {in_words('inputs', options['inputs']).removesuffix(' inputs')}"
    return "with " + " and ".join(in_words(*choice) for choice in options.items())


def opposing_readings(
    reading: Reading, target: Target, proof: Proof, deadline: Deadline
) -> tuple[OtherReading, ...]:
    """Plausible readings that give the other verdict: one for each option, or the first right."""
    if proof.verdict == "undecided":
        return ()
    found: dict[tuple[str, ...], OtherReading] = {}
    corners = first_sample(reading.network, target)
    may_recode = not (proof and target.domain.tokens)  # hardly anyone codes tokens as -1/+1
    for options, network in _other_networks(reading, in_pairs=not proof, may_recode=may_recode):
        if deadline.is_over or (found and not proof):
            break
        if tuple(options) in found:
            continue
        if proof or _is_right_at(network, target, corners[:_FEW_CORNERS]):
            prover = Prover(
                network, target, deadline, budget=Budget(SECOND / 4 if proof else np.inf)
            )
            verdict = prover.decide(corners).verdict
            if verdict not in ("undecided", proof.verdict):
                found[tuple(options)] = OtherReading(options, verdict)
    return tuple(found.values())


@np.errstate(all="ignore")
def _is_right_at(network: LayeredNetwork, target: Target, corners: Any) -> bool:
    values = network(network.coding.rows(corners))
    return bool(readouts.are_right(values, network.readout, target.at(corners)).all())


def _other_networks(
    reading: Reading, *, in_pairs: bool, may_recode: bool
) -> Iterator[tuple[dict[str, Any], LayeredNetwork]]:
    """Those with one change come first. A second change is that of the coding."""
    own, assumed = reading.network, reading.assumed
    others: list[tuple[dict[str, Any], LayeredNetwork]] = [
        (
            {rival.option: rival.value},
            replace(rival.network, inputs=own.inputs, readout=own.readout),
        )
        for rival in reading.rivals
        if (rival.network.n, rival.network.outputs) == (own.n, own.outputs)
    ]
    if "slope" in assumed:
        for slope in _COMMON_SLOPES:
            layers = tuple(replace(layer, slope=slope) for layer in own.layers)
            others.append(({"slope": slope}, replace(own, layers=layers)))
    if "activation" in assumed:
        names = (name for name, each in ACTIVATIONS.items() if each.solved_as)
        others += [
            ({"activation": name}, own.with_activation(name))
            for name in names
            if name != assumed["activation"]
        ]
    if in_pairs and assumed.get("readout") == "logit" and reading.ending == "linear":
        others.append(({"readout": "value"}, replace(own, readout="value")))
    if "inputs" not in assumed or not may_recode:
        yield from others
        return
    coding = own.coding.other
    yield {"inputs": coding}, replace(own, inputs=coding)
    yield from others
    for options, network in others if in_pairs else ():
        yield options | {"inputs": coding}, replace(network, inputs=coding)
