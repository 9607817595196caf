"""Hidden space. A run stands for its last network; for another, pass `run.network_at(epoch)`."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from cubecut import exact
from cubecut.exact.notation.samples import DataLike
from cubecut.numeric.api.data import dataset
from cubecut.numeric.api.networks import in_hidden_space
from cubecut.numeric.inspection.hidden_space import (
    HiddenValues,
    Margins,
    ProbeDistances,
    Separability,
    UnitLines,
    cells_of,
    distances_from,
    lines_of,
    margins_of,
    separability_of,
    values_of,
)
from cubecut.numeric.training.layout import require_inputs
from cubecut.numeric.views.network import Network, finite_rows
from cubecut.numeric.views.runs import RunLike, as_run
from cubecut.runtime.deadline import Deadline

NetworkLike = Network | exact.LayeredNetwork | RunLike


def hidden_values(network: NetworkLike, X: ArrayLike) -> HiddenValues:
    """Where the hidden layer sends some inputs.

    >>> hidden_values(Network([[1, 0]], [0], [2], -1), [0, 5]).hidden.tolist()
    [[0.5]]
    """
    layered = in_hidden_space(network)
    return values_of(layered, finite_rows(layered, X))


def unit_lines(network: NetworkLike) -> UnitLines:
    """Each unit's line (or plane), the direction that it faces, and its vote."""
    return lines_of(in_hidden_space(network))


def probe_distances(network: NetworkLike, probe: ArrayLike, X: ArrayLike) -> ProbeDistances:
    """How far each row of X is from one probe point, as inputs and as hidden values."""
    layered = in_hidden_space(network)
    return distances_from(layered, finite_rows(layered, probe), finite_rows(layered, X))


def separability(
    network: NetworkLike, target: DataLike, *, time_limit: float | None = None
) -> Separability:
    """Can any output unit get every sample right?

    Decided exactly, for the hidden values as doubles.

    >>> separability(Network([[1, 1]], [0], [1], 0), "P12")
    Separability(not linearly separable, as 3 of the samples prove)
    """
    layered, rows = in_hidden_space(network), dataset(target).model
    require_inputs(layered, rows)
    return separability_of(layered, rows, Deadline(time_limit))


def margins(
    run: RunLike, epochs: Iterable[int] | None = None, *, time_limit: float | None = None
) -> Margins:
    """Separability over training, beside accuracy, which can lag far behind it.

    By default at 60 of the run's snapshots, or fewer for large data or many units.
    """
    return margins_of(as_run(run), epochs, Deadline(time_limit))


def cells(network: NetworkLike, window: ArrayLike | None = None) -> exact.Arrangement:
    """The exact cells and decision polygon of a two-input network, in its own coordinates."""
    return cells_of(in_hidden_space(network), window)
