"""PyTorch's state dicts and checkpoints, which store a row for each unit.

Each entry is used, or named as passed over, or refused.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from cubecut.exact.models.arrays import doubles, number_format_of, require_modest
from cubecut.exact.models.reading import Reading, Rival, passed_over
from cubecut.exact.models.weights.chains import Parts, chain_of, with_recorded
from cubecut.exact.models.weights.layer_order import (
    Order,
    given_order,
    order_of,
    require_no_block,
    rival_orders,
)
from cubecut.exact.models.weights.norms import norms_in
from cubecut.exact.networks.activations import OF_UNITS
from cubecut.exact.networks.layer import MAX_LAYERS
from cubecut.exact.networks.network import Network
from cubecut.runtime.errors import BadInput, brief, listed, require_choice, require_integer
from cubecut.runtime.options import ModelOptions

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


def from_state_dict(checkpoint: Mapping[Any, Any], model_options: ModelOptions) -> Reading:
    state, unread = dict(checkpoint), list[Any]()
    for _ in range(_DEEPEST):
        if isinstance(state.get("activation"), str):
            recorded = state.pop("activation").lower().replace("leakyrelu", "leaky_relu")
            require_choice("the recorded activation", recorded, OF_UNITS)
            model_options = with_recorded(model_options, recorded)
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
    reading = _ordered(_parts(tensors), model_options)
    notes = reading.notes + passed_over([*unread, *spare])
    return replace(reading, notes=notes, number_format=number_format_of(tensors.values()))


def _is_bookkeeping(key: str) -> bool:
    is_of_training = re.match(r"(optim(i[sz]er)?|(lr_)?scheduler)(_state(_dict)?)?\.", key)
    if key.endswith(".num_batches_tracked") or (is_of_training and not key.endswith(_KINDS)):
        return True
    return bool(_BOOKKEEPING.fullmatch(key))


def _ordered(parts: Parts, model_options: ModelOptions) -> Reading:
    shapes = {
        name: part["weight"].shape for name, part in parts.items() if "running_mean" not in part
    }
    require_integer("the number of linear layers", len(shapes), 1, MAX_LAYERS)
    if model_options.layers is None:
        order = order_of(shapes)
        require_no_block(shapes, order)
    else:
        between = {*parts, model_options.activation} - shapes.keys()
        order = given_order(shapes, [name for name in model_options.layers if name not in between])
    norms = norms_in(parts, order, model_options)
    reading = chain_of(parts, order, norms, model_options)
    notes = [
        f"Batch normalisation {norm} was taken to act on the {side} of {layer}."
        for (side, layer), norm in norms.items()
    ]
    # Where the last layer could feed the first, only names or habit have decided the order.
    is_circular = bool(order.trunk) and shapes[order.heads[0]][0] == shapes[order.trunk[0]][1]
    if len(shapes) > 2 or is_circular:
        notes.append("Weights do not show a residual sum, and none was taken to be there.")
        if model_options.layers is None:
            reading = _with_rival_orders(reading, parts, order, model_options)
    return replace(reading, notes=(*notes, *reading.notes), told=(*reading.told, "layers"))


def _with_rival_orders(
    reading: Reading, parts: Parts, order: Order, model_options: ModelOptions
) -> Reading:
    names = [*order.trunk, *order.heads]

    def in_order(other: Order) -> Network:
        return chain_of(parts, other, norms_in(parts, other, model_options), model_options).network

    rivals = tuple(
        Rival("layers", [*other.trunk, *other.heads], partial(in_order, other))
        for other in rival_orders({name: parts[name]["weight"].shape for name in names}, order)
    )
    reading = replace(reading, assumed={**reading.assumed, "layers": names})
    if rivals and reading.rivals:  # a rival departs in one option, and these would in two
        raise reading.question(rivals[0])
    return replace(reading, rivals=reading.rivals or rivals)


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
        if "weight" in part and part["weight"].ndim > 2:
            raise BadInput(
                f"{brief(name)} seems to hold the kernels of a convolution, and bare weights do "
                f"not say its grid, padding or stride; {_PASS_THE_MODEL}"
            )
        if not is_linear and not {"running_mean", "running_var"} <= part.keys():
            found = listed(f"{name}.{kind} {array.shape}" for kind, array in part.items())
            raise BadInput(
                f"{brief(name)}, with {found}, is no linear layer and no batch normalisation; "
                + _PASS_THE_MODEL
            )
    return parts
