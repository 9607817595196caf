"""Our own JSON: with W1, b1, w2 and b2, layered, or as a certificate states a network."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.hidden_layer import network_fields
from cubecut.exact.geometry.numbers import exact_number, exact_numbers
from cubecut.exact.models.arrays import number_format_of
from cubecut.exact.models.options import ModelOptions, passed_over
from cubecut.exact.models.reading import Reading, Rival
from cubecut.exact.models.weights.chains import slope_for
from cubecut.exact.networks.activations import DEFAULT_ACTIVATION
from cubecut.exact.networks.documents import FORMAT, LATEST, layered_from_json
from cubecut.exact.networks.layer import compact, require_modest_sizes
from cubecut.exact.networks.network import MAX_LAYERS, MAX_WEIGHTS, LayeredNetwork
from cubecut.runtime.errors import BadInput, counted, naming, require_integer

_OWN_KEYS = ("W1", "b1", "w2", "b2", "activation", "inputs", "readout", "slope", "note")


def from_w1(document: Mapping[str, Any], choices: ModelOptions) -> Reading:
    """The format means sigmoids, and a row for each unit.

    A square W1 may still have been meant as X @ W1, unless the file follows the format in full.
    """
    reading = _with_rows(dict(document), choices.with_recorded(document.get("activation")))
    first, last = reading.network.layers
    notes = passed_over(key for key in document if key not in _OWN_KEYS)
    reading = replace(reading, notes=notes, number_format=number_format_of([document["W1"]]))
    if first.width != reading.network.n:
        return reading
    turned = replace(reading.network, layers=(replace(first, W=first.W.T), last))
    reading = replace(reading, told=("layout",))
    if choices.layout == "columns":
        return replace(reading, network=turned)
    if choices.layout or "inputs" in document or (first.W == first.W.T).all():
        return reading
    rival = Rival("layout", "columns", lambda: turned)
    return replace(reading, assumed={**reading.assumed, "layout": "rows"}, departures=(rival,))


def _with_rows(fields: dict[str, Any], choices: ModelOptions) -> Reading:
    """`w2` and `b2` may be as PyTorch prints them, with a row and an entry for each output."""
    if _is_list(W1 := fields["W1"]):
        require_integer("the number of rows of W1", len(W1), 1)
        size = sum(len(row) for row in W1 if _is_list(row))
        require_integer("the number of weights", size, 0, MAX_WEIGHTS)
    rows: Any = fields.get("w2")
    biases: Any = fields.get("b2")
    if not (_is_list(rows) and len(rows) and _is_list(rows[0])):
        rows = [rows]
    if not _is_list(biases):
        biases = [biases]
    if "w2" in fields and "b2" in fields:
        if len(rows) != len(biases):
            raise BadInput(
                f"w2 has {counted(len(rows), 'row')} and b2 {counted(len(biases), 'number')}, "
                "where each output needs one of both"
            )
        fields |= {"w2": rows[0], "b2": biases[0]}
    W1, b1, _, _ = network_fields(fields)
    W2 = [exact_numbers(row, "w2") for row in rows]
    if any(len(row) != len(W1) for row in W2):
        raise BadInput(f"every row of w2 needs {counted(len(W1), 'weight')}")
    arrays = [
        (_compact(W1, "W1"), _compact(b1, "b1")),
        (_compact(W2, "w2"), _compact(exact_numbers(biases, "b2"), "b2")),
    ]
    activation = choices.activation or DEFAULT_ACTIVATION
    network = LayeredNetwork.chain(arrays, activation, fields.get("inputs"))
    hidden, last = network.layers
    assumed = {} if choices.activation else {"activation": activation}
    if hidden.operation.has_slope:
        slope = fields["slope"] if "slope" in fields else slope_for(choices)
        hidden = replace(hidden, slope=exact_number(slope))
    elif "slope" in fields:
        raise BadInput(f"{activation} has no slope")
    return Reading(replace(network, layers=(hidden, last), readout=fields.get("readout")), assumed)


def from_layers(document: Mapping[str, Any]) -> LayeredNetwork:
    """A certificate's layers name no format, and hold integers over a denominator."""
    entries = document.get("layers")
    if "format" in document or not isinstance(entries, list):
        return layered_from_json(document)
    if not all(isinstance(entry, Mapping) and "denominator" in entry for entry in entries):
        return layered_from_json(document)
    require_integer("the number of layers", len(entries), 1, MAX_LAYERS)
    plain = []
    for number, entry in enumerate(entries, 1):
        with naming(f"layer {number}"):
            plain.append(_divided(dict(entry)))
    return layered_from_json({**document, "format": FORMAT, "version": LATEST, "layers": plain})


def _divided(entry: dict[str, Any]) -> dict[str, Any]:
    denominator = require_integer("the denominator", entry.pop("denominator"), 1)
    _divide(entry, ("W", "b"), denominator)
    if isinstance(entry.get("folded"), Mapping):
        entry["folded"] = _divide(dict(entry["folded"]), ("constants",), denominator)
    if isinstance(entry.get("norm"), Mapping):
        norm = dict(entry["norm"])
        own = require_integer("the norm's denominator", norm.pop("denominator", None), 1)
        entry["norm"] = _divide(norm, ("variances", "shifts"), own)
    if "slope" in entry:
        if (pair := _integers(entry["slope"], "the slope")).shape != (2,) or not pair[1]:
            raise BadInput("the slope must be a numerator and a denominator")
        entry["slope"] = Fraction(*pair)
    return entry


def _divide(fields: dict[str, Any], keys: tuple[str, ...], denominator: int) -> dict[str, Any]:
    """In place."""
    for key in fields.keys() & keys:
        fields[key] = _compact(_integers(fields[key], key) * Fraction(1, denominator), key)
    return fields


def _integers(value: object, name: str) -> NDArray[Any]:
    try:
        array = np.array(value, object)
    except ValueError:
        array = np.array(None)
    if array.ndim > 2 or set(map(type, array.flat)) - {int}:
        raise BadInput(f"{name} must be a regular array of whole numbers")
    return array


def _compact(numbers: Any, name: str) -> NDArray[Any]:
    """Doubles, if they hold these exact numbers."""
    exact = np.array(numbers, object)
    require_modest_sizes(name, exact)
    return compact(exact)


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
