"""The options that several functions take, in Python and as flags of the commands.

They stand here, apart from NumPy, so that `--help` is instant.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from cubecut.runtime.errors import (
    BadInput,
    argument,
    brief,
    require_choice,
    require_finite,
    require_integer,
    require_positive,
)
from cubecut.runtime.keywords import Help, keywords_of, taking

MAX_EPOCHS, MAX_WIDTH, MAX_DEPTH = 10**12, 4096, 16
TRAINING, START, _MODEL = "Training", "Start", "How to read the network"


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user chose. None stands for the default, which depends on the data and the start."""

    hidden: Annotated[
        int | tuple[int, ...] | None,
        Help(
            "Hidden units, or those of each layer: 12,6. Default: n (study: or the width), 8 for "
            "points.",
            TRAINING,
            "UNITS",
            is_axis=True,
            typed_as=str | None,
        ),
    ] = None
    activation: Annotated[
        str | None,
        Help(
            "sigmoid (default), relu, tanh or leaky_relu; or that of a start's file.",
            TRAINING,
            is_axis=True,
        ),
    ] = None
    shortcuts: Annotated[bool, Help("Wire the inputs to the outputs too.", TRAINING)] = False
    sample: Annotated[int | None, Help("Train on this many random corners.", TRAINING, "ROWS")] = (
        None
    )
    loss: Annotated[str | None, Help("bce (default), mse or hinge.", TRAINING)] = None
    optimizer: Annotated[
        str | None, Help("gd (default), sgd or adam (default for points).", TRAINING)
    ] = None
    lr: Annotated[
        float | None,
        Help("Learning rate. Default: 0.1; 0.02 for adam on points.", TRAINING, is_axis=True),
    ] = None
    batch: Annotated[
        int | None,
        Help(
            "Rows for each update, which counts as an epoch. Default: all.",
            TRAINING,
            "ROWS",
            flags=("--batch", "--batch-size"),
        ),
    ] = None
    batch_seed: Annotated[int | None, Help("Picks the batches. Default: the seed.", TRAINING)] = (
        None
    )
    weight_decay: Annotated[float, Help("Times each weight, added to its gradient.", TRAINING)] = (
        0.0
    )
    epochs: Annotated[int | None, Help("Default: 20000; 2000 for points.", TRAINING)] = None
    until_proved: Annotated[
        bool, Help("Stop before the last epoch, once it is right on every input.", TRAINING)
    ] = False
    backend: Annotated[str | None, Help("numpy or numba (default if installed).", TRAINING)] = None
    second_head: Annotated[
        bool, Help("Keep the start's head for its old task, and train a new one.", START)
    ] = False
    start_scale: Annotated[
        float, Help("A random start's weights are uniform within this.", START, is_axis=True)
    ] = 1.0
    beta_hidden: Annotated[
        float | None, Help("Scales the start's hidden layer. Default: 4 if exact.", START)
    ] = None
    beta_output: Annotated[
        float | None, Help("Scales the start's output unit. Default: 3 if exact.", START)
    ] = None
    idle_bias: Annotated[
        float, Help("The bias of added idle units, before scaling.", START, is_axis=True)
    ] = -1.0
    jitter: Annotated[
        float, Help("Standard deviation of noise added to the start.", START, is_axis=True)
    ] = 0.0

    def __post_init__(self) -> None:
        require_positive("the start scale", self.start_scale, or_zero=True)
        require_positive("the jitter", self.jitter, or_zero=True)
        require_finite("the idle bias", self.idle_bias)
        for name in ("beta_hidden", "beta_output"):
            if getattr(self, name) is not None:
                require_positive(name.replace("_", " "), getattr(self, name))
        # A sweep stores these, so they become Python's own numbers.
        plain: dict[str, object] = {
            "hidden": checked_hidden(self.hidden),
            "shortcuts": bool(self.shortcuts),
            "second_head": bool(self.second_head),
            "weight_decay": require_positive("the weight decay", self.weight_decay, or_zero=True),
        }
        if self.epochs is not None:
            plain["epochs"] = require_integer("the number of epochs", self.epochs, 0, MAX_EPOCHS)
        for name in ("sample", "batch"):
            if getattr(self, name) is not None:
                plain[name] = require_integer(f"the {name}", getattr(self, name), 1)
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    @property
    def widths(self) -> tuple[int, ...] | None:
        """Of the hidden layers."""
        return (self.hidden,) if isinstance(self.hidden, int) else self.hidden


