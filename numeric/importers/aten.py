"""The operations of an exported PyTorch program. It has no mutation, and few kinds of operation."""

import operator
from dataclasses import replace
from math import prod, sqrt
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import ACTIVATIONS, meaning_of
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers.arrays import COMPUTED_WEIGHTS, well_formed
from cubecut.numeric.importers.choices import passed_over
from cubecut.numeric.importers.graphs import blocks
from cubecut.numeric.importers.graphs import tensors as t
from cubecut.numeric.importers.graphs.graph import Graph
from cubecut.numeric.importers.graphs.signals import Ending
from cubecut.numeric.importers.graphs.tensors import Indices, Tensor
from cubecut.runtime.errors import BadInput, naming

Arguments = dict[str, Any]
"""By their names in the operation's schema."""
_PASSIVE = {"clone", "alias", "detach", "contiguous", "lift_fresh_copy", "_to_copy"}
_LAYOUTS = {"view", "_unsafe_view", "permute", "expand", "squeeze", "unsqueeze", "slice", "select"}
_LAYOUTS |= {"cat", "split_with_sizes", "index", "index_select", "gather", "flip", "repeat", "copy"}
_LAYOUTS |= {"slice_scatter", "select_scatter", "diagonal", "where", "index_put", "transpose"}
_MOVED = ("self", "tensors", "other", "src", "values")
_KEPT_WHOLE = {"leaky_relu", "prelu", "gelu", "heaviside", "one_hot", "rms_norm", "square"}
_KEPT_WHOLE |= {"scaled_dot_product_attention", "selu", "embedding", "isnan"}
_OF_SHAPE_ALONE = {"full_like", "zeros_like", "ones_like", "empty_like", "new_zeros", "new_full"}
_ARITHMETIC = {"add": t.add, "sub": t.subtract, "mul": t.multiply, "div": t.divide}
_COMPUTED = Tensor | Indices | Ending


def decompositions() -> Any:
    """PyTorch's own, but for those that are better read whole."""
    import torch

    names = _KEPT_WHOLE | {
        spelling.name
        for activation in ACTIVATIONS.values()
        for spelling in activation.spellings
        if spelling.library == "pytorch"
    }
    table: Any = torch.export.default_decompositions()
    for operation in list(table.keys()):
        if _name(operation) in names:
            table.pop(operation)
    return table


def _name(operation: Any) -> str:
    """One from elsewhere keeps its home, so that it passes for none of PyTorch's."""
    is_own = getattr(operation, "namespace", None) == "aten" and hasattr(
        operation, "overloadpacket"
    )
    return str(operation.overloadpacket.__name__ if is_own else operation)


def reading_of_program(program: Any, graph: Graph, operands: list[Any], rows: int) -> Reading:
    from torch import fx

    signature, stored = program.graph_signature, program.state_dict | program.constants
    names = {spec.arg.name: spec.target for spec in signature.input_specs}
    specs = zip(signature.output_specs, program.graph.output_node().args[0], strict=True)
    outputs = [node for spec, node in specs if spec.kind.name == "USER_OUTPUT"]
    needed = {node for node in outputs if isinstance(node, fx.Node)}
    for node in reversed(program.graph.nodes):
        needed.update(node.all_input_nodes if node in needed else ())
    values, waiting = dict[Any, Any](), iter(operands)
    for node in program.graph.nodes:
        if node.op == "placeholder":
            is_input = names[node.name] is None
            values[node] = next(waiting) if is_input else stored[names[node.name]].detach().cpu()
        elif node in needed:
            args, options = fx.node.map_arg((node.args, node.kwargs), values.__getitem__)
            with naming(_label(node)), well_formed("its use"):
                values[node] = _value(graph, node, args, options)
    reading = graph.finish(
        [t.output_of(values.get(node), rows) for node in outputs] or [t.output_of(None, 1)]
    )
    used = {stored[names[node.name]].data_ptr() for node in needed if names.get(node.name)}
    unused = [name for name, each in program.state_dict.items() if each.data_ptr() not in used]
    return replace(reading, notes=reading.notes + passed_over(unused))


def _label(node: Any) -> str:
    path, kind = list(node.meta.get("nn_module_stack", {None: ("", "")}).values())[-1]
    if path:
        return f"the module's {str(kind).rpartition('.')[2]} ({path}), in {_name(node.target)}"
    return f"the module's {_name(node.target)}"


