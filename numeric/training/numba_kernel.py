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

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.numeric.training.batches import Batches, batches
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
    """A `Layout` and its `Settings`, as a kernel takes them. `heads` is how many are trained."""

    width: int
    outputs: int
    heads: int
    shortcuts: bool
    activation: int
    loss: int
    sgd: bool
    adam: bool
    lr: float
    decays: bool


def _lesson(watch: Watch, settings: Settings) -> tuple[Floats, Floats, _Method]:
    """The targets, each parameter's decay, and the method."""
    layout = watch.layout
    method = _Method(
        layout.width,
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
    return watch.targets, settings.weight_decay * watch.is_trained, method


@_inlined
def _places(n: int, width: int, outputs: int) -> tuple[int, int, int, int]:
    """Where b1, W2, b2 and the shortcuts begin."""
    b2 = width * (n + 1 + outputs)
    return width * n, width * (n + 1), b2, b2 + outputs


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
    method: _Method,
) -> None:
    n, watched = columns.shape
    width, outputs, activation = method.width, method.outputs, method.activation
    trained, size, batch = y.shape[1], len(decay), chosen.shape[1]
    b1, w2, b2, direct = _places(n, width, outputs)
    state, gradient = path[0].copy(), np.zeros(size)
    flat = np.zeros(width * watched)
    hidden = flat.reshape(width, watched)
    logits, votes = np.zeros((outputs, watched)), np.zeros((outputs, watched))
    blame, errors = np.zeros(watched), np.zeros((outputs, trained))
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
        for h in range(width):
            centre, reach = state[b1 + h], 0.0
            for s in range(watched):
                hidden[h, s] = centre
            for j in range(n):
                weight = state[h * n + j]
                centre += weight * box[0, j]
                reach += abs(weight) * box[1, j]
                for s in range(watched):
                    hidden[h, s] = _fma(weight, columns[j, s], hidden[h, s])
            mark[(width + 2 * outputs) * watched + h] = abs(centre) < reach
            for o in range(outputs):
                vote = state[w2 + o * width + h]
                for s in range(watched):
                    votes[o, s] += vote if hidden[h, s] > 0 else 0.0
        for i in range(len(flat)):
            mark[i] = flat[i] > 0
        if activation == _SIGMOID:  # without a branch inside, this loop is vectorised
            for i in range(len(flat)):
                flat[i] = _sigmoid(flat[i])
        else:
            for i in range(len(flat)):
                flat[i] = _activated(flat[i], activation)
        for o in range(outputs):
            for h in range(width):
                vote = state[w2 + o * width + h]
                for s in range(watched):
                    logits[o, s] = _fma(vote, hidden[h, s], logits[o, s])
            for s in range(watched):
                mark[(width + o) * watched + s] = votes[o, s] > 0
                mark[(width + outputs + o) * watched + s] = logits[o, s] > 0
        if method.sgd:
            for s in range(trained):
                _gradient_at(s, gradient, state, columns, y, flat, method)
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
        for h in range(width):
            for o in range(outputs - 1):
                vote, for_vote = state[w2 + o * width + h], 0.0
                for s in range(trained):
                    pull = errors[o, s] * vote
                    blame[s] = blame[s] + pull if o else pull
                    for_vote = _fma(errors[o, s], hidden[h, s], for_vote)
                gradient[w2 + o * width + h] = for_vote
            # The last head, which is mostly the only one, shares a loop with the unit's blame.
            last = np.uintp(outputs - 1)
            vote, for_vote, for_bias = state[b2 - width + h], 0.0, 0.0
            for s in range(trained):
                value, pull = hidden[h, s], errors[last, s] * vote
                blame[s] = _blame(blame[s] + pull if last else pull, value, activation)
                for_vote = _fma(errors[last, s], value, for_vote)
                for_bias += blame[s]
            gradient[b2 - width + h], gradient[b1 + h] = for_vote, for_bias
            # Each sum is one chain of steps, so four run side by side. The last may be repeated.
            for j in range(0, n, 4):
                k, m, p = min(j + 1, n - 1), min(j + 2, n - 1), min(j + 3, n - 1)
                first = second = third = fourth = 0.0
                for s in range(trained):
                    first = _fma(blame[s], columns[np.uintp(j), s], first)
                    second = _fma(blame[s], columns[np.uintp(k), s], second)
                    third = _fma(blame[s], columns[np.uintp(m), s], third)
                    fourth = _fma(blame[s], columns[np.uintp(p), s], fourth)
                gradient[h * n + j], gradient[h * n + k] = first, second
                gradient[h * n + m], gradient[h * n + p] = third, fourth
        count = (batch or trained) * method.heads
        _step(state, gradient, decay, count, float(first_epoch + row + 1), method)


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


