"""Targets of networks: one function or several, on a cube that may be too large to list."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains import Cube
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.game import WeightedGame
from cubecut.exact.notation.expressions import StatedGame, TooWide, read_game
from cubecut.exact.notation.functions import FunctionLike, boolean_function, function_without_gaps
from cubecut.exact.notation.games import is_game
from cubecut.exact.notation.words import input_number
from cubecut.exact.targets.alignment import joined
from cubecut.exact.targets.gates import Gates, Sum
from cubecut.exact.targets.target import Rule, Target
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, brief, naming, require_integer

TargetLike = FunctionLike | Target | Sequence[FunctionLike | Target]
_LONGEST_NAME = 60


def target_of(source: TargetLike, n: int | None = None) -> Target:
    """A list, or a column of y, gives one output each. Numbered inputs may go past x20.

    >>> target_of(["P12", "x3 & x37"], n=40).positions
    (0, 1, 2, 36)
    """
    n = None if n is None else require_integer("n", n, 1)
    parts: Any = source
    if isinstance(source, tuple) and len(source) == 2 and not isinstance(source[0], str):
        parts = [(source[0], column) for column in output_columns(source[1])]
    elif isinstance(source, str) or not isinstance(source, Sequence):
        parts = [source]
    if not parts:
        raise BadInput("there is no target")
    target = joined([_one(part, n) for part in parts])
    return target.with_inputs(n)


def output_columns(y: object) -> list[NDArray[Any]]:
    try:
        array = np.asarray(y)
    except ValueError:
        raise BadInput("y must be a regular array") from None
    return list(array.T) if array.ndim == 2 else [array]


def _one(source: FunctionLike | Target, n: int | None) -> Target:
    if isinstance(source, Target):
        return source
    if isinstance(source, str) and (wide := wide_game(source)):
        return wide
    is_table = isinstance(source, str) and source.strip().lower().startswith(("0x", "0b"))
    needs_n = is_table or (callable(source) and not isinstance(source, BooleanFunction))
    needs_n &= not hasattr(source, "free_symbols")
    if needs_n and n is not None and n > cube.MAX_INPUTS:
        raise BadInput(
            f"{'a truth table' if is_table else 'a callable'} has at most {cube.MAX_INPUTS} "
            f"inputs; among {n}, give a name or an expression, such as P123 or x3 & x37"
        )
    try:
        return Target.of(boolean_function(source, n=n if needs_n else None))
    except TooWide:
        if not isinstance(source, str):
            raise
    function = function_without_gaps(source)
    numbers = [input_number(name) or 0 for name in function.input_names]
    positions = tuple(number - min(1, *numbers) for number in numbers)
    return Target(Cube(positions[-1] + 1), positions, (function,))


def wide_game(text: str) -> Target | None:
    """A majority, or voting games and inequalities, with too many inputs for a table."""
    text = " ".join(text.split())
    with naming(brief(text)):
        stated = read_game(text) if is_game(text) else _majority(text)
        if stated is None or stated.game.n <= cube.MAX_INPUTS:
            return None
        gates = Gates(stated.game.n)

        def margin(rule: WeightedGame) -> Sum:
            return Sum.of(zip(rule.weights, gates.inputs, strict=True), 1 - rule.quota)

        def join(needs_all: bool, margins: list[Sum]) -> Sum:
            bits = list(map(gates.step, margins))
            return gates.all_of(bits) if needs_all else gates.any_of(bits)

        circuit = gates.circuit([stated.game.fold(margin, join)])
    name = text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}.."
    names = () if stated.inputs == cube.default_names(stated.game.n) else stated.inputs
    rule = Rule(circuit, (name,), names, stated.reading, stated.game)
    return Target(Cube(stated.game.n), rule=rule)


def _majority(text: str) -> StatedGame | None:
    match = re.fullmatch("majority ?: ?([0-9]{1,9})", text, re.IGNORECASE)
    if not match:
        return None
    n = require_integer("the number of inputs", int(match[1]), 0, MAX_INPUTS)
    if n % 2 == 0:
        raise BadInput("majority needs an odd number of inputs")
    return StatedGame(WeightedGame((1,) * n, n // 2 + 1), (), None)
