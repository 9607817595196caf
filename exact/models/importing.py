"""Tells what kind of model an object is, and hands it to the reader of that kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact.geometry.coding import Coding
from cubecut.exact.models.keras import Described, from_description, from_keras
from cubecut.exact.models.onnx.reader import from_onnx
from cubecut.exact.models.pytorch.reader import from_module
from cubecut.exact.models.reading import Reading
from cubecut.exact.models.scikit import from_estimator
from cubecut.exact.models.weights.documents import from_layers, from_w1
from cubecut.exact.models.weights.matrices import from_scratch, from_weight_list, is_from_scratch
from cubecut.exact.models.weights.state_dicts import from_state_dict
from cubecut.exact.networks.activations import OF_UNITS
from cubecut.exact.networks.documents import is_layered
from cubecut.exact.networks.network import Network
from cubecut.exact.notation.domains import domain_of, tokens_of
from cubecut.runtime.errors import BadInput, argument, brief, require_choice
from cubecut.runtime.options import ModelOptions


def import_model(
    model: object, model_options: ModelOptions, expected_inputs: int | None = None
) -> Reading:
    """The `model_options` fill in what the model does not record, and may not deny what it does."""
    if model_options.activation is not None:
        require_choice("the activation", model_options.activation, OF_UNITS)
    if model_options.inputs is not None:
        Coding.named(model_options.inputs)
    reading = _read(model, model_options, expected_inputs)
    network = reading.network
    recorded = [name for name in network.activations if name != "linear"] or network.activations
    _require_agreement("activation", "/".join(recorded), model_options.activation)
    _require_agreement("input coding", network.inputs, model_options.inputs)
    rows = reading.rows_of_embedding
    if (
        rows > 2
        and reading is not model
        and not (tokens_of(model_options.domain) or model_options.inputs)
    ):
        raise BadInput(
            f"it embeds up to {rows} tokens; name them with {argument('domain')}, as "
            f"'a:{rows}, b:{rows}', or give {argument('inputs', '01')} if each index is a bit"
        )
    slopes = {float(layer.slope) for layer in network.layers if layer.operation.has_slope}
    if model_options.slope is not None and not slopes:
        raise BadInput(f"{argument('slope')} is for {argument('activation', 'leaky_relu')}")
    for slope in slopes if model_options.slope is not None else ():
        if np.float32(slope) != np.float32(model_options.slope):
            raise BadInput(
                f"the network records its slope as {slope:g}, not {model_options.slope:g}"
            )
    for option in ("layers", "layout", "epsilon", "shape"):
        if getattr(model_options, option) is not None and option not in reading.told:
            raise BadInput(f"this model leaves no choice for {argument(option)}; drop it")
    if reading.run and model_options.domain is not None:
        reading = replace(reading, domain=domain_of(model_options.domain, network.n))
    return replace(reading, network=replace(network, inputs=network.inputs or model_options.inputs))


def is_model(value: object) -> bool:
    """Is it one, or its weights by name? Nothing is read."""
    if isinstance(value, Mapping):
        return any(re.search("weight|kernel|^W1$|^layers$", str(key)) for key in value)
    marks = ("opset_import", "get_weights", "named_modules", "coefs_", "named_steps")
    return isinstance(value, Network | Reading) or any(hasattr(value, mark) for mark in marks)


def _require_agreement(what: str, recorded: str | None, given: str | None) -> None:
    if recorded and given and recorded != given:
        raise BadInput(f"the network records its {what} as {brief(recorded)}, not {given!r}")


def _read(model: Any, model_options: ModelOptions, expected_inputs: int | None) -> Reading:
    if isinstance(model, Reading):
        return model
    if isinstance(model, Network):
        return Reading(model)
    if isinstance(model, Mapping):
        if is_from_scratch(model):
            return from_scratch(model, model_options)
        if "W1" in model:
            return from_w1(model, model_options)
        if is_layered(model):
            return Reading(from_layers(model))
        return from_state_dict(model, model_options)
    if isinstance(model, Described):
        return from_description(model, model_options)
    if hasattr(model, "opset_import") and hasattr(model, "graph"):
        return from_onnx(model, model_options)
    if hasattr(model, "get_weights") and hasattr(model, "layers"):  # it may be a module too
        return from_keras(model, model_options)
    if hasattr(model, "state_dict") and hasattr(model, "named_modules"):
        return from_module(model, model_options, expected_inputs)
    if hasattr(model, "coefs_") or hasattr(model, "named_steps"):
        return from_estimator(model)
    if isinstance(model, Sequence) and not isinstance(model, str | bytes):
        return from_weight_list(model, model_options)
    raise BadInput(
        f"a {type(model).__name__} is no network: give a PyTorch module or state dict, a fitted "
        "MLPClassifier or MLPRegressor, a Keras or ONNX model, a Network, or a file's name"
    )
