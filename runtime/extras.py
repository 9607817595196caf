"""Which optional packages are installed."""

from importlib.util import find_spec


def has_numba() -> bool:
    return find_spec("numba") is not None
