"""Matrices and biases in order: Keras's ``get_weights()``, and networks written from scratch."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.arrays import doubles, number_format_of, require_modest
from cubecut.exact.models.reading import LAYOUTS, Reading, Rival, passed_over
from cubecut.exact.models.weights.chains import chain_of, with_recorded
from cubecut.exact.models.weights.layer_order import Order
from cubecut.exact.networks.layer import MAX_LAYERS
from cubecut.exact.networks.unused_keys import refuse_unused_weights
from cubecut.runtime.errors import BadInput, brief, require_integer
from cubecut.runtime.options import ModelOptions

Pairs = Sequence[tuple[Floats, Floats | None]]
"""Each layer's matrix and bias."""
_NUMBERED = re.compile("([Wwb])_?([0-9]{1,3})")
_STATED = ("activation", "inputs", "readout", "note")
_NO_NORMS = (
    "Each vector was taken as the bias of the matrix before it. The scale of a norm would look the "
    "same; if there is one, pass the model itself."
)


def from_weight_list(entries: Sequence[Any], model_options: ModelOptions) -> Reading:
    require_modest(entries)
    pairs: list[tuple[Floats, Floats | None]] = []
    for position, entry in enumerate(entries, 1):
        array = doubles(entry, f"array {position}")
        if array.ndim == 2:
            pairs.append((array, None))
        elif array.ndim == 1 and pairs and pairs[-1][1] is None:
            pairs[-1] = pairs[-1][0], array
        else:
            raise BadInput(
                f"array {position}, of shape {array.shape}, is no dense layer's kernel or bias; "
                "pass the model itself"
            )
    require_integer("the number of layers", len(pairs), 1, MAX_LAYERS)
    is_in_doubt = len(_layouts_that_fit(pairs)) > 1 and model_options.layout is None
    if hasattr(entries[0], "detach") and is_in_doubt:
        raise BadInput("a list of tensors does not say if a unit is a row; pass the state dict")
    reading = _by_layout(pairs, model_options)
    notes = (_NO_NORMS,) if len(pairs) < len(entries) else ()
    return replace(reading, notes=notes + reading.notes, number_format=number_format_of(entries))


def is_from_scratch(fields: Mapping[Any, Any]) -> bool:
    """With numbered matrices other than our own W1 and w2, or with lists of them."""
    matrices = {key for key in fields if _NUMBERED.fullmatch(str(key)) and key[0] != "b"}
    is_of_torch = hasattr(fields.get("W1"), "detach")
    if len(matrices) > 1 and (is_of_torch or not {"W1", "w2"} <= matrices):
        return True
    return "biases" in fields and isinstance(fields.get("weights"), list | tuple | np.ndarray)


def as_from_scratch(model: Any) -> Any:
    """For a source that our format never comes in, although its keys may be the same."""
    if not isinstance(model, Mapping) or not {"W1", "w2"} <= model.keys() or "W2" in model:
        return model
    return {"W2" if key == "w2" else key: value for key, value in model.items()}


def from_scratch(fields: Mapping[Any, Any], model_options: ModelOptions) -> Reading:
    numbered = {key: match for key in fields if (match := _NUMBERED.fullmatch(str(key)))}
    if "biases" in fields and "weights" in fields:
        used, matrices, biases = ["weights", "biases"], list(fields["weights"]), fields["biases"]
        if not isinstance(biases, list | tuple | np.ndarray) or len(biases) != len(matrices):
            raise BadInput("'biases' must be a list with one entry for each of the 'weights'")
    else:
        used, (matrices, biases) = list(numbered), _by_number(fields, numbered)
    require_modest(matrices)
    require_integer("the number of layers", len(matrices), 1, MAX_LAYERS)
    pairs = [
        (doubles(W, f"matrix {number}"), None if b is None else doubles(b, f"bias {number}"))
        for number, (W, b) in enumerate(zip(matrices, biases, strict=True), 1)
    ]
    reading = _by_layout(pairs, with_recorded(model_options, fields.get("activation")))
    network = replace(reading.network, inputs=fields.get("inputs"), readout=fields.get("readout"))
    others = {key: value for key, value in fields.items() if key not in (*used, *_STATED)}
    refuse_unused_weights(others, network.n, network.widths[1])
    notes = reading.notes + passed_over(others)
    return replace(reading, network=network, notes=notes, number_format=number_format_of(matrices))


def _by_number(fields: Mapping[Any, Any], keys: Mapping[str, Any]) -> tuple[list[Any], list[Any]]:
    matrices, biases = dict[int, Any](), dict[int, Any]()
    for key, match in keys.items():
        own = biases if match[1] == "b" else matrices
        if own.setdefault(int(match[2]), fields[key]) is not fields[key]:
            raise BadInput(f"{brief(key)} is the second of its kind in layer {match[2]}")
    numbers = range(min(matrices), max(matrices) + 1)
    for number in sorted({*numbers, *biases} - set(matrices))[:1]:
        raise BadInput(f"there is no matrix W{number}")
    return [matrices[number] for number in numbers], [biases.get(number) for number in numbers]


def _in_rows(pairs: Pairs, layout: str) -> Pairs:
    """With a row for each unit. A vector is the weights of one unit."""
    return [(np.atleast_2d(W if layout == "rows" else W.T), b) for W, b in pairs]


def _layouts_that_fit(pairs: Pairs) -> list[str]:
    def fits(layout: str) -> bool:
        layers = _in_rows(pairs, layout)
        for W, b in layers:
            upright = (len(W), 1) if layout == "rows" else (1, len(W))
            if W.ndim != 2 or not (b is None or np.atleast_1d(b).shape in (upright, (len(W),))):
                return False
        return all(len(a) == b.shape[1] for (a, _), (b, _) in pairwise(layers))

    return list(filter(fits, LAYOUTS))


def _by_layout(pairs: Pairs, model_options: ModelOptions) -> Reading:
    """The shapes decide if they can. Otherwise a unit is a column, as in X @ W."""

    def read(layout: str) -> Reading:
        parts = {
            f"layer {number}": {"weight": W} | ({} if b is None else {"bias": b.ravel()})
            for number, (W, b) in enumerate(_in_rows(pairs, layout), 1)
        }
        *trunk, head = parts
        return replace(
            chain_of(parts, Order(tuple(trunk), (head,)), {}, model_options), told=("layout",)
        )

    fitting = _layouts_that_fit(pairs)
    reading = read(model_options.layout or (fitting or list(LAYOUTS))[-1])
    if model_options.layout or len(fitting) < 2:
        return reading
    if all(W.ndim == 1 or np.array_equal(W, W.T) for W, _ in pairs):
        return reading
    rival = Rival("layout", "rows", lambda: read("rows").network)
    return replace(reading, assumed={**reading.assumed, "layout": "columns"}, rivals=(rival,))
