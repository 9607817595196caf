"""None of some sets of parts is right by itself, with the others held at 0 or at constants."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.functions import TooCoarse
from cubecut.proofs.checker.arithmetic.integers import Array, Flags, Integers
from cubecut.proofs.checker.fields import (
    Json,
    Rejected,
    array,
    integer,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.domain import read_bits
from cubecut.proofs.checker.networks.evaluation import enclosed, inputs_on, values_at
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import Held, Network, Part
from cubecut.proofs.checker.networks.rulings import ruled

MAX_UNITS_NEEDED, MAX_ENTRIES, MAX_WORK = 256, 1 << 24, 1 << 38
MAX_SETS = 1 << 16
BITS = 30
"""Margins and gains have about so many, so the sum of a margin and 256 gains fits int64."""
_ENTRIES_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Sets:
    """All sets of at `most` so many parts, `but` that one.

    If some parts are `needed`, only the sets that lack one or more of those.
    """

    most: int
    but: frozenset[Part] | None = None
    needed: tuple[Part, ...] = ()

    def searched(self, parts: int) -> int:
        """How many sets `among` goes through."""
        return sum(comb(parts, size) for size in range(self.most + 1))

    def among(self, parts: list[Part]) -> Iterator[frozenset[Part]]:
        """By size, and then in lexicographic order."""
        for size in range(self.most + 1):
            for each in map(frozenset, combinations(parts, size)):
                if each != self.but and not (self.needed and each.issuperset(self.needed)):
                    yield each


def none_is_right(judge: Judge, held: Held | None, sets: Sets, evidence: Json) -> None:
    """Verify that each of these sets is wrong somewhere on the domain."""
    kind = tag(evidence, "this evidence", "kind", ["subsets", "layers", "each"])
    record(evidence, "this evidence", ["kind", "corners", *([] if kind == "each" else ["outputs"])])
    network, texts = judge.network, array(evidence["corners"], "corners")
    integer(len(texts), "the number of corners", 1, MAX_ENTRIES // sum(network.widths))
    corners = np.array([read_bits(text, network.n, "a corner") for text in texts]) * 2 - 1
    if not judge.domain.contains(corners).all():
        raise Rejected("a corner is not in the domain")
    if kind == "each":
        return _each_at_its_corner(judge, held, sets, corners)
    columns = np.array(
        [
            integer(output, "an output", 1, network.widths[-1]) - 1
            for output in array(evidence["outputs"], "outputs", len(texts))
        ]
    )
    demands = Demands(network, *judge.target.at(corners), None)
    if demands.is_mixed.any() or not demands.is_asked[np.arange(len(texts)), columns].all():
        raise Rejected("a corner asks nothing of its output")
    if kind == "layers":
        return _one_in_each_layer(network, demands, columns, sets.most)
    return _no_subset(judge, held, sets, corners, demands, columns)


def _each_at_its_corner(judge: Judge, held: Held | None, sets: Sets, corners: Array) -> None:
    """For any network. The corners stand in the order of the sets."""
    parts = judge.network.parts
    within_limit(sets.searched(len(parts)), MAX_SETS, "the number of sets")
    within_limit(len(corners) * judge.network.size, MAX_WORK >> 6, "the work of this proof")
    every = list(sets.among(parts))
    if len(every) != len(corners):
        raise Rejected(f"there are {len(every)} sets, and {len(corners)} corners for them")
    waiting = np.arange(len(every))
    for bits in judge.bits:
        with suppress(TooCoarse):
            fails = _fail(judge, held, [every[row] for row in waiting], corners[waiting], bits)
            waiting = waiting[~fails]
        if not len(waiting):
            return
    raise Rejected(f"set {waiting[0] + 1} is not shown to be wrong at its corner")


def _fail(
    judge: Judge, held: Held | None, sets: list[frozenset[Part]], corners: Array, bits: int
) -> Flags:
    """One pass, in which each row keeps the values of its own set."""
    network = judge.network
    values = [inputs_on(corners, network.inputs, bits)]
    for number, layer in enumerate(judge.layers(bits), 1):
        judge.domain.heartbeat()
        own = layer.activation.at(layer.sums(values))
        if owners := network.owners.get(number):
            is_kept = np.array([[part in each for part in owners] for each in sets], np.int64)
            own = own.signed(is_kept)
            if held:
                constants = held.values[number] * Integers.of(1 - is_kept)
                own += Enclosure.of(constants, held.denominator, bits)
        values.append(own)
    demands = Demands(network, *judge.target.at(corners), None)
    _, fails = ruled(demands.margins(values[-1]), demands, demands.places)
    return np.asarray((fails & ~demands.is_mixed.any(axis=1, keepdims=True)).any(axis=1))


def _one_in_each_layer(network: Network, demands: Demands, columns: Array, k: int) -> None:
    """Without any part of a layer through which every path leads, the outputs are constant."""
    answers = demands.own_class[:, 0] if demands.has_classes else demands.signs[:, columns[0]]
    is_one_head = demands.has_classes or (columns == columns[0]).all()
    if not is_one_head or len(set(answers.tolist())) < 2:
        raise Rejected("the corners do not show that the answer varies")
    if len(passes := bottlenecks(network)) <= k:
        raise Rejected(f"only {len(passes)} hidden layers lie on every path")


def bottlenecks(network: Network) -> set[tuple[bool, int]]:
    """The layers of heads (True) or of units that have all of some layer which none reads past."""
    return {
        (network.layers[number - 1].is_auxiliary, part[0])
        for number, owners in network.owners.items()
        if all(min(layer.weights) >= number for layer in network.layers[number:])
        for part in owners[:1]
    }


def adds_up(network: Network) -> bool:
    """Is each output a sum with one term for each hidden unit?"""
    *earlier, last = network.layers
    if len(network.hidden) != 1 or last.norm or last.products is not None:
        return False
    if network.heads or network.has_tied_units:
        return False
    (number,) = network.hidden
    return number in last.weights and not any(number in layer.weights for layer in earlier)


def _no_subset(
    judge: Judge, held: Held | None, sets: Sets, corners: Array, demands: Demands, columns: Array
) -> None:
    """A margin is that of no unit at all, plus a gain for each unit that is kept."""
    network, heartbeat = judge.network, judge.domain.heartbeat
    if not adds_up(network):
        raise Rejected("the outputs are no sums over one hidden layer")
    (number,) = network.hidden
    rows, k = np.arange(len(corners)), sets.most
    within_limit(k, MAX_UNITS_NEEDED, "the size of a set")
    # For each unit and corner: its gain, and the best sums of 0 to k units from there on.
    within_limit((k + 2) * (network.widths[number] + 1) * len(rows), MAX_ENTRIES, "the table")
    layers, inputs = judge.layers(BITS), inputs_on(corners, network.inputs, BITS)
    without_units = enclosed(network.only([], held), BITS, None, heartbeat)
    try:
        values = values_at(layers, inputs, heartbeat)
        outputs = values_at(without_units, inputs, heartbeat)[-1]
    except TooCoarse:
        raise Rejected("a value cannot be enclosed") from None
    hidden, sums = values[number], layers[number - 1].sums(values)
    if held:
        hidden -= Enclosure.of(held.values[number], held.denominator, BITS)
    forms = Enclosure.of(Integers.of(demands.forms_in_rows(columns)), 1, BITS)
    gains = (forms @ layers[-1].weights[number].transposed) * hidden
    margins = demands.margins(outputs)[rows, columns][:, None]
    highs = joined([margins, gains], 1).narrow.high.array.astype(np.int64)
    # Rounding must not blur a missing bias, or a ReLU that is off.
    is_zero = (margins.low.array == 0) & (margins.high.array == 0)
    gains_nothing_if_off = network.layers[number - 1].activation == "relu" and not held
    is_off = (sums.high.array <= 0) & gains_nothing_if_off
    highs[np.hstack([is_zero, is_off])] = 0
    # These are whole numbers of one unit, so a margin above 0 is at least 1.
    starts = highs[:, 0] - demands.is_strict[rows, columns]
    work = 0

    def spend(amount: int) -> None:
        nonlocal work
        work += amount
        within_limit(work, MAX_WORK, "the work of this proof")
        heartbeat()

    for missing in sets.needed or [None]:
        pool = [part for part in network.parts if part != missing]
        gains_of_pool = highs[:, [part[1] for part in pool]].T
        for subsets in passing_subsets(starts, gains_of_pool, k, spend):
            for is_chosen in subsets:
                chosen = [pool[place] for place in np.flatnonzero(is_chosen)]
                if frozenset(chosen) != sets.but:
                    units = ", ".join(str(part[1]) for part in chosen) or "none"
                    raise Rejected(f"these corners do not rule out the units {units}")


def passing_subsets(
    starts: Array, gains: Array, k: int, spend: Callable[[int], None]
) -> Iterator[Array]:
    """Batches of all sets of at most k rows of `gains` that bring every start to 0 or above.

    The units are decided in turn, the strongest first. A choice is given up once even the best of
    the remaining units, as many as it has room for, would leave some start below 0.
    """
    order = np.argsort(-abs(gains).max(axis=1), kind="stable")
    gains = gains[order]
    row_size = len(starts) + len(gains) // 8  # its sums, and its flags of one byte each
    most = max(_ENTRIES_AT_ONCE // row_size, 1)
    # best[unit, room] is the most that so many of the units from there on add to each start.
    best = np.zeros((len(gains) + 1, k + 1, len(starts)), np.int64)
    for unit in reversed(range(len(gains))):
        best[unit, 1:] = np.maximum(best[unit + 1, 1:], best[unit + 1, :-1] + gains[unit])
    waiting = [(0, starts[None], np.array([k]), np.zeros((1, len(gains)), bool))]
    while waiting:
        unit, sums, room, chosen = waiting.pop()
        spend(sums.size + chosen.size // 8)
        may_pass = (sums + best[unit, room] >= 0).all(axis=1)
        sums, room, chosen = sums[may_pass], room[may_pass], chosen[may_pass]
        is_whole = (room == 0) | (unit == len(gains))
        if is_whole.any():
            yield chosen[is_whole][:, np.argsort(order)]
        rest = np.flatnonzero(~is_whole)
        for part in (rest[first : first + most] for first in range(0, len(rest), most)):
            with_it = chosen[part] | (np.arange(len(gains)) == unit)
            both = np.vstack([sums[part], sums[part] + gains[unit]])
            rooms = np.concatenate([room[part], room[part] - 1])
            waiting.append((unit + 1, both, rooms, np.vstack([chosen[part], with_it])))
