"""The compiled back end: one kernel for a single network with its events, and one for many.

Both do the same operations in the same order, without fastmath, so they agree bit for bit. All that
they inline is here, since Numba's cache watches one file.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.numeric.training.batches import Batches, batches
from cubecut.numeric.training.layout import Layout
from cubecut.numeric.training.settings import COMPILED_ACTIVATIONS, LOSSES, Settings
from cubecut.numeric.training.watch import Watch
from cubecut.runtime.compiled import compiled

LANES = 16
MOMENTUM, SMOOTHING, EPSILON = 0.9, 0.999, 1e-8
_TILE = 16
_SIGMOID, _RELU, _TANH, _LEAKY = range(4)
_BCE, _MSE, _HINGE = range(3)
_LEAK = 0.01
_LOG2_E = 1.4426950408889634
# Adding this rounds to an integer, and leaves that integer, biased as an exponent, in the low bits.
_ROUNDER = 1.5 * 2.0**52 + 1023

_compiled = compiled(error_model="numpy", nogil=True)
_inlined = njit(inline="always", error_model="numpy")
# LLVM inlines these. Numba's own inlining is slow to compile where there are branches.
_branching = njit(forceinline=True, error_model="numpy")
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


# A value with one double for each of `LANES` networks. It spans several vector registers, whose
# independent chains of operations keep the processor busy; loops that LLVM vectorises do not.
class _Lanes(types.Type):
    pass


_LANES, _VECTOR = _Lanes("lanes"), ir.VectorType(ir.DoubleType(), LANES)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _elementwise(emit: Callable[..., Any], *kinds: Any) -> Any:
    """An intrinsic on doubles or lanes. Among lanes, a double stands for itself in every lane."""

    def generate(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if signature.return_type == _LANES:
            values = [v if v.type == _VECTOR else _splat(builder, v) for v in values]
        return emit(builder, *values)

    result = _LANES if _LANES in kinds else types.float64
    return result(*(kind if kind == _LANES else types.float64 for kind in kinds)), generate


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(operation: Any, instruction: str) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b)

    apply = _intrinsic(lambda _, a, b: _elementwise(emit, a, b))
    overload(operation, inline="always")(
        lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@_intrinsic
def _negated(_: Any, a: Any) -> Any:
    return _elementwise(lambda builder, a: builder.fneg(a), a)


@_intrinsic
def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        name = f"llvm.fma.{f'v{LANES}' * (kind == _VECTOR)}f64"
        known = builder.module.globals.get(name)
        return builder.call(
            known or ir.Function(builder.module, ir.FunctionType(kind, [kind] * 3), name), values
        )

    return _elementwise(emit, a, b, c)


@_intrinsic
def _if_above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), *choices)

    return _elementwise(emit, a, b, then, otherwise)


@_intrinsic
def _as_exponent(_: Any, rounded: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        word = ir.VectorType(ir.IntType(64), LANES) if value.type == _VECTOR else ir.IntType(64)
        return builder.bitcast(builder.shl(builder.bitcast(value, word), word(52)), value.type)

    return _elementwise(emit, rounded)


def _row_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [values[1]])


@_intrinsic
def _load(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous array with `LANES` columns."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_row_pointer(context, builder, *call), align=8)

    return _LANES(array, types.intp), generate


@_intrinsic
def _store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row_pointer(context, builder, signature, values), align=8)

    return types.none(array, types.intp, _LANES), generate


@_inlined
def _sigmoid(z: Any) -> Any:
    """As accurate as z itself allows, and free of calls, so that it vectorises.

    exp(-z) = 2^k 2^r with |r| <= 1/2, and 2^r = (even + r odd) / (even - r odd) to 4e-18, by
    interpolation at Chebyshev's nodes. That division merges with the sigmoid's own.
    """
    z = _if_above(z, -690.0, z, -690.0)
    z = _if_above(690.0, z, z, 690.0)
    rounded = _fma(z, -_LOG2_E, _ROUNDER)
    r = _fma(z, -_LOG2_E, _ROUNDER - rounded)
    s = r * r
    even = _fma(s + 233.18420261756, s, 4368.211481512065)
    odd = _fma(_fma(s, 0.023093349188131034, 20.202065112551868), s, 1513.9067362498347)
    below = _fma(_negated(r), odd, even)
    return below / _fma(_as_exponent(rounded), _fma(r, odd, even), below)


@_inlined
def _slope(value: Any) -> Any:
    """The sigmoid's derivative, from its value."""
    return _fma(_negated(value), value, value)


