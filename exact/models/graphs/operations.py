"""A row in a library's table of operations, and the rules that several libraries share.

An operation on values that are computed from the inputs is read only as its row says. The
integration tests make a test of each row, which holds the operation alone against the library.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from cubecut.exact.models.graphs import blocks
from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.extents import largest_size
from cubecut.exact.models.graphs.tensors import ClassScores, Computed, Indices, Tensor
from cubecut.runtime.errors import BadInput, brief

BOOL = frozenset({"bool"})
WHOLE = frozenset({"int32", "int64"})
FLOATS = frozenset({"float16", "bfloat16", "float32", "float64"})
NUMBERS = WHOLE | FLOATS
ANY_TYPE = BOOL | NUMBERS
_WRAPS_AT = {"int32": 2**31, "int64": 2**53}  # from 2^53 on, doubles would round our bound


@dataclass(frozen=True)
class Call:
    """One use of an operation. An operand that is left out is None, and a stored one an array."""

    operands: Sequence[Any]
    types: Sequence[str | None]
    result: str
    """The type of its first result."""
    options: Mapping[str, Any]
    defaults: Mapping[str, Any]
    in_library: Callable[[Sequence[Any]], Any]
    """Has the library do the same operation on arrays."""
    opset: int = 0

    def __getitem__(self, place: int) -> Any:
        return self.operands[place] if place < len(self.operands) else None

    def stored(self, place: int) -> Any:
        return None if self[place] is None else t.constant(self[place])

    def option(self, name: str) -> Any:
        return self.options.get(name, self.defaults.get(name))

    @property
    def x(self) -> Tensor:
        """The first operand, which must be computed from the inputs."""
        return t.computed(self[0])


Rule = Callable[[Call], Any]


@dataclass(frozen=True)
class Operation:
    """It is read for computed operands of these `types`. Only these `options` may be set."""

    rule: Rule
    types: Collection[str] = FLOATS
    options: Collection[str] = ()
    results: Collection[str] = ()
    """The types of its result, if they are not those of its operands."""

    def applied(self, call: Call) -> Any:
        """Its result, or a list of them."""
        typed = zip(call.operands, call.types, strict=True)
        computed = [(x, kind) for x, kind in typed if isinstance(x, Computed)]
        for _, kind in computed:
            if kind not in self.types:
                raise BadInput(f"it is not read for values of the type {kind}")
        if call.result not in (self.results or self.types):
            raise BadInput(f"it is not read with a result of the type {call.result}")
        for name, value in call.options.items():
            if name not in self.options and value != call.defaults.get(name):
                raise BadInput(f"it is not read with {name} = {brief(value)}")
        found = self.rule(call)
        graph = computed[0][0].graph
        graph.formats.update(FLOATS & {call.result, *(kind for _, kind in computed)})
        can_wrap = call.result in WHOLE and isinstance(found, Tensor)
        if can_wrap and not largest_size(graph, found.signal) < _WRAPS_AT[call.result]:
            raise BadInput(f"its whole numbers could overflow {call.result}")
        return found


def unchanged(call: Call) -> Any:
    return call[0]


def moving(*moved: int) -> Rule:
    """For an operation that picks, repeats or moves the entries of these operands, or of all.

    The library itself is asked where each entry goes.
    """

    def rule(call: Call) -> Any:
        count = len(call.operands)
        places = [place % count for place in moved] or list(range(count))
        for place in range(count):
            if place not in places:
                call.stored(place)
            elif _rank(call.types[place]) > _rank(call.result):
                raise BadInput(f"it would turn {call.types[place]} values into {call.result}")

        def layout(*arrays: Any) -> Any:
            numbered = dict(zip(places, (each.astype(float) for each in arrays), strict=True))
            found = call.in_library([numbered.get(i, x) for i, x in enumerate(call.operands)])
            if isinstance(found, list):
                return [each.astype(np.intp) for each in found]
            return found.astype(np.intp)

        return t.rearranged([call[place] for place in places], layout)

    return rule


def _rank(kind: str | None) -> int:
    return 0 if kind in BOOL else 1 if kind in WHOLE else 2


def reshaped(call: Call) -> Any:
    """The entries keep their order, so the one class of each row may pass through too."""
    if isinstance(call[0], ClassScores) and call[0].decision:
        return call[0]
    return moving(0)(call)


def cast(call: Call) -> Any:
    x, source, wanted = call[0], call.types[0], call.result
    if isinstance(x, ClassScores):
        return _classes_cast(x, wanted)
    if wanted in FLOATS:
        return t.computed(x)
    if wanted in BOOL:
        return as_flags(x, source)
    if source not in FLOATS or (x.signal.squashed and x.signal.squashed.decision):
        return x
    return t.as_indices(x)


def _classes_cast(x: ClassScores, wanted: str) -> ClassScores:
    labels = np.array(x.labels or range(x.scores.shape[-1]))
    if x.decision and wanted in ("int32", "int64", "float32", "float64"):
        is_kept = labels.dtype.kind in "if" and (labels.astype(wanted) == labels).all()
    else:
        is_kept = wanted in FLOATS and not x.decision
    if not is_kept:
        raise BadInput(f"its classes are not read as {wanted}")
    return x


def as_flags(x: Any, kind: str | None) -> Any:
    """1 where it is not 0."""
    if isinstance(x, np.ndarray):
        return x != 0
    return x if kind in BOOL else blocks.compared("ne", x, np.array(0))


def logical_not(call: Call) -> Tensor:
    return blocks.negated(as_flags(call[0], call.types[0]))


def logical(name: str) -> Rule:
    def rule(call: Call) -> Tensor:
        x, y = map(as_flags, call.operands, call.types)
        if name == "xor":
            return blocks.compared("ne", x, y)
        return blocks.compared("gt", t.add(x, y), np.array(int(name == "and")))

    return rule


def comparing(relation: str) -> Rule:
    def rule(call: Call) -> Tensor:
        stored = [x for x in call.operands if isinstance(x, np.ndarray) and x.dtype.kind != "f"]
        if "int32" in call.types and any((x.astype(np.int32) != x).any() for x in stored):
            raise BadInput("its whole numbers could overflow int32")
        return blocks.compared(relation, call[0], call[1])

    return rule


def folding(combined: Callable[[Any, Any], Any]) -> Rule:
    return lambda call: reduce(combined, call.operands)


def activating(name: str) -> Rule:
    return lambda call: t.activation(call.x, name)


def leaky(x: Tensor, slope: Any) -> Tensor:
    if np.size(slope) != 1:
        raise BadInput("it is read only with one slope for all units")
    return t.activation(broadcast_with(x, slope), "leaky_relu", np.array(slope, float).item())


def broadcast_with(x: Tensor, number: Any) -> Tensor:
    """An operand with a single entry may still add axes to the result."""
    shape = np.broadcast_shapes(x.shape, np.shape(number))
    return x.arranged(lambda places: np.broadcast_to(places, shape))


def absolute(call: Call) -> Tensor:
    return leaky(call.x, -1)


def negative(call: Call) -> Tensor:
    return t.multiply(call.x, np.array(-1))


def raising(exponent: float) -> Rule:
    return lambda call: blocks.power(call.x, np.array(exponent))


def power(call: Call) -> Tensor:
    return blocks.power(broadcast_with(call.x, call.stored(1)), call.stored(1))


def reciprocal(call: Call) -> Tensor:
    return t.divide(np.array(1), call.x)


def gelu(call: Call) -> Tensor:
    names = {"none": "gelu", "tanh": "gelu_tanh"}
    return t.activation(call.x, names[call.option("approximate")])


def where(call: Call) -> Any:
    if isinstance(call[0], np.ndarray):
        return moving(1, 2)(call)
    return blocks.chosen(call.x, call[1], call[2])


def largest(x: Any, axis: int) -> ClassScores:
    """The number of the first largest value along that axis."""
    if isinstance(x, ClassScores) and x.is_logarithm and not x.decision:
        if axis not in (-1, len(x.scores.shape) - 1):
            raise BadInput("after a log-softmax, it is read only along the same axis")
        return replace(x, decision="largest")
    return ClassScores(_with_last(t.computed(x), axis), decision="largest")


def log_softmax(x: Tensor, axis: int) -> ClassScores:
    if axis % len(x.shape) != len(x.shape) - 1:
        raise BadInput("it is read only along the last axis")
    return ClassScores(x, is_logarithm=True)


def _with_last(x: Tensor, axis: int) -> Tensor:
    return x.arranged(lambda places: np.moveaxis(places, axis, -1))


def looked_up(table: Any, index: Any, axis: int = 0) -> Any:
    """The rows of a stored table for some tokens, or its label for the class that was chosen."""
    table = t.constant(table)
    if isinstance(index, ClassScores) and index.decision and table.ndim == 1:
        labels = table[list(index.labels or range(index.scores.shape[-1]))]
        return replace(index, labels=tuple(labels.tolist()))
    if not isinstance(index, Indices):
        raise BadInput("an index that is computed is read only where it is one of the tokens")
    return t.looked_up(table, index, axis)
