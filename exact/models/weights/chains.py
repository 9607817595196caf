"""A chain of dense layers from their arrays. It asks for what they do not say."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.graphs import blocks, tensors
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.passes import finished
from cubecut.exact.models.graphs.tensors import Tensor
from cubecut.exact.models.reading import Reading, Rival
from cubecut.exact.models.weights.layer_order import Order, gap_between
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_SLOPE, OF_UNITS
from cubecut.exact.networks.network import Network
from cubecut.runtime.errors import BadInput, argument, brief, naming, require_choice
from cubecut.runtime.options import ModelOptions

Parts = dict[str, dict[str, Floats]]
"""Each layer's arrays, as in ``parts["fc1"]["weight"]``."""
Norms = Mapping[tuple[str, str], str]
"""The batch normalisation that acts on the ``sums`` or the ``inputs`` of a layer."""
DEFAULT_EPSILON = 1e-5
_OTHER_EPSILONS = (1e-3, 1e-12, 1e-4, 1e-2, 1e-1)
"""Keras's first. With PyTorch's default, they span those that are in use."""


def with_recorded(model_options: ModelOptions, activation: str | None) -> ModelOptions:
    """A file's own word holds. `import_model` refuses a caller who denies it."""
    if not activation:
        return model_options
    require_choice("the activation", activation, OF_UNITS)
    return replace(model_options, activation=activation)


def slope_for(model_options: ModelOptions) -> float:
    """Only leaky units need one."""
    if model_options.slope is not None:
        return model_options.slope
    if model_options.activation and ACTIVATIONS[model_options.activation].has_slope:
        raise BadInput(
            f"the weights do not say which slope the leaky ReLUs have; give {argument('slope')} "
            f"(PyTorch's default is {DEFAULT_SLOPE})"
        )
    return DEFAULT_SLOPE


def activation_of(model_options: ModelOptions) -> str:
    if model_options.activation is None:
        raise BadInput(
            "the weights do not say which activation the hidden units have; give "
            f"{argument('activation')}, such as relu, tanh or sigmoid"
        )
    return model_options.activation


def chain_of(parts: Parts, order: Order, norms: Norms, model_options: ModelOptions) -> Reading:
    chain = [*order.trunk, order.heads[0]]
    graph = Graph(parts[chain[0]]["weight"].shape[1])
    epsilon = DEFAULT_EPSILON if model_options.epsilon is None else model_options.epsilon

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
            x = tensors.activation(x, activation_of(model_options), slope_for(model_options))
    reading = finished(graph, [sums(x, name) for name in order.heads]).reading
    if not norms:
        return reading
    reading = replace(reading, told=("epsilon",))
    if model_options.epsilon is not None:
        return reading

    def with_epsilon(other: float) -> Network:
        return chain_of(parts, order, norms, replace(model_options, epsilon=other)).network

    rivals = (Rival("epsilon", each, partial(with_epsilon, each)) for each in _OTHER_EPSILONS)
    return replace(reading, assumed={"epsilon": epsilon}, rivals=tuple(rivals))