def _value(graph: Graph, node: Any, args: Any, options: Any) -> Any:
    import torch
    from torch.utils._pytree import tree_leaves

    operation, name = node.target, _name(node.target)
    if operation is operator.getitem:
        return args[0][args[1]]
    if not hasattr(operation, "_schema"):
        raise BadInput("this operation is not read")
    schema = operation._schema.arguments
    given = {each.name: each.default_value for each in schema}
    given |= dict(zip((each.name for each in schema), args, strict=False)) | dict(options)
    if torch.Tag.nondeterministic_seeded in operation.tags and given.get("dropout_p") != 0:
        raise BadInput("it draws numbers at random, even in evaluation mode")
    if name == "rms_norm" and given["eps"] is None:
        widened = torch.promote_types(node.meta["val"].dtype, torch.float32)
        given["eps"] = torch.finfo(widened).eps
    if name in _OF_SHAPE_ALONE:
        like = node.args[0].meta["val"]
        args = torch.zeros(like.shape, dtype=like.dtype), *args[1:]
    if not any(isinstance(leaf, _COMPUTED) for leaf in tree_leaves((args, options))):
        return _of_constants(graph, operation, args, options)
    if name in _LAYOUTS and not isinstance(given.get("condition"), _COMPUTED):
        found = _rearranged(operation, given)
    else:
        found = _applied(name, {key: _operand(key, value) for key, value in given.items()})
    return _in_its_type(found, node)


def _of_constants(graph: Graph, operation: Any, args: Any, options: Any) -> Any:
    """As the model works it out. Doubles tell whether that rounds."""
    import torch
    from torch.utils._pytree import tree_leaves, tree_map

    def widened(value: Any) -> Any:
        return value.double() if torch.is_tensor(value) and value.is_floating_point() else value

    options = {key: "cpu" if key == "device" else value for key, value in options.items()}
    found = operation(*args, **options)
    has_floats = any(torch.is_tensor(a) and a.is_floating_point() for a in tree_leaves(args))
    if has_floats and torch.is_tensor(found) and _name(operation) not in _LAYOUTS | _OF_SHAPE_ALONE:
        finer = (
            widened(args[0])
            if _name(operation) in _PASSIVE
            else operation(*tree_map(widened, args), **options)
        )
        if found.is_floating_point() and not torch.equal(widened(finer), widened(found)):
            graph.notes.append(COMPUTED_WEIGHTS)
    return found


def _operand(key: str, value: Any) -> Any:
    if hasattr(value, "detach"):
        return (value.double() if value.is_floating_point() else value).numpy()
    return (
        np.array(value)
        if key in (*_MOVED, "exponent") and isinstance(value, int | float)
        else value
    )


def _in_its_type(found: Any, node: Any) -> Any:
    """A value is read only in a type that holds it."""
    import torch

    if not isinstance(found, Tensor):
        return found
    kinds = [
        each.meta["val"].dtype for each in node.all_input_nodes if torch.is_tensor(each.meta["val"])
    ]
    kind, name = node.meta["val"].dtype, _name(node.target)
    if kind.is_floating_point and kind.itemsize >= 4:
        if kind.itemsize < max(each.itemsize if each.is_floating_point else 0 for each in kinds):
            found.graph.notes.append(
                "The module narrows doubles to singles, which was not followed."
            )
        return found
    if kind == torch.bool and name in (*_LAYOUTS, "gt", "lt", "ge", "le", "mul", "logical_not"):
        return found
    are_whole = not any(each.is_floating_point for each in kinds)
    if are_whole and kind in (torch.int32, torch.int64):
        return found
    if name == "_to_copy" and kind in (torch.int32, torch.int64):
        return t.as_indices(found)
    if name in _PASSIVE and kinds == [kind]:
        return found
    raise BadInput(f"a result of the type {kind} is not read")


def _rearranged(operation: Any, given: Arguments) -> Any:
    """The operation itself moves the places."""
    import torch
    from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

    index = [
        each for each in tree_leaves([given.get("indices"), given.get("index")]) if each is not None
    ]
    if any(isinstance(each, _COMPUTED) for each in index):
        return _looked_up(_name(operation), given, index)
    if given.get("accumulate"):
        raise BadInput("it is read only without accumulate")
    moved, structure = tree_flatten({key: given[key] for key in _MOVED if key in given})

    def layout(*places: Any) -> Any:
        arguments = given | tree_unflatten(
            [torch.tensor(each).contiguous() for each in places], structure
        )
        schema = operation._schema.arguments
        positional = [arguments.pop(each.name) for each in schema if not each.kwarg_only]
        found = operation(*positional, **arguments)
        return found.numpy() if torch.is_tensor(found) else [each.numpy() for each in found]

    return t.rearranged([_operand("self", each) for each in moved], layout)


def _looked_up(name: str, given: Arguments, index: list[Any]) -> Tensor:
    """As ``W[tokens]`` or ``W[:, tokens]``."""
    if name not in ("index", "index_select") or len(index) > 1 or not isinstance(index[0], Indices):
        raise BadInput(
            "an index that is computed is read only where one array of tokens picks rows"
        )
    table = t.constant(_operand("self", given["self"]))
    axis = given["dim"] if name == "index_select" else given["indices"].index(index[0])
    return t.looked_up(table, index[0], axis)


