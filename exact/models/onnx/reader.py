"""An ONNX model, node by node. ONNX Runtime says what the model itself answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import prod
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models import live, shapes
from cubecut.exact.models.arrays import COMPUTED_WEIGHTS, well_formed
from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.operations import FLOATS, NUMBERS, Call
from cubecut.exact.models.graphs.passes import traced
from cubecut.exact.models.onnx import nodes
from cubecut.exact.models.onnx.patterns import Patterns
from cubecut.exact.models.onnx.table import OPERATIONS, OPSETS
from cubecut.exact.models.reading import Reading, passed_over
from cubecut.exact.networks.layer import MAX_LAYERS, MAX_WEIGHTS
from cubecut.exact.notation.domains import tokens_of
from cubecut.runtime.errors import BadInput, argument, naming, require_integer
from cubecut.runtime.options import ModelOptions

_MOST_NODES, _ROWS = 32 * MAX_LAYERS, 2


def stored_tensors(model: Any) -> Iterator[Any]:
    yield from model.graph.initializer
    yield from (a.t for node in model.graph.node for a in node.attribute if a.HasField("t"))


def require_modest_model(model: Any) -> None:
    require_integer("the number of nodes", len(model.graph.node), 1, _MOST_NODES)
    total = sum(prod(max(size, 1) for size in tensor.dims) for tensor in stored_tensors(model))
    require_integer("the number of weights", total, 0, MAX_WEIGHTS)


def from_onnx(model: Any, model_options: ModelOptions) -> Reading:
    require_modest_model(model)
    if any(tensor.data_location for tensor in stored_tensors(model)):
        raise BadInput("its weights lie in another file, and have not been loaded")
    with well_formed("the ONNX model"):
        return _Reader(model, model_options).reading()


class _Reader:
    def __init__(self, model: Any, model_options: ModelOptions) -> None:
        from onnx.numpy_helper import to_array

        self.stored_names = [each.name for each in model.graph.initializer] + [
            node.output[0] for node in model.graph.node if nodes.operation(node) == "Constant"
        ]
        self.model = model = _without_idle_nodes(model)
        self.opsets = {nodes.domain_of(each): each.version for each in model.opset_import}
        self.constants = {each.name: to_array(each) for each in model.graph.initializer}
        if len(self.constants) < len(model.graph.initializer):
            raise BadInput("two of its stored tensors have one name")
        self.model_options, self.notes, self.size = model_options, list[str](), 0
        self._take_input([each for each in model.graph.input if each.name not in self.constants])
        self.producers: dict[str, Any] = {}
        known = {"", self.input.name, *self.constants}
        for node in model.graph.node:
            if not known.issuperset(node.input) or (known - {""}).intersection(node.output):
                raise BadInput(f"{nodes.label(node)} reads a value too early, or writes one again")
            known.update(node.output)
            self.producers |= dict.fromkeys(filter(None, node.output), node)
            with naming(nodes.label(node)):
                self._require_known_opset(node)
            if _reads_constants(node, self.constants):
                self._work_out(node, self.constants)
        self.types = _types_in(model)
        self.read_names = _names_read(model)

    def _take_input(self, inputs: list[Any]) -> None:
        if len(inputs) != 1:
            raise BadInput(f"the model has {len(inputs)} inputs, where one row of numbers is read")
        self.input, self.input_type = inputs[0], nodes.type_name(inputs[0].type)
        sizes = [dimension.dim_value for dimension in self.input.type.tensor_type.shape.dim]
        if self.input_type not in NUMBERS or not sizes or sizes == [0]:
            raise BadInput("its input must be floats or tokens, equally many in each row")
        # Many models are exported for one size of batch, or for a single row.
        self.has_fixed_rows = bool(sizes[0])
        self.rows = (sizes[0] or _ROWS) if sizes[1:] else 1
        own = shapes.completed(sizes[1:] or sizes, self.model_options.sizes)
        self.shape = [self.rows, *own] if sizes[1:] else sizes

    def reading(self) -> Reading:
        count = prod(self.shape) // self.rows
        tokens = () if self.input_type in FLOATS else tokens_of(self.model_options.domain)
        if tokens and len(tokens) != count:
            raise BadInput(f"it takes {count} tokens, and {argument('domain')} has {len(tokens)}")
        n = sum(token.size for token in tokens) or count
        found = traced(self._pass, n, tuple(self.shape[1:]), tokens, self.rows)
        unused = (name for name in self.stored_names if name not in self.read_names)
        notes = (*found.reading.notes, *dict.fromkeys(self.notes), *passed_over(unused))
        found = found._replace(reading=replace(found.reading, notes=notes, told=("shape",)))
        batches = _Batches(nodes.session_of(self.model), self.shape, self.rows, self.has_fixed_rows)

        def forward(X: Floats) -> list[Any]:
            rows = X if self.input_type in FLOATS else live.as_indices(X, tokens)
            return batches.outputs(rows.astype(self.input_type))

        # Even a model in doubles has its attributes in singles.
        return live.with_model(found, forward, at_best="float32")

    def _pass(self, graph: Graph) -> list[Any]:
        inputs = t.inputs_of if self.input_type in FLOATS else t.indices_of
        values = self.constants | {self.input.name: inputs(graph, self.shape, self.rows)}
        patterns = Patterns(self.producers, self.constants)
        fused = {name: match for name in self.producers if (match := patterns.activation(name))}
        self.size = 0
        for node in _needed(self.model, fused):
            name = node.output[0]
            if name in fused and self.types.get(name) in FLOATS:
                activation, x = fused[name]
                graph.formats.add(self.types[name])
                values[name] = t.activation(t.computed(values[x]), activation)
            elif not any(name in values for name in node.output):
                self._work_out(node, values)
        return [values[output.name] for output in self.model.graph.output]

    def _work_out(self, node: Any, values: dict[str, Any]) -> None:
        operands = [values[name] if name else None for name in node.input]
        with naming(nodes.label(node)):
            if _reads_constants(node, values):
                results = self._of_constants(node, operands)
            else:
                results = self._by_the_table(node, operands)
            self.size += sum(prod(getattr(result, "shape", ())) for result in results)
            require_integer("the number of values in one pass", self.size, 0, nodes.MOST_VALUES)
        values.update(zip(node.output, results, strict=False))

    def _require_known_opset(self, node: Any) -> None:
        domain = nodes.domain_of(node)
        if domain not in OPSETS:
            raise BadInput("this operation is not read")
        opset, known = self.opsets.get(domain, 0), OPSETS[domain]
        if opset not in known:
            raise BadInput(f"it is of opset {opset}, and only {known[0]} to {known[-1]} are read")

    def _of_constants(self, node: Any, operands: list[Any]) -> list[Any]:
        """As the model works it out."""
        from onnx.numpy_helper import to_array

        kind = nodes.operation(node)
        if kind == "Constant" and [each.name for each in node.attribute] == ["value"]:
            return [to_array(node.attribute[0].t)]
        results = nodes.evaluated(node, operands, self.model)
        is_rounding_cast = kind.startswith("Cast") and not np.array_equal(results[0], operands[0])
        if results[0].dtype.kind == "f" and (kind in nodes.ROUNDING or is_rounding_cast):
            self.notes.append(COMPUTED_WEIGHTS)
        return results

    def _by_the_table(self, node: Any, operands: list[Any]) -> list[Any]:
        from onnx import defs

        kind, domain = nodes.operation(node), nodes.domain_of(node)
        opset = self.opsets[domain]
        if kind == "CastLike" and isinstance(operands[0], np.ndarray):
            like = np.zeros((), self.types[node.input[1]])
            return self._of_constants(node, [operands[0], like])
        is_computed = any(isinstance(each, t.Computed) for each in operands)
        if kind not in OPERATIONS or not is_computed or not defs.has(node.op_type, opset, domain):
            raise BadInput("this operation is not read")
        if kind == "BatchNormalization" and any(node.output[1:]):
            raise BadInput("it is in training mode, so each output depends on the batch")
        schema = defs.get_schema(node.op_type, opset, domain)
        defaults = [each.default_value for each in schema.attributes.values()]
        call = Call(
            [_in_doubles(each) for each in operands],
            [self.types.get(name) for name in node.input],
            self.types.get(next(filter(None, node.output)), "unknown"),
            nodes.attribute_values(node.attribute),
            nodes.attribute_values(defaults),
            partial(nodes.evaluated, node, model=self.model),
            opset,
        )
        found = OPERATIONS[kind].applied(call)
        results = found if isinstance(found, list) else [found]
        if self.read_names.intersection(node.output[len(results) :]):
            raise BadInput("only the first of its results is read")
        return results


class _Batches:
    """Runs a model on any number of rows, though it may take only `rows` at a time."""

    def __init__(self, session: Any, shape: list[int], rows: int, is_fixed: bool) -> None:
        self.session, self.shape, self.rows, self.is_fixed = session, shape, rows, is_fixed

    def outputs(self, X: Any) -> list[Any]:
        if not self.is_fixed:
            return self._run(X.reshape(len(X), *self.shape[1:]), len(X))
        batches = np.resize(X, (-(-len(X) // self.rows), *self.shape))
        parts = [self._run(batch, self.rows) for batch in batches]
        return [np.vstack(each)[: len(X)] for each in zip(*parts, strict=True)]

    def _run(self, batch: Any, rows: int) -> list[Any]:
        found = self.session.run(None, {self.session.get_inputs()[0].name: batch})
        return [np.reshape(each, (rows, -1)) for each in found]


def _reads_constants(node: Any, values: dict[str, Any]) -> bool:
    are_stored = all(isinstance(values.get(name), np.ndarray) for name in node.input if name)
    return are_stored and nodes.operation(node) in nodes.ON_CONSTANTS


def _in_doubles(value: Any) -> Any:
    is_floats = isinstance(value, np.ndarray) and value.dtype.name in FLOATS
    return value.astype(float) if is_floats else value


def _needed(model: Any, fused: dict[str, tuple[str, str]]) -> list[Any]:
    """The nodes on which the outputs depend, where a `fused` value reads its argument alone."""
    wanted, found = {output.name for output in model.graph.output}, []
    for node in reversed(model.graph.node):
        if wanted.intersection(filter(None, node.output)):
            found.append(node)
            wanted.update(fused[node.output[0]][1:] if node.output[0] in fused else node.input)
    return found[::-1]


def _without_idle_nodes(model: Any) -> Any:
    """So that the runtime runs nothing that was not read."""
    pruned = type(model)()
    pruned.CopyFrom(model)
    for field in ("node", "value_info"):
        pruned.graph.ClearField(field)
    pruned.ClearField("functions")
    pruned.graph.node.extend(_needed(model, {}))
    return pruned


def _names_read(model: Any) -> set[str]:
    names = {name for node in model.graph.node for name in node.input if name}
    return names | {output.name for output in model.graph.output}


def _types_in(model: Any) -> dict[str, str]:
    """Of every value, as they follow from the input and the stored tensors."""
    from onnx import TensorProto, helper, shape_inference

    bare = type(model)()
    bare.CopyFrom(model)
    bare.graph.ClearField("output")
    for node in bare.graph.node:
        if nodes.operation(node) == "ai.onnx.ml.Scaler":  # for which ONNX infers no type
            singles = helper.make_tensor_value_info(node.output[0], TensorProto.FLOAT, None)
            bare.graph.value_info.append(singles)
    try:
        graph = shape_inference.infer_shapes(bare).graph
    except shape_inference.InferenceError as error:
        raise ValueError(error) from error
    types = {each.name: each.type for each in (*graph.input, *graph.value_info)}
    for each in graph.initializer:
        types[each.name] = helper.make_tensor_type_proto(each.data_type, None)
    return {name: nodes.type_name(kind) for name, kind in types.items()}
