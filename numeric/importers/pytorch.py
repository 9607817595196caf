"""A PyTorch module, followed through its own forward pass in evaluation mode."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import DEFAULT_SLOPE, Floats, meaning_of
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers import live
from cubecut.numeric.importers.arrays import (
    doubles,
    first_line,
    flattened,
    require_modest,
    well_formed,
)
from cubecut.numeric.importers.graph import LAYOUT, Graph, Signal, computed, deviation, naming
from cubecut.runtime.errors import BadInput

# Modules, functions and methods share these names, once they are in lower case and have no "_".
_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "div": "div", "truediv": "div"}
_CHOICES = {"softmax": "softmax", "logsoftmax": "log_softmax"}
_DROPOUTS = {"dropout", "dropout1d", "alphadropout"}
_PASSIVE = {"identity", "flatten", "squeeze", "unsqueeze", "view", "reshape", "contiguous"}
_PASSIVE |= {"float", "double", "clone", "detach", "cpu", "typeas"}
_UNREAD = "this operation is not read"
_WRAPPERS = {"DataParallel": "module", "DistributedDataParallel": "module"}
_WRAPPERS |= {"OptimizedModule": "_orig_mod"}  # from torch.compile
_INSIDE, _HOLDERS = "model", (dict, OrderedDict, list)


def from_module(module: Any) -> Reading:
    import torch

    while (key := _WRAPPERS.get(type(module).__name__)) and _is_bare_wrapper(module):
        module = getattr(module, key)
    if any(map(torch.nn.parameter.is_lazy, module.parameters())):
        raise BadInput("the module has no weights yet; run it once first")
    require_modest(module.parameters())
    parts, notes = list(module.modules()), []
    shared = torch.nn.modules.module
    has_hooks = bool(shared._global_forward_hooks or shared._global_forward_pre_hooks) or any(
        part._forward_hooks or part._forward_pre_hooks or "forward" in vars(part) for part in parts
    )
    if any(part.training and _depends_on_mode(part) for part in parts):
        notes.append("The module is in training mode, and was read as in evaluation mode.")
    if has_hooks:
        notes.append("The module has hooks. They were not read, and changed no sampled output.")
    with _borrowed(module):
        reading = _traced(module)
    with _borrowed(module):
        tensors = [t for t in (*module.parameters(), *module.buffers()) if t.is_floating_point()]
        # Half precision would hide what a hook changes, and singles hold the same numbers.
        for tensor in tensors:
            tensor.data = tensor.data.float() if tensor.element_size() < 4 else tensor.data
        like = (tensors or [torch.ones(1)])[0]

        def forward(X: Floats) -> Floats:
            return live.side_by_side(flattened(module(torch.tensor(X).to(like))))

        theirs = live.run(forward, reading.network.n)
        precision = max(torch.finfo(like.dtype).eps, live.DOUBLE)
        if has_hooks:  # pruning and weight normalisation renew the weights in a hook
            reading = _traced(module)
    live.require_same(reading, theirs, precision)
    return replace(reading, notes=(*reading.notes, *notes))


def _is_bare_wrapper(module: Any) -> bool:
    has_hooks = any(map(vars(module).get, ("_forward_hooks", "_forward_pre_hooks")))
    return type(module).__module__.startswith("torch.") and not has_hooks


def _depends_on_mode(part: Any) -> bool:
    return hasattr(part, "running_mean") or "Dropout" in type(part).__name__


@contextmanager
def _borrowed(module: Any) -> Iterator[None]:
    """In evaluation mode, and afterwards as it was: a forward pass may count, record or update.

    A copy would not do, since a hook may know its module by identity.
    """
    import torch

    parts = list(module.modules())
    fields = [vars(part) for part in parts]
    holders = [*fields, *(v for f in fields for v in f.values() if type(v) in _HOLDERS)]
    contents = [holder.copy() for holder in holders]
    tensors = [*module.parameters(), *module.buffers()]
    data = [tensor.data for tensor in tensors]
    try:
        for tensor in tensors:
            tensor.data = tensor.data.clone()
        for part in parts:
            part.training = False
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            yield
    finally:
        for tensor, own in zip(tensors, data, strict=True):
            tensor.data = own
        for holder, content in zip(holders, contents, strict=True):
            holder.clear()
            (holder.update if isinstance(holder, dict) else holder.extend)(content)


def _trace(module: Any) -> tuple[Any, list[Any]]:
    """A holder of the module, and the nodes of one call, whose other arguments have defaults."""
    from torch import fx, nn

    root, tracer = nn.Sequential(OrderedDict({_INSIDE: module})), fx.Tracer()
    call_module = tracer.call_module
    # Past the hooks, which would be handed placeholders for tensors.
    vars(tracer)["call_module"] = lambda part, _, *rest: call_module(part, part.forward, *rest)
    try:
        return root, list(tracer.trace(root).nodes)
    except Exception as error:  # tracing runs the user's code, which may raise anything
        raise BadInput(
            f"the module cannot be traced ({first_line(error)}); if it is a plain chain of "
            "layers, pass its state_dict()"
        ) from error


def _traced(module: Any) -> Reading:
    from torch import fx

    root, nodes = _trace(module)
    with well_formed("the module's first layer"):
        graph = Graph(_input_width(root, nodes))
    values: dict[Any, Any] = {nodes[0]: graph.inputs}
    for node in nodes[1:-1]:
        args, options = fx.node.map_arg((node.args, node.kwargs), values.__getitem__)
        part = root.get_submodule(node.target) if node.op == "call_module" else None
        name = _name(node) if part is None else type(part).__name__
        where = node.name if part is None else node.target.removeprefix(f"{_INSIDE}.")
        with naming(f"the module's {name} ({where})"), well_formed("its use"):
            if node.op == "get_attr":
                values[node] = doubles(attrgetter(node.target)(root), "it")
            elif part is not None:
                values[node] = _module(graph, part, [*args, *options.values()][0])
            else:
                values[node] = _function(graph, name.lower().replace("_", ""), args, options)
        if name.endswith("_") or options.get("inplace") or getattr(part, "inplace", False):
            values[node.all_input_nodes[0]] = values[node]
    return graph.finish(flattened(fx.node.map_arg(nodes[-1].args[0], values.__getitem__)))


def _name(node: Any) -> str:
    """A function from elsewhere keeps its home, so that it passes for none of PyTorch's."""
    if isinstance(node.target, str):
        return node.target
    home = str(getattr(node.target, "__module__", None) or "torch")
    is_known = home.partition(".")[0] in ("torch", "_operator", "builtins")
    return str(node.target.__name__) if is_known else f"{home}.{node.target.__name__}"


