"""Circuits by dropping parts one after another, for a network of any shape."""

from collections.abc import Callable

import numpy as np

from cubecut.exact.network_proofs.circuits.trials import Trials
from cubecut.exact.networks.parts import Part

Test = Callable[[list[Part]], bool]
_GUESSES, _PATIENCE = 12, 40


def thin_out(trials: Trials) -> None:
    """Known corners guide it while they soon become enough, and after that the prover does."""
    for _ in range(_GUESSES):
        strongest = _shortest_start(trials.best, trials.may_suffice)
        if trials.suffice(_thinned(strongest, trials.may_suffice)):
            return
        if trials.budget.spent > trials.budget.limit / 3:
            break
    _thinned(_shortest_start(trials.best, trials.suffice), trials.suffice)


def try_other_orders(trials: Trials) -> None:
    """Each round adds some parts to the best circuit, and drops parts in a random order."""
    random, every, rounds_without_gain = np.random.default_rng(0), trials.by_strength, 0
    while rounds_without_gain < _PATIENCE and 0 < len(trials.best) < len(every):
        best = trials.best
        pool = list(dict.fromkeys([*best, *every[: random.integers(len(best), len(every) + 1)]]))
        shuffled = [pool[i] for i in random.permutation(len(pool))]
        if trials.may_suffice(shuffled):
            trials.suffice(_thinned(shuffled, trials.may_suffice))
        rounds_without_gain = rounds_without_gain + 1 if trials.best is best else 0


def _shortest_start(parts: list[Part], suffice: Test) -> list[Part]:
    size = 0
    while size < len(parts) and not suffice(parts[:size]):
        size += 1 + size // 4
    return parts[:size]


def _thinned(parts: list[Part], suffice: Test) -> list[Part]:
    """From the last one back, until none can go. While they can, ever more go at once."""
    waiting, needed, stride = parts, list[Part](), 1
    while waiting:
        if suffice(waiting[:-stride] + needed):
            waiting, stride = waiting[:-stride], 2 * stride
        elif stride > 1:
            stride = 1
        else:
            waiting, needed = waiting[:-1], [waiting[-1], *needed]
    return needed if len(needed) == len(parts) else _thinned(needed, suffice)
