"""The entry point: every failure becomes one line and an exit status."""

import gc
import io
import os
import shlex
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from cubecut import __version__
from cubecut.cli import (
    difference_commands,
    exact_commands,
    inspection_commands,
    proof_commands,
    search_commands,
    sweep_commands,
    training_commands,
)
from cubecut.cli.output import BAD_INPUT, UNDECIDED, printable, with_full_flag
from cubecut.runtime.errors import BadInput, GaveUp, on_the_command_line
from cubecut.runtime.files import as_text, protecting_inputs, require_file_name

_INTERRUPTED, _FAULT = 130, 70


def _with_plain_flags(parameters: list[Any]) -> list[Any]:
    """Typer would show a type beside them, as if they took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_flags(super().get_params(ctx))


app = typer.Typer(
    cls=_Group,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "study": training_commands.study,
    "solve": exact_commands.solve,
    "check": proof_commands.check,
    "verify": proof_commands.verify,
    "cut": exact_commands.cut,
    "enumerate": exact_commands.enumerate_,
    "train": training_commands.train,
    "inspect": inspection_commands.inspect,
    "diff": difference_commands.diff,
    "sweep": sweep_commands.sweep,
    "replay": sweep_commands.replay,
    "search": search_commands.search,
    "atlas": search_commands.atlas,
    "report": training_commands.report,
    "export": proof_commands.export,
}
for _name, _function in _COMMANDS.items():
    app.command(_name, cls=_Command)(with_full_flag(_function))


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
        for word in arguments:
            require_file_name(word)
        command = as_text(shlex.join(["cubecut", *arguments]))
        with warnings.catch_warnings(), protecting_inputs(), on_the_command_line(command):
            warnings.showwarning = _complain  # type: ignore[assignment]
            return int(app(arguments, prog_name="cubecut", standalone_mode=False) or 0)
    except typer.TyperException as error:
        _complain(error.format_message())
        return BAD_INPUT
    except (BadInput, GaveUp) as error:
        _complain(error)
        return BAD_INPUT if isinstance(error, BadInput) else UNDECIDED
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else error)
        return BAD_INPUT
    except MemoryError:
        _complain("there is not enough memory for this")
        return UNDECIDED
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
