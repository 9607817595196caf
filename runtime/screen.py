"""An answer for terminals and notebooks: on one screen, or in full.

A result's words are a sequence of parts. The short form keeps every sentence of the essential ones,
shortens long lists, fills the room that is left with the others, and says what it has left out.
"""

import html
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch

from cubecut.runtime.errors import counted, listed
from cubecut.runtime.table import Table

COLUMNS, USUAL_LINES, MOST_LINES = 100, 26, 40


@dataclass(frozen=True)
class Paragraph:
    """`lead` opens its first line, and the others are indented by `hanging` spaces."""

    text: str
    lead: str = ""
    hanging: int = 2


@dataclass(frozen=True)
class Listing:
    """Such as equations. They are indented and never wrapped, so that they can be copied."""

    items: Sequence[str]
    noun: str = "line"


Block = str | Paragraph | Listing | Table
"""A text is a paragraph, and an empty one a blank line."""


@dataclass(frozen=True)
class Aside:
    """Blocks that the short form may leave out, or show others `instead` of.

    No assumption, caveat or undecided verdict may be lost by that.
    """

    name: str
    blocks: Sequence[Block]
    instead: Sequence[Block] = ()


Part = Block | Aside


@dataclass(frozen=True)
class _Selection:
    """The places of the asides that are shown, and how long the lists outside them may be."""

    parts: Sequence[Part]
    asides: frozenset[int] = frozenset()
    rows: int = MOST_LINES
    items: int = MOST_LINES

    def blocks(self, way_to_the_rest: str) -> list[Block]:
        blocks: list[Block] = []
        left_out, is_shortened = [], False
        for place, part in enumerate(self.parts):
            if isinstance(part, Aside) and place in self.asides:
                blocks += part.blocks
                continue
            if isinstance(part, Aside):
                left_out.append(part.name)
            for block in part.instead if isinstance(part, Aside) else [part]:
                most = self.rows if isinstance(block, Table) else self.items
                blocks += _shortened(block, most)
                is_shortened |= _length(block) > most
        if is_shortened:
            left_out.append("the whole lists")
        if left_out:
            blocks.append(f"({way_to_the_rest} {listed(dict.fromkeys(left_out))}.)")
        return blocks

    def fits(self, lines: int) -> bool:
        blocks = self.blocks(_IN_PYTHON)  # the longer of the two
        if sum(map(_length, blocks)) > lines:
            return False
        return height(_text(blocks, COLUMNS)) <= lines


_ON_THE_COMMAND_LINE, _IN_PYTHON = "--full also shows", ".describe(full=True) also shows"


def height(text: str) -> int:
    """The lines that it takes in a terminal, which breaks long ones."""
    return sum(max(1, -(-len(line) // COLUMNS)) for line in text.splitlines())


def as_text(parts: Iterable[Part], *, full: bool, is_command: bool = False) -> str:
    every = list(parts)
    way = _ON_THE_COMMAND_LINE if is_command else _IN_PYTHON
    blocks = _whole(every) if full else _chosen(every).blocks(way)
    return _text(blocks, min(shutil.get_terminal_size((COLUMNS, 24)).columns, COLUMNS))


def as_html(parts: Iterable[Part]) -> str:
    """The short form, with the full one folded away below it."""
    every = list(parts)
    short, whole = _chosen(every).blocks("The full answer also shows"), _whole(every)
    page = "".join(map(_html, short))
    if short == whole:
        return page
    folded = "".join(map(_html, whole))
    return f"{page}<details><summary>The full answer</summary>{folded}</details>"


def _whole(parts: Sequence[Part]) -> list[Block]:
    return [b for part in parts for b in (part.blocks if isinstance(part, Aside) else [part])]


def _chosen(parts: Sequence[Part]) -> _Selection:
    """The same in every terminal. To show an essential list whole, it may take a whole screen."""
    asides = {place: part for place, part in enumerate(parts) if isinstance(part, Aside)}
    everything = _Selection(parts, frozenset(asides))
    if everything.fits(USUAL_LINES + 2):  # to say what is left out takes room too
        return everything
    chosen = _Selection(parts)
    if not chosen.fits(MOST_LINES):  # tables give way before equations
        while chosen.rows > 1 and not chosen.fits(USUAL_LINES):
            chosen = replace(chosen, rows=chosen.rows - 1)
    if not chosen.fits(MOST_LINES):
        while chosen.items > 1 and not chosen.fits(USUAL_LINES + 4):
            chosen = replace(chosen, items=chosen.items - 1)
    for place in sorted(asides, key=lambda place: not asides[place].instead):
        wider = replace(chosen, asides=chosen.asides | {place})
        if wider.fits(MOST_LINES if asides[place].instead else USUAL_LINES):
            chosen = wider
    return chosen


def _length(block: Block) -> int:
    if isinstance(block, Table):
        return len(block.rows)
    return len(block.items) if isinstance(block, Listing) else 0


def _shortened(block: Block, rows: int) -> list[Block]:
    rest = _length(block) - rows
    if isinstance(block, Table) and rest > 0:
        return [replace(block, rows=block.rows[:rows]), f"... and {counted(rest, 'more row')}"]
    if isinstance(block, Listing) and rest > 0:
        return [Listing([*block.items[:rows], f"... and {counted(rest, f'more {block.noun}')}"])]
    return [block]


def _text(blocks: Sequence[Block], columns: int) -> str:
    texts: list[str] = []
    for block in blocks:
        text = _block_text(block, columns)
        if text or (block == "" and texts and texts[-1]):
            texts.append(text)
    return "\n".join(texts).rstrip("\n")


def _block_text(block: Block, columns: int) -> str:
    if isinstance(block, Table):
        return block.to_text()
    if isinstance(block, Listing):
        return textwrap.indent("\n".join(block.items), "  ")
    paragraph = Paragraph(block) if isinstance(block, str) else block
    wrapper = textwrap.TextWrapper(
        columns,
        initial_indent=paragraph.lead,
        subsequent_indent=" " * paragraph.hanging,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return "\n".join(map(wrapper.fill, paragraph.text.splitlines()))


def _html(block: Block) -> str:
    if isinstance(block, Table):
        return block.to_html()
    if isinstance(block, Listing):
        return "<pre>" + html.escape("\n".join(block.items), quote=False) + "</pre>"
    text = block if isinstance(block, str) else block.lead + block.text
    return "".join(f"<p>{html.escape(line, quote=False)}</p>" for line in text.splitlines())


@singledispatch
def answer_of(result: object) -> Iterable[Part]:
    """A result in words. They read the result, so the folders `answers` register them here."""
    raise NotImplementedError(type(result))


class Printable:
    """A result that `print` and notebooks show as its command does."""

    def describe(self, *, full: bool = False) -> str:
        """Its answer on one screen, or with `full` all of it."""
        return as_text(answer_of(self), full=full)

    def __str__(self) -> str:
        return self.describe()

    def _repr_html_(self) -> str:
        return as_html(answer_of(self))
