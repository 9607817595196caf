"""A layered network as JSON. docs/inputs.md describes the format."""

import json
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.model.numbers import exact_number, json_number
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_SLOPE
from cubecut.exact.networks.layered import MAX_LAYERS, Layer, LayeredNetwork
from cubecut.runtime.errors import BadInput, brief, require_choice, require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.outputs import write_file

FORMAT, VERSION = "cubecut-network", 2
_KEYS = ("format", "version", "layers", "inputs", "readout", "note")
_LAYER_KEYS = ("W", "b", "activation", "from", "slope", "note")


def is_layered(document: object) -> bool:
    if not isinstance(document, Mapping) or "W1" in document:
        return False
    return document.get("format") == FORMAT or isinstance(document.get("layers"), list)


def layered_json(network: LayeredNetwork) -> dict[str, Any]:
    layers = [
        {"W": _plain(layer.W), "b": _plain(layer.b), "activation": layer.activation}
        | ({"from": list(layer.sources)} if layer.sources != (before,) else {})
        | ({"slope": _plain(np.array(layer.slope))} if layer.operation.has_slope else {})
        for before, layer in enumerate(network.layers)
    ]
    stated = {"inputs": network.inputs, "readout": network.readout}
    return {"format": FORMAT, "version": VERSION, "layers": layers} | {
        key: value for key, value in stated.items() if value
    }


def save_network(network: LayeredNetwork, path: PathLike) -> Path:
    """As layered JSON, which `formats.read_network` reads."""
    return write_file(path, json.dumps(layered_json(network)) + "\n")


def _plain(array: NDArray[Any]) -> Any:
    if array.dtype == object:
        array = np.array(np.frompyfunc(json_number, 1, 1)(array), object)
    return array.tolist()


def layered_from_json(document: Mapping[str, Any]) -> LayeredNetwork:
    if (document.get("format"), document.get("version")) != (FORMAT, VERSION):
        raise BadInput(f'a layered network needs "format": "{FORMAT}" and "version": {VERSION}')
    _refuse_unknown(document, _KEYS)
    if not isinstance(entries := document.get("layers"), list):
        raise BadInput("'layers' must be a list")
    require_integer("the number of layers", len(entries), 1, MAX_LAYERS)
    layers = []
    for number, entry in enumerate(entries, 1):
        try:
            layers.append(_layer(entry, number, is_last=number == len(entries)))
        except BadInput as error:
            raise BadInput(f"layer {number}: {error}") from None
    n = layers[0].W.shape[1]
    return LayeredNetwork(tuple(layers), n, document.get("inputs"), document.get("readout"))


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
    return Layer(W, b, activation, tuple(sources), slope)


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