def _input_width(root: Any, nodes: list[Any]) -> int:
    """What the first matrix takes."""
    for node in nodes:
        if node.op == "call_module" and hasattr(part := root.get_submodule(node.target), "weight"):
            return int(getattr(part, "in_features", 0) or getattr(part, "num_features", 1))
        if node.op.startswith("call") and _name(node) in ("linear", "matmul", "mm"):
            matrix, is_by_rows = node.all_input_nodes[-1], _name(node) == "linear"
            matrix = node.args[1] if len(node.args) > 1 else matrix
            if matrix.op != "get_attr" and matrix.all_input_nodes:  # a transposed matrix
                matrix, is_by_rows = matrix.all_input_nodes[0], not is_by_rows
            if matrix.op == "get_attr":
                return int(attrgetter(matrix.target)(root).shape[-1 if is_by_rows else 0])
    if not any(node.op.startswith("call") for node in nodes) or not list(root.parameters()):
        raise BadInput("the module applies no linear layer")
    return 1  # the operation that has the parameters will be refused by name


def _module(graph: Graph, part: Any, x: Any) -> Any:
    from torch import nn

    def array(key: str) -> Any:
        return None if (value := getattr(part, key)) is None else doubles(value, f"its {key}")

    if isinstance(part, nn.Linear):
        return graph.linear(computed(x), array("weight"), array("bias"))
    if isinstance(part, nn.BatchNorm1d):
        if part.running_mean is None:
            raise BadInput("it keeps no running statistics, so each output depends on the batch")
        spread = deviation(array("running_var"), part.eps)
        return graph.normalise(
            computed(x), array("running_mean"), spread, array("weight"), array("bias")
        )
    if isinstance(part, nn.PReLU) and part.weight.numel() == 1:
        return graph.activation(computed(x), "leaky_relu", part.weight.item())
    return _function(graph, type(part).__name__.lower(), [x], vars(part))


