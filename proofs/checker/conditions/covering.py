"""An exhaustive search for k rows of a list that meet the needs. A row may be repeated.

A *state* is what is still needed, and the number of rows still to choose. The search drops a row
only once it has shown that no cover of the state, from the whole list, contains it. That stays true
in the states below. It is also true of the row's image under a symmetry that keeps the needs.

Any weights of at least 0 on the demands give a bound. A row's *gain* is the weight of the open
demands that it passes, and the gains of a cover add up to at least the weight of what is needed.
"""

from collections.abc import Generator, Sequence

import numpy as np
from numpy.typing import NDArray

from cubecut.proofs.checker.conditions.listing import Flags, Integers
from cubecut.proofs.checker.fields import Rejected, within_limit

MAX_WEIGHT = 2**32
"""With fewer than 2^20 demands, each needed at most 32 times, no sum reaches 2^63."""
MAX_STATES, MAX_WORDS = 10**8, 2 * 10**6
_MOST_ENTRIES_OF_SYMMETRIES, _MOST_SYMMETRIES = 10**7, 50_000
_WORDS_AT_ONCE = 1 << 17
_FEW_BRANCHES = 4
Bits = NDArray[np.uint64]
Maps = NDArray[np.int32]
Cover = list[int] | None


class Search:
    """A set of demands is held in 64-bit words, each of which has demands of one weight only."""

    def __init__(
        self,
        passes: Flags,
        needs: Sequence[int],
        weights: Sequence[int],
        symmetries: Sequence[Sequence[int]],
    ) -> None:
        self._passes, self._needs = passes, np.array(needs, np.int64)
        self._places, self._word_weights = _layout(weights)
        words = len(self._word_weights) * len(passes)
        within_limit(words, MAX_WORDS, "the number of words in the list")
        self._rows = np.ascontiguousarray(self._packed(passes).T)
        self._numbers = {row: number for number, row in enumerate(_keys(passes))}
        self._generators = np.array(symmetries, np.int32).reshape(len(symmetries), len(needs))
        for symmetry in self._generators:
            self._require_symmetry(symmetry)
        self._states = 0

    def cover(self, k: int) -> Generator[None, None, Cover]:
        """The numbers of k rows, for k of at least 1. None if there is no cover."""
        if not len(self._passes) or self._needs.max(initial=0) > k:
            return None
        layers = self._packed(self._needs > np.arange(k)[:, None])
        return (yield from self._below(layers, np.arange(len(self._passes)), self._rows, None))

    def _below(
        self, layers: Bits, numbers: Integers, rows: Bits, maps: Maps | None
    ) -> Generator[None, None, Cover]:
        """There is a layer for each row to choose. Layer j has what is needed more than j times.

        The columns of `rows` are those not yet dropped. `maps` is None at the start.
        """
        self._states += 1
        within_limit(self._states, MAX_STATES, "the number of states of the search")
        yield
        k = len(layers)
        if not layers[0].any():
            return [int(numbers[0])] * k
        needed = int(np.bitwise_count(layers).sum(axis=0, dtype=np.int64) @ self._word_weights)
        gains = self._word_weights @ np.bitwise_count(rows & layers[0][:, None])
        if layers[-1].any():  # every row must pass these
            gains[(layers[-1][:, None] & ~rows).any(axis=0)] = -1
        best = int(gains.max())
        if k * best < needed or best < 0:
            return None
        useful = np.flatnonzero(gains >= max(needed - (k - 1) * best, 0))
        numbers, rows, gains = numbers[useful], rows.take(useful, axis=1), gains[useful]
        if k == 1:
            return [int(numbers[0])]
        branches = np.flatnonzero(k * gains >= needed)  # some row gains at least the mean
        if k == 2:
            return (yield from _pair(layers, numbers, rows, branches))
        if len(branches) > _FEW_BRANCHES:
            branches = min(branches, self._for_rarest_demand(layers[0], numbers), key=len)
        maps = self._keeping(layers, _products(self._generators) if maps is None else maps)
        is_left = np.ones(len(numbers), bool)
        for i in branches[np.argsort(-gains[branches], kind="stable")].tolist():
            if not is_left[i]:
                continue
            best, gain = int(gains[is_left].max()), int(gains[i])
            left = np.flatnonzero(is_left & (gains >= needed - gain - (k - 2) * best))
            if len(left):
                rest = layers[:-1] & ~rows[:, i] | layers[1:]
                found = yield from self._below(rest, numbers[left], rows.take(left, axis=1), maps)
                if found is not None:
                    return [int(numbers[i]), *found]
            is_left[i] = False
            if len(maps) > 1:
                images = set(_keys(self._passes[numbers[i]][maps]))
                is_left[np.isin(numbers, [self._numbers[image] for image in images])] = False
        return None

    def _for_rarest_demand(self, is_open: Bits, numbers: Integers) -> Integers:
        """The places of the rows that pass one open demand. A cover has one of them."""
        passes = self._passes[numbers]
        counts = np.where(self._unpacked(is_open), passes.sum(axis=0, dtype=np.int32), 2**30)
        return np.flatnonzero(passes[:, counts.argmin()])

    def _keeping(self, layers: Bits, maps: Maps) -> Maps:
        if len(maps) == 1:
            return maps
        needs = self._unpacked(layers).sum(axis=0, dtype=np.uint8)
        kept: Maps = maps[(needs[maps] == needs).all(axis=1)]
        return kept

    def _require_symmetry(self, symmetry: Maps) -> None:
        if sorted(symmetry.tolist()) != list(range(len(self._needs))):
            raise Rejected("a symmetry is no permutation of the demands")
        if set(_keys(self._passes[:, symmetry])) != self._numbers.keys():
            raise Rejected("a symmetry does not map the list of planes to itself")

    def _packed(self, flags: Flags) -> Bits:
        spread = np.zeros((len(flags), 64 * len(self._word_weights)), bool)
        spread[:, self._places] = flags
        return np.packbits(spread, axis=1).view(np.uint64)

    def _unpacked(self, words: Bits) -> NDArray[np.uint8]:
        return np.unpackbits(words.view(np.uint8), axis=-1)[..., self._places]


