"""The outputs of a network over a face of the cube: listed corner by corner, or bounded at once.

A face has an entry for each input: -1 or +1 where that is fixed, and 0 where it is free.

A bound works back from a weighted sum of outputs to the inputs. A unit with sum z enters as
c f(z). For any k, that is at least k z plus the least c y - k z over the points (z, y) of the
unit's outline. So the choice of k decides how good the bound is, and never whether it holds.
"""

from collections.abc import Callable, Iterator, Sequence
from math import isqrt
from operator import add
from typing import NamedTuple

from cubecut.proofs.checker.networks.activations import Kinked, Range, Sigmoid, Step
from cubecut.proofs.checker.networks.network import Rows, Scaled, dot

Square = tuple[int, Sequence[int]]
"""q >= 0 and a, for the term -q (a0 + a1 x1 + ..)^2 over the free inputs."""
_SPARE_BITS = 40
_WIDEST_SLOPED = 8
TOUCH_UNIT = 256


class Hints(NamedTuple):
    """Squares to subtract, over 2^shift, and for each first-layer unit where its bound touches it.

    They decide how good a bound is, and never whether it holds.
    """

    shift: int
    squares: Rows
    touches: list[int]


def outputs_at_corners(layers: list[Scaled], face: list[int]) -> Iterator[Range]:
    """For each corner of the face, counting with the first free input as the lowest bit."""
    lowest = [fixed or -1 for fixed in face]
    reading = [i for i, layer in enumerate(layers) if 0 in layer.weights and layer.biases]
    starts = [layer.sums(layer.biases, {0: (lowest, lowest)})[0] for layer in layers]
    rises = [
        {i: [2 * w for w in layers[i].columns[0][j]] for i in reading}
        for j, fixed in enumerate(face)
        if not fixed
    ]

    def visit(starts: list[list[int]], free: int) -> Iterator[Range]:
        values: dict[int, Range] = {}
        for number, (layer, start) in enumerate(zip(layers, starts, strict=True), 1):
            values[number] = layer.activation.values(*layer.sums(start, values))
        yield values[len(layers)]
        for j, rise in enumerate(rises[:free]):
            raised = [list(map(add, z, rise[i])) if i in rise else z for i, z in enumerate(starts)]
            yield from visit(raised, j)

    return visit(starts, len(rises))