@_branching
def _activated(z: Any, activation: int) -> Any:
    if activation == _SIGMOID:
        return _sigmoid(z)
    if activation == _RELU:
        return _if_above(z, 0.0, z, 0.0)
    if activation == _TANH:
        return _fma(_sigmoid(z + z), 2.0, -1.0)
    return _if_above(z, 0.0, z, z * _LEAK)


@_branching
def _blame(pull: Any, value: Any, activation: int) -> Any:
    """The loss's slope by a unit's sum, from that by its value."""
    if activation == _SIGMOID:
        return pull * _slope(value)
    if activation == _RELU:
        return _if_above(value, 0.0, pull, 0.0)
    if activation == _TANH:
        return pull * _fma(_negated(value), value, 1.0)
    return _if_above(value, 0.0, pull, pull * _LEAK)


@_branching
def _error(logit: Any, target: float, loss: int) -> Any:
    """The loss's slope by a logit. A target of 1/2 asks for nothing."""
    if loss == _HINGE or target == 0.5:
        sign = 2.0 * target - 1.0
        return _if_above(1.0, logit * sign, -sign, 0.0)
    output = _sigmoid(logit)
    return (output - target) * (2.0 * _slope(output)) if loss == _MSE else output - target


@_inlined
def _moments(mean: float, square: float, slope: float) -> tuple[float, float]:
    mean = MOMENTUM * mean + (1 - MOMENTUM) * slope
    return mean, SMOOTHING * square + (1 - SMOOTHING) * slope * slope


@_inlined
def _adam_step(
    mean: float, square: float, lr: float, mean_bias: float, square_bias: float
) -> float:
    return float(lr * (mean / mean_bias) / (np.sqrt(square / square_bias) + EPSILON))


class _Method(NamedTuple):
    """A `Layout` and its `Settings`, as a kernel takes them. `heads` is how many are trained.

    Hidden units are numbered through all layers. The first `planes` read the inputs, and the
    outputs read those from `top` on.
    """

    width: int
    planes: int
    top: int
    hidden_size: int
    outputs: int
    heads: int
    shortcuts: bool
    activation: int
    loss: int
    sgd: bool
    adam: bool
    lr: float
    decays: bool


_Wiring = NDArray[np.intp] | None
"""A row for each unit after the first layer: the places of its weights and of its bias, the first
unit that it reads, and how many. With None, Numba compiles the kernels for one layer alone."""


def _wiring(layout: Layout) -> _Wiring:
    if not layout.is_deep:
        return None
    rows, read = [], 0
    for W, b in layout.hidden_weights(np.arange(layout.size, dtype=float))[1:]:
        rows += [(weights[0], bias, read, len(weights)) for weights, bias in zip(W, b, strict=True)]
        read += W.shape[1]
    return np.array(rows, np.intp)


def _lesson(watch: Watch, settings: Settings) -> tuple[Floats, Floats, _Wiring, _Method]:
    """The targets, each parameter's decay, the wiring and the method."""
    layout = watch.layout
    method = _Method(
        layout.width,
        layout.hidden[0],
        layout.width - layout.hidden[-1],
        layout.hidden_size,
        layout.outputs,
        layout.outputs - watch.kept_heads,
        layout.shortcuts,
        COMPILED_ACTIVATIONS.index(layout.activation),
        LOSSES.index(settings.loss),
        settings.optimizer == "sgd",
        settings.optimizer == "adam",
        settings.lr,
        settings.weight_decay > 0,
    )
    return watch.targets, settings.weight_decay * watch.is_trained, _wiring(layout), method


@_inlined
def _index(value: int) -> int:
    """One that is not negative. Once the compiler knows that, it drops a test from each access."""
    return max(value, 0)


@_inlined
def _places(n: int, method: _Method) -> tuple[int, int, int]:
    """Where b1, b2 and the shortcuts begin."""
    b2 = method.hidden_size + method.outputs * (method.width - method.top)
    return method.planes * n, b2, b2 + method.outputs


@_inlined
def _votes_place(o: int, method: _Method) -> int:
    """Head o's weight on unit h stands h places after this."""
    return _index(method.hidden_size + o * (method.width - method.top) - method.top)


