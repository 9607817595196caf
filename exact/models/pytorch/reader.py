"""A PyTorch module in evaluation mode, as `torch.export` records it, and as it runs."""

import logging
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, replace
from io import StringIO
from math import prod
from typing import Any

import numpy as np

from cubecut.exact.domains import Variable
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models import live, shapes
from cubecut.exact.models.arrays import first_line, flattened, require_modest
from cubecut.exact.models.graphs import tensors
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.passes import Traced, traced
from cubecut.exact.models.pytorch import program as aten
from cubecut.exact.models.reading import Reading, passed_over
from cubecut.exact.networks.layer import MAX_WEIGHTS
from cubecut.exact.networks.names import RecurrentLayer
from cubecut.exact.notation.domains import tokens_of, variables_of
from cubecut.runtime.errors import BadInput, argument, require_integer
from cubecut.runtime.options import ModelOptions

_WRAPPERS = {"DataParallel": "module", "DistributedDataParallel": "module"}
_WRAPPERS |= {"OptimizedModule": "_orig_mod"}  # from torch.compile
_HOLDERS, _HOOKS = (dict, OrderedDict, list), ("_forward_hooks", "_forward_pre_hooks")
_ROWS, _WIDEST_TRIED, _LARGEST_GRID_TRIED, _MOST_NAMED = 2, 128, 4096, 3


@dataclass(frozen=True)
class _Call:
    """How the module takes n inputs: as ``numbers``, ``indices``, or each index ``apart``."""

    n: int
    kind: str
    shape: tuple[int, ...]
    """Of one row."""
    tokens: tuple[Variable, ...] = ()

    def arguments(self, X: Floats, like: Any) -> tuple[Any, ...]:
        import torch

        if self.kind == "numbers":
            return (torch.tensor(X).to(like).reshape(len(X), *self.shape),)
        indices = torch.tensor(live.as_indices(X, self.tokens), device=like.device)
        if self.kind == "indices":
            return (indices.reshape(len(X), *self.shape),)
        return tuple(each.clone() for each in indices.T)

    def operands(self, graph: Graph) -> list[Any]:
        shape = _ROWS, *self.shape
        if self.kind == "numbers":
            return [tensors.inputs_of(graph, shape, _ROWS)]
        indices = tensors.indices_of(graph, shape, _ROWS)
        if self.kind == "indices":
            return [indices]
        return [replace(indices, places=column) for column in indices.places.T]

    def outputs(self, module: Any, X: Floats) -> list[Any]:
        return flattened(module(*self.arguments(X, _like(module))))


def from_module(module: Any, model_options: ModelOptions, expected: int | None) -> Reading:
    """A module does not say how many inputs it takes. The `expected` number is tried first."""
    import torch

    while (key := _WRAPPERS.get(type(module).__name__)) and _is_bare_wrapper(module):
        module = getattr(module, key)
    if any(map(torch.nn.parameter.is_lazy, module.parameters())):
        raise BadInput("the module has no weights yet; run it once first")
    require_modest(module.parameters())
    notes = []
    if any(part.training and _depends_on_mode(part) for part in module.modules()):
        notes.append("The module is in training mode, and was read as in evaluation mode.")
    with borrowed(module):
        call = call_of(
            module, model_options, expected
        )  # pruning renews the weights in a hook, so this is first
        found = _exported(module, call)
    has_hooks = any(
        not _renews_weights(hook) for each in _hooks_of(module) for hook in each.values()
    )

    def forward(X: Floats) -> list[Any]:
        with borrowed(module):
            outputs = call.outputs(module, X)
        if has_hooks:
            _require_idle_hooks(module, call, X)
        return outputs

    reading = live.with_model(found, forward)
    unread = "the module's hooks" if has_hooks else None
    return replace(reading, notes=(*reading.notes, *notes), unread=unread, told=("shape",))


def _renews_weights(hook: Any) -> bool:
    """As those of PyTorch's pruning and weight norms do, whatever the input."""
    return type(hook).__module__.startswith("torch.nn.utils.")


