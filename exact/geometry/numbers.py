"""Exact numbers: integers where possible, and fractions otherwise."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

from cubecut.runtime.errors import BadInput, brief

Exact = int | Fraction
NumberLike = int | float | Fraction | Decimal | str
_HUGE_EXPONENT = re.compile(r"[eE][-+]?[0_]*[1-9][\d_]{3}")
_IRRATIONAL = re.compile(r"sqrt|\N{SQUARE ROOT}|\bpi\b")
_NO_FRACTION = "is no integer or fraction, and only those are exact here; give a fraction near it"


def exact_number(value: object) -> Exact:
    """Text such as ``0.1`` or ``1/3`` is taken as written; a float is the double that it is."""
    if type(value) is int:
        return value
    if isinstance(value, str | Decimal) and _HUGE_EXPONENT.search(str(value)):
        raise BadInput(f"{brief(str(value))} has an exponent past the limit of 999")
    if isinstance(value, bool) or not isinstance(value, str | Decimal | Real):
        raise BadInput(f"{brief(value)} {_why_no_number(value)}")
    try:
        if isinstance(value, Rational):
            number = Fraction(int(value.numerator), int(value.denominator))
        else:
            number = Fraction(value if isinstance(value, str | Decimal) else float(value))
    except (ValueError, OverflowError, ZeroDivisionError):
        is_root = isinstance(value, str) and _IRRATIONAL.search(value)
        cause = _NO_FRACTION if is_root else "is not a finite number"
        raise BadInput(f"{brief(value)} {cause}") from None
    return number.numerator if number.denominator == 1 else number


def _why_no_number(value: object) -> str:
    if getattr(value, "free_symbols", None):
        return "holds a symbol, where a number is expected"
    if isinstance(value, complex) or getattr(value, "is_imaginary", None):
        return "is a complex number, where a real one is expected"
    if getattr(value, "is_real", None):  # as SymPy's sqrt(2) and pi are
        return _NO_FRACTION
    axes = getattr(value, "ndim", None)
    if isinstance(value, Iterable) and axes != 0:
        return "is a list, where one number is expected"
    if axes == 0 and "bool" not in str(getattr(value, "dtype", "bool")):
        return "is an array; take its number with .item()"
    return "is not a finite number"


def exact_numbers(values: object, name: str) -> tuple[Exact, ...]:
    if isinstance(values, str | dict) or not isinstance(values, Iterable):
        raise BadInput(f"{name} must be a list of numbers, not {brief(values)}")
    try:
        return tuple(map(exact_number, values))
    except BadInput as error:
        raise BadInput(f"in {name}, {error}") from None


def to_integers(values: Iterable[Exact]) -> list[int]:
    """The least positive multiple of the values that is all integers."""
    numbers = list(values)
    scale = math.lcm(*(number.denominator for number in numbers))
    integers = [number.numerator * (scale // number.denominator) for number in numbers]
    divisor = math.gcd(*integers) or 1
    return [integer // divisor for integer in integers]


def json_number(value: Exact) -> int | str:
    return value.numerator if value.denominator == 1 else str(value)