def advance(path: Floats, marks: Flags, watch: Watch, settings: Settings, first: int) -> None:
    """See `numpy_kernel.advance`."""
    chosen = np.zeros((len(path), 0), np.intp)
    if size := settings.batch:
        drawn = batches(len(watch.samples), size, settings.batch_seed, first, first + len(path))
        chosen = np.array(drawn, order="C")
    columns = np.array(watch.X.T, order="C")
    _advance(path, marks, columns, watch.box, chosen, first, *_lesson(watch, settings))


@_compiled
def _advance(
    path: Floats,
    marks: Flags,
    columns: Floats,
    box: Floats,
    chosen: Batches,
    first_epoch: int,
    y: Floats,
    decay: Floats,
    wiring: _Wiring,
    method: _Method,
) -> None:
    n, watched = columns.shape
    width, outputs, activation = method.width, method.outputs, method.activation
    planes, top = method.planes, _index(method.top)
    trained, size, batch = y.shape[1], len(decay), chosen.shape[1]
    b1, b2, direct = _places(n, method)
    state, gradient = path[0].copy(), np.zeros(size)
    hidden = np.zeros((width, watched))
    first_layer = hidden[:planes].reshape(-1)
    stepped = hidden if wiring is None else np.zeros((width, watched))  # the sums, read as steps
    logits, votes = np.zeros((outputs, watched)), np.zeros((outputs, watched))
    blame, errors = np.zeros(watched), np.zeros((outputs, trained))
    pulls = np.zeros((width, trained if wiring is not None else 0))
    one_sample = np.zeros((2, width))
    for row in range(len(path)):
        mark = marks[row]
        for i in range(len(state)):
            path[row, i] = state[i]
        for o in range(outputs):
            for s in range(watched):
                logits[o, s] = votes[o, s] = state[b2 + o]
            for j in range(n if method.shortcuts else 0):
                weight = state[direct + o * n + j]
                for s in range(watched):
                    logits[o, s] = votes[o, s] = _fma(weight, columns[j, s], logits[o, s])
        for h in range(planes):
            centre, reach = state[b1 + h], 0.0
            for s in range(watched):
                hidden[h, s] = centre
            for j in range(n):
                weight = state[h * n + j]
                centre += weight * box[0, j]
                reach += abs(weight) * box[1, j]
                for s in range(watched):
                    hidden[h, s] = _fma(weight, columns[j, s], hidden[h, s])
            mark[(planes + 2 * outputs) * watched + h] = abs(centre) < reach
        for i in range(len(first_layer)):
            mark[i] = first_layer[i] > 0
        if wiring is not None and activation == _SIGMOID:
            _later_steps(state, wiring, hidden, stepped, planes)
        for o in range(outputs):
            for h in range(top, width):
                vote = state[_votes_place(o, method) + h]
                for s in range(watched):
                    votes[o, s] += vote if stepped[h, s] > 0 else 0.0
        _activate(first_layer, activation)
        if wiring is not None:
            _later_values(state, wiring, hidden, method)
        for o in range(outputs):
            for h in range(top, width):
                vote = state[_votes_place(o, method) + h]
                for s in range(watched):
                    logits[o, s] = _fma(vote, hidden[h, s], logits[o, s])
            for s in range(watched):
                mark[(planes + o) * watched + s] = votes[o, s] > 0
                mark[(planes + outputs + o) * watched + s] = logits[o, s] > 0
        if method.sgd:
            for s in range(trained):
                _gradient_at(s, gradient, state, columns, y, one_sample, wiring, method)
                _step(state, gradient, decay, method.heads, 0.0, method)
            continue
        for o in range(outputs):
            if batch:
                errors[o] = 0.0
                for s in chosen[row]:
                    errors[o, s] = _error(logits[o, s], y[o, s], method.loss)
            else:
                for s in range(trained):
                    errors[o, s] = _error(logits[o, s], y[o, s], method.loss)
            total = 0.0
            for s in range(trained):
                total += errors[o, s]
            gradient[b2 + o] = total
            for j in range(n if method.shortcuts else 0):
                total = 0.0
                for s in range(trained):
                    total = _fma(errors[o, s], columns[j, s], total)
                gradient[direct + o * n + j] = total
        for done in range(width):
            h = _index(width - 1 - done)
            for_bias = 0.0
            if wiring is None or h >= top:
                for o in range(outputs - 1):
                    at = _votes_place(o, method) + h
                    vote, for_vote = state[at], 0.0
                    for s in range(trained):
                        pull = errors[o, s] * vote
                        blame[s] = blame[s] + pull if o else pull
                        for_vote = _fma(errors[o, s], hidden[h, s], for_vote)
                    gradient[at] = for_vote
                # The last head, which is mostly the only one, shares a loop with the unit's blame.
                last = np.uintp(outputs - 1)
                vote, for_vote = state[b2 - width + h], 0.0
                for s in range(trained):
                    value, pull = hidden[h, s], errors[last, s] * vote
                    blame[s] = _blame(blame[s] + pull if last else pull, value, activation)
                    for_vote = _fma(errors[last, s], value, for_vote)
                    for_bias += blame[s]
                gradient[b2 - width + h] = for_vote
            else:
                for s in range(trained):
                    blame[s] = _blame(pulls[h, s], hidden[h, s], activation)
                    for_bias += blame[s]
                    pulls[h, s] = 0.0
            if wiring is None or h < planes:
                gradient[b1 + h] = for_bias
                _products(gradient, h * n, blame, trained, columns, 0, n)
            elif wiring is not None:
                weights, bias, read, fan_in = _wires(wiring, h - planes)
                gradient[bias] = for_bias
                _products(gradient, weights, blame, trained, hidden, read, fan_in)
                for j in range(fan_in):
                    weight, source = state[weights + j], np.uintp(read + j)
                    for s in range(trained):
                        pulls[source, s] = _fma(blame[s], weight, pulls[source, s])
        count = (batch or trained) * method.heads
        _step(state, gradient, decay, count, float(first_epoch + row + 1), method)


