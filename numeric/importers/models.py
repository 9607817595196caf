"""Tells what kind of model an object is, and hands it to the reader of that kind."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cubecut.exact import LayeredNetwork
from cubecut.exact.model.coding import Coding
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.networks.reading import Reading
from cubecut.exact.networks.stored import is_layered
from cubecut.numeric.importers.documents import from_layers, from_w1
from cubecut.numeric.importers.keras import Described, from_description, from_keras
from cubecut.numeric.importers.onnx import from_onnx
from cubecut.numeric.importers.pytorch import from_module
from cubecut.numeric.importers.scikit import from_estimator
from cubecut.numeric.importers.weights import from_state_dict, from_weight_list
from cubecut.runtime.errors import BadInput, brief, require_choice


def import_model(model: object, activation: str | None, inputs: str | None) -> Reading:
    """`activation` and `inputs` fill in what the model does not record, and may not deny it."""
    if activation is not None:
        require_choice("the activation", activation, ACTIVATIONS)
    if inputs is not None:
        Coding.named(inputs)
    reading = _read(model, activation)
    network = reading.network
    recorded = [name for name in network.activations if name != "linear"] or network.activations
    _require_agreement("activation", "/".join(recorded), activation)
    _require_agreement("input coding", network.inputs, inputs)
    return replace(reading, network=replace(network, inputs=network.inputs or inputs))


def _require_agreement(what: str, recorded: str | None, given: str | None) -> None:
    if recorded and given and recorded != given:
        raise BadInput(f"the network records its {what} as {brief(recorded)}, not {given!r}")


def _read(model: Any, activation: str | None) -> Reading:
    if isinstance(model, Reading):
        return model
    if isinstance(model, LayeredNetwork):
        return Reading(model)
    if isinstance(model, Mapping):
        if "W1" in model:
            return from_w1(model, activation)
        if is_layered(model):
            return Reading(from_layers(model))
        return from_state_dict(model, activation)
    if isinstance(model, Described):
        return from_description(model)
    if hasattr(model, "opset_import") and hasattr(model, "graph"):
        return from_onnx(model)
    if hasattr(model, "get_weights") and hasattr(model, "layers"):  # it may be a module too
        return from_keras(model)
    if hasattr(model, "state_dict") and hasattr(model, "named_modules"):
        return from_module(model)
    if hasattr(model, "coefs_"):
        return from_estimator(model)
    if isinstance(model, Sequence) and not isinstance(model, str | bytes):
        return from_weight_list(model, activation)
    raise BadInput(
        f"a {type(model).__name__} is no network: give a PyTorch module or state dict, a fitted "
        "MLPClassifier or MLPRegressor, a Keras or ONNX model, or a Network; for a file, see "
        "formats.read_network"
    )
