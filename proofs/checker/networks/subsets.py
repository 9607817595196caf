"""No few hidden units are right by themselves, with the others held at 0 or at constants."""

from collections.abc import Callable, Iterator

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.functions import TooCoarse
from cubecut.proofs.checker.arithmetic.integers import Array, Integers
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
from cubecut.proofs.checker.networks.network import Held, Network

MAX_UNITS_NEEDED, MAX_ENTRIES, MAX_WORK = 256, 1 << 24, 1 << 38
BITS = 30
"""Margins and gains have about so many, so the sum of a margin and 256 gains fits int64."""
_ENTRIES_AT_ONCE = 1 << 17


def too_few(judge: Judge, held: Held | None, k: int, evidence: Json) -> None:
    """Verify that no k or fewer hidden units are right on the domain."""
    kind = tag(evidence, "this evidence", "kind", ["subsets", "layers"])
    record(evidence, "this evidence", ["kind", "corners", "outputs"])
    network, texts = judge.network, array(evidence["corners"], "corners")
    integer(len(texts), "the number of corners", 1, MAX_ENTRIES // sum(network.widths))
    corners = np.array([read_bits(text, network.n, "a corner") for text in texts]) * 2 - 1
    columns = np.array(
        [
            integer(output, "an output", 1, network.widths[-1]) - 1
            for output in array(evidence["outputs"], "outputs", len(texts))
        ]
    )
    if not judge.domain.contains(corners).all():
        raise Rejected("a corner is not in the domain")
    demands = Demands(network, *judge.target.at(corners), None)
    if demands.is_mixed.any() or not demands.is_asked[np.arange(len(texts)), columns].all():
        raise Rejected("a corner asks nothing of its output")
    if kind == "layers":
        _one_in_each_layer(network, demands, columns, k)
    else:
        _no_subset(judge, held, k, corners, demands, columns)


def _one_in_each_layer(network: Network, demands: Demands, columns: Array, k: int) -> None:
    """Without any unit of a layer through which every path leads, the outputs are constant."""
    answers = demands.own_class[:, 0] if demands.has_classes else demands.signs[:, columns[0]]
    is_one_head = demands.has_classes or (columns == columns[0]).all()
    if not is_one_head or len(set(answers.tolist())) < 2:
        raise Rejected("the corners do not show that the answer varies")
    if len(passes := bottlenecks(network)) <= k:
        raise Rejected(f"only {len(passes)} hidden layers lie on every path")


def bottlenecks(network: Network) -> list[int]:
    """The hidden layers that no later layer reads past."""
    return [
        number
        for number in network.hidden
        if all(min(layer.weights) >= number for layer in network.layers[number:])
    ]


def adds_up(network: Network) -> bool:
    """Is each output a sum with one term for each hidden unit?"""
    *earlier, last = network.layers
    if len(network.hidden) != 1 or last.norm or last.products is not None:
        return False
    (number,) = network.hidden
    return number in last.weights and not any(number in layer.weights for layer in earlier)


def _no_subset(
    judge: Judge, held: Held | None, k: int, corners: Array, demands: Demands, columns: Array
) -> None:
    """A margin is that of no unit at all, plus a gain for each unit that is kept."""
    network, heartbeat = judge.network, judge.domain.heartbeat
    if not adds_up(network):
        raise Rejected("the outputs are no sums over one hidden layer")
    (number,) = network.hidden
    rows = np.arange(len(corners))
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

    for subsets in passing_subsets(starts, highs[:, 1:].T, k, spend):
        units = ", ".join(map(str, np.flatnonzero(subsets[0]) + 1)) or "none"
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
