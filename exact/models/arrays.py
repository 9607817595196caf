"""Any library's arrays as doubles, with no number changed."""

import importlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import prod
from types import ModuleType
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.layer import MAX_WEIGHTS
from cubecut.proofs.checker.networks.rounding import FORMATS
from cubecut.runtime.errors import BadInput, require_integer

COMPUTED_WEIGHTS = (
    "The model computes some weights from stored ones. Every statement is about the weights that "
    "it gets, rounded as it rounds them."
)
_MOST_AXES = 64


def require_modest(arrays: Iterable[Any]) -> None:
    """By their shapes, since a tensor may declare far more numbers than it stores."""
    require_integer("the number of weights", sum(map(_size, arrays)), 0, MAX_WEIGHTS)


def _size(array: Any) -> int:
    """Nested lists count too: one row may stand in a list many times."""
    size = 1
    for _ in range(_MOST_AXES):
        if isinstance(array, list | tuple) and array:
            size, array = size * len(array), array[0]
    return size * int(prod(max(length, 1) for length in getattr(array, "shape", None) or ()))


def doubles(value: Any, name: str) -> Floats:
    require_modest([value])
    try:
        if hasattr(value, "detach") and not value.is_complex():
            value = value.detach().cpu().double().numpy()
        return np.asarray(value).astype(float, casting="safe")
    except (TypeError, ValueError, RuntimeError, OSError):
        raise BadInput(f"{name} is not a regular array of real numbers") from None


def number_format_of(arrays: Iterable[Any]) -> str | None:
    """The narrowest floating-point format among them."""
    names = {str(getattr(array, "dtype", "")).removeprefix("torch.") for array in arrays}
    return narrowest(names)


def narrowest(formats: Collection[str]) -> str | None:
    if {"float16", "bfloat16"} <= set(formats):
        raise BadInput("it mixes float16 and bfloat16, of which neither holds the other")
    return next((name for name in reversed(FORMATS) if name in formats), None)


def flattened(outputs: Any) -> list[Any]:
    """What a model returns, as a list."""
    if isinstance(outputs, Mapping):
        return list(outputs.values())
    return list(outputs) if isinstance(outputs, list | tuple) else [outputs]


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """For walking through another library's structure, any field of which may be amiss."""
    try:
        yield
    except BadInput:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise BadInput(f"{what} is not as expected ({first_line(error)})") from error


def first_line(error: Exception) -> str:
    text = f"no {error}" if isinstance(error, KeyError) else str(error).strip()
    return (text or type(error).__name__).splitlines()[0][:200]


def library(name: str, advice: str = "cubecut's extra 'models'") -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise BadInput(f"reading this needs {advice}") from None
