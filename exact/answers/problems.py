"""What the general engine finds, in words."""

from collections.abc import Iterator

from cubecut.exact.conditions.result import PlanesResult
from cubecut.runtime.screen import Block, Listing, answer_of


@answer_of.register(PlanesResult)
def found(result: PlanesResult) -> Iterator[Block]:
    if result.statement:
        yield f"Proved. {result.statement}"
    yield Listing(result.construction, "plane")
    if not result.settled:
        yield f"Undecided: {result.stopped}."
