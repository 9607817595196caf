"""A Keras model, from the description that it gives of itself, live or in a file.

Nothing in a description is built or run, so a file needs no Keras.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models import live, shapes
from cubecut.exact.models.arrays import doubles, flattened, well_formed
from cubecut.exact.models.graphs import blocks, convolutions
from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.operations import log_softmax
from cubecut.exact.models.graphs.passes import Traced, traced
from cubecut.exact.models.graphs.tensors import Tensor, computed
from cubecut.exact.models.reading import Reading
from cubecut.exact.networks.activations import spelled_by
from cubecut.exact.networks.layer import MAX_LAYERS
from cubecut.runtime.errors import BadInput, brief, counted, naming, require_integer
from cubecut.runtime.options import ModelOptions

Json = Mapping[str, Any]

_HOMES = ("keras", "tf_keras", "tensorflow")
_ACTIVATIONS = spelled_by("keras")
_MODELS = ("Sequential", "Functional", "Model")
_PASSIVE = {"InputLayer", "Identity", "ActivityRegularization"}
_PASSIVE |= {"Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"}
_ON_GRIDS = re.compile(r"(Conv|ZeroPadding|(?:Max|Average|GlobalAverage)Pooling)([12])D")
_ARITHMETIC = {"Add": t.add, "Subtract": t.subtract, "Multiply": t.multiply}
_ARITHMETIC |= dict.fromkeys(("TrueDivide", "Divide"), t.divide)
_OPERATIONS_ALONE = (
    "sigmoid",
    "tanh",
    "gelu",
    "silu",
    "swish",
    "softplus",
    "mish",
    "selu",
    "sign",
    "square",
    "linear",
)
_OPTIONS = re.compile(
    r"name|trainable|dtype|autocast|units|activation|use_bias|axis|momentum|epsilon|center|scale"
    r"|offset|rate|noise_shape|seed|stddev|data_format|alpha|negative_slope|max_value|threshold|l[12]"
    r"|mean|variance|invert|sparse|ragged|optional|synchronized|fused|renorm\w*|batch_(input_)?shape"
    r"|filters|kernel_size|strides|padding|dilation_rate|groups|target_shape|pool_size|keepdims"
    r"|approximate|lora_\w+|quantization_config|\w+_(initializer|regularizer|constraint)"
)
_SLOPE = 0.2  # of the activation "leaky_relu", which takes no options
_MOST_CALLS = 16 * MAX_LAYERS
_LEAST_DEVIATION = Fraction(1e-7)  # of the layer Normalization
_NO_HOMES = (
    "An .h5 file does not say where its layers' classes come from. They were taken to be Keras's "
    "own."
)


class Nesting(NamedTuple):
    """A layer within its model. `rank` counts the layers of the same `kind` before it."""

    name: str
    kind: str
    rank: int


@dataclass(frozen=True)
class Described:
    """`weights` gives a layer's arrays in Keras's order, for the steps that lead down to it."""

    description: Json
    weights: Callable[[Sequence[Nesting]], Sequence[Any]]


def from_description(model: Described, model_options: ModelOptions) -> Reading:
    return _traced(model, model_options).reading


def _traced(model: Described, model_options: ModelOptions) -> Traced:
    def forward_pass(graph: Graph) -> list[Any]:
        if names := _output_names(model.description):
            graph.notes.append(f"Its outputs were taken in the order {', '.join(names)}.")
        return _Walk(model, graph).model(model.description, (), t.inputs_of(graph, (1, *shape)))

    with well_formed("the Keras model's description"):
        if _kind(model.description) not in _MODELS:
            raise BadInput(
                f"the model is a {brief(_kind(model.description))}, whose code no file holds; "
                "load it, and pass the model itself"
            )
        shape = _input_shape(model.description, model_options)
        found = traced(forward_pass, prod(shape), shape)
    return found._replace(reading=replace(found.reading, told=("shape",)))


def _output_names(description: Json) -> list[str]:
    """Keras sorts a dictionary of outputs by its keys."""
    outputs = description["config"].get("output_layers")
    return sorted(outputs) if isinstance(outputs, Mapping) else []


def from_keras(model: Any, model_options: ModelOptions) -> Reading:
    def weights(path: Sequence[Nesting]) -> Any:
        holder = reduce(lambda part, step: part.get_layer(step.name), path[:-1], model)
        own = (part.get_weights() for part in holder.layers if part.name == path[-1].name)
        return next(own, [])  # an input or an operation is no layer of its model

    def forward(X: Floats) -> list[Any]:
        outputs = model(X.astype("float32").reshape(len(X), *shape), training=False)
        if isinstance(outputs, Mapping):
            outputs = dict(sorted(outputs.items()))
        return flattened(outputs)

    if not model.built:
        raise BadInput("the Keras model has no weights yet; build or train it first")
    is_described = any(kind.__name__ in _MODELS[:2] for kind in type(model).__mro__)
    with well_formed("the Keras model's description"):
        description = _description(model) if is_described else _as_chain(model)
        shape = _input_shape(description, model_options)
    reading = live.with_model(_traced(Described(description, weights), model_options), forward)
    return replace(reading, unread="the model's own code") if _has_own_code(model) else reading


def _has_own_code(part: Any) -> bool:
    """A description names a function of the user's as it names Keras's own of that name."""
    code = [type(part), part.call, getattr(part, "activation", None) or type(part)]
    if not all(str(getattr(each, "__module__", "")).startswith(_HOMES) for each in code):
        return True
    return any(map(_has_own_code, getattr(part, "layers", ())))


def _description(model: Any) -> Json:
    """By Keras's own class, since a subclass may describe only its arguments."""
    base: Any = next(kind for kind in type(model).__mro__ if kind.__name__ in _MODELS[:2])
    return {"class_name": base.__name__, "config": base.get_config(model)}


