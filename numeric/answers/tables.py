"""The tables of an inspection: its units, and its outputs."""

from collections.abc import Sequence
from dataclasses import astuple

from cubecut.numeric.inspection.findings import Findings, HiddenUnit
from cubecut.runtime.latex import formula
from cubecut.runtime.table import Table

_PLANE = "simplest plane (= 0)"
_MEANINGS = {
    "in circuit": '"In circuit" is about the network itself.',
    "as a step": '"As a step" is about its threshold reading, with new output units.',
    "twins": "Twins make the same split.",
    _PLANE: "The simplest plane splits the corners as the unit does, with the least integers, over "
    '-1/+1 inputs; the unit\'s own is "angle" degrees from it, and "offset" further along its '
    "normal.",
    "of": "Where weak inputs can tip a unit, the plane is that of its main inputs.",
    "reads": '"Reads" lists the inputs with at least a tenth of its largest weight.',
    "right without": '"Right without" is the network\'s score with the unit held at its mean.',
    "turned by": '"Turned by" is in degrees, since the start.',
}
_MOST_INPUTS_NAMED = 8


def units_table(found: Findings, units: Sequence[HiddenUnit]) -> Table:
    """Without the columns that none of these units has."""
    names = found.target.input_names
    planes = [unit.exact_plane or unit.main_plane for unit in units]
    is_deep = len(found.network.hidden_layers) > 1
    has_main_planes = any(unit.main_plane and not unit.exact_plane for unit in units)
    is_status_sought = found.threshold is not None and "status" not in found.absent
    marks = {True: "yes", False: "no", None: None}

    def source(unit: HiddenUnit) -> str | None:
        if has_main_planes and (unit.exact_plane or unit.main_plane):
            return "its split" if unit.exact_plane else "its main inputs"
        return None

    def inputs(unit: HiddenUnit) -> str | None:
        if unit.exact_plane or unit.main_plane or not unit.reads:
            return None
        if len(unit.reads) > _MOST_INPUTS_NAMED:
            return f"{len(unit.reads)} inputs"
        return formula(", ".join, [names[j - 1] for j in unit.reads])

    columns: dict[str, Sequence[object]] = {
        "layer": [unit.layer if is_deep else None for unit in units],
        "unit": [unit.unit for unit in units],
        "in circuit": [marks[unit.in_circuit] for unit in units],
        "as a step": [unit.status or ("undecided" if is_status_sought else None) for unit in units],
        "twins": [" ".join(map(str, unit.twins)) or None for unit in units],
        _PLANE: [plane and formula(plane.expression, names) for plane in planes],
        "of": list(map(source, units)),
        "reads": list(map(inputs, units)),
        "angle": [_rounded(unit.angle_degrees, 1) for unit in units],
        "offset": [_rounded(unit.offset, 2) for unit in units],
        "right without": [unit.correct_without for unit in units],
        "change": [unit.change for unit in units],
        "turned by": [_rounded(unit.turned_degrees, 1) for unit in units],
    }
    return Table.of_columns(columns)


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0


def meanings(table: Table) -> list[str]:
    """Of the columns that need a word. A table of units without any has nothing to tell."""
    return [text for column, text in _MEANINGS.items() if column in table.columns]


def outputs_table(found: Findings) -> Table:
    return Table(["output", "right", "of"], [astuple(score) for score in found.scores.outputs])
