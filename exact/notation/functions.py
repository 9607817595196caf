"""Every way to state a Boolean function, behind one entry point."""

import inspect
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import product
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.network import Network
from cubecut.exact.notation import expressions
from cubecut.exact.notation.expressions import TooWide
from cubecut.exact.targets.rows import truth_table
from cubecut.runtime.errors import BadInput, brief, counted, require_integer


class SympyExpression(Protocol):
    @property
    def free_symbols(self) -> Collection[object]: ...


FunctionLike = (
    BooleanFunction
    | str
    | tuple[ArrayLike, ArrayLike]
    | Callable[[cube.Corner], object]
    | SympyExpression
)
_FAMILIES = ("parity", "xor", "majority")


def boolean_function(source: FunctionLike, *, n: int | None = None) -> BooleanFunction:
    """A function of up to 20 inputs, from any of these:

    - a name: ``P123``, ``P1,2,10``, ``parity:6``, ``xor:3``, ``majority:5``;
    - a truth table, last corner first: ``0xe8``, or ``0b1-00`` with a don't-care;
    - an expression from SymPy, or as text in the notation of logic, C, Python or circuit
      textbooks: ``x1 ^ (x2 & ~x3)``, ``p -> q``, ``AB' + C``;
    - minterms or maxterms, the first name being the highest bit: ``F(A,B,C) = m(1,3) + d(7)``;
    - weighted voting games, quota first, and linear inequalities in 0/1 inputs, joined by ``and``,
      ``or`` and ``not``: ``[51; 49, 48, 3]``, ``1 <= a + b + c <= 2``;
    - ``(X, y)`` in 0/1 or -1/+1, where missing rows are don't-cares;
    - a callable that takes a corner as one tuple of -1/+1, and returns its target or None.

    `n` adds leading zeros to a truth table, and unused inputs to anything else.

    >>> boolean_function("x1 & x2 | x1 & x3 | x2 & x3") == boolean_function("majority:3")
    True
    >>> print(boolean_function("AB' + C"))
    AB' + C: 3 inputs (A, B, C), table 0xf2, 5 of 12 edges required
    >>> boolean_function(lambda x: sum(x) > 0, n=3).table_text
    '0xe8'
    """
    if n is not None:
        n = require_integer("n", n, 1, cube.MAX_INPUTS)
    if isinstance(source, BooleanFunction):
        function = source
    elif isinstance(source, str):
        function = _from_text(source.strip(), n)
    elif type(source).__module__.startswith("sympy"):
        function = expressions.from_sympy(source)
    elif isinstance(source, tuple) and len(source) == 2:
        function = from_rows(*source)
    elif isinstance(source, Network):
        raise BadInput(
            f"{source.description} is given where a function is expected; for what it computes, "
            "see numeric.inspect"
        )
    elif isinstance(source, Plane) or (
        isinstance(source, list) and source and isinstance(source[0], Plane)
    ):
        raise BadInput("planes are given where a function is expected; the planes come first")
    elif callable(source):
        function = _from_callable(source, n)
    else:
        raise BadInput(
            f"{brief(source)} is no function: give a name, an expression, a truth table as text, "
            "(X, y) or a callable"
        )
    return function if n in (None, function.n) else function.with_inputs(n)


def function_without_gaps(text: str) -> BooleanFunction:
    """For a text that is `TooWide`: over the inputs that it names, which keep those names."""
    return _from_text(text.strip(), None, without_gaps=True)


def _from_text(text: str, n: int | None, *, without_gaps: bool = False) -> BooleanFunction:
    try:
        if re.match("0[xb]", text, re.IGNORECASE):
            return _from_table(text.lower(), n)
        if re.fullmatch(r"[Pp][0-9, ]*", text):
            function = _parity_of(text[1:], without_gaps)
            return replace(function, name="P" + text[1:].replace(" ", ""))
        if match := re.fullmatch(r"(\w+)\s*:(?!=)\s*(.*)", text):
            return _from_family(match[1].lower(), match[2])
        if re.search(r"\.(csv|tsv|pla|truth|txt)$", text, re.IGNORECASE):
            raise BadInput("read a file with cubecut.formats.read_target or read_function")
        return expressions.from_text(text, without_gaps=without_gaps)
    except BadInput as error:
        kind = TooWide if isinstance(error, TooWide) else BadInput
        raise kind(f"{brief(text)}: {error}") from None


def _input_count(text: str, what: str, most: int | None = cube.MAX_INPUTS) -> int:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise BadInput(f"{what} must be a whole number from 1 to {cube.MAX_INPUTS}")
    return require_integer(what, int(text), 1, most)