def _function(graph: Graph, name: str, args: Any, options: Any) -> Any:
    def option(place: int, key: str, default: Any = None) -> Any:
        return args[place] if place < len(args) else options.get(key, default)

    x = option(0, "input", options.get("tensors"))
    if isinstance(x, np.ndarray) and (name, *args[1:2]) in (("t",), ("getattr", "T")):
        return x.T
    if name in ("size", "dim") or x is LAYOUT:
        return LAYOUT
    if name == "getattr" and args[1] in ("shape", "dtype", "device"):
        return LAYOUT
    if name in _DROPOUTS and option(2, "training", options.get("train", True)) is not False:
        raise BadInput("it drops units at random, even in evaluation mode")
    if name in _PASSIVE | _DROPOUTS and not isinstance(x, np.ndarray):
        return x
    if name == "to" and _keeps_values([*args[1:], *options.values()]):
        return x
    if meaning := meaning_of("pytorch", name):
        for place, (key, default) in enumerate(meaning.options.items(), 1):
            if option(place, key, default) != default:
                raise BadInput(f"it is read only with {key} = {default}")
        return graph.activation(computed(x), meaning.activation)
    if name == "leakyrelu":
        slope = doubles(option(1, "negative_slope", DEFAULT_SLOPE), "its slope").item()
        return graph.activation(computed(x), "leaky_relu", slope)
    if name == "gelu":
        is_tanh = option(1, "approximate") == "tanh"
        return graph.activation(computed(x), "gelu_tanh" if is_tanh else "gelu")
    if name == "gt":
        return graph.activation(
            graph.arithmetic("sub", computed(x), _operand(option(1, "other"))), "step"
        )
    if name == "heaviside" and not doubles(option(1, "values"), "its value at 0").any():
        return graph.activation(computed(x), "step")
    if name in _CHOICES:
        if option(1, "dim") not in (1, -1, None):
            raise BadInput("a softmax must be over the logits of one row")
        return graph.choice(computed(x), _CHOICES[name])
    if name in _ARITHMETIC and len(args) == 2 and not options:
        return graph.arithmetic(_ARITHMETIC[name], *map(_operand, args))
    if name == "neg":
        return graph.scale(computed(x), -np.ones(1))
    if name in ("linear", "matmul", "mm"):
        W = doubles(option(1, "weight", options.get("other")), "its second operand")
        b = None if (bias := option(2, "bias")) is None else doubles(bias, "its bias")
        return graph.linear(computed(x), np.atleast_2d(W if name == "linear" else W.T), b)
    if name in ("cat", "concat", "concatenate", "stack") and isinstance(x, list | tuple):
        if option(1, "dim", options.get("axis")) not in (1, -1):
            raise BadInput("it must join the values of one row")
        return graph.join([computed(part) for part in x])
    if name == "getitem" and _picks_columns(args[1]):
        return graph.pick(computed(x), args[1][1])
    raise BadInput(_UNREAD)


def _operand(value: object) -> Signal | Floats:
    is_constant = isinstance(value, np.ndarray | int | float)
    return doubles(value, "its operand") if is_constant else computed(value)


def _keeps_values(targets: list[Any]) -> bool:
    import torch

    kinds = [target for target in targets if isinstance(target, torch.dtype)]
    return all(kind in (torch.float32, torch.float64) for kind in kinds)


def _picks_columns(index: object) -> bool:
    if not isinstance(index, tuple) or len(index) != 2 or index[0] not in (slice(None), ...):
        return False
    ends = (index[1].start, index[1].stop, index[1].step) if isinstance(index[1], slice) else ()
    return all(isinstance(end, int | None) for end in ends) if ends else type(index[1]) is int
