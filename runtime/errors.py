"""The exceptions that callers may catch, and the argument checks that raise them."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral, Real

_command: ContextVar[str | None] = ContextVar("command", default=None)
_FLAGS = {"rng": "seed", "source": "from"}


class CubecutError(Exception):
    """Base of the errors below. The message is one line, written for the user."""


class BadInput(CubecutError, ValueError):
    """The request is malformed, impossible, or past a stated limit."""


class GaveUp(CubecutError):
    """The request is fine, but time ran out before there was an answer."""


def brief(value: object, length: int = 60) -> str:
    """A user's text or value, quoted and short enough for a one-line message."""
    text = repr(value)
    return text if len(text) <= length else text[: length - 3] + "..."


@contextmanager
def on_the_command_line(command: str = "cubecut") -> Iterator[None]:
    """Inside, `argument` names flags, and `typed_command` gives this."""
    token = _command.set(command)
    try:
        yield
    finally:
        _command.reset(token)


def typed_command() -> str | None:
    """The command line that is at work, if one is."""
    return _command.get()


def argument(name: str, value: str | float | None = None) -> str:
    """An option as its user types it: a Python argument, or else the command line's flag.

    >>> argument("time_limit"), argument("readout", "value")
    ('`time_limit`', "readout='value'")
    >>> with on_the_command_line():
    ...     argument("time_limit"), argument("readout", "value"), argument("labels", False)
    ('--time-limit', '--readout value', '--no-labels')
    """
    if not _command.get():
        return f"`{name}`" if value is None else f"{name}={value!r}"
    flag = _FLAGS.get(name, name).replace("_", "-")
    if value is False:
        return f"--no-{flag}"
    return f"--{flag}" if value is None or value is True else f"--{flag} {value}"


def counted(count: int, noun: str) -> str:
    """``3 planes`` or ``1 plane``."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count} {noun if count == 1 else plural}"


def listed(items: Iterable[object]) -> str:
    """``1, 2 and 3``."""
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def require_integer(name: str, value: object, least: int, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise BadInput(f"{name} must be a whole number, not {brief(value)}")
    number = int(value)
    if number < least or (most is not None and number > most):
        allowed = f"at least {least}" if most is None else f"from {least} to {most}"
        raise BadInput(f"{name} must be {allowed}, not {brief(number)}")
    return number


def require_finite(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise BadInput(f"{name} must be a finite number, not {brief(value)}")
    return float(value)


def require_positive(name: str, value: object, *, or_zero: bool = False) -> float:
    number = require_finite(name, value)
    if number < 0 or (number == 0 and not or_zero):
        raise BadInput(f"{name} must be {'zero or ' * or_zero}positive, not {number:g}")
    return number


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise BadInput(f"{name} must be one of {', '.join(choices)}, not {brief(value)}")


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Bad input inside it is said to be at this place."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
