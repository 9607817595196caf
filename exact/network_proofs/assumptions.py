"""No verdict may rest on a guess: where one would, the user is asked.

A fact that the file leaves out, such as the layout of a square matrix, must make no difference:
every rival reading needs the same verdict from the checker. The coding, the readout and the order
of bits are part of the question, and have defaults. A proof under those stands, and a refutation
stands unless another choice makes the network right.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.models.reading import Reading, Rival, flags, in_words, require_outputs
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks import readouts
from cubecut.exact.networks.network import READOUTS, Network
from cubecut.exact.targets.target import Target
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput

_FEW_CORNERS = 256
_WORK_IF_NEARLY_RIGHT = 4 * SECOND
_FOUND = {"proved": "proved right", "refuted": "proved wrong", "undecided": "undecided"}


class _Choice(NamedTuple):
    """An option, with the value that it has been given by default, and another one."""

    option: str
    own: Any
    other: Any


def require_no_guess(reading: Reading, target: Target, proof: Proof, deadline: Deadline) -> None:
    """Raises `BadInput` with the question, if the verdict of this proof rests on a default."""
    if proof.verdict == "undecided":
        return
    for rival in reading.fitting_rivals:
        verdict = _verdict(reading.network_of(rival), target, deadline)
        if verdict != proof.verdict:
            own = in_words(rival.option, reading.assumed[rival.option])
            other = in_words(rival.option, rival.value)
            found = f"it is {_FOUND[proof.verdict]} with {own}, and {_FOUND[verdict]} with {other}"
            raise reading.question(rival, found)
    if not proof:
        _require_none_right(reading, target, deadline)


def _verdict(
    network: Network, target: Target, deadline: Deadline, budget: Budget | None = None
) -> str:
    prover = Prover(network, target, deadline, budget=budget)
    return prover.decide(first_sample(network, target)).verdict


def _require_none_right(reading: Reading, target: Target, deadline: Deadline) -> None:
    """An undecided choice counts too, if it passes a sample that the defaults fail.

    A network that is nearly right passes the sample with many choices. Only a proof tells those
    apart, and it gets a bounded amount of work, so that the refutation is not kept waiting.
    """
    sample = first_sample(reading.network, target)[:_FEW_CORNERS]
    is_nearly_right = _is_right_at(reading.network, target, sample)
    budget = Budget(_WORK_IF_NEARLY_RIGHT) if is_nearly_right else None
    for choices, network, wanted, corners in _other_questions(reading, target):
        if not _is_right_at(network, wanted, corners):
            continue
        verdict = _verdict(network, wanted, deadline, budget)
        if verdict == "refuted" or (verdict == "undecided" and is_nearly_right):
            continue
        own = flags({choice.option: choice.own for choice in choices})
        other = flags({choice.option: choice.other for choice in choices})
        found = "proved right" if verdict == "proved" else "right at each input that was tried"
        raise BadInput(
            f"the network is {found} with {other}, and wrong with the default, {own}; "
            "give the one that you mean"
        )


@np.errstate(all="ignore")
def _is_right_at(network: Network, target: Target, corners: Signs) -> bool:
    values = network(network.coding.rows(corners))
    return bool(readouts.are_right(values, network.readout, target.at(corners)).all())


def _other_questions(
    reading: Reading, target: Target
) -> Iterator[tuple[list[_Choice], Network, Target, Signs]]:
    """Each way to depart from the defaults, with a few corners to try. Fewer changes come first."""
    own, assumed = reading.network, reading.assumed
    rivals: list[Rival | None] = [None, *reading.fitting_rivals, *reading.departures]
    codings = [own.inputs, own.coding.other] if "inputs" in assumed else [own.inputs]
    found = []
    for asked, readout, wanted in _other_targets(reading, target):
        corners = first_sample(own, wanted)[:_FEW_CORNERS]
        for rival, coding in product(rivals, codings):
            choices, network = list(asked), own
            if coding != own.inputs:
                choices.append(_Choice("inputs", own.inputs, coding))
            if rival:
                choices.append(_Choice(rival.option, assumed[rival.option], rival.value))
                network = rival.network
            if choices:
                network = replace(network, inputs=coding, readout=readout)
                found.append((choices, network, wanted, corners))
    yield from sorted(found, key=lambda each: len(each[0]))


def _other_targets(
    reading: Reading, target: Target
) -> Iterator[tuple[list[_Choice], str | None, Target]]:
    """For each readout and order of bits that the network's outputs allow, the own ones first."""
    own, stated = reading.network, reading.restated
    outputs: list[tuple[str | None, list[_Choice]]] = [(own.readout, [])]
    if "readout" in reading.assumed:
        others = (each for each in READOUTS if each != own.readout)
        possible = (each for each in others if each != "value" or reading.ending == "linear")
        outputs += [(each, [_Choice("readout", own.readout, each)]) for each in possible]
    orders: list[tuple[str, list[_Choice]]] = [(stated.domain if stated else "", [])]
    if stated and stated.high_first:
        orders.append((stated.high_first, [_Choice("domain", stated.domain, stated.high_first)]))
    for (readout, of_outputs), (domain, of_order) in product(outputs, orders):
        choices = of_order + of_outputs
        with suppress(BadInput):
            # A number is a class or binary digits, as the readout says.
            is_another = bool(of_order) or (readout == "class") != (own.readout == "class")
            wanted = stated.target(domain, readout) if stated and is_another else target
            require_outputs(replace(own, readout=readout), wanted)
            yield choices, readout, wanted
