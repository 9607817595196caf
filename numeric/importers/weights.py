"""Weights without a forward pass: state dicts, checkpoints, and Keras's ``get_weights()``.

Each source fixes its own layout, so a square matrix is never guessed at: PyTorch stores a row for
each unit, and Keras a column. What the weights cannot say is assumed aloud, or refused.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_ACTIVATION, Floats
from cubecut.exact.networks.layered import MAX_LAYERS
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers.arrays import doubles, require_modest
from cubecut.numeric.importers.documents import SLOPE_NOTE
from cubecut.numeric.importers.graph import Graph, Signal, deviation, naming
from cubecut.numeric.importers.layer_order import Order, numbers_in, order_of
from cubecut.runtime.errors import BadInput, brief, listed, require_choice, require_integer

Parts = dict[str, dict[str, Floats]]
"""Each layer's arrays, as in ``parts["fc1"]["weight"]``."""

_HOLDERS = ("state_dict", "model_state_dict", "model", "model_state", "net", "network", "module")
_BOOKKEEPING = re.compile(
    r"(?:(?:best|train|val|test|global)_)*(?:epoch|step|iter(?:ation)?|loss(?:_fn)?|criterion|acc"
    r"(?:uracy)?|lr|seed|opt(?:im(?:i[sz]er)?)?(?:_state(?:_dict)?)?|(?:lr_)?scheduler|config|args"
    r"|note)(?:e?s)?|activation"
)
_NORM_KEYS = {"weight", "bias", "running_mean", "running_var", "num_batches_tracked"}
_EPSILON, _DEEPEST = 1e-5, 4


def from_weight_list(entries: Sequence[Any], activation: str | None) -> Reading:
    require_modest(entries)
    layers: list[dict[str, Floats]] = []
    for position, entry in enumerate(entries, 1):
        array = doubles(entry, f"array {position}")
        if array.ndim == 2:
            layers.append({"weight": array.T})
        elif array.ndim == 1 and layers and "bias" not in layers[-1]:
            layers[-1]["bias"] = array
        else:
            raise BadInput(
                f"array {position}, of shape {array.shape}, is no dense layer's kernel or bias; "
                "pass the model itself"
            )
    require_integer("the number of layers", len(layers), 1, MAX_LAYERS)
    shapes = [layer["weight"].shape for layer in layers]
    fits_by_rows = all(a[1] == b[0] for a, b in pairwise(shapes))
    if hasattr(entries[0], "detach") and fits_by_rows:
        raise BadInput("a list of tensors does not say if a unit is a row; pass the state dict")
    note = "The arrays were read as Keras stores them, with a column for each unit."
    parts = {f"layer {number}": layer for number, layer in enumerate(layers, 1)}
    *trunk, head = parts
    return _built(parts, Order(tuple(trunk), (head,)), {}, activation, [note] * fits_by_rows)


def from_state_dict(checkpoint: Mapping[Any, Any], activation: str | None) -> Reading:
    notes: list[str] = []
    state = checkpoint
    for _ in range(_DEEPEST):
        if isinstance(recorded := state.get("activation"), str):
            activation = recorded.lower().replace("leakyrelu", "leaky_relu")
            require_choice("the recorded activation", activation, ACTIVATIONS)
        if (holder := _holder(state, notes)) is None:
            break
        state = state[holder]
    parts = _parts(state)
    norms = [name for name, part in parts.items() if "running_mean" in part]
    shapes = {name: part["weight"].shape for name, part in parts.items() if name not in norms}
    require_integer("the number of linear layers", len(shapes), 1, MAX_LAYERS)
    order = order_of(shapes)
    # Where the last layer could feed the first, only names or habit have decided the order.
    is_circular = bool(order.trunk) and shapes[order.heads[0]][0] == shapes[order.trunk[0]][1]
    if len(shapes) > 2 or is_circular:
        notes.append(
            "Weights do not show how their layers are connected, nor any residual sum. They were "
            f"read as {', then '.join([*order.trunk, listed(order.heads)])}."
        )
    places: dict[tuple[str, str], str] = {}
    for norm in norms:
        side, layer = place = _place_of(norm, parts, order)
        if places.setdefault(place, norm) != norm:
            raise BadInput(f"{brief(norm)} and {brief(places[place])} fit the same place")
        notes.append(
            f"Batch normalisation {norm} was taken to act on the {side} of {layer}, with "
            f"eps = {_EPSILON:g}."
        )
    return _built(parts, order, places, activation, notes)


def _holder(state: Mapping[Any, Any], notes: list[str]) -> Any:
    """The key under which a checkpoint keeps its model; None if the weights are here."""
    holders = [key for key, value in state.items() if _holds_weights(value, _DEEPEST)]
    known = [key for key in _HOLDERS if key in holders]
    if not holders or (not known and any(map(_is_weight, state))):
        return None
    if not known and len(holders) > 1:
        raise BadInput(
            f"both {brief(holders[0])} and {brief(holders[1])} hold weights; save one state dict, "
            "or put the one that is meant under 'model'"
        )
    chosen = (known or holders)[0]
    if others := [key for key in state if key != chosen and (key in holders or _is_weight(key))]:
        notes.append(f"The weights under {chosen!r} were read, and not {brief(others[0])}.")
    return chosen


def _is_weight(key: object) -> bool:
    return isinstance(key, str) and key.endswith("weight")


