"""An ONNX model, node by node, and then held against ONNX's reference evaluator."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import Floats
from cubecut.exact.networks.layered import MAX_LAYERS, MAX_WEIGHTS
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers import live
from cubecut.numeric.importers.arrays import COMPUTED_WEIGHTS, well_formed
from cubecut.numeric.importers.choices import Choices, passed_over
from cubecut.numeric.importers.graphs import tensors as t
from cubecut.numeric.importers.graphs.graph import Graph
from cubecut.numeric.importers.graphs.signals import Ending
from cubecut.numeric.importers.onnx_operations import FORMATS, WHOLE, applied
from cubecut.numeric.importers.onnx_patterns import Patterns, attributes, operation
from cubecut.runtime.errors import BadInput, argument, brief, naming, require_integer

_OF_ONE = ("Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose", "Slice", "Split")
_MOVED: dict[str, slice] = {
    **dict.fromkeys((*_OF_ONE, "Expand", "Tile", "Gather", "GatherElements", "GatherND"), slice(1)),
    "Concat": slice(None),
    "Where": slice(1, 3),
    "ScatterND": slice(0, 3, 2),
}
"""For each operation that only moves values, the operands that it moves."""
_EXACT = {*_MOVED, "Constant", "ConstantOfShape", "Range", "Neg", "Trilu", "Not", "Equal", "Abs"}
_EXACT |= {"Cast", "CastLike", "Greater", "Less", "GreaterOrEqual", "LessOrEqual", "And", "Or"}
_ROUNDING = {"Add", "Sum", "Sub", "Mul", "Div", "Sqrt", "Reciprocal", "Pow", "Mod", "ReduceProd"}
_ROUNDING |= {"MatMul", "Gemm", "Max", "Min", "Exp", "Sin", "Cos", "ReduceL2", "ReduceSum"}
_MOST_NODES, _MOST_VALUES, _ROWS = 32 * MAX_LAYERS, 1 << 26, 2


def stored_tensors(model: Any) -> Iterator[Any]:
    yield from model.graph.initializer
    yield from (a.t for node in model.graph.node for a in node.attribute if a.HasField("t"))


def require_modest_model(model: Any) -> None:
    require_integer("the number of nodes", len(model.graph.node), 1, _MOST_NODES)
    total = sum(prod(max(size, 1) for size in tensor.dims) for tensor in stored_tensors(model))
    require_integer("the number of weights", total, 0, MAX_WEIGHTS)


def from_onnx(model: Any, choices: Choices) -> Reading:
    require_modest_model(model)
    if any(tensor.data_location for tensor in stored_tensors(model)):
        raise BadInput("its weights lie in another file, and have not been loaded")
    with well_formed("the ONNX model"):
        return _Reader(model, choices).reading()


class _Reader:
    def __init__(self, model: Any, choices: Choices) -> None:
        from onnx.numpy_helper import to_array

        self.model, self.size = model, 0
        self.values: dict[str, Any] = {
            each.name: to_array(each) for each in model.graph.initializer
        }
        self._take_input(
            [each for each in model.graph.input if each.name not in self.values], choices
        )
        self.producers: dict[str, Any] = {}
        known = {"", *self.values}
        for node in model.graph.node:
            if not known.issuperset(node.input) or (known - {""}).intersection(node.output):
                raise BadInput(f"{_label(node)} reads a value too early, or writes one again")
            known.update(node.output)
            self.producers |= dict.fromkeys(filter(None, node.output), node)
            if self._reads_constants(node):
                self._work_out(node)

    def _take_input(self, inputs: list[Any], choices: Choices) -> None:
        if len(inputs) != 1:
            raise BadInput(f"the model has {len(inputs)} inputs, where one row of numbers is read")
        self.input, tensor = inputs[0], inputs[0].type.tensor_type
        sizes = [dimension.dim_value for dimension in tensor.shape.dim]
        if tensor.elem_type not in (*FORMATS, *WHOLE) or not sizes or not all(sizes[1:] or sizes):
            raise BadInput("its input must be floats or tokens, equally many in each row")
        # Many models are exported for one size of batch, or for a single row.
        self.has_fixed_rows = bool(sizes[0])
        self.rows = (sizes[0] or _ROWS) if sizes[1:] else 1
        self.shape = [self.rows, *sizes[1:]] if sizes[1:] else sizes
        count = prod(sizes[1:] or sizes)
        if tensor.elem_type in FORMATS:
            self.graph = Graph(count)
            self._store(self.input.name, t.inputs_of(self.graph, self.shape, self.rows))
            return
        tokens = choices.tokens
        if tokens and len(tokens) != count:
            raise BadInput(f"it takes {count} tokens, and {argument('domain')} has {len(tokens)}")
        self.graph = Graph(sum(token.size for token in tokens) or count, tokens)
        self._store(self.input.name, t.indices_of(self.graph, self.shape, self.rows))

    def reading(self) -> Reading:
        constants = {k: v for k, v in self.values.items() if isinstance(v, np.ndarray)}
        patterns = Patterns(self.producers, constants)
        found = [patterns.scores(output.name) for output in self.model.graph.output]
        outputs = list(dict.fromkeys(name for name, _, _ in found))
        fused = {key: match for key in self.producers if (match := patterns.activation(key))}
        for node in self._needed(outputs, fused):
            if node.output[0] in fused:
                kind, x = fused[node.output[0]]
                self._store(node.output[0], t.activation(t.computed(self.values[x]), kind))
            elif not any(name in self.values for name in node.output):
                self._work_out(node)
        reading = self.graph.finish([t.output_of(self.values[name], self.rows) for name in outputs])
        X, number_format = live.probes(reading, self.graph.tokens), self._number_format
        # Even a model in doubles has its options in singles.
        checked_in = "float32" if number_format == "float64" else number_format
        live.require_same(reading, X, live.run(self._forward(outputs), X), checked_in)
        network, ending = reading.network, reading.ending
        if any(is_choice for _, is_choice, _ in found):
            if len(outputs) > 1 or network.outputs < 2:
                raise BadInput("its ArgMax must be over all its outputs, of which it needs two")
            network = replace(network, readout="class")
            ending = "argmax" if ending == "linear" else ending
        classes = next((labels for _, _, labels in found if labels), ())
        if classes and (len(classes) != max(network.outputs, 2) or len(outputs) > 1):
            raise BadInput(f"its labels, {brief(classes)}, do not fit its outputs")
        reading = replace(reading, notes=reading.notes + passed_over(self._unused()))
        return replace(
            reading, network=network, classes=classes, ending=ending, number_format=number_format
        )

    @property
    def _number_format(self) -> str:
        kinds = [
            self.input.type.tensor_type.elem_type,
            *(each.data_type for each in self.model.graph.initializer),
        ]
        return next((FORMATS[kind] for kind in kinds if kind in FORMATS), "float32")

    def _unused(self) -> list[str]:
        ends = [output.name for output in self.model.graph.output]
        read = {name for node in self._needed(ends, {}) for name in (*node.input, *node.output)}
        constants = (
            node.output[0] for node in self.model.graph.node if operation(node) == "Constant"
        )
        return [
            name
            for name in (*(each.name for each in self.model.graph.initializer), *constants)
            if name not in read
        ]

    def _needed(self, outputs: list[str], fused: Mapping[str, tuple[str, str]]) -> list[Any]:
        wanted, nodes = set(outputs), []
        for node in reversed(self.model.graph.node):
            if wanted.intersection(filter(None, node.output)):
                nodes.append(node)
                wanted.update(fused[node.output[0]][1:] if node.output[0] in fused else node.input)
        return nodes[::-1]

    def _store(self, name: str, value: Any) -> None:
        """The evaluator will hold every value at once."""
        self.size += prod(getattr(value, "shape", ()))
        require_integer("the number of values in one pass", self.size, 0, _MOST_VALUES)
        self.values[name] = value

    def _reads_constants(self, node: Any) -> bool:
        are_stored = all(
            isinstance(self.values.get(name), np.ndarray) for name in node.input if name
        )
        return are_stored and operation(node) in _EXACT | _ROUNDING

    def _work_out(self, node: Any) -> None:
        kind = operation(node)
        args: list[Any] = [self.values[name] if name else None for name in node.input]
        moved = range(len(args))[_MOVED.get(kind, slice(0))]
        steers = [
            each for place, each in enumerate(args) if place not in moved and each is not None
        ]
        with naming(_label(node)):
            if self._reads_constants(node):
                results = self._of_constants(node, args)
            elif moved and all(isinstance(each, np.ndarray) for each in steers):
                if attributes(node).get("reduction", b"none") != b"none":
                    raise BadInput("it is read only without a reduction")

                def layout(*places: Any) -> list[Any]:
                    own = dict(zip(moved, places, strict=True))
                    return self._evaluated(node, [own.get(i, each) for i, each in enumerate(args)])

                is_passive = kind == "Identity" or isinstance(args[0], Ending)
                results = args[:1] if is_passive else t.rearranged([args[i] for i in moved], layout)
            else:
                results = applied(kind, args, attributes(node), self._number_format)
            if any(name and name in self._read_names for name in node.output[len(results) :]):
                raise BadInput("only the first of its results is read")
            for name, result in zip(node.output, results, strict=False):
                self._store(name, result)

    @cached_property
    def _read_names(self) -> set[str]:
        graph = self.model.graph
        return {name for node in graph.node for name in node.input} | {
            each.name for each in graph.output
        }

    def _of_constants(self, node: Any, args: list[Any]) -> list[Any]:
        """As the model works it out."""
        kind, results = operation(node), self._evaluated(node, args)
        is_rounding_cast = kind.startswith("Cast") and not np.array_equal(results[0], args[0])
        if results[0].dtype.kind not in "iub" and (kind in _ROUNDING or is_rounding_cast):
            self.graph.notes.append(COMPUTED_WEIGHTS)
        return results

    def _evaluated(self, node: Any, args: list[Any]) -> list[Any]:
        from onnx.reference import ReferenceEvaluator

        arrays = [each for each in args if each is not None]
        require_integer(
            "the number of values", _most_values(operation(node), arrays), 0, _MOST_VALUES
        )
        alone = type(node)()
        alone.CopyFrom(node)
        alone.input[:] = [name and f"operand {place}" for place, name in enumerate(node.input)]
        given = {name: each for name, each in zip(alone.input, args, strict=True) if name}
        with np.errstate(all="ignore"):
            evaluator = ReferenceEvaluator(self._submodel([alone], [], list(node.output)))
            return list(map(np.asarray, evaluator.run(None, given)))

    def _submodel(self, nodes: list[Any], tensors: Sequence[Any], outputs: list[str]) -> Any:
        from onnx import helper

        ends = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(nodes, "part", [], ends, tensors)
        return helper.make_model(graph, opset_imports=self.model.opset_import)

    def _forward(self, outputs: list[str]) -> live.Forward:
        """Only nodes that have been read are run."""
        from onnx import helper
        from onnx.reference import ReferenceEvaluator
        from onnx.reference.ops.op_batch_normalization import BatchNormalization_14

        # Before version 14, the evaluator's own mixes the batch into the running statistics.
        norm: Any = type("BatchNormalization", (BatchNormalization_14,), {"op_domain": ""})
        kind = self.input.type.tensor_type.elem_type
        part = self._submodel(self._needed(outputs, {}), self.model.graph.initializer, outputs)

        def forward(X: Floats) -> Floats:
            evaluator, results = ReferenceEvaluator(part, new_ops=[norm]), []
            rows = self.rows if self.has_fixed_rows else len(X)
            shape = self.shape if self.has_fixed_rows else [rows, *self.shape[1:]]
            X = X if kind in FORMATS else live.as_indices(X, self.graph.tokens)
            for first in range(0, len(X), rows):
                batch = np.resize(X[first : first + rows], shape)
                batch = batch.astype(helper.tensor_dtype_to_np_dtype(kind))
                with np.errstate(all="ignore"):
                    found = evaluator.run(None, {self.input.name: batch})
                results.append(np.hstack([np.reshape(y, (rows, -1)) for y in found]))
            return np.vstack(results)[: len(X)].astype(float)

        return forward


def _most_values(kind: str, arrays: list[Any]) -> int:
    """That its result can have, known before it is worked out."""
    if kind == "Expand":
        return prod(np.broadcast_shapes(arrays[0].shape, tuple(arrays[1].tolist())))
    if kind in ("ConstantOfShape", "Tile"):
        copies = prod(max(abs(size), 1) for size in arrays[-1].tolist())
        return int(copies * (arrays[0].size if kind == "Tile" else 1))
    if kind == "Range":
        start, end, step = (float(array.item()) for array in arrays)
        return int(min(abs((end - start) / (step or 1e-300)), 2.0**62))
    if kind in ("Gather", "GatherND"):
        return int(arrays[0].size // max(min(arrays[0].shape, default=1), 1) * arrays[1].size)
    if kind in ("MatMul", "Gemm"):
        return int(arrays[0].size * arrays[1].size // max(min(arrays[0].shape, default=1), 1))
    if kind in _MOVED.keys() - {"Where"} or kind.startswith(("Reduce", "Cast", "Trilu")):
        return int(sum(array.size for array in arrays))
    return prod(np.broadcast_shapes(*(array.shape for array in arrays)))


def _label(node: Any) -> str:
    return f"the model's {operation(node)} ({node.name or ', '.join(node.output)})"
