"""A claim about the inside of a network, in words and JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.targets.target import Target
from cubecut.numeric.answers import details
from cubecut.numeric.answers.errors import about_an_estimate, how_many
from cubecut.numeric.answers.questions import how_inputs_are_read, how_it_is_read
from cubecut.numeric.answers.verdict_json import errors_json
from cubecut.numeric.inspection.inside import InsideInspection
from cubecut.numeric.inspection.result import presentation_of
from cubecut.proofs.checker.networks.claims import rounded_down
from cubecut.runtime.errors import argument, counted, listed
from cubecut.runtime.screen import Listing, Part, answer_of
from cubecut.runtime.table import Table

_VERDICTS = {"proved": "Yes.", "refuted": "No.", "undecided": "Undecided."}
_MOST_NAMED = 8


@presentation_of.register(InsideInspection)
@dataclass(frozen=True, eq=False)
class InsideAnswer:
    found: InsideInspection

    @property
    def introduction(self) -> list[str]:
        found = self.found
        if found.claim.swap is None:
            return [*details.introduction(found.request), *_about_tied_units(found)]
        return [found.target.name, details.heading(found.request), *self.notes]

    @property
    def notes(self) -> list[str]:
        return [*details.notes(self.found.request), *_about_tied_units(self.found)]

    @property
    def finding(self) -> list[str]:
        found = self.found
        if found.claim.is_about_a_direction:
            return list(_about_a_direction(found))
        assert found.proof is not None
        verdict = _VERDICTS[found.proof.verdict]
        said = [f"{_question(found)} {verdict} {' '.join(_evidence(found, found.proof))}"]
        if found.where and found.where.seen > 1 and found.where.is_telling:
            said.append(" ".join(found.where.sentences("failure")))
        return said

    def table(self) -> Table:
        """The weights of a direction, or the inputs that rule one out, or where a claim fails."""
        found, separability = self.found, self.found.separability
        if found.direction:
            rows = [(unit, weight) for unit, weight in enumerate(found.direction.w, 1) if weight]
            return Table(["unit", "weight"], rows)
        if separability is not None and separability.X is not None:
            target = found.target.in_coding(found.network.inputs)
            sides = (1, separability.witness_ones), (0, separability.witness_zeros)
            witness = [
                (wanted, float(weight), _spelled(separability.X[row], target))
                for wanted, side in sides
                for row, weight in side
            ]
            return Table(["target", "weight", "input"], witness)
        return found.where.table("failure") if found.where else Table(["condition", "failures"], [])

    def to_json(self) -> dict[str, Any]:
        found, claim = self.found, self.found.claim
        separability, swap = found.separability, claim.swap
        inside: dict[str, Any] = {"layer": claim.place.hidden_layer, "name": claim.place.given_name}
        inside |= {"sums": claim.place.are_sums, "unit": claim.unit}
        inside |= {"units": swap and list(swap.units), "w": swap and list(swap.w)}
        return {
            **found.target.to_json(),
            "n": found.network.n,
            "widths": found.network.shape,
            "inputs": found.network.inputs,
            "inside": inside,
            "proof": None if found.proof is None else found.proof.to_json(),
            **errors_json(found),
            "direction": found.direction and found.direction.to_json(),
            "separability": None if separability is None else separability.to_json(),
            "assumed": dict(found.assumed),
            "notes": self.notes,
            "undecided": list(found.undecided),
        }


@answer_of.register(InsideInspection)
def _on_a_screen(found: InsideInspection) -> Iterator[Part]:
    answer = InsideAnswer(found)
    yield from (*answer.introduction, "", *answer.finding)
    if found.direction:
        names = [f"h{unit}" for unit in range(1, found.claim.place.width + 1)]
        title = f"The direction, where h is {found.claim.place}"
        yield from ("", title, Listing([f"{found.direction.expression(names)} > 0"]))
    elif found.separability is not None and found.separability.is_decided:
        yield from ("", replace(answer.table(), title="The inputs that rule it out"))


def _about_tied_units(found: InsideInspection) -> Iterator[str]:
    """A circuit counts such a unit once, so the same numbers may mean another unit there."""
    network, place, unit = found.network, found.claim.place, found.claim.unit
    if not (network.has_tied_units and place.hidden_layer):
        return
    owners = network.owners[place.layers[0]]
    layer, own = owners[(unit or 1) - 1][:2]
    named = f"{place.name} holds values of layer {layer}"
    if unit:
        named = f"unit {unit} of {place.name} is a value of unit {layer}.{own}"
    yield f"Steps, gates and positions count apart here. In a circuit's numbers, {named}."


def _spelled(x: Floats, target: Target) -> str:
    """A long corner has one sign or digit for each input, so that none is left out."""
    if target.n <= _MOST_NAMED or target.domain.variables or target.coding is None:
        return target.text(target.point(x))
    return "".join(text[0] for text in target.coding.texts(target.point(x)))


def _question(found: InsideInspection) -> str:
    claim, place = found.claim, found.claim.place
    if claim.swap is None:
        return f"Is unit {claim.unit} of {place.name} on just where the target is 1?"
    units = claim.swap.units
    part = "that direction in" if claim.swap.w else f"{len(units)} units of"
    if 0 < len(units) <= _MOST_NAMED:
        part = f"{'unit' if len(units) == 1 else 'units'} {listed(units)} of"
    values = "their values" if len(units) > 1 else "its value"
    return (
        f"Does giving {part} {place.name} {values} at a second input make the network answer as "
        "the target does, with the concept taken from that second input?"
    )


def _evidence(found: InsideInspection, proof: Proof) -> Iterator[str]:
    is_swap = found.claim.swap is not None
    how = (
        how_it_is_read(found) if is_swap else f"{how_inputs_are_read(found)}; on for a sum above 0"
    )
    if proof:
        margin = f", by a margin of at least {proof.margin_text}" if proof.margin else ""
        scope = "for every two inputs" if is_swap else found.target.everywhere
        yield f"That is proved {scope} ({how}), in exact arithmetic{margin}."
    elif proof.counterexample:
        yield f"That is proved false {_place_of(found, proof)} ({how}), in exact arithmetic."
    else:
        yield f"That is neither proved nor refuted, as {proof.reason}."
    errors = found.errors
    if errors is None:
        return
    if errors.lower == 1 and errors.upper == errors.of > 1:
        limit = argument("time_limit")
        yield f"A proved count of its failures seems out of reach within the {limit}."
    elif errors.lower:
        yield f"It fails at {how_many(errors, 'pairs' if is_swap else 'inputs')}."
    if errors.estimate:
        yield about_an_estimate(errors.estimate, "its failures")


def _place_of(found: InsideInspection, proof: Proof) -> str:
    network, swap = found.network, found.claim.swap
    if swap is None:
        return f"at {proof.place(network)}"
    places = []
    for corner in np.array(proof.counterexample).reshape(2, 1, -1):
        values = [f"{each.name} = {each.at(corner)[0]}" for each in swap.domain.variables]
        places.append(f"({', '.join(values) or ','.join(network.coding.texts(corner[0]))})")
    return f"for the first input {places[0]} and the second {places[1]}"


def _about_a_direction(found: InsideInspection) -> Iterator[str]:
    separability, proof, target = found.separability, found.proof, found.target
    assert separability is not None
    question = f"Does some direction in {found.claim.place} part the target?"
    scope = f"on all {counted(target.row_count, 'point')}" if proof is None else target.everywhere
    how = "(for the values as doubles)"
    if proof is not None:
        how = f"({how_inputs_are_read(found)}), in exact arithmetic"
    if separability:
        yield f"{question} Yes. The one below is proved to do so {scope} {how}."
        if separability.margin:
            yield (
                "Its margin (how far every value may move before an input changes sides) is at "
                f"least {rounded_down(separability.margin)}."
            )
    elif separability.is_decided:
        noun = "point" if proof is None else "input"
        count = counted(len(separability.witness_ones + separability.witness_zeros), noun)
        yield (
            f"{question} No. That is proved by {count} {how}: a weighted mean of the values "
            "at those with target 1 is also one of the values at those with target 0."
        )
    elif proof is not None:
        yield f"{question} Undecided, as {proof.reason}."
