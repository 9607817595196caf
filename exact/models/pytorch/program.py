"""An exported PyTorch program, node by node. It has no mutation, and few kinds of operation."""

import operator
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from cubecut.exact.models.arrays import COMPUTED_WEIGHTS, well_formed
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.operations import Call
from cubecut.exact.models.graphs.tensors import Computed
from cubecut.exact.models.pytorch.table import OPERATIONS
from cubecut.runtime.errors import BadInput, naming

_OF_SHAPE_ALONE = {"full_like", "zeros_like", "ones_like", "empty_like", "new_zeros", "new_full"}
_NUMBERS_AS_OPERANDS = ("other", "exponent", "min", "max")
_WEIGHT_OF_A_CELL = re.compile(r"weight_[ih]h(_l\d+(?:_reverse)?)")


def decompositions() -> Any:
    """PyTorch's own, but for the operations that are read whole."""
    import torch

    table: Any = torch.export.default_decompositions()
    for operation in list(table.keys()):
        if _name(operation) in OPERATIONS:
            table.pop(operation)
    return table


def _name(operation: Any) -> str:
    """With its overload. One from elsewhere keeps its home, and passes for none of PyTorch's."""
    return str(operation).removeprefix("aten.")


class Program:
    def __init__(self, exported: Any) -> None:
        from torch import fx

        signature, self._nodes = exported.graph_signature, list(exported.graph.nodes)
        self._state = exported.state_dict
        self._stored = exported.state_dict | exported.constants
        self._names = {spec.arg.name: spec.target for spec in signature.input_specs}
        specs = zip(signature.output_specs, exported.graph.output_node().args[0], strict=True)
        self._outputs = [node for spec, node in specs if spec.kind.name == "USER_OUTPUT"]
        self._needed = {node for node in self._outputs if isinstance(node, fx.Node)}
        for node in reversed(self._nodes):
            self._needed.update(node.all_input_nodes if node in self._needed else ())
        self._read = {self._names.get(node.name) for node in self._needed} - {None}
        for spec in signature.output_specs:
            if spec.target in self._read:
                raise BadInput(f"each call of the module changes {spec.target}, which it reads")

    @property
    def unused(self) -> list[str]:
        """The names of the stored tensors on which no output depends."""
        used = {self._stored[name].data_ptr() for name in self._read}
        return [name for name, each in self._state.items() if each.data_ptr() not in used]

    @property
    def modules_in_use(self) -> set[str]:
        """The paths of those that the outputs depend on."""
        stacks = (node.meta.get("nn_module_stack", {}) for node in self._needed)
        return {path for stack in stacks for path, _ in stack.values()}

    def outputs(self, graph: Graph, operands: Sequence[Any]) -> list[Any]:
        from torch import fx

        values, waiting = dict[Any, Any](), iter(operands)
        for node in self._nodes:
            if node.op == "placeholder":
                name = self._names[node.name]
                values[node] = next(waiting) if name is None else self._stored[name].detach().cpu()
            elif node in self._needed:
                args, options = fx.node.map_arg((node.args, node.kwargs), values.__getitem__)
                graph.cell = self._cell_of(node, graph.cell)
                with naming(_label(node)), well_formed("its use"):
                    values[node] = value_of(graph, node, args, options)
        graph.cell = None
        return [values.get(node) for node in self._outputs]

    def _cell_of(self, node: Any, before: Any) -> tuple[str, str] | None:
        """Its recurrent module, and the layer and direction whose weights that has read last."""
        path, kind = _module_of(node)
        if not kind.startswith("torch.nn.modules.rnn."):
            return None
        for source in node.all_input_nodes:
            if weight := _WEIGHT_OF_A_CELL.search(self._names.get(source.name) or ""):
                return path, weight[1]
        return before if before and before[0] == path else (path, "")


def _module_of(node: Any) -> tuple[str, str]:
    """The path and the class of the innermost one."""
    path, kind = list(node.meta.get("nn_module_stack", {None: ("", "")}).values())[-1]
    return path, str(kind)


def _label(node: Any) -> str:
    path, kind = _module_of(node)
    name = _name(node.target).removesuffix(".default")
    if path:
        return f"the module's {kind.rpartition('.')[2]} ({path}), in {name}"
    return f"the module's {name}"