def _as_chain(model: Any) -> Json:
    """A subclass does not say how it joins its layers. This guess is left to the live check."""
    first = next((part for part in model.layers if part.weights), None)
    if first is None:
        raise BadInput("the Keras model has no layer with weights")
    if len(first.weights[0].shape) > 2:
        raise BadInput("a subclass does not say how it joins its convolutions; export it to ONNX")
    shape = [None, first.weights[0].shape[0]]
    entries = [
        {
            "module": type(part).__module__,
            "class_name": type(part).__name__,
            "config": part.get_config(),
        }
        for part in model.layers
    ]
    return {"class_name": "Sequential", "config": {"layers": entries, "build_input_shape": shape}}


def _kind(entry: Json) -> str:
    """A class from elsewhere keeps its home, so that it passes for none of Keras's."""
    home = entry.get("module", "keras")
    is_known = str(home).partition(".")[0] in _HOMES
    return str(entry["class_name"]) if is_known else f"{home or 'custom'}.{entry['class_name']}"


def _input_shape(description: Json, model_options: ModelOptions) -> shapes.Shape:
    config = description["config"]
    stated = [
        entry["config"].get("batch_shape") or entry["config"].get("batch_input_shape")
        for entry in config["layers"]
    ]
    shape = next(filter(None, [*stated, config.get("build_input_shape")]), None)
    if not shape:
        raise BadInput("the model does not say how many inputs it has; build it first")
    if len(shape) < 2:
        raise BadInput(f"its input has shape {tuple(shape)}, where rows of numbers are expected")
    sizes = shapes.completed(shape[1:], model_options.sizes)
    return tuple(require_integer("the size of its input", size, 1) for size in sizes)


