"""A section of an inspection, and how sections share the time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cubecut.numeric.inspection import circuits, errors, planes
from cubecut.numeric.inspection.result import DoesNotApply, Inspection
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp


@dataclass(frozen=True)
class Section:
    """`work` may use this `share` of the time that is left when its turn comes.

    If it raises `DoesNotApply`, the reason is kept under `name`. If it gives up, or runs out of
    memory, the `question` is listed as undecided, and all that was found before it stands.
    """

    name: str
    share: float
    work: Callable[[Inspection, Deadline], Inspection]
    question: str = ""

    @property
    def title(self) -> str:
        return self.question or f"the section on {self.name.replace('_', ' ')}"


def through(sections: Sequence[Section], found: Inspection, deadline: Deadline) -> Inspection:
    for section in sections:
        try:
            found = section.work(found, deadline.share(section.share))
        except DoesNotApply as reason:
            found = replace(found, absent={**found.absent, section.name: str(reason)})
        except GaveUp:
            found = found.left_open(section.title)
        except MemoryError:
            found = replace(found, absent={**found.absent, section.name: "memory ran out"})
            found = found.left_open(f"{section.title} (for lack of memory)")
    return found


def stored(found: Inspection) -> Inspection:
    """Without its prover and its live model, which are large and cannot be pickled."""
    request = found.request
    if request.reading.run:
        earlier = {epoch: replace(each, run=None) for epoch, each in request.earlier.items()}
        request = replace(request, reading=replace(request.reading, run=None), earlier=earlier)
    return replace(found, request=request, prover=None)


VERDICT_SHARE = 0.85
COUNT = Section("errors", 0.9, errors.with_count)
"""What follows a verdict."""
BRIEF = [
    Section("errors", 0.5, partial(errors.with_count, among=4)),
    Section("circuit", 0.9, partial(circuits.with_circuit, is_thorough=False)),
    Section("planes", 1, planes.with_shown_planes),
]
"""What a threshold reading gets, after its verdict."""