def value_of(graph: Graph, node: Any, args: Any, options: Any) -> Any:
    import torch
    from torch.utils._pytree import tree_leaves

    operation, name = node.target, _name(node.target)
    if operation is operator.getitem:
        if args[1] >= len(args[0]):
            raise BadInput("only the first result of this operation is read")
        return args[0][args[1]]
    if not hasattr(operation, "_schema"):
        raise BadInput("this operation is not read")
    is_random = torch.Tag.nondeterministic_seeded in operation.tags
    if is_random and _by_name(operation, args, options).get("dropout_p", "attention" not in name):
        raise BadInput("it draws numbers at random, even in evaluation mode")
    if name.partition(".")[0] in _OF_SHAPE_ALONE:
        like = node.args[0].meta["val"]
        args = torch.zeros(like.shape, dtype=like.dtype), *args[1:]
    if not any(isinstance(leaf, Computed) for leaf in tree_leaves((args, options))):
        return _of_constants(graph, operation, args, options)
    if name in OPERATIONS:
        found = OPERATIONS[name].applied(_call(node, args, options))
        return torch.tensor(found) if isinstance(found, np.ndarray) else found
    if "batch_norm" in name:
        raise BadInput("it uses no running statistics, so each output depends on the batch")
    raise BadInput("this operation is not read")


def _by_name(operation: Any, args: Any, options: Any) -> dict[str, Any]:
    names = (each.name for each in operation._schema.arguments)
    return dict(zip(names, args, strict=False)) | dict(options)


def _call(node: Any, args: Any, options: Any) -> Call:
    """Tensors and the numbers that stand for them are its operands, and the rest its options."""
    import torch
    from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

    operation, schema = node.target, node.target._schema.arguments
    given, nodes = _by_name(operation, args, options), _by_name(operation, node.args, node.kwargs)
    names = [a.name for a in schema if "Tensor" in str(a.type) or a.name in _NUMBERS_AS_OPERANDS]
    operands, structure = tree_flatten([given.pop(name, None) for name in names])
    sources = tree_leaves([nodes.get(name) for name in names])

    def in_library(arrays: Sequence[Any]) -> Any:
        tensors = [None if each is None else torch.tensor(each.copy()) for each in arrays]
        arguments = given | dict(zip(names, tree_unflatten(tensors, structure), strict=True))
        leading = [a for a in schema if not a.kwarg_only]
        positional = [arguments.pop(a.name, a.default_value) for a in leading]
        found = operation(*positional, **arguments)
        return found.numpy() if torch.is_tensor(found) else [each.numpy() for each in found]

    defaults = {a.name: a.default_value for a in schema if a.has_default_value()}
    return Call(
        list(map(_as_array, operands)),
        [_type_of(source) if hasattr(source, "meta") else None for source in sources],
        _type_of(node),
        given,
        defaults | {"half_to_float": False},
        in_library,
    )


def _type_of(node: Any) -> str:
    from torch.utils._pytree import tree_leaves

    first = tree_leaves(node.meta["val"])[0]
    return str(getattr(first, "dtype", None)).removeprefix("torch.")


def _as_array(value: Any) -> Any:
    if hasattr(value, "detach"):
        if value.is_complex():
            raise BadInput("complex numbers are not read")
        return (value.double() if value.is_floating_point() else value).numpy()
    return np.array(value) if isinstance(value, int | float) else value


def _of_constants(graph: Graph, operation: Any, args: Any, options: Any) -> Any:
    """As the model works it out. Doubles tell whether that rounds."""
    import torch
    from torch.utils._pytree import tree_leaves, tree_map

    def widened(value: Any) -> Any:
        return value.double() if torch.is_tensor(value) and value.is_floating_point() else value

    options = {key: "cpu" if key == "device" else value for key, value in options.items()}
    found = operation(*args, **options)
    has_floats = any(torch.is_tensor(a) and a.is_floating_point() for a in tree_leaves(args))
    is_of_shape = _name(operation).partition(".")[0] in _OF_SHAPE_ALONE
    if has_floats and torch.is_tensor(found) and found.is_floating_point() and not is_of_shape:
        wide_options = {key: value for key, value in options.items() if key != "dtype"}
        finer = operation(*tree_map(widened, args), **wide_options)
        if not torch.equal(widened(finer), widened(found)):
            graph.notes.append(COMPUTED_WEIGHTS)
    return found