def _holds_weights(value: object, depth: int) -> bool:
    return isinstance(value, Mapping) and any(
        (_is_weight(key) and (hasattr(inner, "shape") or isinstance(inner, list)))
        or (depth > 1 and _holds_weights(inner, depth - 1))
        for key, inner in value.items()
    )


def _parts(state: Mapping[Any, Any]) -> Parts:
    if not any(map(_is_weight, state)) and not any("." in str(key) for key in state):
        raise BadInput(
            "it holds no weights: a network needs the keys W1, b1, w2, b2, or layers, or a state "
            "dict's, such as 0.weight"
        )
    parts: Parts = {}
    for key, value in state.items():
        is_matrix = _is_weight(key) and len(getattr(value, "shape", (0, 0))) == 2
        name, _, kind = re.sub("[._]?(weight|bias)$", r".\1", str(key)).rpartition(".")
        has_layer = kind == "bias" and str(key).removesuffix("bias") + "weight" in state
        if is_matrix or has_layer or not _BOOKKEEPING.fullmatch(str(key).partition(".")[0]):
            if kind not in _NORM_KEYS:
                raise BadInput(f"{brief(key)} is not the weight or bias of a linear layer")
            if kind in parts.setdefault(name, {}):
                raise BadInput(f"{brief(key)} is the second {kind} of its layer")
            parts[name][kind] = value
    require_modest(value for part in parts.values() for value in part.values())
    for name, part in parts.items():
        part |= {kind: doubles(value, brief(f"{name}.{kind}")) for kind, value in part.items()}
        is_linear = (
            "weight" in part and part["weight"].ndim == 2 and set(part) <= {"weight", "bias"}
        )
        if not is_linear and not {"running_mean", "running_var"} <= part.keys():
            found = listed(f"{kind} {array.shape}" for kind, array in part.items())
            raise BadInput(
                f"{brief(name)}, with {found}, is no linear layer and no batch normalisation"
            )
    return parts


def _index(name: str) -> tuple[str, int] | None:
    """The container of a layer such as ``net.2``, and its place there."""
    parent, _, last = name.rpartition(".")
    return (parent, int(last)) if re.fullmatch("[0-9]{1,9}", last) else None


def _gap(first: str, second: str) -> int | None:
    """How far apart two layers of one container are."""
    a, b = _index(first), _index(second)
    return b[1] - a[1] if a and b and a[0] == b[0] else None


def _place_of(norm: str, parts: Parts, order: Order) -> tuple[str, str]:
    """The ``sums`` or the ``inputs``, and of which linear layer."""
    layers = [*order.trunk, *order.heads]
    gaps = {gap: name for name in layers if (gap := _gap(norm, name))}
    if gaps:
        if -1 in gaps and 1 not in gaps:
            return "sums", gaps[-1]
        if 1 in gaps and -1 not in gaps:
            return "inputs", gaps[1]
        if min(gaps) > 0 and gaps[min(gaps)] == layers[0]:
            return "inputs", layers[0]
    else:
        width = parts[norm]["running_mean"].size
        fitting = [("sums", name) for name in layers if len(parts[name]["weight"]) == width]
        fitting += [("inputs", layers[0])] * (parts[layers[0]]["weight"].shape[1] == width)
        if len(fitting) > 1 and numbers_in(norm):
            fitting = [
                p for p in fitting if p[0] == "sums" and numbers_in(p[1]) == numbers_in(norm)
            ]
        if len(fitting) == 1:
            return fitting[0]
    raise BadInput(
        f"the weights do not tell where the batch normalisation {brief(norm)} acts; pass the "
        "model, or its ONNX"
    )


def _built(
    parts: Parts,
    order: Order,
    norms: Mapping[tuple[str, str], str],
    activation: str | None,
    notes: list[str],
) -> Reading:
    chain = [*order.trunk, order.heads[0]]
    graph = Graph(parts[chain[0]]["weight"].shape[1])

    def normalised(x: Signal, side: str, layer: str) -> Signal:
        if (name := norms.get((side, layer))) is None:
            return x
        with naming(brief(name)):
            part = parts[name]
            spread = deviation(part["running_var"], _EPSILON)
            return graph.normalise(
                x, part["running_mean"], spread, part.get("weight"), part.get("bias")
            )

    def sums(x: Signal, name: str) -> Signal:
        x = normalised(x, "inputs", name)
        with naming(brief(name)):
            x = graph.linear(x, parts[name]["weight"], parts[name].get("bias"))
        return normalised(x, "sums", name)

    # A container that leaves room for activations has none where it leaves no room.
    roomy = {a.rpartition(".")[0] for a, b in pairwise(chain) if (_gap(a, b) or 0) > 1}
    x = graph.inputs
    for name, following in pairwise(chain):
        x = sums(x, name)
        if _gap(name, following) == 1 and name.rpartition(".")[0] in roomy:
            notes.append(f"No activation was taken to lie between {name} and {following}.")
        else:
            x = graph.activation(x, activation or DEFAULT_ACTIVATION)
    if activation and ACTIVATIONS[activation].has_slope:
        notes.append(SLOPE_NOTE)
    reading = graph.finish([sums(x, name) for name in order.heads])
    assumed = {"activation": DEFAULT_ACTIVATION} if order.trunk and not activation else {}
    return replace(reading, assumed=assumed, notes=(*notes, *reading.notes))