def _require_idle_hooks(module: Any, call: _Call, X: Floats) -> None:
    """With and without them the same kernels run, so not one bit may change."""
    import torch

    with borrowed(module), plainly():
        with_hooks = call.outputs(module, X)
    with borrowed(module), plainly(), _restoring(hooks := _hooks_of(module)):
        for each in hooks:
            for key in [key for key, hook in each.items() if not _renews_weights(hook)]:
                del each[key]
        without = call.outputs(module, X)
    if len(with_hooks) != len(without) or not all(map(torch.equal, with_hooks, without)):
        raise BadInput("a hook changes the module's output, and hooks are not read; remove it")


def _floats_of(module: Any) -> list[Any]:
    return [each for each in (*module.parameters(), *module.buffers()) if each.is_floating_point()]


def _like(module: Any) -> Any:
    """A tensor with the type and the device of its inputs."""
    import torch

    return (_floats_of(module) or [torch.ones(1)])[0]


def _hooks_of(module: Any) -> list[dict[Any, Any]]:
    import torch

    shared = torch.nn.modules.module
    own = [getattr(part, name) for part in module.modules() for name in _HOOKS]
    return [*own, shared._global_forward_hooks, shared._global_forward_pre_hooks]


def _is_bare_wrapper(module: Any) -> bool:
    has_hooks = any(map(vars(module).get, _HOOKS))
    return type(module).__module__.startswith("torch.") and not has_hooks


def _depends_on_mode(part: Any) -> bool:
    return hasattr(part, "running_mean") or "Dropout" in type(part).__name__


@contextmanager
def borrowed(module: Any) -> Iterator[None]:
    """In evaluation mode, and afterwards as it was: a forward pass may count, record or update.

    A copy would not do, since a hook may know its module by identity.
    """
    import torch

    parts = list(module.modules())
    fields = [vars(part) for part in parts]
    holders = [*fields, *(v for f in fields for v in f.values() if type(v) in _HOLDERS)]
    own_tensors = [*module.parameters(), *module.buffers()]
    data = [tensor.data for tensor in own_tensors]
    with _restoring(holders):
        try:
            for tensor in own_tensors:
                tensor.data = tensor.data.clone()
            with torch.no_grad(), torch.random.fork_rng(devices=[]):
                if any(part.training for part in parts):
                    module.eval()  # which a module may override, so clearing flags would not do
                yield
        finally:
            for tensor, own in zip(own_tensors, data, strict=True):
                tensor.data = own


@contextmanager
def _restoring(holders: list[Any]) -> Iterator[None]:
    contents = [holder.copy() for holder in holders]
    try:
        yield
    finally:
        for holder, content in zip(holders, contents, strict=True):
            holder.clear()
            (holder.update if isinstance(holder, dict) else holder.extend)(content)


def _calls_to_try(
    module: Any, model_options: ModelOptions, expected: int | None
) -> Iterator[_Call]:
    if shape := model_options.sizes:
        tokens = tokens_of(model_options.domain)
        n = require_integer("the number of inputs", prod(shape), 1, MAX_WEIGHTS)
        if len(tokens) == n:
            yield _Call(sum(each.size for each in tokens), "indices", shape, tokens)
        yield from (_Call(n, kind, shape) for kind in ("numbers", "indices"))
        return
    if variables := variables_of(model_options.domain):
        n, tokens = sum(each.size for each in variables), tokens_of(model_options.domain)
        if tokens:
            yield from (_Call(n, kind, (len(tokens),), tokens) for kind in ("indices", "apart"))
        yield _Call(n, "numbers", (n,))
        if len({each.size for each in variables}) == 1:
            yield _Call(n, "numbers", (len(variables), variables[0].size))
        yield _Call(n, "indices", (n,))
    sizes = [size for tensor in module.parameters() for size in tensor.shape[::-1] if size > 1]
    for n in dict.fromkeys(filter(None, [expected, *sizes, *range(1, _WIDEST_TRIED + 1)])):
        yield from (_Call(n, kind, (n,)) for kind in ("numbers", "indices"))


