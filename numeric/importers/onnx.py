"""An ONNX model, node by node, and then held against ONNX's reference evaluator."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import Floats, meaning_of
from cubecut.exact.networks.layered import MAX_LAYERS, MAX_WEIGHTS
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers import live
from cubecut.numeric.importers.arrays import doubles, well_formed
from cubecut.numeric.importers.graph import LAYOUT, Graph, Signal, computed, deviation, naming
from cubecut.numeric.importers.onnx_patterns import Patterns, attributes, operation
from cubecut.runtime.errors import BadInput, brief, require_integer

_ARITHMETIC = {"Add": "add", "Sum": "add", "Sub": "sub", "Mul": "mul", "Div": "div"}
_CHOICES = {"Softmax": "softmax", "LogSoftmax": "log_softmax"}
_RESHAPING = {"Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze"}
_COPYING = _RESHAPING | {"Transpose", "Cast", "CastLike", "Concat", "Slice", "Gather", "Neg"}
_ROUNDING = {*_ARITHMETIC, "Sqrt", "Reciprocal"}
_FLOATS = {1: live.SINGLE, 11: live.SINGLE, 10: 2.0**-10, 16: 2.0**-7}
"""By ONNX's numbers for them. Even a model in doubles has its options in singles."""
_MOST_NODES, _MOST_VALUES, _ROWS = 64 * MAX_LAYERS, 1 << 26, 32


def stored_tensors(model: Any) -> Iterator[Any]:
    yield from model.graph.initializer
    yield from (a.t for node in model.graph.node for a in node.attribute if a.HasField("t"))


def require_modest_model(model: Any) -> None:
    require_integer("the number of nodes", len(model.graph.node), 1, _MOST_NODES)
    total = sum(prod(max(size, 1) for size in tensor.dims) for tensor in stored_tensors(model))
    require_integer("the number of weights", total, 0, MAX_WEIGHTS)


def from_onnx(model: Any) -> Reading:
    require_modest_model(model)
    if any(tensor.data_location for tensor in stored_tensors(model)):
        raise BadInput("its weights lie in another file, and have not been loaded")
    with well_formed("the ONNX model"):
        return _Reader(model).reading()


