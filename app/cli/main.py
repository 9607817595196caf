"""The entry point: every failure becomes one line and an exit status."""

import gc
import io
import os
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from cubecut import __version__
from cubecut.cli import (
    exact_commands,
    frontier_commands,
    proof_commands,
    sweep_commands,
    training_commands,
)
from cubecut.cli.output import BAD_INPUT, UNDECIDED, printable
from cubecut.runtime.errors import BadInput, GaveUp

_INTERRUPTED, _FAULT = 130, 70

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("study")(training_commands.study)
app.command("solve")(exact_commands.solve)
app.command("check")(proof_commands.check)
app.command("verify")(proof_commands.verify)
app.command("cut")(exact_commands.cut)
app.command("enumerate")(exact_commands.enumerate_)
app.command("train")(training_commands.train)
app.command("inspect")(training_commands.inspect)
app.command("sweep")(sweep_commands.sweep)
app.command("replay")(sweep_commands.replay)
app.command("search")(frontier_commands.search)
app.command("atlas")(frontier_commands.atlas)
app.command("report")(training_commands.report)
app.command("export")(proof_commands.export)


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """The exact geometry of small neural networks. Try: cubecut study P123 --from P12

    Exit status: 0 done or proved, 1 refuted or rejected, 2 bad input, 3 undecided.
    """
    if version or context.invoked_subcommand is None:
        print(f"cubecut {__version__}" if version else context.get_help())
        raise typer.Exit


def _complain(message: object, *_: object) -> None:
    print("cubecut:", printable(" ".join(str(message).split())), file=sys.stderr)


def run(arguments: list[str]) -> int:
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _complain  # type: ignore[assignment]
            return int(app(arguments, prog_name="cubecut", standalone_mode=False) or 0)
    except typer.TyperException as error:
        _complain(error.format_message())
        return BAD_INPUT
    except (BadInput, GaveUp) as error:
        _complain(error)
        return BAD_INPUT if isinstance(error, BadInput) else UNDECIDED
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED


def main() -> NoReturn:
    os.environ.setdefault("MPLBACKEND", "agg")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    try:
        status = run(sys.argv[1:])
        gc.freeze()  # spares a last collection, which takes as long as a small search
        sys.exit(status)
    except Exception:  # Python's own status would be 1, which scripts would read as "refuted"
        sys.excepthook(*sys.exc_info())
        sys.exit(_FAULT)
