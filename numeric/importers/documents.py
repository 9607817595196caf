"""Our own JSON: with W1, b1, w2 and b2, layered, or as a certificate states a network."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.model.network import network_fields
from cubecut.exact.model.numbers import exact_number, exact_numbers
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_ACTIVATION, DEFAULT_SLOPE
from cubecut.exact.networks.layer import MAX_WEIGHT
from cubecut.exact.networks.layered import MAX_LAYERS, MAX_WEIGHTS, LayeredNetwork
from cubecut.exact.networks.reading import Reading
from cubecut.exact.networks.stored import FORMAT, VERSION, layered_from_json
from cubecut.runtime.errors import BadInput, counted, require_choice, require_integer

SLOPE_NOTE = f"The slope of the leaky ReLU was taken to be {DEFAULT_SLOPE:g}."


def from_w1(document: Mapping[str, Any], activation: str | None) -> Reading:
    """`w2` and `b2` may be as PyTorch prints them, with a row and an entry for each output."""
    fields = dict(document)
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
    named = fields.get("activation") or activation
    require_choice("the activation", named or DEFAULT_ACTIVATION, ACTIVATIONS)
    arrays = [
        (_compact(W1, "W1"), _compact(b1, "b1")),
        (_compact(W2, "w2"), _compact(exact_numbers(biases, "b2"), "b2")),
    ]
    network = LayeredNetwork.chain(arrays, named or DEFAULT_ACTIVATION, fields.get("inputs"))
    hidden, last = network.layers
    notes: tuple[str, ...] = ()
    if hidden.operation.has_slope:
        hidden = replace(hidden, slope=exact_number(fields.get("slope", DEFAULT_SLOPE)))
        notes = () if "slope" in fields else (SLOPE_NOTE,)
    network = replace(network, layers=(hidden, last), readout=fields.get("readout"))
    return Reading(network, {} if named else {"activation": DEFAULT_ACTIVATION}, notes)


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
        try:
            plain.append(_divided(dict(entry)))
        except BadInput as error:
            raise BadInput(f"layer {number}: {error}") from None
    return layered_from_json({**document, "format": FORMAT, "version": VERSION, "layers": plain})


def _divided(entry: dict[str, Any]) -> dict[str, Any]:
    denominator = require_integer("the denominator", entry.pop("denominator"), 1)
    for key in {"W", "b"} & entry.keys():
        integers = _integers(entry[key], key)
        fractions = [Fraction(integer, denominator) for integer in integers.flat]
        entry[key] = _compact(np.array(fractions, object).reshape(integers.shape), key)
    if "slope" in entry:
        if (pair := _integers(entry["slope"], "the slope")).shape != (2,) or not pair[1]:
            raise BadInput("the slope must be a numerator and a denominator")
        entry["slope"] = Fraction(*pair)
    return entry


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
    for place in np.argwhere(abs(exact) >= int(MAX_WEIGHT))[:1]:
        position = "".join(f"[{i}]" for i in place)
        raise BadInput(f"{name}{position} must be a finite number below {MAX_WEIGHT:g} in size")
    rounded = exact.astype(float)
    pairs = zip(exact.flat, rounded.ravel().tolist(), strict=True)
    return rounded if all(a.as_integer_ratio() == b.as_integer_ratio() for a, b in pairs) else exact


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
