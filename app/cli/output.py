"""How commands answer: text or JSON on stdout, progress on stderr, and an exit status."""

import functools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import Parameter
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from cubecut.runtime import progress
from cubecut.runtime.keywords import spreading
from cubecut.runtime.screen import Part, as_text

DONE, REFUTED, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


IN_FULL = ContextVar("in_full", default=False)
_FULL_FLAG = Annotated[bool, typer.Option("--full", help="Print all of the answer.")]


def with_full_flag(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command `--full`, which `answer` obeys."""

    @functools.wraps(command)
    def call(*, full: bool, **keywords: Any) -> None:
        IN_FULL.set(full)
        command(**keywords)

    flag = Parameter("full", Parameter.KEYWORD_ONLY, default=False, annotation=_FULL_FLAG)
    return spreading("full", [flag], lambda full: full)(call)


def answer(
    as_json: bool, fields: Callable[[], dict[str, Any]], page: Iterable[Part], status: int = DONE
) -> NoReturn:
    if as_json:
        text = json.dumps(fields(), default=str)
    else:
        text = printable(as_text(page, full=IN_FULL.get(), is_command=True))
    try:
        print(text, flush=True)
    except BrokenPipeError:  # as with `| head`; the status must still tell the verdict
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    raise typer.Exit(status)


def printable(text: str) -> str:
    """Names come from users' files, and must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def written(paths: Iterable[Path]) -> Iterator[str]:
    yield ""
    for folder, group in groupby(paths, lambda path: path.parent):
        first, *others = group
        names = ", ".join(path.name for path in (first, *others))
        yield f"Wrote into {folder}: {names}" if others else f"Wrote {first}"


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
