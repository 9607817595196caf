"""A Keras model, from the description that it gives of itself, live or in a file.

Nothing in a description is built or run, so a file needs no Keras.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import prod
from typing import Any, NamedTuple

from cubecut.exact.networks.activations import Floats, meaning_of
from cubecut.exact.networks.layered import MAX_LAYERS
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers import live
from cubecut.numeric.importers.arrays import doubles, flattened, well_formed
from cubecut.numeric.importers.graph import Graph, computed, deviation, naming
from cubecut.runtime.errors import BadInput, brief, require_integer

Json = Mapping[str, Any]

_HOMES = ("keras", "tf_keras", "tensorflow")
_MODELS = ("Sequential", "Functional", "Model")
_PASSIVE = {"InputLayer", "Identity", "Flatten", "ActivityRegularization"}
_PASSIVE |= {"Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"}
_ARITHMETIC = {"Add": "add", "Subtract": "sub", "Multiply": "mul", "TrueDivide": "div"}
_ARITHMETIC |= {"Divide": "div"}
_SLOPE = 0.2  # of the activation "leaky_relu", which takes no options
_MOST_CALLS = 16 * MAX_LAYERS
_PRECISIONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7}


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


def from_description(model: Described) -> Reading:
    with well_formed("the Keras model's description"):
        if _kind(model.description) not in _MODELS:
            raise BadInput(
                f"the model is a {brief(_kind(model.description))}, whose code no file holds; "
                "load it, and pass the model itself"
            )
        walk = _Walk(model)
        return walk.graph.finish(walk.model(model.description, (), walk.graph.inputs))


def from_keras(model: Any) -> Reading:
    def weights(path: Sequence[Nesting]) -> Any:
        return reduce(lambda part, step: part.get_layer(step.name), path, model).get_weights()

    def forward(X: Floats) -> Floats:
        outputs = model(X.astype("float32").reshape(len(X), *shape), training=False)
        return live.side_by_side(flattened(outputs))

    if not model.built:
        raise BadInput("the Keras model has no weights yet; build or train it first")
    is_described = any(kind.__name__ in _MODELS[:2] for kind in type(model).__mro__)
    with well_formed("the Keras model's description"):
        description = _description(model) if is_described else _as_chain(model)
        shape = _input_shape(description)
    reading = from_description(Described(description, weights))
    precision = max(_PRECISIONS.get(part.compute_dtype, live.SINGLE) for part in model.layers)
    live.require_same(reading, live.run(forward, reading.network.n), precision)
    if type(model).__module__.startswith(_HOMES):
        return reading
    note = (
        "The model's own code was not read. Its layers were taken in their order, and gave the "
        "same outputs on sampled inputs."
    )
    return replace(reading, notes=(*reading.notes, note))


def _description(model: Any) -> Json:
    """By Keras's own class, since a subclass may describe only its arguments."""
    base: Any = next(kind for kind in type(model).__mro__ if kind.__name__ in _MODELS[:2])
    return {"class_name": base.__name__, "config": base.get_config(model)}


def _as_chain(model: Any) -> Json:
    """A subclass does not say how it joins its layers. This guess is left to the live check."""
    first = next((part for part in model.layers if part.weights), None)
    if first is None:
        raise BadInput("the Keras model has no layer with weights")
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


def _input_shape(description: Json) -> list[int]:
    config = description["config"]
    shapes = [
        entry["config"].get("batch_shape") or entry["config"].get("batch_input_shape")
        for entry in config["layers"]
    ]
    shape = next(filter(None, [*shapes, config.get("build_input_shape")]), None)
    if not shape:
        raise BadInput("the model does not say how many inputs it has; build it first")
    sizes = [require_integer("the size of its input", size, 1) for size in shape[1:]]
    kinds = [_kind(entry) for entry in config["layers"] if _kind(entry) != "InputLayer"]
    is_flattened = description["class_name"] == "Sequential" and kinds[:1] == ["Flatten"]
    if len(sizes) != 1 and not is_flattened:
        raise BadInput(f"its input has shape {tuple(shape)}, where rows of numbers are expected")
    return sizes