def _parity_of(listed: str, without_gaps: bool) -> BooleanFunction:
    listed = listed.strip()
    if not listed or ("0" in listed and "," not in listed):
        raise BadInput("inputs are numbered from 1, as in P12 or, past 9, P1,2,10")
    parts = listed.removesuffix(",").split(",") if "," in listed else list(listed)
    inputs = [_input_count(part.strip(), "an input's number", None) for part in parts]
    if len(set(inputs)) < len(inputs):
        raise BadInput("an input is named twice; past 9, use commas, as in P1,2,11")
    if without_gaps:
        n = require_integer("the number of inputs in use", len(inputs), 1, cube.MAX_INPUTS)
        return replace(parity(n), input_names=tuple(f"x{j}" for j in sorted(inputs)))
    if max(inputs) > cube.MAX_INPUTS:
        raise TooWide(f"an input's number must be from 1 to {cube.MAX_INPUTS}, not {max(inputs)}")
    return parity(max(inputs), [number - 1 for number in inputs])


def _from_family(family: str, count: str) -> BooleanFunction:
    if family not in _FAMILIES:
        raise BadInput(f"unknown name; the names are {', '.join(f + ':N' for f in _FAMILIES)}")
    n = _input_count(count, "the number of inputs")
    if family == "majority" and n % 2 == 0:
        raise BadInput("majority needs an odd number of inputs")
    high = np.bitwise_count(np.arange(1 << n)).astype(int)
    targets = {"parity": (n - high) % 2 == 1, "xor": high % 2 == 1, "majority": 2 * high > n}
    return BooleanFunction(n, cube.to_mask(targets[family]), name=f"{family}:{n}")


def _from_table(text: str, n: int | None) -> BooleanFunction:
    hexadecimal = text[1] == "x"
    if stray := re.search("[^0-9a-f_]" if hexadecimal else "[^01_-]", text[2:]):
        kind = "hexadecimal" if hexadecimal else "binary"
        raise BadInput(f"{stray[0]!r}, at position {stray.start() + 3}, is no {kind} digit")
    digits = text[2:].replace("_", "")
    if not digits:
        raise BadInput("the truth table has no digits")
    bits = len(digits) * (4 if hexadecimal else 1)
    if n is None:
        n = max(1, (bits - 1).bit_length())
        if bits != 1 << n:
            raise BadInput(
                f"a truth table has 2^n bits, and this has {bits}; add leading zeros, or give n"
            )
        require_integer("the number of inputs", n, 1, cube.MAX_INPUTS)
    elif bits > 1 << n and len(digits) > 1:
        raise BadInput(
            f"the table has {bits} bits, more than the {1 << n} of {counted(n, 'input')}"
        )
    if hexadecimal:
        return BooleanFunction(n, int(digits, 16))
    dont_care = digits.replace("1", "0").replace("-", "1")
    return BooleanFunction(n, int(digits.replace("-", "0"), 2), int(dont_care, 2))


def numeric_rows(X: ArrayLike, y: ArrayLike) -> tuple[NDArray[np.float64], cube.Flags]:
    """`(X, y)` as a matrix of finite numbers, and a flag for each row."""
    try:
        rows, labels = np.array(X, dtype=float), np.array(y, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise BadInput(f"X and y must be arrays of numbers: {error}") from None
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or not rows.size or labels.shape not in ((len(rows),), (len(rows), 1)):
        raise BadInput(
            f"X needs a row for each entry of y; their shapes are {rows.shape} and {labels.shape}"
        )
    if (bad := np.flatnonzero(~np.isfinite(rows).all(axis=1))).size:
        raise BadInput(f"row {bad[0] + 1} of X holds a value that is not a finite number")
    if Coding.of(labels) is None:
        raise BadInput(f"y must hold 0/1 or -1/+1, and holds {brief(np.unique(labels).tolist())}")
    return rows, labels.ravel() > 0


def from_rows(X: ArrayLike, y: ArrayLike) -> BooleanFunction:
    rows, targets = numeric_rows(X, y)
    require_integer("the number of inputs", rows.shape[1], 1, cube.MAX_INPUTS)
    if Coding.of(rows) is None:
        raise BadInput(f"X must hold 0/1 or -1/+1, and holds {brief(np.unique(rows).tolist())}")
    return truth_table(rows, targets)


def _from_callable(rule: Callable[..., object], n: int | None) -> BooleanFunction:
    if n is None:
        raise BadInput("a callable needs n, the number of inputs")
    if inspect.isfunction(rule):
        try:
            inspect.signature(rule).bind(())
        except TypeError:
            raise BadInput("the callable must take one argument, a tuple of -1/+1") from None
    answers = [rule(x[::-1]) for x in product((-1, 1), repeat=n)]
    given = {answer for answer in answers if answer is not None}
    if not (given <= {0, 1} or given <= {-1, 1}):
        raise BadInput(f"the callable must return booleans, 0/1, -1/+1 or None, not {brief(given)}")
    table = np.array([answer == 1 for answer in answers])
    dont_care = np.array([answer is None for answer in answers])
    return BooleanFunction(n, cube.to_mask(table), cube.to_mask(dont_care))
