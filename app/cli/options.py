"""Arguments and options that several commands share."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.options import START

Number = TypeVar("Number")
_PLANES, _DATA = "Restrict the planes", "Unseen data"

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
Head = Annotated[int | None, Option(metavar="K", help="Only this output of the network, from 1.")]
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
class Data:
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


def probe_point(text: str | None) -> list[float] | None:
    return None if text is None else numbers("--probe", [text.replace(";", ",")], float)
