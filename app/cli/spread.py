"""Flags for the fields of a dataclass, so that several commands share one declaration."""

import inspect
from collections.abc import Callable
from typing import Annotated

from typer import Option

from cubecut.cli.options import Data, ModelFlags, TableFlags
from cubecut.runtime.keywords import Keyword, keywords_of, spreading
from cubecut.runtime.options import SWEPT, Options

GRID = "Grid: repeat an option, or list its values with commas"
Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _flag(keyword: Keyword) -> inspect.Parameter:
    shown = keyword.help
    names = shown.flags or ["--" + keyword.name.replace("_", "-")]
    flag = Option(*names, help=shown.text, metavar=shown.metavar, rich_help_panel=shown.panel)
    return keyword.parameter(Annotated[keyword.kind, flag])


def _axis(keyword: Keyword) -> inspect.Parameter:
    text = keyword.help.text
    if keyword.default is not None:
        text += f" Default: {keyword.default:g}."
    flag = Option(help=text, metavar="LIST", rich_help_panel=GRID)
    return keyword.parameter(Annotated[list[str] | None, flag]).replace(default=None)


def _fields_as(name: str, flags: Callable[..., object]) -> Decorator:
    return spreading(name, list(inspect.signature(flags).parameters.values()), flags)


data_flags = _fields_as("data", Data)
table_flags = _fields_as("table", TableFlags)
model_flags = _fields_as("model", ModelFlags)
training_flags: Decorator = spreading(
    "options", list(map(_flag, keywords_of(Options, without=["batch_seed"]))), Options
)


def grid_flags(gather: Callable[..., object]) -> Decorator:
    """The options of a sweep. `gather` gets the words of each axis, and makes the `grid`."""
    flags = [_axis(each) if each.help.is_axis else _flag(each) for each in SWEPT]
    return spreading("grid", flags, gather)
