"""The tables of an inspection: its units, and its outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from cubecut.exact import Plane
from cubecut.exact.networks.network import Unit
from cubecut.numeric.answers.errors import in_a_cell
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.inspection.result import AttentionHead, HiddenUnit, Inspection
from cubecut.runtime.latex import formula
from cubecut.runtime.table import Table

Columns = dict[str, Sequence[object]]
_PLANE, _ERRORS = "simplest plane (= 0)", "errors (proved)"
_MEANINGS = {
    "in circuit": '"In circuit" is about the network itself.',
    "in every circuit": 'Under "in every circuit", both yes and no are proved.',
    "on": '"On" is the share of the inputs at which a unit\'s sum is above 0; "always" and "never" '
    "are proved.",
    "as a step": '"As a step" is about its threshold reading, with new output units.',
    "twins": "Twins make the same split.",
    "sum is near": 'A unit\'s sum is near its "scale" times those integers, over -1/+1 inputs; '
    '"error" is the distance, relative to the length of its weights.',
    _PLANE: "The simplest plane splits the corners as the unit does, with the least integers, over "
    '-1/+1 inputs; the unit\'s own is "angle" degrees from it, and "offset" further along its '
    "normal.",
    "plane of": "Where weak inputs can tip a unit, the plane is that of its main inputs.",
    "reads": '"Reads" lists the inputs, or the units as layer.unit, with at least a tenth of the '
    "largest effect on it.",
    "main inputs": "Its main inputs have at least a tenth of a unit's largest weight.",
    "response": "The response has a digit for each value of a token, from 0 for the unit's least "
    "mean sum to 9 for its largest.",
    "largest at": '"Largest at" is the value of each token with the largest mean sum.',
    "frequency": "The frequency is that of a wave with over 80% of the response's power.",
    "right without": '"Right without" is the network\'s score with that part held at its mean.',
    "right alone": '"Right alone" is its score with all other heads held at theirs.',
    "change": '"Change" says whether it still does mostly what it did at the start.',
    "turned by": '"Turned by" is in degrees, since the start.',
    "wrong": '"Wrong" counts the mistakes among the inputs that "of" names.',
    "differs": '"Differs" counts where it answers otherwise than the function that was found.',
    "on every input": '"On every input" is the checker\'s verdict that there are none.',
    "margin": "The margin is how far every output is proved to stay on its right side.",
    "circuit": '"Circuit" counts the units that are proved to be enough. Beside "proved", it is '
    "empty where time ran out.",
    "right": '"Right" counts the inputs at which that output is right, among so many as "of" says.',
    _ERRORS: '"Errors" counts the wrong inputs among all that have a target, or bounds them.',
    "reached by": '"Reached by" shows planes, or a network, that attain the upper bound.',
    "target": "The target is what an output should answer; an empty one is a don't-care.",
}
_MEANINGS_OF_MARKS = {
    "sampled": 'A column that is marked "sampled" is counted at a sample of the inputs.',
    "guessed": 'A "guessed" formula fits 95% of the inputs that were tried, or more.',
    "in circuit": 'A column that is marked "in circuit" holds only with the other units ablated.',
    "training rows": 'A column that is marked "training rows" leaves out the holdout.',
}
_MARKS = {True: "yes", False: "no", None: None}
_MOST_NAMED, _MOST_TERMS, _MOST_DIGITS = 8, 8, 64


class Heading(str):
    """A column's `label`, followed by the marks of its `basis`. Every form of a table shows it."""

    label: str
    basis: Basis | None

    def __new__(cls, label: str, basis: Basis | None) -> "Heading":
        marks = [mark for mark in (basis.marks if basis else ()) if mark != label]
        heading = super().__new__(cls, f"{label} ({', '.join(marks)})" if marks else label)
        heading.label, heading.basis = label, basis
        return heading


def units_table(found: Inspection, units: Sequence[HiddenUnit]) -> Table:
    """Without the columns that none of these units has."""
    if not units:
        return Table(["unit"], [])

    def heading(label: str, field: str) -> Heading:
        return Heading(label, found.unit_bases.get(field))

    is_deep = found.units[-1].layer > 1
    no_status = "undecided" if found.threshold and "status" not in found.absent else None
    planes = _split_columns if found.threshold else _rounded_columns
    columns: Columns = {
        "layer": [unit.layer if is_deep else None for unit in units],
        "unit": [unit.unit for unit in units],
        **_circuit_columns(found, units),
        heading("on", "share_on"): [_activity(found, unit) for unit in units],
        heading("as a step", "status"): [unit.status or no_status for unit in units],
        heading("twins", "twins"): [_twins(found, unit) for unit in units],
        **planes(units, found.target.input_names),
        "main inputs": [_main_inputs(found, unit) for unit in units],
    }
    if any(unit.reads_units is not None and unit.reads_in_circuit is None for unit in units):
        columns[heading("reads", "reads_units")] = [_reads(found, u.reads_units) for u in units]
    columns[heading("on where", "on_where")] = [unit.on_where for unit in units]
    if "reads_in_circuit" in found.unit_bases:
        reads = [_reads(found, unit.reads_in_circuit) for unit in units]
        columns[heading("reads", "reads_in_circuit")] = reads
        columns[heading("on where", "on_where_in_circuit")] = [u.on_where_in_circuit for u in units]
    columns |= {heading(label, "responses"): cells for label, cells in _responses(units).items()}
    columns |= {
        heading("frequency", "frequency"): [unit.frequency for unit in units],
        heading("right without", "correct_without"): [unit.correct_without for unit in units],
        heading("change", "change"): [unit.change for unit in units],
        "turned by": [_rounded(unit.turned_degrees, 1) for unit in units],
    }
    return Table.of_columns(columns)