def call_of(module: Any, model_options: ModelOptions, expected: int | None) -> _Call:
    """A module does not say what it takes. This is the first way that gives one answer a row."""
    failures: list[str] = []

    def runs(call: _Call) -> bool:
        """On two sizes of batch, since a convolution may take one of them for its channels."""
        try:
            return all(_answers_each_row(module, call, rows) for rows in (_ROWS + 1, _ROWS))
        except Exception as error:  # the user's code may raise anything
            failures.append(first_line(error))
            return False

    if call := next(filter(runs, _calls_to_try(module, model_options, expected)), None):
        return call
    cause = failures[0] if failures else "its output has another shape"
    if shape := model_options.sizes:
        raise BadInput(
            f"the module does not run on a batch of inputs of shape {shapes.spelled(shape)} "
            f"({cause}); {argument('shape')} has the channels, and leaves out the batch"
        )
    if any(each.ndim > 2 for each in _floats_of(module)):  # such as kernels
        n = sum(each.size for each in variables_of(model_options.domain)) or expected or 0
        grids = shapes.grids_of(n) if n <= _LARGEST_GRID_TRIED else ()
        return _only_grid(list(filter(runs, (_Call(n, "numbers", grid) for grid in grids))), cause)
    raise BadInput(
        f"the module runs on no rows of numbers or tokens that were tried ({cause}); say what it "
        f"takes with {argument('n')}, {argument('domain')} or {argument('shape')}"
    )


def _answers_each_row(module: Any, call: _Call, rows: int) -> bool:
    outputs = call.outputs(module, np.zeros((rows, call.n)))
    return bool(outputs) and all(len(output) == rows for output in outputs)


def _only_grid(calls: list[_Call], cause: str) -> _Call:
    """Cells have other neighbours in another grid, so a choice among several is the user's."""
    if not calls:
        raise BadInput(
            f"the module runs on no rows or grids that were tried ({cause}); give the shape of one "
            f"input, with its channels, as in {argument('shape', '1x4x4')}"
        )
    if len(calls) > 1:
        squarest = sorted((call.shape for call in calls), key=max)[:_MOST_NAMED]
        choices = " or ".join(argument("shape", shapes.spelled(each)) for each in squarest)
        raise BadInput(f"the module takes {calls[0].n} inputs in several shapes; give {choices}")
    return calls[0]


def _exported(module: Any, call: _Call) -> Traced:
    """Without its hooks, which would be handed placeholders for tensors."""
    import torch

    example = call.arguments(np.zeros((_ROWS, call.n)), _like(module))
    with borrowed(module), _restoring(hooks := _hooks_of(module)), plainly():
        for each in hooks:
            each.clear()
        try:
            program = torch.export.export(module, example, strict=False)
            program = program.run_decompositions(aten.decompositions())
        except Exception as error:  # it runs the user's code, which may raise anything
            raise BadInput(
                f"the module cannot be traced by torch.export ({first_line(error)}); if it is a "
                "plain chain of layers, pass its state_dict()"
            ) from error
        nodes = aten.Program(program)

        def forward_pass(graph: Graph) -> Any:
            graph.recurrent += _recurrent_layers(module, nodes.modules_in_use)
            return nodes.outputs(graph, call.operands(graph))

        found = traced(forward_pass, call.n, call.shape, call.tokens, _ROWS)
        notes = found.reading.notes + passed_over(nodes.unused)
    return found._replace(reading=replace(found.reading, notes=notes))


def _recurrent_layers(module: Any, in_use: set[str]) -> Iterator[RecurrentLayer]:
    """Of PyTorch's own classes, since a subclass may compute anything."""
    for path, part in module.named_modules():
        kind = type(part).__name__.removesuffix("Cell")
        is_torchs = type(part).__module__ == "torch.nn.modules.rnn"
        if is_torchs and path in in_use:
            layer = RecurrentLayer(kind, part.hidden_size, getattr(part, "bidirectional", False))
            yield from [layer] * getattr(part, "num_layers", 1)


@contextmanager
def plainly() -> Iterator[None]:
    """Without fused kernels for whole layers, and without PyTorch's remarks on its own work."""
    import torch

    is_fast, level = torch.backends.mha.get_fastpath_enabled(), logging.root.manager.disable
    torch.backends.mha.set_fastpath_enabled(False)
    logging.disable(logging.CRITICAL)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stderr(StringIO()),
            torch.backends.mkldnn.flags(enabled=False),
        ):
            yield
    finally:
        torch.backends.mha.set_fastpath_enabled(is_fast)
        logging.disable(level)
