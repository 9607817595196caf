"""Flags for the fields of a dataclass, so that several commands share one declaration."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from typer import Option

from cubecut.cli.options import Data
from cubecut.runtime.keywords import Keyword, keywords_of, spreading
from cubecut.runtime.options import NOT_OF_A_START, SWEPT, ModelOptions, Options, TableOptions

GRID = "Grid: repeat an option, or list its values with commas"
Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _flag(keyword: Keyword) -> inspect.Parameter:
    shown = keyword.help
    names = shown.flags or ["--" + keyword.name.replace("_", "-")]
    flag = Option(*names, help=shown.text, metavar=shown.metavar, rich_help_panel=shown.panel)
    return keyword.parameter(Annotated[shown.typed_as or keyword.kind, flag])


def _axis(keyword: Keyword) -> inspect.Parameter:
    text = keyword.help.text
    if keyword.default is not None:
        text += f" Default: {keyword.default:g}."
    flag = Option(help=text, metavar="LIST", rich_help_panel=GRID)
    return keyword.parameter(Annotated[list[str] | None, flag]).replace(default=None)


def _flags(name: str, options: Any, without: Sequence[str] = ()) -> Decorator:
    return spreading(name, list(map(_flag, keywords_of(options, without=without))), options)


data_flags: Decorator = spreading("data", list(inspect.signature(Data).parameters.values()), Data)
table_flags = _flags("table", TableOptions)
model_flags = _flags("model", ModelOptions)
start_flags = _flags("model", ModelOptions, NOT_OF_A_START)
training_flags = _flags("options", Options, ["batch_seed"])


def grid_flags(gather: Callable[..., object]) -> Decorator:
    """The options of a sweep. `gather` gets the words of each axis, and makes the `grid`."""
    flags = [_axis(each) if each.help.is_axis else _flag(each) for each in SWEPT]
    return spreading("grid", flags, gather)
