"""Users' files: functions, data, planes and trained networks. docs/inputs.md describes them."""

from collections.abc import Sequence
from dataclasses import replace

from cubecut.exact import BooleanFunction, Target
from cubecut.exact.claims.files import read_claims
from cubecut.exact.files.any_target import function_in, target_in, target_to_train
from cubecut.exact.files.lines import Selection
from cubecut.exact.files.planes import read_planes
from cubecut.exact.models.files.networks import checkpoint_files, is_network_file, network_file
from cubecut.exact.models.reading import Reading
from cubecut.numeric import Run
from cubecut.numeric.api.networks import run_behind
from cubecut.numeric.api.setup import start_in
from cubecut.runtime.files import PathLike
from cubecut.runtime.options import (
    ModelOptions,
    TableOptions,
    takes_model_options,
    takes_table_options,
)

__all__ = [
    "read_checkpoints",
    "read_claims",
    "read_function",
    "read_network",
    "read_outputs",
    "read_planes",
    "read_source",
    "read_target",
]


@takes_table_options
def read_target(source: PathLike, *, n: int | None = None, table: TableOptions) -> Target:
    """One output of a TARGET.

    `output` picks one of a file's outputs, by name or from 1. In a table, `columns` names the
    inputs in their order, and `positive` is the class that counts as 1. A row with ``?`` as an
    input is left out if `missing` is ``skip``, and stands for both values if that is ``either``.
    """
    return target_in(source, Selection.of(table, n))


@takes_table_options
def read_function(
    source: PathLike, *, n: int | None = None, table: TableOptions
) -> BooleanFunction:
    """The Boolean function that a TARGET names. See `exact.boolean_function` and `read_target`."""
    return function_in(source, Selection.of(table, n))


@takes_table_options
def read_outputs(source: PathLike, *, n: int | None = None, table: TableOptions) -> Target:
    """All of a file's outputs, or all classes of its one target, for a network with as many."""
    return target_in(source, replace(Selection.of(table, n), takes_all=True))


@takes_model_options
def read_network(path: PathLike, *, model_options: ModelOptions) -> Reading:
    """The `network` in a file, with what was `assumed`. The options are `numeric.as_network`'s."""
    return network_file(path, model_options).without_target()


@takes_model_options
def read_checkpoints(
    paths: PathLike | Sequence[PathLike], *, model_options: ModelOptions
) -> dict[int, Reading]:
    """The networks in a folder, or in a list of files, by epoch.

    The epoch is the number in each file's name. If no name has one, a list counts from 0.
    """
    return checkpoint_files(paths, model_options)


@takes_model_options
@takes_table_options
def read_source(
    source: PathLike, *, model_options: ModelOptions, table: TableOptions
) -> Run | Reading | Target:
    """A SOURCE to start training from: a study's folder, a saved run or network, or any TARGET."""
    if not is_network_file(source):
        return target_to_train(source, Selection.of(table))
    reading = start_in(source, model_options)
    return run_behind(reading) or reading