@_inlined
def _wires(wiring: Any, row: int) -> tuple[int, int, int, int]:
    return wiring[row, 0], wiring[row, 1], wiring[row, 2], wiring[row, 3]


@_inlined
def _activate(sums: Floats, activation: int) -> None:
    if activation == _SIGMOID:  # without a branch inside, this loop is vectorised
        for i in range(len(sums)):
            sums[i] = _sigmoid(sums[i])
    else:
        for i in range(len(sums)):
            sums[i] = _activated(sums[i], activation)


@_branching
def _later_steps(state: Floats, wiring: Any, hidden: Floats, stepped: Floats, planes: int) -> None:
    """Every unit's sum in the threshold reading, from the first layer's sums in `hidden`."""
    width, watched = hidden.shape
    for unit in range(planes):
        for s in range(watched):
            stepped[unit, s] = hidden[unit, s]
    for row in range(width - planes):
        weights, bias, read, fan_in = _wires(wiring, row)
        h = np.uintp(planes + row)
        for s in range(watched):
            stepped[h, s] = state[bias]
        for j in range(fan_in):
            weight, source = state[weights + j], np.uintp(read + j)
            for s in range(watched):
                stepped[h, s] += weight if stepped[source, s] > 0 else 0.0


@_branching
def _later_values(state: Floats, wiring: Any, hidden: Floats, method: _Method) -> None:
    """From those of the first layer."""
    watched = hidden.shape[1]
    for row in range(len(wiring)):
        weights, bias, read, fan_in = _wires(wiring, row)
        h = np.uintp(method.planes + row)
        for s in range(watched):
            hidden[h, s] = state[bias]
        for j in range(fan_in):
            weight, source = state[weights + j], np.uintp(read + j)
            for s in range(watched):
                hidden[h, s] = _fma(weight, hidden[source, s], hidden[h, s])
        _activate(hidden[h], method.activation)


@_inlined
def _products(
    gradient: Floats, weights: int, blame: Floats, rows: int, values: Floats, read: int, fan_in: int
) -> None:
    """The slopes by the weights of a unit that reads `fan_in` of the `values`, from `read` on.

    Each sum is one chain of steps, so four run side by side. The last may be repeated.
    """
    for j in range(0, fan_in, 4):
        k, m, p = min(j + 1, fan_in - 1), min(j + 2, fan_in - 1), min(j + 3, fan_in - 1)
        first = second = third = fourth = 0.0
        for s in range(rows):
            first = _fma(blame[s], values[np.uintp(read + j), s], first)
            second = _fma(blame[s], values[np.uintp(read + k), s], second)
            third = _fma(blame[s], values[np.uintp(read + m), s], third)
            fourth = _fma(blame[s], values[np.uintp(read + p), s], fourth)
        gradient[weights + j], gradient[weights + k] = first, second
        gradient[weights + m], gradient[weights + p] = third, fourth


