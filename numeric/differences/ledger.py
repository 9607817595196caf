"""Counts that follow from other counts, so that they need no search of their own."""

from cubecut.exact.network_proofs.errors import Count

Rule = dict[str, int]
"""Says that the sum of these multiples of counts is at most 0."""


def _equation(**multiples: int) -> list[Rule]:
    return [multiples, {name: -multiple for name, multiple in multiples.items()}]


# `both` counts where both are wrong. Where only one is, they differ.
_ALWAYS = [
    *_equation(errors_a=1, fixed=-1, both=-1),
    *_equation(errors_b=1, broken=-1, both=-1),
    *_equation(errors_a=1, fixed=-1, errors_b=-1, broken=1),
    {"fixed": 1, "broken": 1, "differ": -1},
]
# If every answer has a target, two networks that differ are not both right.
_IF_COMPLETE = [{"differ": 1, "fixed": -1, "broken": -1, "both": -1}]
# If there are only two answers besides, they are not both wrong either.
_IF_BINARY = [
    *_equation(differ=1, fixed=-1, broken=-1),
    *_equation(differ=1, errors_b=1, errors_a=-1, broken=-2),
]
_ROUNDS = 8


class Ledger:
    """Proved bounds on the counts of one target, which has `of` inputs."""

    def __init__(self, differ: Count, of: int, *, is_complete: bool, is_binary: bool) -> None:
        self._of, self._rules = of, list(_ALWAYS)
        if is_complete:
            self._rules += _IF_COMPLETE + (_IF_BINARY if is_binary else [])
        names = ("errors_a", "errors_b", "fixed", "broken", "both")
        self._lower = dict.fromkeys(names, 0) | {"differ": differ.lower}
        self._upper = dict.fromkeys(names, of) | {"differ": differ.upper}
        self._settle()

    def __getitem__(self, name: str) -> Count:
        return Count(self._lower[name], self._upper[name], self._of)

    def enter(self, name: str, count: Count) -> None:
        self._lower[name] = max(self._lower[name], count.lower)
        self._upper[name] = min(self._upper[name], count.upper)
        self._settle()

    def _settle(self) -> None:
        for rule in self._rules * _ROUNDS:
            self._apply(rule)

    def _apply(self, rule: Rule) -> None:
        least = {
            name: min(k * self._lower[name], k * self._upper[name]) for name, k in rule.items()
        }
        for name, multiple in rule.items():
            room = least[name] - sum(least.values())  # multiple * count is at most this
            if multiple > 0:
                self._upper[name] = min(self._upper[name], room // multiple)
            else:
                self._lower[name] = max(self._lower[name], -(room // -multiple))
