"""A network inside a stored run or sweep: with W1, b1, w2 and b2, or layered."""

from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact import LayeredNetwork
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.hidden_layer import network_fields
from cubecut.exact.networks.activations import DEFAULT_ACTIVATION
from cubecut.exact.networks.documents import is_layered, layered_from_json, layered_json
from cubecut.numeric.training.layout import Layout, parameters_of
from cubecut.runtime.errors import BadInput


def network_json(network: LayeredNetwork, *, as_w1: bool) -> dict[str, Any]:
    if not as_w1:
        return layered_json(network)
    return parameters_json(Layout.of(network), parameters_of(network), as_w1=True)


def parameters_json(layout: Layout, parameters: Floats, *, as_w1: bool) -> dict[str, Any]:
    if not as_w1:
        return layered_json(layout.network(parameters))
    W1, b1, W2, b2, _ = layout.weights(parameters)
    fields = {"W1": W1.tolist(), "b1": b1.tolist(), "w2": W2[0].tolist(), "b2": b2.item()}
    if layout.inputs:
        fields["inputs"] = layout.inputs
    if layout.activation != DEFAULT_ACTIVATION:
        fields["activation"] = layout.activation
    return fields


def network_from_json(fields: Any) -> LayeredNetwork:
    """Weights under W1 become doubles."""
    if is_layered(fields):
        return layered_from_json(fields)
    W1, b1, w2, b2 = network_fields(fields)
    if not W1:
        raise BadInput("W1 needs a row for each hidden unit, and has none")
    arrays = [(np.array(W, float), np.array(b, float)) for W, b in ((W1, b1), ([w2], [b2]))]
    activation = fields.get("activation", DEFAULT_ACTIVATION)
    return replace(LayeredNetwork.chain(arrays, activation, fields.get("inputs")), readout="logit")
