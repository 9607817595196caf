"""How commands answer: text or JSON on stdout, progress on stderr, and an exit status."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

from cubecut.runtime import progress

DONE, REFUTED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


def answer(
    as_json: bool, fields: Callable[[], dict[str, Any]], page: Iterable[str], status: int = DONE
) -> NoReturn:
    text = json.dumps(fields(), default=str) if as_json else printable("\n".join(page))
    try:
        print(text, flush=True)
    except BrokenPipeError:  # as with `| head`; the status must still tell the verdict
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    raise typer.Exit(status)


def printable(text: str) -> str:
    """Names come from users' files, and must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def wrapped(text: str, indent: str = "", hanging: str | None = None) -> str:
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)
    return textwrap.fill(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=indent if hanging is None else hanging,
        break_on_hyphens=False,
        break_long_words=False,
    )


def indented(lines: Iterable[str], most: int = 40) -> Iterator[str]:
    listed = list(lines)
    for line in listed[:most]:
        yield textwrap.indent(line, "  ")
    if len(listed) > most:
        yield f"  ... and {len(listed) - most} more; --json has them all"


@contextmanager
def showing_progress() -> Iterator[None]:
    """A line on stderr that vanishes afterwards, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        BarColumn(bar_width=20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("starting", total=None)

        def listen(activity: str, fraction: float | None) -> None:
            bar.tasks[task].total = None if fraction is None else 1.001  # never "finished"
            bar.update(task, description=printable(activity), completed=fraction or 0)

        with progress.listening(listen):
            yield
