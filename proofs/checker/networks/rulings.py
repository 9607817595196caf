"""The rule that accepts: enclose the margins, and see on which side of 0 they lie.

It is sound for any number of bits. Too few only leave a margin in doubt.
"""

from cubecut.proofs.checker.arithmetic.blocks import as_slice
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.faces import FaceBounds
from cubecut.proofs.checker.networks.squares import Hints, least_with_squares


def ruled(margins: Enclosure, demands: Demands, columns: Array) -> tuple[Flags, Flags]:
    """For these columns of the demands: which margins hold for certain, and which fail so?"""
    low, high = margins.low.array, margins.high.array
    some = as_slice(columns)
    is_asked, is_strict = demands.is_asked[:, some], demands.is_strict[:, some]
    holds = ~is_asked | (low > 0) | (~is_strict & (low == 0))
    fails = is_asked & ((high < 0) | (is_strict & (high == 0)))
    return holds, fails


def margins_over(
    bounds: FaceBounds, demands: Demands, columns: Array, hints: Hints | None, bits: int
) -> Enclosure:
    """The range of each margin on each face. `hints` are for a single face."""
    forms = demands.forms(columns)
    ranges = bounds.of_outputs(forms)
    if hints:
        ranges = _raised(ranges, [least_with_squares(bounds, form, hints) for form in forms[0]])
    return ranges + demands.constants(columns, bits)


def _raised(ranges: Enclosure, bounds: list[Enclosure | None]) -> Enclosure:
    """One face's ranges, with other lower bounds where those are better."""
    known = [bound for bound in bounds if bound is not None]
    if len(known) < len(bounds):
        return ranges
    lower = ranges.lower.at_least(joined(known, 1))
    return joined([lower, ranges.upper], 0).hull(0)[None]
