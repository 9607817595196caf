"""Holds a network against its target, at corners and over faces.

It starts with few bits, which is fast, and turns to more where those leave a margin in doubt. The
last try has enough bits to round nothing, so it decides ties, unless a value is irrational.
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.functions import MAX_CURVE_BITS, TooCoarse
from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.networks.activations import Kinked, Sigmoid
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.evaluation import Noise, enclosed, inputs_on, values_at
from cubecut.proofs.checker.networks.faces import FaceBounds
from cubecut.proofs.checker.networks.network import MAX_SCALE_BITS, Network
from cubecut.proofs.checker.networks.squares import Hints, least_with_squares
from cubecut.proofs.checker.networks.target import Target

BITS = (22, 30, 64, MAX_CURVE_BITS)
_VALUES_AT_ONCE, _PRODUCTS_AT_ONCE, _KNOTS = 1 << 17, 1 << 28, 16
_FEW_VALUES, _ROOM = 1 << 10, 4


@dataclass
class Rulings:
    """For each corner or face, and each margin: does it hold for certain, or fail for certain?

    `margin` is a lower bound on all that hold; None if none was asked for.
    """

    holds: Flags
    fails: Flags
    margin: Fraction | None = None


Attempt = Callable[[Array, Demands, Array, int], Enclosure]
"""From corners or faces, their demands, some columns of those, and the bits, to the margins."""


class Judge:
    """With `noise`, all that it finds holds however far the sums are off within that."""

    def __init__(
        self, network: Network, target: Target, domain: Domain, noise: Noise | None = None
    ) -> None:
        target.require_fits(network)
        self.network, self.target, self.domain = network, target, domain
        self.layers = cache(lambda bits: enclosed(network, bits, noise, domain.heartbeat))
        self.is_noisy = any(each is not None for each in noise or ())
        enough = _bits_to_round_nothing(network)
        self.bits = BITS[:2] if self.is_noisy else (*(b for b in BITS if b < enough), enough)

    def within(self, form: Array, least: int | None, most: int | None) -> "Judge":
        """For the part of the domain that meets one more condition."""
        narrower = copy(self)
        narrower.domain = self.domain.within(form, least, most)
        return narrower

    def targets_on(self, faces: Array) -> tuple[Flags, Flags]:
        """May each be 1, and may it be 0? A face that misses the domain has none."""
        ones, zeros = self.target.on(self.domain, faces)
        may_meet = self.domain.may_meet(faces)[:, None]
        return ones & may_meet, zeros & may_meet

    def at(self, corners: Array, output: int | None = None) -> Rulings:
        """For corners of the domain. With an `output`, from 0, only its targets count."""
        values = sum(self.network.widths)
        is_small = len(corners) * values <= _FEW_VALUES  # then more bits cost nothing
        tries = self.bits[min(2, len(self.bits) - 1) :] if is_small else self.bits
        cost = max(*self.network.widths, self.network.products // 4)
        room = 0 if self.is_noisy else _ROOM
        return self._ruled(corners, self.target.at(corners), output, self._at, tries, cost, room)

    def over(self, faces: Array, output: int | None = None, hints: Hints | None = None) -> Rulings:
        """By bounds. `hints` are for a single face."""

        def attempt(faces: Array, demands: Demands, columns: Array, bits: int) -> Enclosure:
            bounds = FaceBounds(self.layers(bits), self.domain, faces, self.network.inputs)
            forms = demands.forms(columns)
            found = bounds.of_outputs(forms)
            if hints:
                found = _raised(found, [least_with_squares(bounds, f, hints) for f in forms[0]])
            return found + demands.constants(columns, bits)

        widths = self.network.widths
        tightened = widths[1 if len(self.domain.forms) else 2 : -1]
        forms = max([*tightened, widths[-1] if output is None else 1, 3])
        has_knots = any(isinstance(layer.operation, Sigmoid) for layer in self.network.layers)
        cost = max(widths) * max(forms, _KNOTS if has_knots else 1)
        return self._ruled(faces, self.targets_on(faces), output, attempt, self.bits, cost, 0)

    def _at(self, corners: Array, demands: Demands, columns: Array, bits: int) -> Enclosure:
        inputs = inputs_on(corners, self.network.inputs, bits)
        outputs = values_at(self.layers(bits), inputs, self.domain.heartbeat)[-1]
        return demands.margins(outputs)[:, columns]

    def _ruled(
        self,
        places: Array,
        targets: tuple[Flags, Flags],
        output: int | None,
        attempt: Attempt,
        tries: tuple[int, ...],
        cost: int,
        room: int,
    ) -> Rulings:
        """A margin is taken early only if it is `room` times its own uncertainty."""
        every = Demands(self.network, *targets, output)
        found = Rulings(~every.is_asked, np.zeros_like(every.is_asked))
        is_open = np.asarray(every.is_asked.any(axis=1) & ~every.is_mixed.any(axis=1))
        for bits in tries:
            for rows in self._batches(np.flatnonzero(is_open), cost, bits):
                demands = Demands(self.network, targets[0][rows], targets[1][rows], output)
                columns = np.flatnonzero(demands.is_asked.any(axis=0))
                try:
                    margins = attempt(places[rows], demands, columns, bits)
                except TooCoarse:
                    continue
                needed = 0 if bits == tries[-1] else room
                is_open[rows] = _record(found, rows, columns, demands, margins, needed)
        return found

    def _batches(self, rows: Array, cost: int, bits: int) -> Iterator[Array]:
        """Small enough for the cache, and for the heartbeat."""
        products = self.network.size * cost // max(self.network.widths) * (bits // BITS[0]) ** 2
        values = cost * max(bits // BITS[0], 1)
        size = max(min(_VALUES_AT_ONCE // values, _PRODUCTS_AT_ONCE // max(products, 1)), 1)
        return (rows[first : first + size] for first in range(0, len(rows), size))


def _record(
    found: Rulings, rows: Array, columns: Array, demands: Demands, margins: Enclosure, room: int
) -> Flags:
    """Note the rows that these margins settle, and tell which remain open."""
    low, high = margins.low.array, margins.high.array
    is_asked, is_strict = demands.is_asked[:, columns], demands.is_strict[:, columns]
    holds = ~is_asked | (low > 0) | ((low == 0) & ~is_strict)
    fails = is_asked & ((high < 0) | ((high == 0) & is_strict))
    is_tight = ~is_asked | (low >= margins.radius.times(room).array)
    is_settled = ((holds & is_tight) | fails).all(axis=1)
    # A later try sees only the columns that its own batch asks for, so the others must stay true.
    is_final = is_settled[:, None] | (room == 0)
    found.holds[np.ix_(rows, columns)] = ~is_asked | (holds & is_final)
    found.fails[np.ix_(rows, columns)] = fails
    counted = low[is_asked & holds & is_final]
    if counted.size:
        least = int(counted.min()) * margins.unit
        found.margin = least if found.margin is None else min(found.margin, least)
    return np.asarray(~is_settled)


def _raised(ranges: Enclosure, bounds: list[Enclosure | None]) -> Enclosure:
    """One face's ranges, with other lower bounds where those are better."""
    known = [bound for bound in bounds if bound is not None]
    if len(known) < len(bounds):
        return ranges
    return joined([ranges.lower.at_least(joined(known, 1)), ranges.upper], 0).hull(0)[None]


def _bits_to_round_nothing(network: Network) -> int:
    """Twice what any exact value needs, so that a bound, too, errs by less than one part."""
    bits, is_rational = 32, True
    for layer in network.layers:
        sizes = [layer.biases.bound, *(matrix.bound for matrix in layer.weights.values())]
        bits += (max(sizes) * layer.denominator * max(network.widths)).bit_length() + 2
        if isinstance(layer.operation, Kinked):
            bits += sum(part.bit_length() for part in layer.operation.leak.as_integer_ratio())
        if layer.products is not None or layer.activation == "square":
            bits = min(2 * bits + layer.width.bit_length(), MAX_SCALE_BITS)
        is_rational = is_rational and not layer.norm and layer.operation.scale(1) is not None
    enough = min(2 * bits, 4 * MAX_SCALE_BITS)
    return enough if is_rational else max(enough, MAX_CURVE_BITS)
