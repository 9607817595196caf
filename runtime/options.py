"""The options of training. `train`, `study` and `sweep` take them, in Python and as flags.

They stand here, apart from NumPy, so that `--help` is instant.
"""

from dataclasses import dataclass
from typing import Annotated

from cubecut.runtime.errors import require_finite, require_integer, require_positive
from cubecut.runtime.keywords import Help, keywords_of, spreading

MAX_EPOCHS = 10**12
TRAINING, START = "Training", "Start"


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user chose. None stands for the default, which depends on the data and the start."""

    hidden: Annotated[
        int | None,
        Help(
            "Hidden units. Default: n (study: or the width), 8 for points.", TRAINING, is_axis=True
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


SWEPT = keywords_of(Options, without=("batch_seed", "until_proved"))
"""Those that a sweep takes."""

takes_options = spreading("options", [each.parameter() for each in keywords_of(Options)], Options)
"""For a function with the argument `options`, whose callers give each as a keyword."""
