"""An atlas's counts in words."""

from collections.abc import Iterator

from cubecut.exact.atlases.atlas import Atlas
from cubecut.exact.atlases.storage import ROWS
from cubecut.runtime.errors import counted
from cubecut.runtime.screen import Block, answer_of


@answer_of.register(Atlas)
def counted_classes(atlas: Atlas) -> Iterator[Block]:
    yield (
        f"{counted(atlas.classes, 'npn class')} of functions of {counted(atlas.n, 'input')}, by "
        f"cut number (fewest planes) and width (fewest units in {atlas.architecture}):"
    )
    yield from ("", atlas.table(), "", _what_is_checked(atlas), f"Rows: {atlas.folder / ROWS}")


def _what_is_checked(atlas: Atlas) -> str:
    text = "The checker has accepted every bound"
    if atlas.checked < atlas.classes:
        text += (
            " but the lower ones of the solver-only classes, which an earlier version of "
            "cubecut wrote; cubecut solve TABLE proves them"
        )
    if atlas.undecided:
        text += f". The width of {counted(atlas.undecided, 'class')} is undecided"
    return f"{text}."