def heads_table(found: Inspection) -> Table:
    """Of attention."""
    heads, scores = found.attention_heads, found.unit_bases.get("correct_without")
    return Table.of_columns(
        {
            "layer": [each.layer if heads[-1].layer > 1 else None for each in heads],
            "head": [each.head for each in heads],
            **_circuit_columns(found, heads),
            Heading("right without", scores): [each.correct_without for each in heads],
            Heading("right alone", scores): [each.correct_alone for each in heads],
        }
    )


def _circuit_columns(found: Inspection, parts: Sequence[HiddenUnit | AttentionHead]) -> Columns:
    """The second only if some part is proved to be in every circuit."""
    basis, others = found.unit_bases.get("in_circuit"), found.circuit and found.circuit.others
    columns: Columns = {Heading("in circuit", basis): [_MARKS[part.in_circuit] for part in parts]}
    if others and others.in_every:
        marks = [_MARKS[part.in_every_circuit] or "undecided" for part in parts]
        columns["in every circuit"] = marks
    return columns


def _twins(found: Inspection, unit: HiddenUnit) -> str | None:
    return " ".join(map(str, unit.twins)) if unit.twins and found.threshold else None


def _activity(found: Inspection, unit: HiddenUnit) -> str | None:
    number, _ = found.network.last_values[unit.layer, unit.unit]
    slopes = found.network.layers[number - 1].operation.slopes
    if unit.activity in ("always", "never"):
        is_linear = slopes and slopes[unit.activity == "always"]
        return f"{unit.activity}: a linear term" if is_linear else unit.activity
    if unit.share_on is None:
        return None
    text = f"{unit.share_on:.0%}"
    if unit.activity == "switches" or 0 < unit.share_on < 1:
        return {"0%": "<1%", "100%": ">99%"}.get(text, text)
    return text


def _split_columns(units: Sequence[HiddenUnit], names: Sequence[str]) -> Columns:
    planes = [unit.exact_plane or unit.main_plane for unit in units]
    sources = [
        plane and ("its split" if unit.exact_plane else "its main inputs")
        for unit, plane in zip(units, planes, strict=True)
    ]
    return {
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


def _reads(found: Inspection, places: Sequence[Unit] | None) -> str | None:
    if places is None:
        return None
    names = found.target.input_names
    read = [f"{i}.{j}" if i else names[j - 1] for i, j in places[:_MOST_NAMED]]
    more = f" and {len(places) - _MOST_NAMED} more" if places[_MOST_NAMED:] else ""
    return ", ".join(read) + more if read else "nothing that varies"


def _main_inputs(found: Inspection, unit: HiddenUnit) -> str | None:
    names = found.target.input_names
    if unit.exact_plane or unit.main_plane or not (unit.reads and found.threshold):
        return None
    if len(unit.reads) > _MOST_NAMED:
        return f"{len(unit.reads)} inputs"
    return formula(", ".join, [names[j - 1] for j in unit.reads])


def _responses(units: Sequence[HiddenUnit]) -> Columns:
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
    }


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0


def meanings(table: Table) -> list[str]:
    """Of the columns that need a word. A table of units without any has nothing to tell."""
    headings = [each for each in table.columns if isinstance(each, Heading)]
    labels = {*table.columns, *(each.label for each in headings)}
    marks = {
        mark for each in headings if each.basis and each != each.label for mark in each.basis.marks
    }
    return [
        *(text for label, text in _MEANINGS.items() if label in labels),
        *(text for mark, text in _MEANINGS_OF_MARKS.items() if mark in marks),
    ]


def outputs_table(found: Inspection) -> Table:
    right = Heading("right", found.bases["outputs"])
    table = Table(["output", right, "of"], [astuple(score) for score in found.scores.outputs])
    if not (found.errors and found.errors.lower):
        return table
    pairs = zip(table.rows, found.errors.by_output, strict=True)
    return Table([*table.columns, _ERRORS], [(*row, in_a_cell(count)) for row, count in pairs])
