"""The compiled back end. Everything that it inlines is here, since Numba's cache watches one file.

There is no fastmath: every sum runs in a fixed order, so a run repeats bit for bit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from cubecut.exact.cube import Flags
from cubecut.numeric.data import Floats

MOMENTUM, SMOOTHING, EPSILON = 0.9, 0.999, 1e-8
_LOG2_E, _LN2_HIGH, _LN2_LOW = 1.4426950408889634, 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds to an integer, and leaves that integer, biased as an exponent, in the low bits.
_ROUNDER = 1.5 * 2.0**52 + 1023

_compiled = njit(cache=True, error_model="numpy", nogil=True)
_intrinsic: Callable[[Any], Callable[..., float]] = intrinsic
_inlined = njit(inline="always", error_model="numpy")


@_intrinsic
def _fma(_context: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(types.float64, types.float64, types.float64), emit


@_intrinsic
def _as_exponent(_context: Any, rounded: Any) -> Any:
    def emit(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], target.get_value_type(types.int64))
        return builder.bitcast(builder.shl(bits, bits.type(52)), arguments[0].type)

    return types.float64(types.float64), emit


@_inlined
def _sigmoid(z: float) -> float:
    """Within a few ulp, and free of calls so that loops vectorise.

    exp(-z) = 2^k exp(r) with |r| <= ln(2)/2, and exp(r) = (even + odd) / (even - odd) by the
    (6, 6) Pade approximant. Its division merges with the sigmoid's own.
    """
    x = min(max(-z, -700.0), 700.0)
    rounded = _fma(x, _LOG2_E, _ROUNDER)
    k = rounded - _ROUNDER
    r = _fma(k, -_LN2_LOW, _fma(k, -_LN2_HIGH, x))
    s = r * r
    even = _fma(_fma(_fma(s, 1 / 665280, 1 / 792), s, 5 / 44), s, 1.0)
    odd = _fma(_fma(s, 1 / 15840, 1 / 66), s, 0.5)
    below = _fma(-r, odd, even)
    return float(below / _fma(_as_exponent(rounded), _fma(r, odd, even), below))


@_inlined
def _error(logit: float, target: float, mse: bool) -> float:
    output = _sigmoid(logit)
    return float((output - target) * (2 * output * (1 - output) if mse else 1.0))


@_inlined
def _moments(mean: float, square: float, slope: float) -> tuple[float, float]:
    return MOMENTUM * mean + (1 - MOMENTUM) * slope, SMOOTHING * square + (
        1 - SMOOTHING
    ) * slope * slope


@_inlined
def _adam_step(
    mean: float, square: float, lr: float, mean_bias: float, square_bias: float
) -> float:
    return float(lr * (mean / mean_bias) / (np.sqrt(square / square_bias) + EPSILON))


def advance(
    path: Floats,
    marks: Flags,
    X: Floats,
    y: Floats,
    box: Floats,
    width: int,
    first_epoch: int,
    loss: str,
    optimizer: str,
    lr: float,
) -> None:
    """See `numpy_kernel.advance`."""
    columns = np.array(X.T, order="C")
    flags = loss == "mse", optimizer == "sgd", optimizer == "adam"
    _advance(path, marks, columns, np.array(y), np.array(box), width, first_epoch, *flags, lr)


@_compiled
def _advance(
    path: Floats,
    marks: Flags,
    columns: Floats,
    y: Floats,
    box: Floats,
    width: int,
    first_epoch: int,
    mse: bool,
    sgd: bool,
    adam: bool,
    lr: float,
) -> None:
    n, watched = columns.shape
    trained = len(y)
    b1, w2, b2 = width * n, width * (n + 1), width * (n + 2)
    size = b2 + 1
    state, gradient = path[0].copy(), np.zeros(size)
    flat = np.zeros(width * watched)
    hidden = flat.reshape(width, watched)
    logits, votes, blame = np.zeros(watched), np.zeros(watched), np.zeros(watched)
    for row in range(len(path)):
        mark = marks[row]
        for i in range(len(state)):
            path[row, i] = state[i]
        for s in range(watched):
            logits[s] = votes[s] = state[b2]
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
            mark[(width + 2) * watched + h] = abs(centre) < reach
            vote = state[w2 + h]
            for s in range(watched):
                votes[s] += vote if hidden[h, s] > 0 else 0.0
        for i in range(len(flat)):
            mark[i] = flat[i] > 0
        for i in range(len(flat)):
            flat[i] = _sigmoid(flat[i])
        for h in range(width):
            vote = state[w2 + h]
            for s in range(watched):
                logits[s] = _fma(vote, hidden[h, s], logits[s])
        for s in range(watched):
            mark[width * watched + s] = votes[s] > 0
            mark[(width + 1) * watched + s] = logits[s] > 0
        if sgd:
            _one_at_a_time(state, columns, y, flat, width, mse, lr)
            continue
        total = 0.0
        for s in range(trained):
            logits[s] = _error(logits[s], y[s], mse)
        for s in range(trained):
            total += logits[s]
        gradient[b2] = total
        for h in range(width):
            vote, for_vote, for_bias = state[w2 + h], 0.0, 0.0
            for s in range(trained):
                value = hidden[h, s]
                blame[s] = logits[s] * vote * _fma(-value, value, value)
                for_vote = _fma(logits[s], value, for_vote)
                for_bias += blame[s]
            gradient[w2 + h], gradient[b1 + h] = for_vote, for_bias
            for j in range(n):
                total = 0.0
                for s in range(trained):
                    total = _fma(blame[s], columns[j, s], total)
                gradient[h * n + j] = total
        if adam:
            step = float(first_epoch + row + 1)
            mean_bias, square_bias = 1 - MOMENTUM**step, 1 - SMOOTHING**step
            for i in range(size):
                mean, square = _moments(state[size + i], state[2 * size + i], gradient[i] / trained)
                state[size + i], state[2 * size + i] = mean, square
                state[i] -= _adam_step(mean, square, lr, mean_bias, square_bias)
        else:
            for i in range(size):
                state[i] = _fma(-lr / trained, gradient[i], state[i])


@_inlined
def _one_at_a_time(
    state: Floats, columns: Floats, y: Floats, hidden: Floats, width: int, mse: bool, lr: float
) -> None:
    n = len(columns)
    b1, w2, b2 = width * n, width * (n + 1), width * (n + 2)
    for s in range(len(y)):
        logit = state[b2]
        for h in range(width):
            z = state[b1 + h]
            for j in range(n):
                z = _fma(state[h * n + j], columns[j, s], z)
            hidden[h] = _sigmoid(z)
            logit = _fma(state[w2 + h], hidden[h], logit)
        error = _error(logit, y[s], mse)
        state[b2] = _fma(-lr, error, state[b2])
        for h in range(width):
            blame = error * state[w2 + h] * _fma(-hidden[h], hidden[h], hidden[h])
            state[w2 + h] = _fma(-lr, error * hidden[h], state[w2 + h])
            state[b1 + h] = _fma(-lr, blame, state[b1 + h])
            for j in range(n):
                state[h * n + j] = _fma(-lr, blame * columns[j, s], state[h * n + j])


LANES = 64


def advance_many(
    states: Floats,
    last_wrong: Floats,
    X: Floats,
    y: Floats,
    width: int,
    first_epoch: int,
    last_epoch: int,
    loss: str,
    optimizer: str,
    lr: float,
) -> None:
    """Train `LANES` networks at once, in place; each is a column of `states`.

    Every network goes through the very operations of `advance`, so the two agree bit for bit.
    `last_wrong` has rows for the sigmoid network and the threshold reading, with the last epoch at
    which each had a mistake, and a third with the largest size that any weight has reached.
    """
    # The length of a tuple is known at compile time, which lets the loops over inputs unroll.
    inputs = (0,) * X.shape[1]
    flags = loss == "mse", optimizer == "sgd", optimizer == "adam"
    flat = states.reshape(-1), last_wrong.reshape(-1)
    _advance_many(
        *flat,
        np.array(X, order="C"),
        np.array(y),
        inputs,
        width,
        first_epoch,
        last_epoch,
        *flags,
        lr,
    )


@_compiled
def _advance_many(
    states: Floats,
    last_wrong: Floats,
    X: Floats,
    y: Floats,
    inputs: tuple[int, ...],
    width: int,
    first_epoch: int,
    last_epoch: int,
    mse: bool,
    sgd: bool,
    adam: bool,
    lr: float,
) -> None:
    n = len(inputs)
    size = width * (n + 2) + 1
    # Here a unit's numbers lie together, w then b then its vote, so that their offsets are
    # constant.
    place = np.arange(size)
    for h in range(width):
        place[h * n : (h + 1) * n] = np.arange(n) + h * (n + 2)
        place[width * n + h], place[width * (n + 1) + h] = h * (n + 2) + n, h * (n + 2) + n + 1
    order = np.argsort(place)
    count = size * LANES
    parts = states.reshape(-1, size, LANES)
    state = np.ascontiguousarray(parts[:, order]).reshape(-1)
    gradient, hidden, sums = np.zeros(count), np.zeros(width * LANES), np.zeros(2 * LANES)
    for epoch in range(first_epoch, last_epoch + 1):
        for s in range(len(y)):
            _forward_many(state, X, s, inputs, width, hidden, sums)
            is_one = y[s] > 0
            for lane in range(LANES):
                last_wrong[lane] = epoch if (sums[lane] > 0) != is_one else last_wrong[lane]
                wrong = (sums[LANES + lane] > 0) != is_one
                last_wrong[LANES + lane] = epoch if wrong else last_wrong[LANES + lane]
            if not sgd:
                _backward_many(state, gradient, X, s, y[s], inputs, width, hidden, sums, mse)
        if epoch == last_epoch:
            break
        if sgd:
            for s in range(len(y)):
                _forward_many(state, X, s, inputs, width, hidden, sums)
                _backward_many(state, gradient, X, s, y[s], inputs, width, hidden, sums, mse)
                _descend_many(state, gradient, lr)
        elif adam:
            step = float(epoch + 1)
            mean_bias, square_bias = 1 - MOMENTUM**step, 1 - SMOOTHING**step
            means, squares = state[count : 2 * count], state[2 * count :]
            for i in range(count):
                means[i], squares[i] = _moments(means[i], squares[i], gradient[i] / len(y))
                state[i] -= _adam_step(means[i], squares[i], lr, mean_bias, square_bias)
                gradient[i] = 0.0
        else:
            _descend_many(state, gradient, lr / len(y))
        for row in range(size):
            for lane in range(LANES):
                weight = abs(state[_at(row, lane)])
                last_wrong[2 * LANES + lane] = max(last_wrong[2 * LANES + lane], weight)
    parts[:] = state.reshape(-1, size, LANES)[:, place]


# Unsigned indices spare Numba's test for negative ones, which would keep loops from vectorising.
@_inlined
def _at(row: int, lane: int) -> Any:
    return np.uint64(row * LANES + lane)


@_inlined
def _forward_many(
    state: Floats,
    X: Floats,
    s: int,
    inputs: tuple[int, ...],
    width: int,
    hidden: Floats,
    sums: Floats,
) -> None:
    """Leaves the logits in the first half of `sums`, and the threshold reading's in the second."""
    n = len(inputs)
    for lane in range(LANES):
        sums[lane] = sums[LANES + lane] = state[_at(width * (n + 2), lane)]
    for h in range(width):
        unit = h * (n + 2)
        for lane in range(LANES):
            z = state[_at(unit + n, lane)]
            for j in range(len(inputs)):
                z = _fma(state[_at(unit + j, lane)], X[np.uint64(s), j], z)
            vote, value = state[_at(unit + n + 1, lane)], _sigmoid(z)
            hidden[_at(h, lane)] = value
            sums[lane] = _fma(vote, value, sums[lane])
            sums[LANES + lane] += vote if z > 0 else 0.0


@_inlined
def _backward_many(
    state: Floats,
    gradient: Floats,
    X: Floats,
    s: int,
    target: float,
    inputs: tuple[int, ...],
    width: int,
    hidden: Floats,
    sums: Floats,
    mse: bool,
) -> None:
    n = len(inputs)
    for lane in range(LANES):
        sums[lane] = _error(sums[lane], target, mse)
        gradient[_at(width * (n + 2), lane)] += sums[lane]
    for h in range(width):
        unit = h * (n + 2)
        for lane in range(LANES):
            error, value, vote = sums[lane], hidden[_at(h, lane)], _at(unit + n + 1, lane)
            blame = error * state[vote] * _fma(-value, value, value)
            gradient[vote] = _fma(error, value, gradient[vote])
            gradient[_at(unit + n, lane)] += blame
            for j in range(len(inputs)):
                weight = _at(unit + j, lane)
                gradient[weight] = _fma(blame, X[np.uint64(s), j], gradient[weight])


@_inlined
def _descend_many(state: Floats, gradient: Floats, rate: float) -> None:
    for i in range(len(gradient)):
        state[i] = _fma(-rate, gradient[i], state[i])
        gradient[i] = 0.0
