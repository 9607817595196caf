"""PyTorch's state dicts and checkpoints, which store a row for each unit.

Each entry is used, or named as passed over, or refused.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cubecut.exact.networks.activations import OF_UNITS
from cubecut.exact.networks.layered import MAX_LAYERS
from cubecut.exact.networks.reading import Reading, Rival
from cubecut.numeric.importers.arrays import doubles, number_format_of, require_modest
from cubecut.numeric.importers.choices import Choices, passed_over
from cubecut.numeric.importers.weights.chains import Norms, Parts, chain_of
from cubecut.numeric.importers.weights.layer_order import (
    Order,
    gap_between,
    given_order,
    numbers_in,
    order_of,
    rival_orders,
)
from cubecut.runtime.errors import BadInput, brief, listed, require_choice, require_integer

_HOLDERS = ("state_dict", "model_state_dict", "model", "model_state", "net", "network", "module")
_BOOKKEEPING = re.compile(
    r"(?:(?:best|train|val|test|global)_)*(?:epoch|step|iter(?:ation)?|loss(?:_fn)?|criterion|acc"
    r"(?:uracy)?|lr|seed|opt(?:im(?:i[sz]er)?)?(?:_state(?:_dict)?)?|(?:lr_)?scheduler|config|args"
    r"|note)(?:e?s)?"
)
"""Entries beside the weights, under one plain word. A parameter of a module has a dot."""
_KINDS = ("weight", "bias", "running_mean", "running_var")
_DEEPEST = 4
_PASS_THE_MODEL = "pass the live model to numeric.inspect, or export it with torch.onnx.export"


def from_state_dict(checkpoint: Mapping[Any, Any], choices: Choices) -> Reading:
    state, unread = dict(checkpoint), list[Any]()
    for _ in range(_DEEPEST):
        if isinstance(state.get("activation"), str):
            recorded = state.pop("activation").lower().replace("leakyrelu", "leaky_relu")
            require_choice("the recorded activation", recorded, OF_UNITS)
            choices = choices.with_recorded(recorded)
        if (holder := _holder(state)) is None:
            break
        unread += [key for key in state if key != holder]
        state = dict(state[holder])
    if not any(map(_is_weight, state)) and not any("." in str(key) for key in state):
        raise BadInput(
            "it holds no weights: a network needs the keys W1, b1, w2, b2, or layers, or a state "
            "dict's, such as 0.weight"
        )
    spare = [key for key in state if _is_bookkeeping(str(key))]
    tensors = {key: value for key, value in state.items() if key not in spare}
    reading = _ordered(_parts(tensors), choices)
    notes = reading.notes + passed_over([*unread, *spare])
    return replace(reading, notes=notes, number_format=number_format_of(tensors.values()))


def _is_bookkeeping(key: str) -> bool:
    is_of_training = re.match(r"(optim(i[sz]er)?|(lr_)?scheduler)(_state(_dict)?)?\.", key)
    if key.endswith(".num_batches_tracked") or (is_of_training and not key.endswith(_KINDS)):
        return True
    return bool(_BOOKKEEPING.fullmatch(key))


def _ordered(parts: Parts, choices: Choices) -> Reading:
    shapes = {
        name: part["weight"].shape for name, part in parts.items() if "running_mean" not in part
    }
    require_integer("the number of linear layers", len(shapes), 1, MAX_LAYERS)
    order = order_of(shapes) if choices.layers is None else given_order(shapes, choices.layers)
    norms = _norms_in(parts, order)
    reading = chain_of(parts, order, norms, choices)
    notes = [
        f"Batch normalisation {norm} was taken to act on the {side} of {layer}."
        for (side, layer), norm in norms.items()
    ]
    # Where the last layer could feed the first, only names or habit have decided the order.
    is_circular = bool(order.trunk) and shapes[order.heads[0]][0] == shapes[order.trunk[0]][1]
    if len(shapes) > 2 or is_circular:
        notes.append("Weights do not show a residual sum, and none was taken to be there.")
        if choices.layers is None:
            others = [] if norms else rival_orders(shapes, order)
            rivals = (
                Rival(
                    "layers", [*each.trunk, *each.heads], chain_of(parts, each, {}, choices).network
                )
                for each in others
            )
            assumed = {**reading.assumed, "layers": [*order.trunk, *order.heads]}
            reading = replace(reading, assumed=assumed, rivals=tuple(rivals))
    return replace(reading, notes=(*notes, *reading.notes), told=(*reading.told, "layers"))


def _norms_in(parts: Parts, order: Order) -> Norms:
    places: dict[tuple[str, str], str] = {}
    for norm in (name for name, part in parts.items() if "running_mean" in part):
        place = _place_of(norm, parts, order)
        if places.setdefault(place, norm) != norm:
            raise BadInput(f"{brief(norm)} and {brief(places[place])} fit the same place")
    return places


def _holder(state: Mapping[Any, Any]) -> Any:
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
    return (known or holders)[0]


def _is_weight(key: object) -> bool:
    return isinstance(key, str) and key.endswith("weight")


def _holds_weights(value: object, depth: int) -> bool:
    return isinstance(value, Mapping) and any(
        (_is_weight(key) and (hasattr(inner, "shape") or isinstance(inner, list)))
        or (depth > 1 and _holds_weights(inner, depth - 1))
        for key, inner in value.items()
    )


def _parts(state: Mapping[Any, Any]) -> Parts:
    parts: Parts = {}
    for key, value in state.items():
        name, _, kind = re.sub("[._]?(weight|bias)$", r".\1", str(key)).rpartition(".")
        if kind not in _KINDS:
            raise BadInput(
                f"{brief(key)} is not the weight or bias of a linear layer; {_PASS_THE_MODEL}"
            )
        if kind in parts.setdefault(name, {}):
            raise BadInput(f"{brief(key)} is the second {kind} of its layer")
        parts[name][kind] = value
    require_modest(state.values())
    for name, part in parts.items():
        part |= {kind: doubles(value, brief(f"{name}.{kind}")) for kind, value in part.items()}
        is_linear = (
            "weight" in part and part["weight"].ndim == 2 and set(part) <= {"weight", "bias"}
        )
        if not is_linear and not {"running_mean", "running_var"} <= part.keys():
            found = listed(f"{name}.{kind} {array.shape}" for kind, array in part.items())
            raise BadInput(
                f"{brief(name)}, with {found}, is no linear layer and no batch normalisation; "
                + _PASS_THE_MODEL
            )
    return parts


def _place_of(norm: str, parts: Parts, order: Order) -> tuple[str, str]:
    """The ``sums`` or the ``inputs``, and of which linear layer."""
    layers = [*order.trunk, *order.heads]
    gaps = {gap: name for name in layers if (gap := gap_between(norm, name))}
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
        if parts[layers[0]]["weight"].shape[1] == width:
            fitting.append(("inputs", layers[0]))
        if len(fitting) > 1 and numbers_in(norm):
            fitting = [
                p for p in fitting if p[0] == "sums" and numbers_in(p[1]) == numbers_in(norm)
            ]
        if len(fitting) == 1:
            return fitting[0]
    raise BadInput(
        f"the weights do not tell where the batch normalisation {brief(norm)} acts; "
        + _PASS_THE_MODEL
    )