class _Reader:
    def __init__(self, model: Any) -> None:
        from onnx.numpy_helper import to_array

        self.model, self.is_rounded, self.size = model, False, 0
        self.values: dict[str, Any] = {t.name: to_array(t) for t in model.graph.initializer}
        inputs = [entry for entry in model.graph.input if entry.name not in self.values]
        if len(inputs) != 1:
            raise BadInput(f"the model has {len(inputs)} inputs, where one row of numbers is read")
        self.input, tensor = inputs[0], inputs[0].type.tensor_type
        sizes = [dimension.dim_value for dimension in tensor.shape.dim]
        if tensor.elem_type not in _FLOATS or not sizes or not all(sizes[1:] or sizes):
            raise BadInput("its input must be floats, with a fixed number of them in each row")
        # Many models are exported for one size of batch, or for a single row.
        self.rows = (sizes[0] or _ROWS) if sizes[1:] else 1
        self.shape = [self.rows, *sizes[1:]] if sizes[1:] else sizes
        self.axes = (1, -1) if sizes[1:] else (0, -1)
        self.graph = Graph(prod(sizes[1:] or sizes))
        self._store(self.input.name, self.graph.inputs)
        self.producers: dict[str, Any] = {}
        known = {"", *self.values}
        for node in model.graph.node:
            if not known.issuperset(node.input) or (known - {""}).intersection(node.output):
                raise BadInput(f"{_label(node)} reads a value too early, or writes one again")
            known.update(node.output)
            self.producers |= dict.fromkeys(filter(None, node.output), node)
            self._fold(node)

    def reading(self) -> Reading:
        constants = {k: v for k, v in self.values.items() if isinstance(v, np.ndarray)}
        patterns = Patterns(self.producers, constants)
        found = [patterns.scores(output.name) for output in self.model.graph.output]
        outputs = list(dict.fromkeys(name for name, _, _ in found))
        fused = {key: match for key in self.producers if (match := patterns.activation(key))}
        for node in self._needed(outputs, fused):
            name: str = node.output[0]
            if name in self.values:
                continue
            with naming(_label(node)):
                if name in fused:
                    kind, x = fused[name]
                    self._store(name, self.graph.activation(computed(self.values[x]), kind))
                else:
                    self._store(name, self._apply(node))
        reading = self.graph.finish([self.values[name] for name in outputs])
        network, ending = reading.network, reading.ending
        theirs = live.run(self._forward(outputs), network.n)
        live.require_same(reading, theirs, _FLOATS[self.input.type.tensor_type.elem_type])
        if any(is_choice for _, is_choice, _ in found):
            if len(outputs) > 1 or network.outputs < 2:
                raise BadInput("its ArgMax must be over all its outputs, of which it needs two")
            network, ending = replace(network, readout="class"), "argmax"
        classes = next((labels for _, _, labels in found if labels), ())
        if classes and (len(classes) != max(network.outputs, 2) or len(outputs) > 1):
            raise BadInput(f"its labels, {brief(classes)}, do not fit its outputs")
        note = "Some weights are computed from stored ones. Every statement is about them, rounded."
        notes = (*reading.notes, *[note] * self.is_rounded)
        return replace(reading, network=network, classes=classes, notes=notes, ending=ending)

    def _needed(self, outputs: list[str], fused: Mapping[str, tuple[str, str]]) -> list[Any]:
        wanted, nodes = set(outputs), []
        for node in reversed(self.model.graph.node):
            if wanted.intersection(filter(None, node.output)):
                nodes.append(node)
                wanted.update(fused[node.output[0]][1:] if node.output[0] in fused else node.input)
        return nodes[::-1]

    def _store(self, name: str, value: Any) -> None:
        """The evaluator will hold every value at once."""
        self.size += self.rows * value.width if isinstance(value, Signal) else np.size(value)
        require_integer("the number of values in one pass", self.size, 0, _MOST_VALUES)
        self.values[name] = value

    def _fold(self, node: Any) -> None:
        """Work out a node that reads constants alone."""
        from onnx.reference import ReferenceEvaluator

        kind, given = operation(node), {name: self.values.get(name) for name in node.input if name}
        arrays: list[Any] = [given[name] for name in node.input if name]
        if kind not in _COPYING | _ROUNDING | {"Constant"} or len(node.output) != 1:
            return
        if not all(isinstance(array, np.ndarray) for array in arrays):
            return
        with naming(_label(node)):
            most = sum(array.size for array in arrays)
            if kind in _ROUNDING:
                most = prod(np.broadcast_shapes(*(array.shape for array in arrays)))
            elif kind == "Gather":
                most = prod(array.size for array in arrays)
            require_integer("the number of weights", most, 0, MAX_WEIGHTS)
            with np.errstate(all="ignore"):
                evaluator = ReferenceEvaluator(self._submodel([node], [], list(node.output)))
                result = np.asarray(next(iter(evaluator.run(None, given))))
            self._store(node.output[0], result)
        if result.dtype.kind not in "iub":
            is_cast = kind.startswith("Cast") and not np.array_equal(result, arrays[0])
            self.is_rounded |= kind in _ROUNDING or is_cast

    def _submodel(self, nodes: list[Any], tensors: Sequence[Any], outputs: list[str]) -> Any:
        from onnx import helper

        ends = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(nodes, "part", [], ends, tensors)
        return helper.make_model(graph, opset_imports=self.model.opset_import)

    def _forward(self, outputs: list[str]) -> Callable[[Floats], Floats]:
        """Only nodes that have been read are run."""
        from onnx import helper
        from onnx.reference import ReferenceEvaluator
        from onnx.reference.ops.op_batch_normalization import BatchNormalization_14

        # Before version 14, the evaluator's own mixes the batch into the running statistics.
        norm: Any = type("BatchNormalization", (BatchNormalization_14,), {"op_domain": ""})
        kind = helper.tensor_dtype_to_np_dtype(self.input.type.tensor_type.elem_type)
        part = self._submodel(self._needed(outputs, {}), self.model.graph.initializer, outputs)

        def forward(X: Floats) -> Floats:
            evaluator, results = ReferenceEvaluator(part, new_ops=[norm]), []
            for first in range(0, len(X), self.rows):
                batch = np.resize(X[first : first + self.rows], self.shape).astype(kind)
                with np.errstate(all="ignore"):
                    found = evaluator.run(None, {self.input.name: batch})
                results.append(np.hstack([np.reshape(y, (self.rows, -1)) for y in found]))
            return np.vstack(results)[: len(X)].astype(float)

        return forward

    def _apply(self, node: Any) -> Any:
        graph, kind, options = self.graph, operation(node), attributes(node)
        args = [self.values[name] if name else None for name in node.input]

        def constant(place: int, default: Any = None) -> Any:
            value = args[place] if place < len(args) else None
            if value is not None and not isinstance(value, np.ndarray):
                raise BadInput(f"its operand {place + 1} must be a stored array")
            return default if value is None else doubles(value, f"its operand {place + 1}")

        def require_along_row(axis: object) -> None:
            if axis not in self.axes:
                raise BadInput("it must act along the values of one row")

        if any(node.output[1:]) and kind != "Dropout":
            raise BadInput("an operation with several results is not read")
        x = args[0] if args else None
        is_sized = any(a is LAYOUT for a in args) and not any(isinstance(a, Signal) for a in args)
        if kind == "Shape" or (is_sized and kind in _COPYING):
            return LAYOUT
        if kind in _RESHAPING or (kind == "Dropout" and not constant(2, 0)):
            return x
        if kind == "Cast" and options["to"] in (1, 11, self.input.type.tensor_type.elem_type):
            return x
        if kind in ("Gemm", "MatMul") and not options.get("transA"):
            W = np.atleast_2d(constant(1) if options.get("transB") else constant(1).T)
            x = graph.scale(graph.linear(computed(x), W), np.array(options.get("alpha", 1.0)))
            if options.get("beta", 1) != 1 and constant(2) is not None:
                raise BadInput("it is read only with beta = 1")
            return graph.add(x, constant(2, np.zeros(1)))
        if kind == "BatchNormalization" and not options.get("training_mode"):
            gain, bias, mean, variance = map(constant, range(1, 5))
            spread = deviation(variance, options.get("epsilon", 1e-5))
            return graph.normalise(computed(x), mean, spread, gain, bias)
        if kind == "Scaler":
            x = graph.add(computed(x), -np.array(options["offset"]))
            return graph.scale(x, np.array(options["scale"]))
        if kind in _ARITHMETIC:
            terms = [
                constant(i) if isinstance(a, np.ndarray) else computed(a)
                for i, a in enumerate(args)
            ]
            return reduce(lambda a, b: graph.arithmetic(_ARITHMETIC[kind], a, b), terms)
        if kind == "Neg":
            return graph.scale(computed(x), -np.ones(1))
        if meaning := meaning_of("onnx", kind):
            for key, default in meaning.options.items():
                if abs(options.get(key, default) - default) > 1e-6:
                    raise BadInput(f"it is read only with {key} = {default:g}")
            return graph.activation(computed(x), meaning.activation)
        if kind == "LeakyRelu":
            slope = options.get("alpha", float(np.float32(0.01)))
            return graph.activation(computed(x), "leaky_relu", slope)
        if kind == "PRelu" and constant(1).size == 1:
            return graph.activation(computed(x), "leaky_relu", constant(1).item())
        if kind == "Gelu":
            is_tanh = options.get("approximate") == b"tanh"
            return graph.activation(computed(x), "gelu_tanh" if is_tanh else "gelu")
        if kind == "Greater":
            return graph.activation(graph.add(computed(x), -constant(1)), "step")
        if kind in _CHOICES:
            require_along_row(options.get("axis", -1))
            return graph.choice(computed(x), _CHOICES[kind])
        if kind == "Concat":
            require_along_row(options["axis"])
            return graph.join(list(map(computed, args)))
        if kind == "Gather" and constant(1).size == 1:
            require_along_row(options.get("axis", 0))
            return graph.pick(computed(x), int(constant(1).item()))
        if kind == "Slice" and len(args) > 3 and constant(1).size == 1:
            start, stop, axis, step = (int(constant(i, np.ones(1)).item()) for i in range(1, 5))
            require_along_row(axis)
            return graph.pick(computed(x), slice(start, stop, step))
        raise BadInput("this operation is not read")


def _label(node: Any) -> str:
    return f"the model's {operation(node)} ({node.name or ', '.join(node.output)})"