def checked_hidden(given: object) -> int | tuple[int, ...] | None:
    """A number for one layer, and a tuple for several.

    >>> checked_hidden("12,6"), checked_hidden("4x8"), checked_hidden([12])
    ((12, 6), (4, 8), 12)
    """
    if given is None:
        return None
    if isinstance(given, str):
        try:
            given = [int(word) for word in given.replace("x", ",").split(",")]
        except ValueError:
            raise BadInput(
                f"{argument('hidden')} needs a whole number, or one for each layer with commas "
                f"between them, not {brief(given)}"
            ) from None
    layers = given if isinstance(given, list | tuple) else [given]
    if require_integer("the number of hidden layers", len(layers), 1, MAX_DEPTH) == 1:
        return require_integer("the number of hidden units", layers[0], 1, MAX_WIDTH)
    return tuple(
        require_integer(f"the number of hidden units in layer {number}", width, 1, MAX_WIDTH)
        for number, width in enumerate(layers, 1)
    )


SWEPT = keywords_of(Options, without=("batch_seed", "until_proved"))
"""Those that a sweep takes."""

_TEXT = str | None


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read the file of a target."""

    output: Annotated[
        str | int | None,
        Help("Which of a file's outputs: a name, or a number from 1.", typed_as=_TEXT),
    ] = None
    columns: Annotated[
        Sequence[str | int] | None,
        Help(
            "A table's inputs: names, numbers from 1, or ranges, as a,b or 2-5.",
            metavar="LIST",
            typed_as=_TEXT,
        ),
    ] = None
    positive: Annotated[
        str | int | None,
        Help("The class that is 1, against the rest.", metavar="CLASS", typed_as=_TEXT),
    ] = None
    missing: Annotated[
        str | None,
        Help("For a row with ? as an input: skip it, or let it stand for either value."),
    ] = None
    read_as: Annotated[
        str | None,
        Help(
            "What a network that is the target does not say, as 'activation=relu inputs=01'.",
            metavar="OPTIONS",
        ),
    ] = None

    def __post_init__(self) -> None:
        if isinstance(self.columns, str):
            object.__setattr__(self, "columns", self.columns.split(","))
        if self.missing is not None:
            require_choice(argument("missing"), self.missing, ("skip", "either"))


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """What a model may not say of itself. None leaves an option to the model."""

    activation: Annotated[
        str | None, Help("Of its hidden units: relu, sigmoid, tanh, step, gelu, ..", _MODEL)
    ] = None
    inputs: Annotated[str | None, Help("What it takes on the cube: pm1 (-1/+1) or 01.", _MODEL)] = (
        None
    )
    slope: Annotated[float | None, Help("Of its leaky ReLUs.", _MODEL, "S")] = None
    layers: Annotated[
        Sequence[str] | None,
        Help("A state dict's layers in order.", _MODEL, "NAMES", typed_as=_TEXT),
    ] = None
    layout: Annotated[
        str | None, Help("Whether units are the rows or the columns of bare matrices.", _MODEL)
    ] = None
    epsilon: Annotated[float | None, Help("Of its batch norms.", _MODEL, "E")] = None
    shape: Annotated[
        str | Sequence[int] | None,
        Help("Of one input, as 1x4x4, if the model leaves it open.", _MODEL, "S", typed_as=_TEXT),
    ] = None
    domain: Annotated[
        str | None,
        Help("The inputs that count, as 'a:13, b:13', 'a:8bits' or 'sum <= 3'.", _MODEL, "D"),
    ] = None

    def __post_init__(self) -> None:
        if self.slope is not None:
            require_finite("the slope", self.slope)
        if self.layout is not None:
            require_choice("the layout", self.layout, ("rows", "columns"))
        if self.epsilon is not None:
            require_positive("epsilon", self.epsilon, or_zero=True)
        if isinstance(self.layers, str):
            object.__setattr__(self, "layers", [name.strip() for name in self.layers.split(",")])
        if self.shape is not None:
            object.__setattr__(self, "shape", _sizes_in(self.shape))

    @property
    def sizes(self) -> tuple[int, ...] | None:
        """Those of its `shape`."""
        return None if self.shape is None else _sizes_in(self.shape)


def _sizes_in(shape: object) -> tuple[int, ...]:
    if isinstance(shape, str) and re.fullmatch(r"[0-9]{1,9}( *[x,] *[0-9]{1,9})*", shape):
        shape = [int(size) for size in re.split("[x,]", shape)]
    if not isinstance(shape, list | tuple) or not shape:
        raise BadInput(f"{argument('shape')} takes sizes, as in 1x4x4, and not {brief(shape)}")
    return tuple(require_integer("each size of the shape", size, 1) for size in shape)


NO_OPTIONS = ModelOptions()
NOT_OF_A_START = ("activation", "domain")
"""Training has an activation of its own, which says how to read a start too."""

takes_options = taking("options", Options)
takes_table_options = taking("table", TableOptions)
takes_model_options = taking("model_options", ModelOptions)
takes_start_options = taking("model_options", ModelOptions, without=NOT_OF_A_START)