@_branching
def _gradient_at(
    s: int,
    gradient: Floats,
    state: Floats,
    columns: Floats,
    y: Floats,
    hidden: Floats,
    method: _Method,
) -> None:
    """Of sample s alone."""
    n, width, outputs = len(columns), method.width, method.outputs
    b1, w2, b2, direct = _places(n, width, outputs)
    wires = n if method.shortcuts else 0
    for h in range(width):
        z = state[b1 + h]
        for j in range(n):
            z = _fma(state[h * n + j], columns[j, s], z)
        hidden[h] = _activated(z, method.activation)
    for o in range(outputs):
        logit = state[b2 + o]
        for j in range(wires):
            logit = _fma(state[direct + o * n + j], columns[j, s], logit)
        for h in range(width):
            logit = _fma(state[w2 + o * width + h], hidden[h], logit)
        gradient[b2 + o] = error = _error(logit, y[o, s], method.loss)
        for j in range(wires):
            gradient[direct + o * n + j] = error * columns[j, s]
        for h in range(width):
            gradient[w2 + o * width + h] = error * hidden[h]
    for h in range(width):
        pull = gradient[b2] * state[w2 + h]
        for o in range(1, outputs):
            pull += gradient[b2 + o] * state[w2 + o * width + h]
        gradient[b1 + h] = blame = _blame(pull, hidden[h], method.activation)
        for j in range(n):
            gradient[h * n + j] = blame * columns[j, s]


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
    method: _Method,
) -> None:
    rows, size, lr = len(X), len(decay), method.lr
    count = method.heads * (1 if method.sgd else batch or rows)
    state, gradient = _aligned(len(states)), _aligned(size)
    state[:] = states
    # Samples go through in tiles, so that their hidden values stay in the nearest cache.
    hidden, logits = _aligned(method.width * _TILE), _aligned(method.outputs * _TILE)
    votes = _aligned(_TILE)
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
                    for o in range(method.outputs):
                        _votes_many(state, X.shape[1], o, tile, hidden, logits, votes, method)
                        _note_mistakes(record, 1, votes, 0, y, o, start, tile, epoch)
                _logits_many(state, X.shape[1], tile, hidden, logits, method)
                for o in range(0 if turn else method.outputs):
                    _note_mistakes(record, 0, logits, o * tile, y, o, start, tile, epoch)
                if learns:
                    place = (epoch - first_epoch) * rows + start
                    _errors_many(y, start, tile, logits, in_batch, place, method)
                    _backward_many(state, gradient, X, start, tile, hidden, logits, votes, method)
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
    """Each unit's sum, and each logit as far as it reads no unit."""
    n, width = X.shape[1], method.width
    b1, _, b2, direct = _places(n, width, method.outputs)
    for h in range(width):
        _affine_many(state, b1 + h, h * n, n, X, start, tile, hidden, h * tile)
    wires = n if method.shortcuts else 0
    for o in range(method.outputs):
        _affine_many(state, b2 + o, direct + o * n, wires, X, start, tile, logits, o * tile)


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


@_inlined
def _votes_many(
    state: Floats,
    n: int,
    o: int,
    tile: int,
    hidden: Floats,
    logits: Floats,
    votes: Floats,
    method: _Method,
) -> None:
    """The threshold reading's sums for head o."""
    w2 = method.width * (n + 1 + o)
    for s in range(tile):
        total = _load(logits, o * tile + s)
        for h in range(method.width):
            total = total + _if_above(_load(hidden, h * tile + s), 0.0, _load(state, w2 + h), 0.0)
        _store(votes, s, total)


@_inlined
def _logits_many(
    state: Floats, n: int, tile: int, hidden: Floats, logits: Floats, method: _Method
) -> None:
    """`hidden` comes in holding the sums, and leaves holding the values."""
    for i in range(method.width * tile):
        _store(hidden, i, _activated(_load(hidden, i), method.activation))
    for o in range(method.outputs):
        w2 = method.width * (n + 1 + o)
        for s in range(tile):
            total = _load(logits, o * tile + s)
            for h in range(method.width):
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
def _backward_many(
    state: Floats,
    gradient: Floats,
    X: Floats,
    start: int,
    tile: int,
    hidden: Floats,
    errors: Floats,
    blames: Floats,
    method: _Method,
) -> None:
    n, width, last = X.shape[1], method.width, method.outputs - 1
    b1, w2, b2, direct = _places(n, width, method.outputs)
    for o in range(method.outputs):
        total = _load(gradient, b2 + o)
        for s in range(tile):
            total = total + _load(errors, o * tile + s)
        _store(gradient, b2 + o, total)
        if method.shortcuts:
            _add_products(gradient, direct + o * n, X, start, tile, errors, o * tile)
    for h in range(width):
        for o in range(last):
            at = w2 + o * width + h
            vote, for_vote = _load(state, at), _load(gradient, at)
            for s in range(tile):
                error = _load(errors, o * tile + s)
                _store(blames, s, _load(blames, s) + error * vote if o else error * vote)
                for_vote = _fma(error, _load(hidden, h * tile + s), for_vote)
            _store(gradient, at, for_vote)
        at = b2 - width + h
        vote, for_vote, for_bias = _load(state, at), _load(gradient, at), _load(gradient, b1 + h)
        for s in range(tile):
            error, value = _load(errors, last * tile + s), _load(hidden, h * tile + s)
            pull = _load(blames, s) + error * vote if last else error * vote
            blame = _blame(pull, value, method.activation)
            _store(blames, s, blame)
            for_vote, for_bias = _fma(error, value, for_vote), for_bias + blame
        _store(gradient, at, for_vote)
        _store(gradient, b1 + h, for_bias)
        _add_products(gradient, h * n, X, start, tile, blames, 0)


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
