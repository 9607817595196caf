"""Our own JSON: with W1, b1, w2 and b2, layered, or as a certificate states a network."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.models.arrays import number_format_of, require_modest
from cubecut.exact.models.reading import Reading, Rival, passed_over
from cubecut.exact.models.weights.chains import slope_for, with_recorded
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_ACTIVATION
from cubecut.exact.networks.documents import FORMAT, VERSIONS
from cubecut.exact.networks.layer import MAX_LAYERS, MAX_WEIGHT, compact, require_modest_sizes
from cubecut.exact.networks.network import Network
from cubecut.runtime.errors import BadInput, naming, require_integer
from cubecut.runtime.options import ModelOptions

_OWN_KEYS = ("W1", "b1", "w2", "b2", "activation", "inputs", "readout", "slope", "note")


def from_w1(document: Mapping[str, Any], model_options: ModelOptions) -> Reading:
    """The format means sigmoids, and a row for each unit.

    A square W1 may still have been meant as X @ W1, unless the file follows the format in full.
    """
    reading = _with_rows(dict(document), with_recorded(model_options, document.get("activation")))
    first, last = reading.network.layers
    notes = passed_over(key for key in document if key not in _OWN_KEYS)
    reading = replace(reading, notes=notes, number_format=number_format_of([document["W1"]]))
    if first.width != reading.network.n:
        return reading
    turned = replace(reading.network, layers=(replace(first, W=first.W.T), last))
    reading = replace(reading, told=("layout",))
    if model_options.layout == "columns":
        return replace(reading, network=turned)
    if model_options.layout or "inputs" in document or (first.W == first.W.T).all():
        return reading
    rival = Rival("layout", "columns", lambda: turned)
    return replace(reading, assumed={**reading.assumed, "layout": "rows"}, departures=(rival,))


def _with_rows(fields: dict[str, Any], model_options: ModelOptions) -> Reading:
    require_modest([fields["W1"]])
    activation = model_options.activation or DEFAULT_ACTIVATION
    if "slope" not in fields and activation in ACTIVATIONS and ACTIVATIONS[activation].has_slope:
        fields["slope"] = slope_for(model_options)
    network = Network.from_json(fields, activation, 1)
    require_integer("the number of rows of W1", network.width, 1)
    return Reading(network, {} if model_options.activation else {"activation": activation})


def from_layers(document: Mapping[str, Any], poll: Callable[[], None] = lambda: None) -> Network:
    """A certificate's layers name no format, and hold integers over a denominator."""
    entries = document.get("layers")
    if "format" in document or not isinstance(entries, list):
        return Network.from_json(document)
    if not all(isinstance(entry, Mapping) and "denominator" in entry for entry in entries):
        return Network.from_json(document)
    require_integer("the number of layers", len(entries), 1, MAX_LAYERS)
    plain = []
    for number, entry in enumerate(entries, 1):
        with naming(f"layer {number}"):
            plain.append(_divided(dict(entry), poll))
    return Network.from_json(
        {**document, "format": FORMAT, "version": VERSIONS[-1], "layers": plain}
    )


def _divided(entry: dict[str, Any], poll: Callable[[], None]) -> dict[str, Any]:
    denominator = require_integer("the denominator", entry.pop("denominator"), 1)
    _divide(entry, ("W", "b"), denominator, poll)
    if isinstance(entry.get("folded"), Mapping):
        entry["folded"] = _divide(dict(entry["folded"]), ("constants",), denominator, poll)
    if isinstance(entry.get("norm"), Mapping):
        norm = dict(entry["norm"])
        own = require_integer("the norm's denominator", norm.pop("denominator", None), 1)
        entry["norm"] = _divide(norm, ("variances", "shifts"), own, poll)
    if "slope" in entry:
        if (pair := _integers(entry["slope"], "the slope")).shape != (2,) or not pair[1]:
            raise BadInput("the slope must be a numerator and a denominator")
        entry["slope"] = Fraction(*pair)
    return entry


def _divide(
    fields: dict[str, Any], keys: tuple[str, ...], denominator: int, poll: Callable[[], None]
) -> dict[str, Any]:
    """In place."""
    for key in fields.keys() & keys:
        fields[key] = _quotients(_integers(fields[key], key), denominator, key, poll)
    return fields


def _quotients(
    numerators: NDArray[Any], denominator: int, name: str, poll: Callable[[], None]
) -> NDArray[Any]:
    """Doubles, if they hold these exact numbers. Mostly that is seen without any fraction."""
    poll()
    is_binary = denominator.bit_count() == 1 and denominator < 1 << 960
    if is_binary and (abs(numerators) < min(1 << 53, int(MAX_WEIGHT) * denominator)).all():
        return np.array(numerators.astype(float) / float(denominator))
    exact = numerators.copy()
    for row in np.atleast_2d(exact):
        poll()
        row *= Fraction(1, denominator)
    require_modest_sizes(name, exact)
    return compact(exact)


def _integers(value: object, name: str) -> NDArray[Any]:
    try:
        array = np.array(value, object)
    except ValueError:
        array = np.array(None)
    if array.ndim not in (1, 2) or set(map(type, array.flat)) - {int}:
        raise BadInput(f"{name} must be a regular array of whole numbers")
    return array
