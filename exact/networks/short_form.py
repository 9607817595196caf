"""One hidden layer as JSON, with the keys W1, b1, w2 and b2."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.numbers import exact_number, exact_numbers
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_ACTIVATION
from cubecut.exact.networks.documents import plain_numbers
from cubecut.exact.networks.layer import Layer, compact
from cubecut.exact.networks.unused_keys import refuse_unused_weights
from cubecut.runtime.errors import BadInput, counted, naming, require_choice

KEYS = ("W1", "b1", "w2", "b2")


def short_json(layers: Sequence[Layer], inputs: str | None) -> dict[str, Any]:
    """For one logit without shortcuts. The form means sigmoids, unless it names other units."""
    hidden, last = layers
    arrays = hidden.W, hidden.b, last.W[0], last.b[:1].reshape(())
    fields = dict(zip(KEYS, map(plain_numbers, arrays), strict=True))
    if inputs:
        fields["inputs"] = inputs
    if hidden.activation != DEFAULT_ACTIVATION:
        fields["activation"] = hidden.activation
    if hidden.operation.has_slope:
        fields["slope"] = plain_numbers(np.array(hidden.slope))
    return fields


def short_layers(fields: Any, activation: str, n: int = 0) -> tuple[Layer, Layer]:
    """`n` is for a network without units. `w2` and `b2` may have an entry for each output."""
    if not isinstance(fields, Mapping) or not all(key in fields for key in KEYS):
        raise BadInput(f"a network needs the keys {', '.join(KEYS)}")
    require_choice("the activation", activation, ACTIVATIONS)
    W1 = _hidden_rows(fields["W1"])
    b1 = exact_numbers(fields["b1"], "b1")
    W2, b2 = _output_rows(fields["w2"], fields["b2"])
    for key, values in (("b1", b1), *(("w2", row) for row in W2)):
        if len(values) != len(W1):
            raise BadInput(f"{key} has {len(values)} entries, and W1 {counted(len(W1), 'row')}")
    n = len(W1[0]) if W1 else n
    refuse_unused_weights(fields, n, len(W1))

    def array(numbers: Any) -> NDArray[Any]:
        """Steps stay exact numbers, which may be of any size."""
        exact = np.array(numbers, object)
        return exact if activation == "step" else compact(exact)

    hidden = Layer(array(W1).reshape(len(W1), n), array(b1), activation, (0,))
    if "slope" in fields:
        if not hidden.operation.has_slope:
            raise BadInput(f"{activation} has no slope")
        hidden = replace(hidden, slope=exact_number(fields["slope"]))
    return hidden, Layer(array(W2).reshape(len(W2), len(W1)), array(b2), "linear", (1,))


def _hidden_rows(W1: Any) -> list[tuple[Any, ...]]:
    if not _is_list(W1):
        raise BadInput("W1 must be a list of rows, one for each hidden unit")
    rows = [exact_numbers(row, f"row {unit} of W1") for unit, row in enumerate(W1, 1)]
    for unit, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) or not row:
            raise BadInput(f"row {unit} of W1 has {len(row)} weights, and row 1 {len(rows[0])}")
    return rows


def _output_rows(w2: Any, b2: Any) -> tuple[list[tuple[Any, ...]], list[Any]]:
    rows = w2 if _is_list(w2) and len(w2) and _is_list(w2[0]) else [w2]
    biases = b2 if _is_list(b2) else [b2]
    if len(rows) != len(biases):
        raise BadInput(
            f"w2 has {counted(len(rows), 'row')} and b2 {counted(len(biases), 'number')}, "
            "where each output needs one of both"
        )
    W2 = [exact_numbers(row, "w2") for row in rows]
    with naming("b2"):
        return W2, list(map(exact_number, biases))


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