def _applied(name: str, a: Arguments) -> Any:
    import torch

    x = next(iter(a.values()))
    if name in _PASSIVE:
        is_to_floats = a.get("dtype") is not None and a["dtype"].is_floating_point
        return t.computed(x) if is_to_floats and isinstance(x, Indices) else x
    if name == "isnan":
        return torch.zeros(x.shape, dtype=torch.bool)
    if name in _ARITHMETIC and not a.get("rounding_mode"):
        return _ARITHMETIC[name](x, t.times(a["other"], a.get("alpha", 1)))
    if name in ("mm", "bmm"):
        return t.matmul(x, a["mat2"])
    if name == "addmm":
        return t.add(t.times(t.matmul(a["mat1"], a["mat2"]), a["alpha"]), t.times(x, a["beta"]))
    if name == "embedding" and isinstance(a["indices"], Indices):
        return t.looked_up(t.constant(x), a["indices"])
    if name == "one_hot" and isinstance(x, Indices) and a["num_classes"] > 0:
        return t.looked_up(np.eye(a["num_classes"]), x)
    if name in ("gt", "lt", "ge", "le"):
        return blocks.compared(name, x, a["other"])
    if name == "maximum":
        return blocks.maximum(x, a["other"])
    if name == "where":
        return blocks.chosen(t.computed(x), a["self"], a["other"])
    if name == "scaled_dot_product_attention" and not a.get("enable_gqa"):
        mask = None if a["attn_mask"] is None else t.constant(a["attn_mask"])
        if a["is_causal"]:
            mask = np.tri(x.shape[-2], a["key"].shape[-2], dtype=bool)
        scale = 1 / sqrt(x.shape[-1]) if a["scale"] is None else a["scale"]
        return blocks.attention(x, a["key"], a["value"], scale, mask)
    return _on_one_tensor(name, t.computed(x), a)


def _on_one_tensor(name: str, x: Tensor, a: Arguments) -> Any:
    def stored(key: str) -> Any:
        return (
            None
            if a.get(key) is None
            else t.constant(np.array(a[key]) if np.isscalar(a[key]) else a[key])
        )

    if meaning := meaning_of("pytorch", name):
        for key, default in ({"scale": 1, "input_scale": 1} | dict(meaning.options)).items():
            if a.get(key, default) != default:
                raise BadInput(f"it is read only with {key} = {default}")
        return t.activation(x, meaning.activation)
    slopes: Arguments = {"leaky_relu": a.get("negative_slope"), "prelu": a.get("weight"), "abs": -1}
    if name in slopes and np.size(slopes[name]) == 1:
        return t.activation(x, "leaky_relu", np.array(slopes[name], float).item())
    if name == "gelu":
        return t.activation(x, "gelu_tanh" if a["approximate"] == "tanh" else "gelu")
    if name == "heaviside" and not stored("values").any():
        return t.activation(x, "step")
    if name == "clamp" and a["max"] is None:
        return blocks.maximum(x, stored("min"))
    if name in ("neg", "logical_not"):
        return t.subtract(np.array(int(name == "logical_not")), x)
    exponents = {"square": 2, "sqrt": 0.5, "rsqrt": -0.5, "pow": a.get("exponent")}
    if name in exponents:
        return blocks.power(
            x, t.constant(np.array(exponents[name]) if name != "pow" else a["exponent"])
        )
    if name == "reciprocal":
        return t.divide(np.array(1), x)
    if name == "_softmax":
        return t.softmax(x, a["dim"])
    if name == "_log_softmax":
        return t.choice(x, "log_softmax", a["dim"])
    if name in ("sum", "mean", "var") and a.get("dim"):
        if name != "var":
            return (t.total if name == "sum" else t.mean)(x, a["dim"], keeps_axes=a["keepdim"])
        squares = t.activation(blocks.centred(x, a["dim"]), "square")
        count = prod(x.shape[axis] for axis in a["dim"]) - (
            1 if a["correction"] is None else a["correction"]
        )
        return t.divide(t.total(squares, a["dim"], keeps_axes=a["keepdim"]), np.array(count))
    if name in ("native_layer_norm", "rms_norm"):
        axes, epsilon = range(-len(a["normalized_shape"]), 0), a["eps"]
        norm = blocks.rms_norm if name == "rms_norm" else blocks.layer_norm
        found = norm(x, axes, epsilon)
        found = blocks.scaled(found, stored("weight"), stored("bias"))
        return found if name == "rms_norm" else [found]
    if name == "_native_batch_norm_legit_no_training":
        statistics = stored("running_mean"), stored("running_var"), a["eps"]
        return [blocks.batch_norm(x, *statistics, stored("weight"), stored("bias"))]
    if "batch_norm" in name:
        raise BadInput("it keeps no running statistics, so each output depends on the batch")
    raise BadInput("this operation is not read")
