"""A count of inputs, and its estimate, in words."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

from cubecut.exact.network_proofs.errors import Count
from cubecut.numeric.answers.sentences import Extra
from cubecut.numeric.describing.wrong_inputs import CONFIDENCE, Estimate
from cubecut.numeric.inspection.result import Inspection

_LARGEST_SPELLED, _LARGEST_EXACT, _LARGEST_CUBE_SPELLED = 10**12, 10**40, 1 << 12


def _rounded(number: int, rounding: str) -> str:
    """To three digits."""
    near = Context(3, rounding).create_decimal(number)
    return f"{int(near):,}" if number < _LARGEST_SPELLED else f"{near:.2e}"


def _bound(number: int, rounding: str) -> str:
    return f"{number:,}" if number < _LARGEST_SPELLED else _rounded(number, rounding)


def _exactly(number: int) -> str:
    """A long number that is a multiple of a large power of 2 is written as one."""
    twos = (number & -number).bit_length() - 1
    if number < _LARGEST_EXACT or number >> twos >= _LARGEST_SPELLED:
        return f"{number:,}"
    return f"2^{twos}" if number == 1 << twos else f"{number >> twos:,} * 2^{twos}"


def in_a_cell(count: Count) -> int | str:
    if count.is_exact:
        return count.lower
    return f"{_bound(count.lower, ROUND_FLOOR)} to {_bound(count.upper, ROUND_CEILING)}"


def in_all(count: Count) -> str:
    """The number that it is out of."""
    is_a_power = count.of > _LARGEST_CUBE_SPELLED and count.of.bit_count() == 1
    return f"2^{count.of.bit_length() - 1}" if is_a_power else _exactly(count.of)


def how_many(count: Count, noun: str = "inputs") -> str:
    """Such as ``exactly 12,936 of the 2^36 inputs``."""
    total = in_all(count)
    if count.is_exact:
        return f"exactly {_exactly(count.lower)} of the {total} {noun}"
    ends = [f"no fewer than {_bound(count.lower, ROUND_FLOOR)}"] if count.lower else []
    if count.upper < count.of or not ends:
        ends.append(f"no more than {_bound(count.upper, ROUND_CEILING)}")
    return f"{' and '.join(ends)} of the {total} {noun}"


def about_where(found: Inspection) -> Iterator[str]:
    """A single error is the counterexample. Of a run, the obstacles tell more."""
    where = found.where
    if where and (where.seen > 1 or where.basis == "sampled"):
        text = " ".join(where.sentences("difference" if found.request.identity else "error"))
        is_telling = where.is_telling and not found.request.own_run
        yield text if is_telling else Extra(text)


def about_an_estimate(estimate: Estimate, what: str = "its errors") -> str:
    low, high = estimate.interval
    interval = f"{_rounded(low, ROUND_FLOOR)} to {_rounded(high, ROUND_CEILING)}"
    named = f"an exact {CONFIDENCE:.0%} confidence interval (Clopper-Pearson) of {interval}"
    sample = f"a random sample of {estimate.sampled:,}"
    if not estimate.wrong:
        return f"From none in {sample}, the number of {what} has {named}."
    count = _rounded(estimate.count, ROUND_HALF_EVEN)
    return f"From {estimate.wrong:,} in {sample}, the estimate of {what} is {count}, with {named}."
