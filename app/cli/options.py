"""Arguments and options that several commands share."""

import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.files import as_text
from cubecut.runtime.options import START

if TYPE_CHECKING:
    from cubecut.exact.files.lines import Selection
    from cubecut.exact.models.options import ModelOptions

Number = TypeVar("Number")
_PLANES, _DATA, _MODEL = "Restrict the planes", "Unseen data", "How to read the network"

_TARGET = (
    "A name (P123, parity:6, xor:3, majority:5), an expression ('x1 ^ x2'), a truth table "
    "(0xe8, 0b1-00), or a table, PLA or truth file."
)
Target = Annotated[str, Argument(metavar="TARGET", help=_TARGET)]
TargetsToLearn = Annotated[
    list[str],
    Argument(
        metavar="TARGET..",
        help=f"{_TARGET} Also circle, xor-points, moons, spiral. Several, or a file's outputs, "
        "share one hidden layer.",
    ),
]
CertificateFile = Annotated[Path, Argument(metavar="CERT", help="A certificate file.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Inputs = Annotated[
    int | None, Option("--n", help="Number of inputs: pads a table, or adds unused inputs.")
]
Output = Annotated[
    str | None, Option("--output", help="Which of a file's outputs: a name, or a number from 1.")
]
Columns = Annotated[
    str | None,
    Option(
        "--columns",
        metavar="LIST",
        help="A table's inputs: names, numbers from 1, or ranges, as a,b or 2-5.",
    ),
]
Positive = Annotated[
    str | None, Option("--positive", metavar="CLASS", help="The class that is 1, against the rest.")
]
TimeLimit = Annotated[
    float, Option("--time-limit", metavar="S", help="Seconds for all exact work.")
]


def time_limit(help_text: str) -> Any:
    """For a command whose default depends on what it is asked."""
    return Option("--time-limit", metavar="S", help=help_text)


Workers = Annotated[
    int | None, Option(metavar="W", help="Local processes. Default: one for each core.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Work = Annotated[
    Path | None,
    Option(metavar="DIR", help="Split a hard proof into cases, and keep them here to resume."),
]
CaseWorkers = Annotated[
    int | None,
    Option(metavar="W", help="Local processes for cases. Default with --work: one for each core."),
]
Bias = Annotated[
    str | None,
    Option(
        help="A row's last number: rhs (a.x = c), lhs (a.x + c = 0), or none (a weight). "
        "It is asked for where the file and the function leave it open."
    ),
]
Labels = Annotated[
    bool | None,
    Option(
        "--labels/--no-labels",
        help="Whether 2., a dash or a bare row count before a plane is a label, if in doubt.",
    ),
]

MaxWeight = Annotated[
    int | None,
    Option(help="Integer weights of at most this size; the bias is free.", rich_help_panel=_PLANES),
]
ThroughOrigin = Annotated[
    bool, Option("--through-origin", help="No bias.", rich_help_panel=_PLANES)
]
Nonnegative = Annotated[
    bool, Option("--nonnegative", help="No negative weight.", rich_help_panel=_PLANES)
]

Units = Annotated[str, Option(help="The hidden units to count: step, relu or sigmoid.")]
Shortcuts = Annotated[
    bool, Option("--shortcuts", help="With wires from the inputs straight to the outputs.")
]
Readout = Annotated[
    str | None,
    Option(help="When a network answers 1: logit (above 0), value (above 1/2) or class (largest)."),
]
Coding = Annotated[
    str | None,
    Option("--inputs", help="What such a network expects on the cube: pm1 (-1/+1) or 01."),
]
Test = Annotated[
    str | None, Option(metavar="FILE", help="Also score on this data.", rich_help_panel=_DATA)
]
HoldoutShare = Annotated[
    float | None,
    Option(
        metavar="SHARE",
        help="Keep this share of the rows out of training, such as 0.2.",
        rich_help_panel=_DATA,
    ),
]
Probe = Annotated[
    str | None,
    Option(
        metavar="X1,X2,..",
        help="A point: show its hidden values and nearest neighbours.",
        rich_help_panel=_DATA,
    ),
]
Source = Annotated[
    str | None,
    Option(
        "--from",
        metavar="SOURCE",
        help="Start from an exact solution of this function, or from a saved run or network.",
        rich_help_panel=START,
    ),
]


@dataclass(frozen=True, kw_only=True)
class TableFlags:
    """How to read the file of a target."""

    output: Output = None
    columns: Columns = None
    positive: Positive = None
    missing: Annotated[
        str | None,
        Option(help="For a row with ? as an input: skip it, or let it stand for either value."),
    ] = None

    def selection(self, n: int | None = None) -> "Selection":
        from cubecut.exact.files.lines import Selection

        listed = None if self.columns is None else self.columns.split(",")
        return Selection(
            output=self.output, columns=listed, positive=self.positive, missing=self.missing, n=n
        )


def _of_a_model(text: str, metavar: str | None = None) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=_MODEL)


Slope = Annotated[float | None, _of_a_model("Of its leaky ReLUs.", "S")]
Epsilon = Annotated[float | None, _of_a_model("Of its batch norms.", "E")]
Layers = Annotated[str | None, _of_a_model("A state dict's layers in order.", "NAMES")]
Layout = Annotated[
    str | None, _of_a_model("Whether units are the rows or the columns of bare matrices.")
]


@dataclass(frozen=True, kw_only=True)
class ModelFlags:
    """What the file of a network may not say."""

    activation: Annotated[
        str | None,
        _of_a_model("Of its hidden units: relu, sigmoid, tanh, step, gelu, .."),
    ] = None
    inputs: Annotated[str | None, _of_a_model("What it takes on the cube: pm1 (-1/+1) or 01.")] = (
        None
    )
    slope: Slope = None
    layers: Layers = None
    layout: Layout = None
    epsilon: Epsilon = None
    domain: Annotated[
        str | None,
        _of_a_model("The inputs that count, as 'a:13, b:13', 'a:8bits' or 'sum <= 3'.", "D"),
    ] = None

    @property
    def choices(self) -> "ModelOptions":
        from cubecut.exact.models.options import ModelOptions

        return ModelOptions(**vars(self))


@dataclass(frozen=True, kw_only=True)
class Data(TableFlags):
    """The flags of `study` and `train` that say which rows to take, and what to start from."""

    n: Inputs = None
    source: Source = None
    from_output: Annotated[
        str | None, Option(help="Which output of the SOURCE file.", rich_help_panel=START)
    ] = None
    from_positive: Annotated[
        str | None,
        Option(metavar="CLASS", help="Which class of the SOURCE file is 1.", rich_help_panel=START),
    ] = None
    inputs: Coding = None
    slope: Slope = None
    layers: Layers = None
    layout: Layout = None
    epsilon: Epsilon = None
    seed: Annotated[
        int,
        Option(
            help="For the start, the batches, the sample and the holdout.", rich_help_panel=START
        ),
    ] = 0
    test: Test = None
    holdout: HoldoutShare = None
    probe: Probe = None


def numbers(option: str, given: list[str], kind: Callable[[str], Number]) -> list[Number]:
    try:
        return [kind(word) for text in given for word in re.split(r"[,\s]+", text.strip(", ()[]"))]
    except ValueError:
        raise BadInput(
            f"{option} needs numbers with commas between them, not {brief(' '.join(given))}"
        ) from None


def probe_point(text: str | None, n: int) -> list[float] | None:
    if text is None:
        return None
    try:
        point = [float(word) for word in re.split(r"[\s,;]+", text.strip("()[] "))]
    except ValueError:
        point = []
    if len(point) != n:
        raise BadInput(f"--probe needs {n} numbers with commas between them, not {brief(text)}")
    return point


def command_line() -> str:
    return as_text(shlex.join(["cubecut", *sys.argv[1:]]))
