"""Hidden space. A run stands for its last network; for another, pass `run.network_at(epoch)`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from cubecut import exact
from cubecut.exact.geometry.arrays import Floats
from cubecut.numeric.api.networks import as_network
from cubecut.numeric.inspection.hidden_space import (
    HiddenValues,
    Margins,
    ProbeDistances,
    UnitLines,
    cells_of,
    distances_from,
    lines_of,
    values_of,
)
from cubecut.numeric.inspection.separability import margins_of
from cubecut.numeric.runs.run import Run, require_run
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput

NetworkLike = exact.Network | Run


def hidden_values(network: NetworkLike, X: ArrayLike) -> HiddenValues:
    """Where the hidden layer sends some inputs.

    >>> hidden_values(exact.Network.of_weights([[1, 0]], [0], [2], -1), [0, 5]).hidden.tolist()
    [[0.5]]
    """
    own = as_network(network)
    return values_of(own, _finite_rows(own, X))


def unit_lines(network: NetworkLike) -> UnitLines:
    """Each unit's line (or plane), the direction that it faces, and its vote."""
    return lines_of(as_network(network))


def probe_distances(network: NetworkLike, probe: ArrayLike, X: ArrayLike) -> ProbeDistances:
    """How far each row of X is from one probe point, as inputs and as hidden values."""
    own = as_network(network)
    return distances_from(own, _finite_rows(own, probe), _finite_rows(own, X))


def margins(
    run: Run, epochs: Iterable[int] | None = None, *, time_limit: float | None = None
) -> Margins:
    """Separability over training, beside accuracy, which can lag far behind it.

    By default at 60 of the run's snapshots, or fewer for large data or many units.
    """
    require_run(run)
    return margins_of(run, epochs, Deadline(time_limit))


def cells(network: NetworkLike, window: ArrayLike | None = None) -> exact.Arrangement:
    """The exact cells and decision polygon of a two-input network, in its own coordinates."""
    return cells_of(as_network(network), window)


def _finite_rows(network: exact.Network, X: ArrayLike) -> Floats:
    rows = network.rows(X)
    for row, column in np.argwhere(~np.isfinite(rows))[:1]:
        raise BadInput(f"X[{row}][{column}] is {rows[row, column]:g}; it must be a finite number")
    return rows
