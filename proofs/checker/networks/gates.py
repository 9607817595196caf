"""A list of threshold gates, with its values at corners and its bounds on faces.

On a face each wire lies between a `low` and a `high` bit. A gate's sum is least with the low bit at
each positive weight and the high bit at each negative one, and a step never falls as its sum rises.
So by induction the bits enclose every wire. At a corner, the two are equal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.fields import (
    MalformedCertificate,
    array,
    integer,
    integers,
    within_limit,
)

MAX_GATES, MAX_WIRES = 1 << 21, 1 << 24
MAX_SUM = 1 << 62
"""For the sizes of a gate's weights and bias together, so that no partial sum leaves int64."""
_BITS_AT_ONCE, _TERMS_AT_ONCE = 1 << 26, 1 << 22


class Gate(NamedTuple):
    """Wire j, from 0, has its low bit in row 2j and its high bit in row 2j + 1.

    `rows` has those that make the sum least, and then those that make it largest.
    """

    bias: int
    weights: Array
    rows: Array

    @property
    def wires(self) -> list[int]:
        return [row // 2 for row in self.rows[0].tolist()]


def read_gates(value: object, n: int, heartbeat: Callable[[], None]) -> list[Gate]:
    entries = array(value, "gates")
    within_limit(len(entries), MAX_GATES, "the number of gates")
    wire_count = sum(len(array(entry, "a gate")) // 2 for entry in entries)
    within_limit(wire_count, MAX_WIRES, "the number of the gates' operands")
    gates = []
    for earlier, entry in enumerate(entries, n):
        heartbeat()
        if len(entry) % 2 == 0:
            raise MalformedCertificate("a gate has a bias, and then pairs of a wire and a weight")
        bias, *pairs = integers(entry, "a gate")
        wires = [integer(wire, "a gate's wire", 1, earlier) - 1 for wire in pairs[::2]]
        weights = pairs[1::2]
        within_limit(abs(bias) + sum(map(abs, weights)), MAX_SUM, "the size of a gate's sum")
        least = [2 * wire + (weight < 0) for wire, weight in zip(wires, weights, strict=True)]
        rows = np.array([least, [row ^ 1 for row in least]], np.int64)
        gates.append(Gate(bias, np.array(weights, np.int64), rows))
    return gates


def bounds_on(
    gates: list[Gate], outputs: list[int], faces: Array, heartbeat: Callable[[], None]
) -> tuple[Flags, Flags]:
    """The low and the high bits of the wires `outputs`, with a row for each face."""
    n = faces.shape[1]
    widest = max((gate.rows.size for gate in gates), default=0)
    most = max(min(_BITS_AT_ONCE // (n + len(gates)), _TERMS_AT_ONCE // (widest + 1)), 1)
    found = np.zeros((len(outputs), 2, len(faces)), bool)
    for first in range(0, len(faces), most):
        part = faces[first : first + most].T
        wires = np.zeros((n + len(gates), 2, part.shape[1]), bool)
        wires[:n, 0], wires[:n, 1] = part > 0, part >= 0
        by_row = wires.reshape(-1, part.shape[1])
        for wire, (bias, weights, rows) in enumerate(gates, n):
            heartbeat()
            wires[wire] = weights @ by_row[rows] > -bias
        found[:, :, first : first + most] = wires[outputs]
    return found[:, 0].T, found[:, 1].T
