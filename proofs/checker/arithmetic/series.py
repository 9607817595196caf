"""Bounds on irrational numbers, in Python's integers.

Each function takes x in parts of 2^bits, and gives a lower and an upper bound in such parts.
"""

from collections.abc import Callable
from functools import lru_cache
from math import isqrt

Between = tuple[int, int]
_SPARE = 12
"""Further bits on the way. All rounding is outwards, so this only keeps the bounds close."""
_remembered = lru_cache(maxsize=1 << 16)


def _coarser(bounds: Between, places: int) -> Between:
    return bounds[0] >> places, -(-bounds[1] >> places)


def _sum(first: int, ratio: Callable[[int], tuple[int, int]], halves_from: int = 0) -> Between:
    """Of positive terms, where term k is the one before times the fraction `ratio(k)`.

    After term `halves_from`, no ratio is above 1/2, so a term is larger than all after it together.
    """
    low = high = total_low = total_high = first
    k = 0
    while high > 1 or k < halves_from:
        k += 1
        numerator, denominator = ratio(k)
        low, high = low * numerator // denominator, -(-high * numerator // denominator)
        total_low, total_high = total_low + low, total_high + high
    return total_low, total_high + high


@_remembered
def decay_between(x: int, bits: int) -> Between:
    """e^-|x|.

    For 0 <= x <= N, (1 - x/N)^N <= e^-x <= (1 + x/N)^-N. N is a power of two, and each squaring is
    rounded outwards.
    """
    if abs(x) > bits << bits:  # then e^-|x| < e^-bits < 2^-bits
        return 0, 1
    squarings = bits + 4  # N = 2^squarings is above `bits`, and so above |x|
    places = 2 * squarings
    one = 1 << places
    part = abs(x) << (places - bits - squarings)  # |x| / N
    low, high = one - part, -(-one * one // (one + part))
    for _ in range(squarings):
        low, high = low * low >> places, -(-high * high >> places)
    return _coarser((low, high), places - bits)


def sigmoid_between(x: int, bits: int) -> Between:
    """1 / (1 + e^-x)."""
    whole, one = 1 << bits, 1 << (bits + _SPARE)
    small, large = decay_between(abs(x) << _SPARE, bits + _SPARE)
    low, high = whole * one // (one + large), -(-whole * one // (one + small))
    return (low, high) if x >= 0 else (whole - high, whole - low)


def soft_kink_between(x: int, bits: int) -> Between:
    """log(1 + e^-|x|), which is s + s^2/2 + s^3/3 + .. for s = sigmoid(-|x|) <= 1/2."""
    places = bits + _SPARE
    least, most = sigmoid_between(-abs(x) << _SPARE, places)

    def series(s: int) -> Between:
        return _sum(s, lambda k: (s * k, (k + 1) << places))

    half = 1 << (places - 1)
    low, _ = series(least)
    _, high = series(min(most, half))
    return _coarser((low, high), _SPARE)


@_remembered
def inverse_root_of_two_pi(bits: int) -> Between:
    """By pi / 2 = 1 + 1/3 + (1 2)/(3 5) + .."""
    places = 2 * bits + _SPARE
    low, high = _sum(4 << places, lambda k: (k, 2 * k + 1))  # 4 times that is 2 pi
    square = 1 << (places + 2 * bits)
    return isqrt(square // high), isqrt(square // low) + 1


@_remembered
def normal_between(x: int, bits: int) -> Between:
    """The normal distribution: 1/2 + e^(-x^2/2) (x + x^3/3 + x^5/(3 5) + ..) / sqrt(2 pi)."""
    whole = 1 << bits
    if x < 0:
        low, high = normal_between(-x, bits)
        return whole - high, whole - low
    square = x * x  # in parts of 2^(2 bits)
    if square > (2 * bits) << (2 * bits):  # its tail is below e^(-x^2/2) < e^-bits < 2^-bits
        return whole - 1, whole
    places = 3 * bits + _SPARE
    # The ratio x^2 / (2k + 1) is below 1/2 from k = 2 bits on, since x^2 <= 2 bits.
    first = x << (places - bits)
    sums = _sum(first, lambda k: (square, (2 * k + 1) << (2 * bits)), halves_from=2 * bits)
    half_square = square << (places - 2 * bits - 1)
    decays = decay_between(half_square, places)
    factors = zip(sums, decays, inverse_root_of_two_pi(places), strict=True)
    half = 1 << (3 * places - 1)  # a product of three is in parts of 2^(3 places)
    low, high = (half + a * b * c for a, b, c in factors)
    return _coarser((low, high), 3 * places - bits)