@_branching
def _step(
    state: Floats, gradient: Floats, decay: Floats, count: int, step: float, method: _Method
) -> None:
    """`gradient` is that of a sum of `count` losses, and `step` counts Adam's from 1."""
    size = len(gradient)
    for i in range(size if method.decays else 0):
        gradient[i] = _fma(decay[i] * count, state[i], gradient[i])
    if method.adam:
        mean_bias, square_bias = 1 - MOMENTUM**step, 1 - SMOOTHING**step
        for i in range(size):
            mean, square = _moments(state[size + i], state[2 * size + i], gradient[i] / count)
            state[size + i], state[2 * size + i] = mean, square
            state[i] -= _adam_step(mean, square, method.lr, mean_bias, square_bias)
    else:
        for i in range(size):
            state[i] = _fma(-method.lr / count, gradient[i], state[i])


@_inlined
def _gradient_at(
    s: int,
    gradient: Floats,
    state: Floats,
    columns: Floats,
    y: Floats,
    room: Floats,
    wiring: _Wiring,
    method: _Method,
) -> None:
    """Of sample s alone. `room` has a row for the units' values, and one for the pulls on them."""
    n, width, outputs = len(columns), method.width, method.outputs
    planes, top = method.planes, _index(method.top)
    b1, b2, direct = _places(n, method)
    shortcuts = n if method.shortcuts else 0
    for h in range(planes):
        z = state[b1 + h]
        for j in range(n):
            z = _fma(state[h * n + j], columns[j, s], z)
        room[0, h] = _activated(z, method.activation)
    if wiring is not None:
        for h in range(planes, width):
            weights, bias, read, fan_in = _wires(wiring, h - planes)
            z = state[bias]
            for j in range(fan_in):
                z = _fma(state[weights + j], room[0, read + j], z)
            room[0, h] = _activated(z, method.activation)
    for o in range(outputs):
        logit, votes = state[b2 + o], _votes_place(o, method)
        for j in range(shortcuts):
            logit = _fma(state[direct + o * n + j], columns[j, s], logit)
        for h in range(top, width):
            logit = _fma(state[votes + h], room[0, h], logit)
        gradient[b2 + o] = error = _error(logit, y[o, s], method.loss)
        for j in range(shortcuts):
            gradient[direct + o * n + j] = error * columns[j, s]
        for h in range(top, width):
            gradient[votes + h] = error * room[0, h]
    for done in range(width):
        h = _index(width - 1 - done)
        if wiring is None or h >= top:
            pull = gradient[b2] * state[_votes_place(0, method) + h]
            for o in range(1, outputs):
                pull += gradient[b2 + o] * state[_votes_place(o, method) + h]
        else:
            pull, room[1, h] = room[1, h], 0.0
        blame = _blame(pull, room[0, h], method.activation)
        if wiring is None or h < planes:
            gradient[b1 + h] = blame
            for j in range(n):
                gradient[h * n + j] = blame * columns[j, s]
        elif wiring is not None:
            weights, bias, read, fan_in = _wires(wiring, h - planes)
            gradient[bias] = blame
            for j in range(fan_in):
                gradient[weights + j] = blame * room[0, read + j]
                room[1, read + j] = _fma(blame, state[weights + j], room[1, read + j])


def advance_many(
    states: Floats,
    record: Floats,
    watch: Watch,
    settings: Settings,
    batch_seeds: Sequence[int],
    first: int,
    last: int,
) -> None:
    """Train `LANES` networks at once, in place; each is a column of `states` and of `record`.

    `record` has three rows: the last epoch at which the network had a mistake, the same for its
    threshold reading, and the largest size that a weight has reached.
    """
    X, size = np.array(watch.samples.X, order="C"), settings.batch or 0
    # For each epoch and row, 1 in the lanes whose minibatch has that row.
    in_batch = np.zeros(((last - first) * len(X) if size else 0, LANES))
    starts = len(X) * np.arange(last - first)[:, None]
    for lane, seed in enumerate(batch_seeds if size else ()):
        in_batch[starts + batches(len(X), size, seed, first, last), lane] = 1
    _advance_many(states, record, X, in_batch, size, first, last, *_lesson(watch, settings))