def _references(value: Any) -> Iterator[Sequence[Any]]:
    """Each ``[layer, call, output]`` in a nest of them."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], str):
        yield value
    else:
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _references(inner)


class _Walk:
    def __init__(self, model: Described) -> None:
        self.graph = Graph(prod(_input_shape(model.description)))
        self._weights, self._calls = model.weights, 0

    def model(self, description: Json, path: tuple[Nesting, ...], x: Any) -> list[Any]:
        config, seen = description["config"], Counter[str]()
        parts: dict[str, tuple[Json, Nesting]] = {}
        for entry in config["layers"]:
            step = Nesting(entry["config"]["name"], _kind(entry), seen[_kind(entry)])
            seen[step.kind] += 1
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

    def _call(self, entry: Json, path: tuple[Nesting, ...], args: list[Any], options: Json) -> Any:
        self._calls = require_integer("the number of layers", self._calls + 1, 1, _MOST_CALLS)
        name, kind, _ = path[-1]
        with naming(f"the model's {kind} ({name})"):
            if any(options.values()):
                raise BadInput(f"it is called with {brief(dict(options))}, which is not read")
            if kind in _MODELS:
                return self.model(entry, path, *args)
            return [self._layer(kind, entry["config"], args, lambda: self._weights(path))]

    def _layer(self, kind: str, config: Json, args: list[Any], weights: Callable[[], Any]) -> Any:
        def arrays(*present: bool) -> list[Any]:
            if len(found := list(weights())) != sum(present):
                raise BadInput(f"it has {len(found)} arrays of weights, and not {sum(present)}")
            return [doubles(found.pop(0), "a weight") if has else None for has in present]

        graph, x = self.graph, args[0]
        if config.get("axis", -1) not in (1, -1, [1], [-1], (1,), (-1,)):
            raise BadInput("it must act along the values of one row")
        if kind in _PASSIVE and config.get("data_format") != "channels_first":
            return x
        if kind == "Dense":
            kernel, bias = arrays(True, bool(config["use_bias"]))
            return self._activation(graph.linear(computed(x), kernel.T, bias), config["activation"])
        if kind == "BatchNormalization":
            gain, bias, mean, variance = arrays(config["scale"], config["center"], True, True)
            spread = deviation(variance, config["epsilon"])
            return graph.normalise(computed(x), mean, spread, gain, bias)
        if kind == "Rescaling":
            x = graph.scale(computed(x), doubles(config["scale"], "its scale"))
            return graph.add(x, doubles(config["offset"], "its offset"))
        if kind == "Concatenate":
            return graph.join(list(map(computed, args)))
        if kind in _ARITHMETIC:
            terms = [doubles(a, "it") if isinstance(a, int | float) else computed(a) for a in args]
            return reduce(lambda a, b: graph.arithmetic(_ARITHMETIC[kind], a, b), terms)
        if kind in ("ReLU", "LeakyReLU", "LeakyRelu"):
            if config.get("max_value") is not None or config.get("threshold"):
                raise BadInput("it is read only without max_value and threshold")
            slope = float(
                config["negative_slope"] if "negative_slope" in config else config["alpha"]
            )
            return graph.activation(computed(x), "leaky_relu" if slope else "relu", slope)
        if kind == "Activation":
            return self._activation(x, config["activation"])
        is_activation = kind == "Softmax" or meaning_of("keras", kind.lower())
        if is_activation and config.get("alpha", 1) == 1:
            if config.get("approximate"):
                return graph.activation(computed(x), "gelu_tanh")
            return self._activation(x, kind.lower())
        raise BadInput("this layer is not read")

    def _activation(self, x: Any, name: Any) -> Any:
        if isinstance(name, Mapping) and isinstance(name.get("config"), Mapping):  # a layer
            return self._layer(_kind(name), name["config"], [x], list)
        if name in ("softmax", "log_softmax"):
            return self.graph.choice(computed(x), name)
        if name == "leaky_relu":
            return self.graph.activation(computed(x), name, _SLOPE)
        if not (meaning := meaning_of("keras", name)):
            shown = name.get("config") if isinstance(name, Mapping) else name
            raise BadInput(f"the activation {brief(shown)} is not read")
        return self.graph.activation(computed(x), meaning.activation)
