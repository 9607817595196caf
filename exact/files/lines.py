"""What the text formats share: lines without comments, and the choices within a file."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from cubecut.proofs.checker.outputs import MAX_OUTPUTS
from cubecut.runtime.errors import (
    BadInput,
    argument,
    brief,
    naming,
    require_integer,
)
from cubecut.runtime.options import TableOptions


@dataclass(frozen=True, kw_only=True)
class Selection(TableOptions):
    """How to read a target, with what is known of its use."""

    n: int | None = None
    takes_all: bool = False
    """Where no `output` or `positive` class is named: all of them, rather than a question."""
    expected_inputs: int | None = None
    """Those of what a table is held against. They settle whether its last columns are inputs."""

    @classmethod
    def of(cls, table: TableOptions, n: int | None = None) -> "Selection":
        return cls(**vars(table), n=n)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, stripped. Blank lines stay; those with only a comment do not."""
    for number, line in enumerate(text.split("\n"), 1):
        content, comment, _ = line.partition("#")
        if content.strip() or not comment:
            yield number, content.strip()


def at_line(number: int) -> AbstractContextManager[None]:
    return naming(f"line {number}")


def pick_outputs(names: Sequence[str], selection: Selection) -> Sequence[int]:
    if selection.takes_all and selection.output is None:
        return range(require_integer("the number of outputs", len(names), 1, MAX_OUTPUTS))
    return [pick_output(names, selection.output)]


def pick_output(names: Sequence[str], output: str | int | None) -> int:
    """The index of the output that is named, or counted from 1."""
    choices = ", ".join(
        name if name == str(i) else f"{i} ({name})" for i, name in enumerate(names[:40], 1)
    )
    if output is None:
        if len(names) == 1:
            return 0
        raise BadInput(
            f"there are {len(names)} outputs; pick one with {argument('output')}: {choices}"
        )
    wanted = str(output).strip()
    for labels in (
        names,
        [name.lower() for name in names],
        list(map(str, range(1, len(names) + 1))),
    ):
        for spelling in (wanted, wanted.lower()):
            if labels.count(spelling) == 1:
                return labels.index(spelling)
    raise BadInput(f"there is no output {brief(wanted)}; the outputs are {choices}")