@_compiled
def _advance_many(
    states: Floats,
    record: Floats,
    X: Floats,
    in_batch: Floats,
    batch: int,
    first_epoch: int,
    last_epoch: int,
    y: Floats,
    decay: Floats,
    wiring: _Wiring,
    method: _Method,
) -> None:
    rows, size, lr = len(X), len(decay), method.lr
    count = method.heads * (1 if method.sgd else batch or rows)
    state, gradient = _aligned(len(states)), _aligned(size)
    state[:] = states
    # Samples go through in tiles, so that their hidden values stay in the nearest cache.
    hidden, logits = _aligned(method.width * _TILE), _aligned(method.outputs * _TILE)
    votes = _aligned(_TILE)
    stepped = hidden if wiring is None else _aligned(method.width * _TILE)
    pulls = _aligned(method.top * _TILE)
    flat, slopes, zero = state.reshape(-1), gradient.reshape(-1), _load(gradient, 0)
    for epoch in range(first_epoch, last_epoch + 1):
        # The first round scores all samples. With sgd, a round for each sample follows.
        for turn in range(rows + 1 if method.sgd and epoch < last_epoch else 1):
            begin, end = (turn - 1, turn) if turn else (0, rows)
            learns = epoch < last_epoch and (turn > 0 or not method.sgd)
            for start in range(begin, end, _TILE):
                tile = min(_TILE, end - start)
                _sums_many(state, X, start, tile, hidden, logits, method)
                if not turn and method.activation == _SIGMOID:
                    if wiring is not None:
                        _later_steps_many(state, wiring, tile, hidden, stepped, method)
                    for o in range(method.outputs):
                        _votes_many(state, o, tile, stepped, logits, votes, method)
                        _note_mistakes(record, 1, votes, 0, y, o, start, tile, epoch)
                for i in range(method.planes * tile):
                    _store(hidden, i, _activated(_load(hidden, i), method.activation))
                if wiring is not None:
                    _later_values_many(state, wiring, tile, hidden, method)
                _logits_many(state, tile, hidden, logits, method)
                for o in range(0 if turn else method.outputs):
                    _note_mistakes(record, 0, logits, o * tile, y, o, start, tile, epoch)
                if learns:
                    place = (epoch - first_epoch) * rows + start
                    _errors_many(y, start, tile, logits, in_batch, place, method)
                    _heads_back_many(gradient, X, start, tile, logits, method)
                    for h in range(method.width - 1, -1, -1):
                        bias = method.planes * X.shape[1] + h
                        if wiring is not None:
                            bias = bias if h < method.planes else wiring[h - method.planes, 1]
                        if wiring is None or h >= method.top:
                            _blames_many(
                                state, gradient, h, bias, tile, hidden, logits, votes, method
                            )
                        else:
                            _pulled_many(gradient, h, bias, tile, hidden, pulls, votes, method)
                        if wiring is None or h < method.planes:
                            _add_products(gradient, h * X.shape[1], X, start, tile, votes, 0)
                        elif wiring is not None:
                            _pass_back_many(
                                state,
                                gradient,
                                wiring,
                                h - method.planes,
                                tile,
                                hidden,
                                votes,
                                pulls,
                            )
            if not learns:
                continue
            for i in range(size if method.decays else 0):
                _store(gradient, i, _fma(decay[i] * count, _load(state, i), _load(gradient, i)))
            if method.adam:
                step = float(epoch + 1)
                mean_bias, square_bias = 1 - MOMENTUM**step, 1 - SMOOTHING**step
                means, squares = flat[len(slopes) : 2 * len(slopes)], flat[2 * len(slopes) :]
                for i in range(len(slopes)):
                    means[i], squares[i] = _moments(means[i], squares[i], slopes[i] / count)
                    flat[i] -= _adam_step(means[i], squares[i], lr, mean_bias, square_bias)
                    slopes[i] = 0.0
            else:
                for i in range(size):
                    _store(state, i, _fma(-lr / count, _load(gradient, i), _load(state, i)))
                    _store(gradient, i, zero)
        high = low = zero
        for i in range(size):
            weight = _load(state, i)
            high, low = _if_above(high, weight, high, weight), _if_above(weight, low, low, weight)
        for largest in (high, _negated(low)):
            _store(record, 2, _if_above(largest, _load(record, 2), largest, _load(record, 2)))
    states[:] = state


