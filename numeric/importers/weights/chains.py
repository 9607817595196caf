"""A chain of dense layers from their arrays, with all that had to be assumed."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from cubecut.exact.networks.activations import (
    ACTIVATIONS,
    DEFAULT_ACTIVATION,
    DEFAULT_SLOPE,
    Floats,
)
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers.choices import Choices
from cubecut.numeric.importers.graphs import blocks, tensors
from cubecut.numeric.importers.graphs.graph import Graph
from cubecut.numeric.importers.graphs.tensors import Tensor
from cubecut.numeric.importers.weights.layer_order import Order, gap_between
from cubecut.runtime.errors import brief, naming

Parts = dict[str, dict[str, Floats]]
"""Each layer's arrays, as in ``parts["fc1"]["weight"]``."""
Norms = Mapping[tuple[str, str], str]
"""The batch normalisation that acts on the ``sums`` or the ``inputs`` of a layer."""
DEFAULT_EPSILON = 1e-5


def assumed_of_units(choices: Choices) -> dict[str, Any]:
    if choices.activation is None:
        return {"activation": DEFAULT_ACTIVATION}
    lacks_slope = ACTIVATIONS[choices.activation].has_slope and choices.slope is None
    return {"slope": DEFAULT_SLOPE} if lacks_slope else {}


def chain_of(parts: Parts, order: Order, norms: Norms, choices: Choices) -> Reading:
    chain = [*order.trunk, order.heads[0]]
    graph = Graph(parts[chain[0]]["weight"].shape[1])
    epsilon = DEFAULT_EPSILON if choices.epsilon is None else choices.epsilon
    slope = DEFAULT_SLOPE if choices.slope is None else choices.slope

    def normalised(x: Tensor, side: str, layer: str) -> Tensor:
        if (name := norms.get((side, layer))) is None:
            return x
        part = parts[name]
        mean, variance = part["running_mean"], part["running_var"]
        with naming(brief(name)):
            return blocks.batch_norm(
                x, mean, variance, epsilon, part.get("weight"), part.get("bias")
            )

    def sums(x: Tensor, name: str) -> Tensor:
        x = normalised(x, "inputs", name)
        with naming(brief(name)):
            x = blocks.dense(x, parts[name]["weight"], parts[name].get("bias"))
        return normalised(x, "sums", name)

    # A container that leaves room for activations has none where it leaves no room.
    roomy = {a.rpartition(".")[0] for a, b in pairwise(chain) if (gap_between(a, b) or 0) > 1}
    x = tensors.inputs_of(graph, (1, graph.n))
    for name, following in pairwise(chain):
        x = sums(x, name)
        if gap_between(name, following) == 1 and name.rpartition(".")[0] in roomy:
            graph.notes.append(f"No activation was taken to lie between {name} and {following}.")
        else:
            x = tensors.activation(x, choices.activation or DEFAULT_ACTIVATION, slope)
    reading = graph.finish([tensors.output_of(sums(x, name), 1) for name in order.heads])
    assumed = assumed_of_units(choices) if order.trunk else {}
    if norms and choices.epsilon is None:
        assumed["epsilon"] = epsilon
    return replace(reading, assumed=assumed, told=("epsilon",) if norms else ())