def _references(value: Any) -> Iterator[Sequence[Any]]:
    """Each ``[layer, call, output]`` in a nest of them."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], str):
        yield value
    else:
        for inner in map(value.get, sorted(value)) if isinstance(value, Mapping) else value:
            yield from _references(inner)


class _Walk:
    def __init__(self, model: Described, graph: Graph) -> None:
        self.graph, self._weights, self._calls = graph, model.weights, 0

    def model(self, description: Json, path: tuple[Nesting, ...], x: Any) -> list[Any]:
        config, seen = description["config"], Counter[str]()
        parts: dict[str, tuple[Json, Nesting]] = {}
        for entry in config["layers"]:
            step = Nesting(entry["config"]["name"], _kind(entry), seen[_kind(entry)])
            seen[step.kind] += 1
            with naming(f"the model's {step.kind} ({step.name})"):
                self._note_type(entry["config"].get("dtype"))
            if parts.setdefault(step.name, (entry, step))[0] is not entry:
                raise BadInput(f"two layers are named {brief(step.name)}")
        if description["class_name"] == "Sequential":
            for entry, step in parts.values():
                (x,) = self._call(entry, (*path, step), [x], {})
            return [x]
        (first, *others) = _references(config["input_layers"])
        if others:
            raise BadInput("the model has several inputs; join them in one row")
        results = {(first[0], 0): [x]}

        def result(reference: Sequence[Any]) -> Any:
            name, call, output = reference[:3]
            entry, step = parts[name]
            calls = entry["inbound_nodes"]
            # Versions of Keras count the calls of an inner model differently.
            if len(calls) > 1 and step.kind in _MODELS:
                raise BadInput(f"the inner model {brief(name)} is called more than once")
            if (key := (name, call if len(calls) > 1 else 0)) not in results:
                node = calls[key[1]]
                if isinstance(node, Mapping):
                    args, options = operands(node["args"]), node.get("kwargs", {})
                else:  # Keras 2
                    args = list(map(result, _references(node)))
                    options = {k: v for r in _references(node) for k, v in dict(*r[3:]).items()}
                results[key] = self._call(entry, (*path, step), args, options)
            return results[key][output]

        def operands(value: Any) -> list[Any]:
            if isinstance(value, list | tuple):
                return [operand for inner in value for operand in operands(inner)]
            if isinstance(value, Mapping) and value.get("class_name") == "__keras_tensor__":
                return [result(value["config"]["keras_history"])]
            return [value]

        return list(map(result, _references(config["output_layers"])))

    def _note_type(self, policy: Any) -> None:
        name = policy["config"].get("name") if isinstance(policy, Mapping) else policy
        if name is not None and (own := str(name).removeprefix("mixed_")) not in live.PRECISIONS:
            raise BadInput(f"its dtype is {brief(name)}, and only floats are read")
        self.graph.formats.update([own] if name else [])

    def _call(self, entry: Json, path: tuple[Nesting, ...], args: list[Any], options: Json) -> Any:
        self._calls = require_integer("the number of layers", self._calls + 1, 1, _MOST_CALLS)
        name, kind, _ = path[-1]
        with naming(f"the model's {kind} ({name})"):
            if any(options.values()):
                raise BadInput(f"it is called with {brief(dict(options))}, which is not read")
            if kind in _MODELS:
                return self.model(entry, path, *args)
            if "module" not in entry:
                _require_built_in(kind)
                self.graph.notes.append(_NO_HOMES)
            weights = list(self._weights(path))
            found = self._layer(kind, entry["config"], args, weights)
            for key in sorted(key for key in entry["config"] if not _OPTIONS.fullmatch(key))[:1]:
                raise BadInput(f"it is not read with the option {brief(key)}")
            if weights:
                raise BadInput(f"it has {counted(len(weights), 'array')} that it has no place for")
            return [found]

    def _layer(self, kind: str, config: Json, args: list[Any], weights: list[Any]) -> Any:
        """It takes those of the `weights` that it uses."""

        def arrays(*present: bool) -> list[Any]:
            if len(weights) != sum(present):
                raise BadInput(f"it has {len(weights)} arrays of weights, and not {sum(present)}")
            return [doubles(weights.pop(0), "a weight") if has else None for has in present]

        x = args[0]
        rank = len(x.shape) if isinstance(x, Tensor) else 2
        if np.ravel(config.get("axis", -1)).tolist() not in ([-1], [rank - 1]):
            raise BadInput("it must act along the last axis")
        if config.get("data_format") == "channels_first":
            raise BadInput("it is read only with its channels last")
        if kind in _PASSIVE or (kind == "Flatten" and rank == 2):
            return x
        if kind in ("Flatten", "Reshape"):
            shape = config.get("target_shape", [-1])
            return computed(x).arranged(lambda places: places.reshape(1, *shape))
        if on_grids := _ON_GRIDS.fullmatch(kind):
            if rank != int(on_grids[2]) + 2:
                raise BadInput(f"it does not fit values with {rank} axes")
            x = _channels_first(computed(x))
            if on_grids[1] != "Conv":
                return _channels_last(_padded_or_pooled(on_grids[1], x, config))
            kernel, bias = arrays(True, bool(config["use_bias"]))
            found = _channels_last(_convolution(x, kernel, bias, config))
            return self._activation(found, config["activation"])
        if kind == "Dense":
            kernel, bias = arrays(True, bool(config["use_bias"]))
            return self._activation(blocks.dense(computed(x), kernel.T, bias), config["activation"])
        if kind == "BatchNormalization":
            gain, bias, mean, variance = arrays(config["scale"], config["center"], True, True)
            x = _channels_first(computed(x))
            found = blocks.batch_norm(x, mean, variance, config["epsilon"], gain, bias)
            return _channels_last(found)
        if kind == "Normalization" and not config.get("invert"):
            given = [config.get("mean"), config.get("variance")]
            mean, variance, *_count = (
                arrays(True, True, True) if None in given else map(_singles, given)
            )
            spread = np.maximum(t.exactly(variance), np.array(_LEAST_DEVIATION**2))
            return t.over_root(t.subtract(x, mean), spread)
        if kind == "Rescaling":
            gain, bias = (doubles(config[key], f"its {key}") for key in ("scale", "offset"))
            if rank > 2 and gain.size * bias.size > 1:  # a setting of Keras would pick the axis
                raise BadInput("on a grid, it is read only with one scale and one offset")
            return blocks.scaled(computed(x), gain, bias)
        if kind == "Concatenate":
            return t.rearranged(list(map(computed, args)), lambda *places: np.concat(places, -1))
        if kind in _ARITHMETIC:
            terms = [doubles(a, "it") if isinstance(a, int | float) else computed(a) for a in args]
            if len({len(each.shape) for each in terms if isinstance(each, Tensor)}) > 1:
                raise BadInput("it is read only for operands with equally many axes")
            return reduce(_ARITHMETIC[kind], terms)
        if kind in ("ReLU", "LeakyReLU", "LeakyRelu"):
            if config.get("max_value") is not None or config.get("threshold"):
                raise BadInput("it is read only without max_value and threshold")
            slope = float(
                config["negative_slope"] if "negative_slope" in config else config["alpha"]
            )
            return t.activation(computed(x), "leaky_relu" if slope else "relu", slope)
        if kind == "Activation":
            return self._activation(x, config["activation"])
        is_activation = kind == "Softmax" or kind.lower() in _ACTIVATIONS
        if is_activation and config.get("alpha", 1) == 1:
            if config.get("approximate"):
                return t.activation(computed(x), "gelu_tanh")
            return self._activation(x, kind.lower())
        raise BadInput("this layer is not read")

    def _activation(self, x: Any, name: Any) -> Any:
        if isinstance(name, Mapping) and isinstance(name.get("config"), Mapping):  # a layer
            return self._layer(_kind(name), name["config"], [x], [])
        if name == "softmax":
            return t.softmax(computed(x), -1)
        if name == "log_softmax":
            return log_softmax(computed(x), -1)
        if name == "leaky_relu":
            return t.activation(computed(x), name, _SLOPE)
        if not isinstance(name, str) or name not in _ACTIVATIONS:
            shown = name.get("config") if isinstance(name, Mapping) else name
            raise BadInput(f"the activation {brief(shown)} is not read")
        return t.activation(computed(x), _ACTIVATIONS[name])


def _channels_first(x: Tensor) -> Tensor:
    return x.arranged(lambda places: np.moveaxis(places, -1, 1))


def _channels_last(x: Tensor) -> Tensor:
    return x.arranged(lambda places: np.moveaxis(places, 1, -1))


def _padded_or_pooled(kind: str, x: Tensor, config: Json) -> Tensor:
    axes = range(2, len(x.shape))
    if kind == "ZeroPadding":
        return convolutions.padded(x, np.reshape(config["padding"], (len(axes), 2)).tolist())
    if kind == "GlobalAveragePooling":
        return t.mean(x, axes, keeps_axes=bool(config.get("keepdims")))
    if config["padding"] != "valid":
        raise BadInput("it is read only with the padding 'valid'")
    summary = convolutions.greatest if kind == "MaxPooling" else convolutions.average
    return convolutions.pooled(x, summary, config["pool_size"], config["strides"])


def _convolution(x: Tensor, kernel: Floats, bias: Floats | None, config: Json) -> Tensor:
    """Keras stores a kernel as (*window, channels of one group, filters)."""
    window, strides, dilations = kernel.shape[:-2], config["strides"], config["dilation_rate"]
    if kernel.shape[:-2] + kernel.shape[-1:] != (*config["kernel_size"], config["filters"]):
        raise BadInput(f"its kernel has shape {kernel.shape}, which its description denies")
    for stride in strides:
        require_integer("a stride", stride, 1)
    if config["padding"] == "valid":
        zeros = [(0, 0)] * len(window)
    elif config["padding"] == "same":
        totals = convolutions.same_padding(x.shape[2:], window, strides, dilations)
        zeros = [convolutions.halves(total) for total in totals]
    elif config["padding"] == "causal":
        zeros = [((window[0] - 1) * dilations[0], 0)]
    else:
        raise BadInput(f"it is not read with the padding {brief(config['padding'])}")
    return convolutions.convolution(
        x,
        np.moveaxis(kernel, (-1, -2), (0, 1)),
        bias,
        zeros=zeros,
        strides=strides,
        dilations=dilations,
        groups=config.get("groups", 1),
    )


def _singles(numbers: Any) -> Floats:
    """Statistics that were given as numbers, which Keras holds in singles."""
    if isinstance(numbers, Mapping):
        numbers = numbers["config"]["value"]
    return doubles(numbers, "its statistics").astype(np.float32).astype(float)


def _require_built_in(kind: str) -> None:
    """For a class without a home: Keras must have a layer of that name."""
    if kind.lower() in _OPERATIONS_ALONE:
        raise BadInput(
            "Keras has no layer of that name, so this is the model's own, which is not read"
        )
