"""Options that several functions share are declared once, as the fields of a dataclass."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, get_args, get_type_hints

Result = TypeVar("Result")


@dataclass(frozen=True)
class Help:
    """What a field is annotated with: how the command line shows it."""

    text: str
    panel: str | None = None
    metavar: str | None = None
    flags: tuple[str, ...] = ()
    """Unless its one flag follows from its name."""
    is_axis: bool = False
    """A sweep takes several values of it."""
    typed_as: Any = None
    """The type of its flag, where Python takes more."""


@dataclass(frozen=True)
class Keyword:
    name: str
    kind: Any
    default: Any
    help: Help

    def parameter(self, annotation: Any = None) -> inspect.Parameter:
        return inspect.Parameter(
            self.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=self.default,
            annotation=annotation or self.kind,
        )


def keywords_of(options: Any, *, without: Sequence[str] = ()) -> list[Keyword]:
    """The fields of a dataclass, each of which is `Annotated` with its `Help`."""
    hints = get_type_hints(options, include_extras=True)
    found = []
    for field in dataclasses.fields(options):
        kind, shown = get_args(hints[field.name])
        if field.name not in without:
            found.append(Keyword(field.name, kind, field.default, shown))
    return found


def taking(
    name: str, options: Any, *, without: Sequence[str] = ()
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """For a function whose argument `name` is these `options`. Callers give each as a keyword."""
    parameters = [each.parameter() for each in keywords_of(options, without=without)]
    return spreading(name, parameters, options)


def spreading(
    name: str, parameters: Sequence[inspect.Parameter], gather: Callable[..., object]
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Callers give the `parameters` as keywords, and the function gets them gathered, as `name`.

    >>> @spreading("size", [inspect.Parameter("width", inspect.Parameter.KEYWORD_ONLY)], dict)
    ... def box(colour, *, size):
    ...     return colour, size
    >>> box("red", width=2), inspect.signature(box)
    (('red', {'width': 2}), <Signature (colour, *, width)>)
    """

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Result:
            given = {p.name: keywords.pop(p.name) for p in parameters if p.name in keywords}
            return function(*arguments, **keywords, **{name: gather(**given)})

        own = inspect.signature(function)
        spread = [*(p for p in own.parameters.values() if p.name != name), *parameters]
        spread.sort(key=lambda p: p.kind)  # any ** stays last
        call.__signature__ = own.replace(parameters=spread)  # type: ignore[attr-defined]
        call.__annotations__ = {p.name: p.annotation for p in spread}
        return call

    return decorate


def given_in(*options: object) -> dict[str, Any]:
    """The fields of some dataclasses that differ from their defaults, to pass on as keywords."""
    return {
        field.name: getattr(each, field.name)
        for each in options
        for field in dataclasses.fields(each)  # type: ignore[arg-type]
        if getattr(each, field.name) != field.default
    }