class FaceRanges:
    """The range of every unit's sum over a face."""

    def __init__(self, layers: list[Scaled], face: list[int], heartbeat: Callable[[], None]):
        self.layers, self.face = layers, face
        self.free = [j for j, fixed in enumerate(face) if not fixed]
        self.sums: list[Range] = []
        values = {0: ([fixed or -1 for fixed in face], [fixed or 1 for fixed in face])}
        for number, layer in enumerate(layers, 1):
            low, high = map(list, layer.sums(layer.biases, values))
            if any(layer.weights) and number < len(layers):  # it reads a hidden layer
                for unit in range(len(low)):
                    if _may_tighten(layer, low[unit], high[unit]):
                        heartbeat()
                        alone = [int(other == unit) for other in range(len(low))]
                        low[unit] = max(low[unit], self._back(number, alone, None))
                        negated = [-c for c in alone]
                        high[unit] = min(high[unit], -self._back(number, negated, None))
            self.sums.append((low, high))
            values[number] = layer.activation.values(low, high)

    def least(self, weights: list[int], hints: Hints | None = None) -> int:
        """A lower bound on this weighted sum of the outputs, in the last layer's scale."""
        plain = least_sum(weights, self.sums[-1])
        return max(plain, self._back(len(self.layers), weights, hints))

    def _back(self, top: int, weights: list[int], hints: Hints | None) -> int:
        """For the sums of layer `top`. `hints` asks for squares, and adds some of its own."""
        # Only so that k and q, which are rounded, come out well.
        spare = _SPARE_BITS + (self.layers[0].scale.bit_length() if hints else 0)
        on_sums = [c << spare for c in weights]
        on_values: dict[int, list[int]] = {0: [0] * len(self.face)}
        constant, squares = 0, list[Square]()
        for number in range(top, 0, -1):
            layer = self.layers[number - 1]
            if number < top:
                if number not in on_values:
                    continue
                touches = hints.touches if hints and number == 1 else []
                on_sums, offset = self._through(number, on_values[number], touches, squares)
                constant += offset
            constant += dot(on_sums, layer.biases)
            for source, columns in layer.columns.items():
                if columns:
                    more = [dot(on_sums, column) for column in columns]
                    on_values[source] = list(map(add, on_values.get(source, [0] * len(more)), more))
        if hints:
            q = (self.layers[top - 1].scale << spare) >> hints.shift
            squares += [(q, row) for row in hints.squares]
        linear = [constant + dot(on_values[0], self.face), *(on_values[0][j] for j in self.free)]
        return _least_of_quadratic(linear, squares) >> spare

    def _through(
        self, number: int, on_values: list[int], touches: list[int], squares: list[Square]
    ) -> tuple[list[int], int]:
        """From weights on a layer's values to weights on its sums, and a constant.

        With `touches`, concave kinks get parabolas, which join the `squares`.
        """
        layer = self.layers[number - 1]
        activation = layer.activation
        on_sums, constant = [], 0
        for unit, (c, low, high) in enumerate(zip(on_values, *self.sums[number - 1], strict=True)):
            k = c and _chord(layer, c, low, high)
            if touches and isinstance(activation, Kinked) and low < 0 < high:
                row = layer.weights[0][unit]
                z = [layer.biases[unit] + dot(row, self.face), *(row[j] for j in self.free)]
                touch = touches[unit]
                left, right = c * activation.below, c * activation.above
                if (q := (left - right) * TOUCH_UNIT // (4 * isqrt(dot(z, z) * touch**2) + 1)) > 0:
                    # c f(z) is left z or right z, and s z >= k z - q z^2 - (s - k)^2 / 4q.
                    k = (left + right) // 2
                    constant += -max((left - k) ** 2, (right - k) ** 2) // (4 * q)
                    on_sums.append(k)
                    squares.append((q, z))
                    continue
                k = (left + right + (right - left) * touch // TOUCH_UNIT) // 2
            on_sums.append(k)
            if c:
                constant += min([c * y - k * z for z, y in activation.outline(low, high)])
        return on_sums, constant


def least_sum(weights: list[int], values: Range) -> int:
    return sum([c * (a if c > 0 else b) for c, a, b in zip(weights, *values, strict=True)])


def _may_tighten(layer: Scaled, low: int, high: int) -> bool:
    return low < high and (isinstance(layer.activation, Sigmoid) or low <= 0 < high)


def _chord(layer: Scaled, c: int, low: int, high: int) -> int:
    """c times the slope of the chord; 0 for a step, and for a sigmoid that looks like one."""
    activation = layer.activation
    if isinstance(activation, Step) or low == high:
        return 0
    if isinstance(activation, Kinked):
        (_, first), (_, last), *_ = activation.outline(low, high)
    elif (high - low) * activation.stretch > _WIDEST_SLOPED * activation.one:
        return 0
    else:
        (first,), (last,) = activation.values([low], [high])
    return c * (last - first) // (high - low)


def _least_of_quadratic(linear: list[int], squares: list[Square]) -> int:
    """Multiply out, with x0 = 1. Each x_i^2 is 1, and each other product is -1 or +1."""
    if not squares:
        return linear[0] - sum(map(abs, linear[1:]))
    columns = list(zip(*(a for _, a in squares), strict=True))
    least = linear[0]
    for i, column in enumerate(columns):
        weighted = [q * a for (q, _), a in zip(squares, column, strict=True)]
        least -= dot(weighted, column)
        for j in range(i + 1, len(columns)):
            least -= abs((linear[j] if i == 0 else 0) - 2 * dot(weighted, columns[j]))
    return least