def _layout(weights: Sequence[int]) -> tuple[Integers, Integers]:
    """The bit of each demand, and the weight of each word."""
    places = np.zeros(len(weights), np.int64)
    word_weights: list[int] = []
    for weight in sorted(set(weights)):
        demands = np.flatnonzero(np.array(weights) == weight)
        places[demands] = 64 * len(word_weights) + np.arange(len(demands))
        word_weights += [weight] * -(-len(demands) // 64)
    return places, np.array(word_weights or [0], np.int64)


def _keys(flags: Flags) -> list[bytes]:
    packed = np.packbits(flags, axis=1)
    data, width = packed.tobytes(), packed.shape[1]
    return [data[row * width : (row + 1) * width] for row in range(len(flags))]


def _products(generators: Maps) -> Maps:
    """The group that they generate, or a part of it if it is large. Any part is sound."""
    demands = generators.shape[1]
    most = min(_MOST_SYMMETRIES, _MOST_ENTRIES_OF_SYMMETRIES // (demands + 1))
    found = [np.arange(demands, dtype=np.int32)]
    known = {found[0].tobytes()}
    for element in found:
        for product in element.take(generators):
            if len(found) < most and (key := product.tobytes()) not in known:
                known.add(key)
                found.append(product)
    return np.array(found)


def _pair(
    layers: Bits, numbers: Integers, rows: Bits, firsts: Integers
) -> Generator[None, None, Cover]:
    """The last two rows, many pairs at a time. Each row passes all that is needed twice."""
    missed = layers[0][:, None] & ~rows
    step = _WORDS_AT_ONCE // rows.size + 1
    for start in range(0, len(firsts), step):
        block = firsts[start : start + step]
        both_miss = np.bitwise_or.reduce(missed[:, block, None] & missed[:, None, :])
        if not both_miss.all():
            i, j = np.argwhere(both_miss == 0)[0]
            return [int(numbers[block[i]]), int(numbers[j])]
        if start:
            yield
    return None
