"""The tables of an inspection: its units, and its outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from cubecut.exact import Plane
from cubecut.numeric.inspection.findings import Findings, HiddenUnit
from cubecut.runtime.latex import formula
from cubecut.runtime.table import Table

Columns = dict[str, Sequence[object]]
_PLANE = "simplest plane (= 0)"
_MEANINGS = {
    "in circuit": '"In circuit" is about the network itself.',
    "on": '"On" is the share of the inputs, or of a sample, at which a unit\'s sum is above 0.',
    "as a step": '"As a step" is about its threshold reading, with new output units.',
    "twins": "Twins make the same split.",
    "sum is near": 'A unit\'s sum is near its "scale" times those integers, over -1/+1 inputs; '
    '"error" is the distance, relative to the length of its weights.',
    _PLANE: "The simplest plane splits the corners as the unit does, with the least integers, over "
    '-1/+1 inputs; the unit\'s own is "angle" degrees from it, and "offset" further along its '
    "normal.",
    "plane of": "Where weak inputs can tip a unit, the plane is that of its main inputs.",
    "reads": '"Reads" lists the inputs, or the units as layer.unit, with at least a tenth of the '
    "largest effect on it; a unit of the circuit is described within the circuit.",
    "on where": '"On where" holds at 95% of those inputs, or more.',
    "response": "The response has a digit for each value of a token, from 0 for the unit's least "
    "mean sum to 9 for its largest.",
    "largest at": '"Largest at" is the value of each token with the largest mean sum.',
    "frequency": "The frequency is that of a wave with over 80% of the response's power.",
    "right without": '"Right without" is the network\'s score with the unit held at its mean.',
    "change": '"Change" compares its split with that of the start.',
    "turned by": '"Turned by" is in degrees, since the start.',
    "wrong": '"Wrong" counts the mistakes among the inputs that "of" names.',
    "on every input": '"On every input" is the checker\'s verdict that it is right.',
    "margin": "The margin is how far every output is proved to stay on its right side.",
    "circuit": '"Circuit" counts the units that are proved to be enough.',
    "right": '"Right" counts the inputs at which that output is right, among so many as "of" says.',
    "reached by": '"Reached by" shows planes, or a network, that attain the upper bound.',
    "target": "The target is what an output should answer; an empty one is a don't-care.",
}
_MOST_NAMED, _MOST_TERMS, _MOST_DIGITS = 8, 8, 64


def units_table(found: Findings, units: Sequence[HiddenUnit]) -> Table:
    """Without the columns that none of these units has."""
    is_deep = len(found.network.hidden_layers) > 1
    is_status_sought = found.threshold is not None and "status" not in found.absent
    marks = {True: "yes", False: "no", None: None}
    planes = _split_columns if found.threshold else _rounded_columns
    columns: dict[str, Sequence[object]] = {
        "layer": [unit.layer if is_deep else None for unit in units],
        "unit": [unit.unit for unit in units],
        "in circuit": [marks[unit.in_circuit] for unit in units],
        "on": [_activity(found, unit) for unit in units],
        "as a step": [unit.status or ("undecided" if is_status_sought else None) for unit in units],
        **planes(units, found.target.input_names),
        "reads": [_reads(found, unit) for unit in units],
        "on where": [unit.on_where for unit in units],
        **_token_columns(units),
        "right without": [unit.correct_without for unit in units],
        "change": [unit.change for unit in units],
        "turned by": [_rounded(unit.turned_degrees, 1) for unit in units],
    }
    return Table.of_columns(columns)


def _activity(found: Findings, unit: HiddenUnit) -> str | None:
    slopes = found.network.hidden_layers[unit.layer - 1].operation.slopes
    if unit.activity in ("always", "never"):
        is_linear = slopes and slopes[unit.activity == "always"]
        return f"{unit.activity}: a linear term" if is_linear else unit.activity
    return None if unit.share_on is None else f"{unit.share_on:.0%}"


def _split_columns(units: Sequence[HiddenUnit], names: Sequence[str]) -> Columns:
    planes = [unit.exact_plane or unit.main_plane for unit in units]
    sources = [
        plane and ("its split" if unit.exact_plane else "its main inputs")
        for unit, plane in zip(units, planes, strict=True)
    ]
    return {
        "twins": [" ".join(map(str, unit.twins)) or None for unit in units],
        _PLANE: [plane and formula(plane.expression, names) for plane in planes],
        "plane of": sources if "its main inputs" in sources else [None] * len(units),
        "angle": [_rounded(unit.angle_degrees, 1) for unit in units],
        "offset": [_rounded(unit.offset, 2) for unit in units],
    }


def _rounded_columns(units: Sequence[HiddenUnit], names: Sequence[str]) -> Columns:
    return {
        "sum is near": [u.rounded_plane and _shortened(u.rounded_plane, names) for u in units],
        "scale": [unit.scale for unit in units],
        "error": [None if unit.error is None else f"{unit.error:.1%}" for unit in units],
    }


def _shortened(plane: Plane, names: Sequence[str]) -> str:
    """A long one keeps its largest weights."""
    read = sorted((j for j, w in enumerate(plane.w) if w), key=lambda j: -abs(int(plane.w[j])))
    if len(read) <= _MOST_TERMS:
        return formula(plane.expression, names)
    kept = read[: _MOST_TERMS // 2]
    start = Plane([w if j in kept else 0 for j, w in enumerate(plane.w)], plane.b)
    return f"{start.expression(names)} and {len(read) - len(kept)} more terms"


def _reads(found: Findings, unit: HiddenUnit) -> str | None:
    names = found.target.input_names
    if unit.reads_units is not None:
        read = [f"{i}.{j}" if i else names[j - 1] for i, j in unit.reads_units]
        more = f" and {len(read) - _MOST_NAMED} more" if read[_MOST_NAMED:] else ""
        return ", ".join(read[:_MOST_NAMED]) + more if read else "nothing that varies"
    if unit.exact_plane or unit.main_plane or not (unit.reads and found.threshold):
        return None
    if len(unit.reads) > _MOST_NAMED:
        return f"{len(unit.reads)} inputs"
    return formula(", ".join, [names[j - 1] for j in unit.reads])


def _token_columns(units: Sequence[HiddenUnit]) -> Columns:
    def digits(responses: Mapping[str, tuple[float, ...]]) -> str | None:
        every = np.concatenate(list(responses.values()))
        if len(every) > _MOST_DIGITS:
            return None
        low, span = every.min(), np.ptp(every) or 1
        return " ".join(
            f"{name}:" + "".join(str(round(9 * (value - low) / span)) for value in values)
            for name, values in responses.items()
        )

    def peaks(responses: Mapping[str, tuple[float, ...]]) -> str | None:
        parts = [f"{name}={np.argmax(values)}" for name, values in responses.items()]
        return None if digits(responses) else " ".join(parts[:_MOST_NAMED])

    return {
        "response": [digits(unit.responses) if unit.responses else None for unit in units],
        "largest at": [peaks(unit.responses) if unit.responses else None for unit in units],
        "frequency": [unit.frequency for unit in units],
    }


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0


def meanings(table: Table) -> list[str]:
    """Of the columns that need a word. A table of units without any has nothing to tell."""
    return [text for column, text in _MEANINGS.items() if column in table.columns]


def outputs_table(found: Findings) -> Table:
    return Table(["output", "right", "of"], [astuple(score) for score in found.scores.outputs])
