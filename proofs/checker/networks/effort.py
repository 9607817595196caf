"""How many bits the judge tries, and how much it takes at once.

These choices decide how fast it is, and how often it is left in doubt. None can make a ruling
false, so they are tuned and not derived.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cubecut.proofs.checker.arithmetic.blocks import as_slice
from cubecut.proofs.checker.arithmetic.functions import MAX_CURVE_BITS
from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.networks.activations import Kinked, Sigmoid
from cubecut.proofs.checker.networks.network import MAX_SCALE_BITS, Network

POOLED_BITS = (23, 27, 46, 54)
"""For many corners. A product of two such numbers, or of their halves, leaves room for a sum: of
2^7 terms in a double with 23 or 46, and of 2^8 in int64 with 27 or 54."""
_QUICK_BITS = (22, 30)
"""With 22, a sum of 2^9 products fits the 53 bits of a double. With 30, a product fits int64."""
_SLOW_BITS = (64, MAX_CURVE_BITS)
_VALUES_AT_ONCE = 1 << 17  # for the cache
_PRODUCTS_AT_ONCE = 1 << 28  # for the heartbeat
_FEW_VALUES = 1 << 10  # for so few, more bits cost nothing
_VALUES_FOR_A_SIGMOID, _VALUES_FOR_A_KINK = 16, 3  # in a strip
_ROOM = 4
_FEWEST_POOLED, _MOST_POOLED = 256, 1 << 13
_FOR_A_SUM = 100  # rounding a sum costs about so many multiplications
Rows = Array | slice


@dataclass(frozen=True)
class Effort:
    """The bits of each try, and the values that one corner or face holds at a time.

    Before the last try, a margin is taken only if it is `room` times its own uncertainty. So the
    margin that is stated is near the true one.
    """

    tries: tuple[int, ...]
    values: int
    room: int

    def batches(self, network: Network, bits: int, is_open: Flags) -> Iterator[Rows]:
        """The open rows. The caller closes those that it settles, before it takes the next.

        A pooled try is given up once it leaves most of a batch open, since later tries follow.
        """
        waiting, size = np.flatnonzero(is_open), self._batch_size(network, bits)
        for first in range(0, len(waiting), size):
            rows = waiting[first : first + size]
            yield as_slice(rows)
            if bits in POOLED_BITS[:-1] and 2 * is_open[rows].sum() > len(rows):
                return

    def _batch_size(self, network: Network, bits: int) -> int:
        if bits in POOLED_BITS:
            # Each layer takes many calls, which only a larger batch repays.
            most = 6 if bits < POOLED_BITS[2] else 3  # long numbers are also held in halves
            values = _VALUES_AT_ONCE * min(max(len(network.layers) // 2, 1), most)
            for_the_cache = max(values // max(network.widths[1:]), _FEWEST_POOLED)
            return min(for_the_cache, _MOST_POOLED, 8 * _PRODUCTS_AT_ONCE // network.size)
        words = bits // _QUICK_BITS[0]
        products = network.size * self.values // max(network.widths) * words**2
        for_the_cache = _VALUES_AT_ONCE // (self.values * max(words, 1))
        for_the_heartbeat = _PRODUCTS_AT_ONCE // max(products, 1)
        return max(min(for_the_cache, for_the_heartbeat), 1)


class Planner:
    def __init__(self, network: Network, is_noisy: bool) -> None:
        self.network, self.is_noisy = network, is_noisy
        if is_noisy:  # the noise outweighs what more bits would gain
            self.tries: tuple[int, ...] = _QUICK_BITS
            self.room = 0
        else:
            enough = _bits_to_round_nothing(network)
            self.tries = (*(bits for bits in _QUICK_BITS + _SLOW_BITS if bits < enough), enough)
            self.room = _ROOM

    def at(self, corners: int) -> Effort:
        network, tries = self.network, self.tries
        if corners * sum(network.widths) <= _FEW_VALUES:
            tries = tries[len(_QUICK_BITS) :] or tries[-1:]
        elif not self.is_noisy:
            tries = (*POOLED_BITS, *tries[1:])
        return Effort(tries, max(*network.widths, network.products // 4), self.room)

    def over(self, has_conditions: bool, is_one_output: bool) -> Effort:
        """A face holds a row of values for each form that it bounds, or each point of a strip."""
        widths = self.network.widths
        tightened = widths[1:-1] if has_conditions else widths[2:-1]
        outputs = 1 if is_one_output else widths[-1]
        has_sigmoids = any(isinstance(layer.operation, Sigmoid) for layer in self.network.layers)
        points = _VALUES_FOR_A_SIGMOID if has_sigmoids else _VALUES_FOR_A_KINK
        return Effort(self.tries, max(widths) * max(*tightened, outputs, points), room=0)


def cost_of_sums(used: Iterable[Flags]) -> int:
    """For weights that are used in these places, in multiplications at one corner."""
    return sum(_FOR_A_SUM * each.shape[1] + min(3 * int(each.sum()), each.size) for each in used)


def is_rational(network: Network) -> bool:
    """Are all its values fractions?"""
    return not any(layer.norm or layer.operation.scale(1) is None for layer in network.layers)


def _bits_to_round_nothing(network: Network) -> int:
    """Twice what any exact value needs, so that a bound, too, errs by less than one part."""
    bits = 32  # for the inputs, with some to spare
    for layer in network.layers:
        largest = max(layer.biases.bound, *(matrix.bound for matrix in layer.weights.values()))
        growth = largest * layer.denominator * max(network.widths)
        bits += growth.bit_length() + 2
        if isinstance(layer.operation, Kinked):
            bits += sum(part.bit_length() for part in layer.operation.leak.as_integer_ratio())
        if layer.products is not None or layer.activation == "square":
            bits = min(2 * bits + layer.width.bit_length(), MAX_SCALE_BITS)
    enough = min(2 * bits, 4 * MAX_SCALE_BITS)
    return enough if is_rational(network) else max(enough, MAX_CURVE_BITS)
