"""What a caller can say of a model that does not say it itself."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from inspect import signature

from cubecut.exact.domains import Variable
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.networks.activations import OF_UNITS
from cubecut.exact.notation.domains import variables_of
from cubecut.runtime.errors import require_choice, require_finite, require_positive
from cubecut.runtime.keywords import Result, spreading

LAYOUTS = ("rows", "columns")
_MOST_NAMED = 40


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """The options of `numeric.as_layered`. None leaves one to the model."""

    activation: str | None = None
    inputs: str | None = None
    slope: float | None = None
    layers: Sequence[str] | None = None
    layout: str | None = None
    epsilon: float | None = None
    domain: str | None = None
    n: int | None = None
    """How many inputs to try first, for a model that does not say."""

    def __post_init__(self) -> None:
        if self.activation is not None:
            require_choice("the activation", self.activation, OF_UNITS)
        if self.inputs is not None:
            Coding.named(self.inputs)
        if self.slope is not None:
            require_finite("the slope", self.slope)
        if self.layout is not None:
            require_choice("the layout", self.layout, LAYOUTS)
        if self.epsilon is not None:
            require_positive("epsilon", self.epsilon, or_zero=True)
        if isinstance(self.layers, str):
            object.__setattr__(self, "layers", [name.strip() for name in self.layers.split(",")])

    @property
    def variables(self) -> tuple[Variable, ...]:
        return variables_of(self.domain)

    @property
    def tokens(self) -> tuple[Variable, ...]:
        """Its variables, if all of them are tokens."""
        variables = self.variables
        return variables if all(each.kind == "token" for each in variables) else ()

    def with_recorded(self, activation: str | None) -> "ModelOptions":
        """A file's own word holds. `import_model` refuses a caller who denies it."""
        return replace(self, activation=activation) if activation else self


NO_OPTIONS = ModelOptions()
OF_A_READING = [each for each in signature(ModelOptions).parameters.values() if each.name != "n"]


def takes_model_options(function: Callable[..., Result]) -> Callable[..., Result]:
    """Callers give them as keywords."""
    return spreading("choices", OF_A_READING, ModelOptions)(function)


def passed_over(names: Iterable[object]) -> tuple[str, ...]:
    """A note that names them, if there are any."""
    every = list(dict.fromkeys(map(str, names)))
    if not every:
        return ()
    more = f", and {len(every) - _MOST_NAMED} more" if len(every) > _MOST_NAMED else ""
    return (f"Passed over, as no part of the network: {', '.join(every[:_MOST_NAMED])}{more}.",)
