"""A domain's text, with the order of its bits spelled out either way."""

from collections.abc import Callable

from cubecut.exact.models.reading import Restated
from cubecut.exact.notation.domains import variables_of, with_high_bits_first
from cubecut.exact.targets.target import Target


def restated(domain: str | None, target: Callable[[str, str | None], Target]) -> Restated | None:
    """None unless it has numbers in bits. `target` gives the target for a domain and a readout."""
    if domain is None or all(variable.kind != "bits" for variable in variables_of(domain)):
        return None
    low = ",".join(map(_with_low_bits_first, domain.split(",")))
    return Restated(low, None if low == domain else with_high_bits_first(domain), target)


def _with_low_bits_first(part: str) -> str:
    is_open = with_high_bits_first(part) != part
    return f"{part.rstrip()}:low" if is_open else part