@_inlined
def _aligned(rows: int) -> Floats:
    """Zeros, with each row at the start of a cache line."""
    room = np.zeros(rows * LANES + 8)
    skip = (8 - np.intp(room.ctypes.data) // 8 % 8) % 8
    return room[skip : skip + rows * LANES].reshape(rows, LANES)


@_inlined
def _sums_many(
    state: Floats, X: Floats, start: int, tile: int, hidden: Floats, logits: Floats, method: _Method
) -> None:
    """The sums of the first layer, and each logit as far as it reads no unit."""
    n = X.shape[1]
    b1, b2, direct = _places(n, method)
    for h in range(method.planes):
        _affine_many(state, b1 + h, h * n, n, X, start, tile, hidden, h * tile)
    shortcuts = n if method.shortcuts else 0
    for o in range(method.outputs):
        _affine_many(state, b2 + o, direct + o * n, shortcuts, X, start, tile, logits, o * tile)


@_inlined
def _affine_many(
    state: Floats,
    bias: int,
    weights: int,
    n: int,
    X: Floats,
    start: int,
    tile: int,
    sums: Floats,
    place: int,
) -> None:
    """Four samples at a time share their loads. The last may be repeated."""
    for s in range(0, tile, 4):
        t, u, v = min(s + 1, tile - 1), min(s + 2, tile - 1), min(s + 3, tile - 1)
        first = second = third = fourth = _load(state, bias)
        for j in range(n):
            weight = _load(state, weights + j)
            first = _fma(weight, X[np.uintp(start + s), j], first)
            second = _fma(weight, X[np.uintp(start + t), j], second)
            third = _fma(weight, X[np.uintp(start + u), j], third)
            fourth = _fma(weight, X[np.uintp(start + v), j], fourth)
        _store(sums, place + s, first)
        _store(sums, place + t, second)
        _store(sums, place + u, third)
        _store(sums, place + v, fourth)


@_branching
def _later_steps_many(
    state: Floats, wiring: Any, tile: int, hidden: Floats, stepped: Floats, method: _Method
) -> None:
    """As `_later_steps`."""
    for i in range(method.planes * tile):
        _store(stepped, i, _load(hidden, i))
    for row in range(len(wiring)):
        weights, bias, read, fan_in = _wires(wiring, row)
        for s in range(tile):
            total = _load(state, bias)
            for j in range(fan_in):
                source = _load(stepped, (read + j) * tile + s)
                total = total + _if_above(source, 0.0, _load(state, weights + j), 0.0)
            _store(stepped, (method.planes + row) * tile + s, total)


@_branching
def _later_values_many(
    state: Floats, wiring: Any, tile: int, hidden: Floats, method: _Method
) -> None:
    for row in range(len(wiring)):
        weights, bias, read, fan_in = _wires(wiring, row)
        for s in range(tile):
            total = _load(state, bias)
            for j in range(fan_in):
                total = _fma(_load(state, weights + j), _load(hidden, (read + j) * tile + s), total)
            _store(hidden, (method.planes + row) * tile + s, _activated(total, method.activation))


@_inlined
def _votes_many(
    state: Floats, o: int, tile: int, sums: Floats, logits: Floats, votes: Floats, method: _Method
) -> None:
    """The threshold reading's sums for head o, from those of its units."""
    w2 = _votes_place(o, method)
    for s in range(tile):
        total = _load(logits, o * tile + s)
        for h in range(_index(method.top), method.width):
            total = total + _if_above(_load(sums, h * tile + s), 0.0, _load(state, w2 + h), 0.0)
        _store(votes, s, total)


@_inlined
def _logits_many(state: Floats, tile: int, hidden: Floats, logits: Floats, method: _Method) -> None:
    for o in range(method.outputs):
        w2 = _votes_place(o, method)
        for s in range(tile):
            total = _load(logits, o * tile + s)
            for h in range(_index(method.top), method.width):
                total = _fma(_load(state, w2 + h), _load(hidden, h * tile + s), total)
            _store(logits, o * tile + s, total)


@_inlined
def _note_mistakes(
    record: Floats,
    row: int,
    sums: Floats,
    place: int,
    y: Floats,
    o: int,
    start: int,
    tile: int,
    epoch: int,
) -> None:
    last = _load(record, row)
    for s in range(tile):
        target = y[o, np.uintp(start + s)]
        if target > 0.5:
            last = _if_above(_load(sums, place + s), 0.0, last, epoch)
        elif target < 0.5:
            last = _if_above(_load(sums, place + s), 0.0, epoch, last)
    _store(record, row, last)


@_inlined
def _errors_many(
    y: Floats, start: int, tile: int, errors: Floats, in_batch: Floats, place: int, method: _Method
) -> None:
    """`errors` comes in holding the logits. A row outside a network's minibatch has none."""
    for o in range(method.outputs):
        for s in range(tile):
            error = _error(_load(errors, o * tile + s), y[o, np.uintp(start + s)], method.loss)
            if len(in_batch):
                error = _if_above(_load(in_batch, place + s), 0.0, error, 0.0)
            _store(errors, o * tile + s, error)


@_inlined
def _heads_back_many(
    gradient: Floats, X: Floats, start: int, tile: int, errors: Floats, method: _Method
) -> None:
    """Add the slopes by the heads' biases and shortcuts."""
    n = X.shape[1]
    _, b2, direct = _places(n, method)
    for o in range(method.outputs):
        total = _load(gradient, b2 + o)
        for s in range(tile):
            total = total + _load(errors, o * tile + s)
        _store(gradient, b2 + o, total)
        if method.shortcuts:
            _add_products(gradient, direct + o * n, X, start, tile, errors, o * tile)


@_inlined
def _blames_many(
    state: Floats,
    gradient: Floats,
    h: int,
    bias: int,
    tile: int,
    hidden: Floats,
    errors: Floats,
    blames: Floats,
    method: _Method,
) -> None:
    """Of a unit that the heads read. It adds the slopes by its bias and its votes."""
    last = method.outputs - 1
    for o in range(last):
        at = _votes_place(o, method) + h
        vote, for_vote = _load(state, at), _load(gradient, at)
        for s in range(tile):
            error = _load(errors, o * tile + s)
            _store(blames, s, _load(blames, s) + error * vote if o else error * vote)
            for_vote = _fma(error, _load(hidden, h * tile + s), for_vote)
        _store(gradient, at, for_vote)
    at = _votes_place(last, method) + h
    vote, for_vote, for_bias = _load(state, at), _load(gradient, at), _load(gradient, bias)
    for s in range(tile):
        error, value = _load(errors, last * tile + s), _load(hidden, h * tile + s)
        pull = _load(blames, s) + error * vote if last else error * vote
        blame = _blame(pull, value, method.activation)
        _store(blames, s, blame)
        for_vote, for_bias = _fma(error, value, for_vote), for_bias + blame
    _store(gradient, at, for_vote)
    _store(gradient, bias, for_bias)


@_branching
def _pulled_many(
    gradient: Floats,
    h: int,
    bias: int,
    tile: int,
    hidden: Floats,
    pulls: Floats,
    blames: Floats,
    method: _Method,
) -> None:
    """The blames of a unit that a later layer reads. It adds the slope by its bias."""
    for_bias = _load(gradient, bias)
    for s in range(tile):
        at = h * tile + s
        blame = _blame(_load(pulls, at), _load(hidden, at), method.activation)
        _store(blames, s, blame)
        for_bias = for_bias + blame
    _store(gradient, bias, for_bias)
    pulls[h * tile : (h + 1) * tile] = 0.0


@_branching
def _pass_back_many(
    state: Floats,
    gradient: Floats,
    wiring: Any,
    row: int,
    tile: int,
    hidden: Floats,
    blames: Floats,
    pulls: Floats,
) -> None:
    """From a later unit's blames, add the slopes by its weights, and its pulls on what it reads."""
    weights, _, read, fan_in = _wires(wiring, row)
    for j in range(fan_in):
        weight, total = _load(state, weights + j), _load(gradient, weights + j)
        for s in range(tile):
            at, blame = (read + j) * tile + s, _load(blames, s)
            total = _fma(blame, _load(hidden, at), total)
            _store(pulls, at, _fma(blame, weight, _load(pulls, at)))
        _store(gradient, weights + j, total)


@_inlined
def _add_products(
    gradient: Floats, weights: int, X: Floats, start: int, tile: int, blames: Floats, place: int
) -> None:
    """Three inputs at a time share their loads. The last may be repeated."""
    n = X.shape[1]
    for j in range(0, n, 3):
        k, m = min(j + 1, n - 1), min(j + 2, n - 1)
        first, second = _load(gradient, weights + j), _load(gradient, weights + k)
        third = _load(gradient, weights + m)
        for s in range(tile):
            blame, sample = _load(blames, place + s), np.uintp(start + s)
            first = _fma(blame, X[sample, np.uintp(j)], first)
            second = _fma(blame, X[sample, np.uintp(k)], second)
            third = _fma(blame, X[sample, np.uintp(m)], third)
        _store(gradient, weights + j, first)
        _store(gradient, weights + k, second)
        _store(gradient, weights + m, third)
