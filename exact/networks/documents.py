"""A layered network as JSON. docs/inputs.md describes the format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.numbers import exact_number, json_number
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_SLOPE
from cubecut.exact.networks.layer import (
    MAX_LAYERS,
    Folding,
    Layer,
    Norm,
    compact,
    require_modest_sizes,
)
from cubecut.exact.networks.parts import KINDS, Grouping
from cubecut.runtime.errors import BadInput, brief, listed, naming, require_choice, require_integer

FORMAT, VERSIONS = "cubecut-network", (2, 3, 4)
_KEYS = ("format", "version", "layers", "inputs", "readout", "note")
_LATER_KEYS = ("auxiliary", "norm", "folded", "products", "groups", "grouping")
_LAYER_KEYS = ("W", "b", "activation", "from", "slope", "note", *_LATER_KEYS)


def is_layered(document: object) -> bool:
    if not isinstance(document, Mapping) or "W1" in document:
        return False
    return document.get("format") == FORMAT or isinstance(document.get("layers"), list)


def layered_json(
    layers: Sequence[Layer], inputs: str | None, readout: str | None
) -> dict[str, Any]:
    entries = [_layer_json(layer, before) for before, layer in enumerate(layers)]
    stated = {"inputs": inputs, "readout": readout}
    version = 4 if any(layer.grouping for layer in layers) else 3
    document = {"format": FORMAT, "version": version, "layers": entries}
    return document | {key: value for key, value in stated.items() if value}


def _layer_json(layer: Layer, before: int) -> dict[str, Any]:
    raw = layer.before_norm
    fields = {
        "W": plain_numbers(compact(raw.W) if layer.norm else raw.W),
        "b": plain_numbers(raw.b),
    }
    fields["activation"] = layer.activation
    if layer.sources != (before,):
        fields["from"] = list(layer.sources)
    if layer.operation.has_slope:
        fields["slope"] = plain_numbers(np.array(layer.slope))
    if layer.is_auxiliary:
        fields["auxiliary"] = True
    if norm := layer.norm:
        fields["norm"] = {
            "variances": plain_numbers(norm.variances),
            "shifts": plain_numbers(norm.shifts),
        }
    if layer.products is not None:
        fields["products"] = layer.products.reshape(layer.width, -1).tolist()
    if layer.groups:
        fields["groups"] = list(layer.groups)
    if layer.grouping:
        fields["grouping"] = layer.grouping.to_json()
    if folding := raw.folding:
        constants = folding.constants.tolist()
        fields["folded"] = {"roundings": folding.roundings, "span": folding.span}
        fields["folded"]["constants"] = constants
    return fields


def plain_numbers(array: NDArray[Any]) -> Any:
    if array.dtype == object:
        array = np.array(np.frompyfunc(json_number, 1, 1)(array), object)
    return array.tolist()


def layers_from_json(document: Mapping[str, Any]) -> tuple[Layer, ...]:
    if document.get("format") != FORMAT or document.get("version") not in VERSIONS:
        raise BadInput(f'a layered network needs "format": "{FORMAT}" and "version": 2, 3 or 4')
    _refuse_unknown(document, _KEYS)
    if not isinstance(entries := document.get("layers"), list):
        raise BadInput("'layers' must be a list")
    require_integer("the number of layers", len(entries), 1, MAX_LAYERS)
    layers = []
    for number, entry in enumerate(entries, 1):
        with naming(f"layer {number}"):
            layers.append(_layer(entry, number, is_last=number == len(entries)))
    return tuple(layers)


def _refuse_unknown(fields: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for key in fields:
        if key not in known:
            raise BadInput(f"the key {brief(key)} is unknown; a remark goes under 'note'")


def _layer(entry: object, number: int, *, is_last: bool) -> Layer:
    if not isinstance(entry, Mapping) or "W" not in entry or not ("activation" in entry or is_last):
        raise BadInput("it needs the keys W and activation")
    _refuse_unknown(entry, _LAYER_KEYS)
    activation, sources = entry.get("activation", "linear"), entry.get("from", [number - 1])
    require_choice("the activation", activation, ACTIVATIONS)
    if "slope" in entry and not ACTIVATIONS[activation].has_slope:
        raise BadInput(f"{activation} has no slope")
    if not isinstance(sources, list):
        raise BadInput("'from' must be a list of layers")
    W = exact_array(entry["W"], "W", 2)
    b = np.zeros(len(W)) if entry.get("b") is None else exact_array(entry["b"], "b", 1)
    slope = exact_array(entry.get("slope", DEFAULT_SLOPE), "the slope", 0).item()
    if not isinstance(is_auxiliary := entry.get("auxiliary", False), bool):
        raise BadInput("'auxiliary' must be true or false")
    folding = _folding(entry["folded"], len(W)) if "folded" in entry else None
    layer = Layer(W, b, activation, tuple(sources), slope, is_auxiliary, folding=folding)
    if "products" in entry:
        places = _counts(entry["products"], "products", 2, 0)
        if places.shape[1] % 2:
            raise BadInput("each row of products must hold pairs")
        layer = replace(layer, products=places.reshape(len(places), -1, 2))
    if "groups" in entry:
        if activation != "softmax":
            raise BadInput(f"{activation} has no groups")
        layer = replace(layer, groups=tuple(_counts(entry["groups"], "groups", 1, 1).tolist()))
    if "grouping" in entry:
        layer = replace(layer, grouping=_grouping(entry["grouping"]))
    return _with_norm(layer, entry["norm"]) if "norm" in entry else layer


def _grouping(value: object) -> Grouping:
    fields = _part(value, "grouping", ("kind", "layer", "numbers"))
    require_choice("the kind of a grouping", fields["kind"], KINDS)
    layer = require_integer("the layer of a grouping", fields["layer"], 1, MAX_LAYERS)
    return Grouping(fields["kind"], layer, _counts(fields["numbers"], "numbers", 1, 1))


def _counts(value: object, name: str, axes: int, least: int) -> NDArray[np.intp]:
    numbers = exact_array(value, name, axes)
    if (
        not numbers.size
        or not ((least <= numbers) & (numbers < 1 << 31) & (numbers % 1 == 0)).all()
    ):
        raise BadInput(f"{name} must hold whole numbers of at least {least}")
    return numbers.astype(np.intp)


def _part(value: object, name: str, keys: tuple[str, ...]) -> Mapping[str, Any]:
    if not isinstance(value, Mapping) or set(value) != set(keys):
        raise BadInput(f"'{name}' needs the keys {listed(keys)}, and no others")
    return value


def _for_each_unit(fields: Mapping[str, Any], key: str, width: int) -> NDArray[Any]:
    numbers = exact_array(fields[key], key, 1)
    if len(numbers) != width:
        raise BadInput(f"{key} needs one number for each unit")
    require_modest_sizes(key, numbers)
    return numbers


def _folding(value: object, width: int) -> Folding:
    fields = _part(value, "folded", ("roundings", "span", "constants"))
    roundings, span = (require_integer(key, fields[key], 0, 4096) for key in ("roundings", "span"))
    return Folding(roundings, span, abs(_for_each_unit(fields, "constants", width)).astype(float))


def _with_norm(layer: Layer, value: object) -> Layer:
    fields = _part(value, "norm", ("variances", "shifts"))
    variances, shifts = (
        _for_each_unit(fields, key, len(layer.W)) for key in ("variances", "shifts")
    )
    if (variances <= 0).any():
        raise BadInput("every variance must be above 0")
    require_modest_sizes("W", layer.W)
    _for_each_unit({"b": layer.b}, "b", len(layer.W))
    return layer.normalised(Norm(variances, shifts))


def exact_array(value: object, name: str, axes: int) -> NDArray[Any]:
    """Doubles, unless they could not hold every number: then integers and fractions."""
    try:
        entries = np.array(value, object)
    except ValueError:
        entries = np.array([[], [0]], object)
    kinds = set(map(type, entries.flat))
    if entries.ndim != axes or kinds & {list, tuple, dict}:
        shapes = ("a number", "a list of numbers", "a list of equally long rows of numbers")
        raise BadInput(f"{name} must be {shapes[axes]}")
    if kinds <= {float} or (kinds <= {float, int} and abs(entries).max() < 1 << 53):
        return entries.astype(float)
    try:
        return np.array(np.frompyfunc(lambda v: Fraction(exact_number(v)), 1, 1)(entries), object)
    except BadInput as error:
        raise BadInput(f"in {name}, {error}") from None
