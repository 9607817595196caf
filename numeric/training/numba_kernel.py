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
                slope = gradient[i] / trained
                mean = MOMENTUM * state[size + i] + (1 - MOMENTUM) * slope
                square = SMOOTHING * state[2 * size + i] + (1 - SMOOTHING) * slope * slope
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
