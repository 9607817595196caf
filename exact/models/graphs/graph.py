"""The layers of one model as they are drafted."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import scipy

from cubecut.exact.domains import Variable
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.graphs.drafts import Draft, Wires
from cubecut.exact.models.graphs.groupings import heads_of
from cubecut.exact.models.graphs.signals import Ending, Places, Signal, side_by_side
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_SLOPE
from cubecut.exact.networks.layer import MAX_LAYERS, MAX_WEIGHTS
from cubecut.exact.networks.names import RecurrentLayer
from cubecut.runtime.errors import BadInput, require_integer

_MOST_DRAFTS, _MOST_ENTRIES = 8 * MAX_LAYERS, 8 * MAX_WEIGHTS


class Graph:
    """Where the model takes indices, the `tokens` among its n inputs stand for them, one-hot.

    Without any, an index is one input, and is 0 or 1. With two `copies` of the inputs, the first
    row of a batch reads one and the other rows the second.
    """

    def __init__(self, n: int, tokens: Sequence[Variable] = (), copies: int = 1) -> None:
        self.n = copies * require_integer("the number of inputs", n, 1, MAX_WEIGHTS)
        self.tokens = [
            replace(token, first=token.first + copy * n)
            for copy in range(copies)
            for token in tokens
        ]
        self.copies, self.takes_indices = copies, False
        self.formats: set[str] = set()
        """Those in which the model holds what it computes from its inputs."""
        self.rows_of_embedding, self.is_convolutional = 0, False
        self.recurrent: list[RecurrentLayer] = []
        self.cell: Hashable = None
        """The recurrent cell whose steps are being drafted."""
        self.notes: list[str] = []
        self.drafts: list[Draft] = []
        self._stored: dict[Signal, Signal] = {}
        self._entries = 0
        self.inputs = _wires(0, self.n)

    def add(self, draft: Draft) -> Signal:
        """The values of a new layer."""
        self._entries += draft.sums.width + sum(m.nnz for m in draft.sums.terms.values())
        if self._entries > _MOST_ENTRIES or len(self.drafts) >= _MOST_DRAFTS:
            raise BadInput(f"it is past the limit of {MAX_WEIGHTS} weights or {MAX_LAYERS} layers")
        self.drafts.append(draft)
        return _wires(len(self.drafts), draft.sums.width)

    def activation(
        self,
        x: Signal,
        name: str,
        rows: tuple[int, ...],
        slope: float = DEFAULT_SLOPE,
        matrices: tuple[int, ...] = (),
    ) -> Signal:
        draft = Draft(x, name, rows, not ACTIVATIONS[name].is_for_units, slope)
        values = self.add(replace(draft, cell=self.cell, matrices=matrices))
        if name == "softmax":
            return replace(values, squashed=Ending(name, x, rows))
        if name == "step":
            return replace(values, squashed=Ending("linear", x, decision="threshold"))
        return replace(values, squashed=Ending(name, x)) if name in ("sigmoid", "tanh") else values

    def copy_of(self, x: Signal) -> Signal:
        return self.add(Draft(x, "linear", (1,) * x.width, is_auxiliary=True))

    def stored(self, x: Signal, *, as_units: bool = False) -> Signal:
        """The same values from one linear layer, however many operations read it."""
        if x not in self._stored and as_units and x.is_own_layer:
            self._stored[x] = self.add(Draft(x, "linear", (x.width,), is_auxiliary=False))
        elif x not in self._stored:
            self._stored[x] = self.copy_of(x)
        return self._stored[x]

    def latest(self, x: Signal) -> Signal:
        """From its layer if it has one, which takes fewer weights."""
        return self._stored.get(x, x)

    def weighted(self, x: Signal, places: Places, weights: Floats, *, is_layer: bool) -> Signal:
        """For each row of `places`, the sum of those values of x, times their weights."""
        require_integer("the number of weights", places.size, 1, _MOST_ENTRIES)
        x = self.latest(x) if self.latest(x).is_wiring else self.stored(x, as_units=is_layer)
        if (np.diff(np.sort(places), axis=1) == 0).any():  # their weights must not be added up
            used = np.unique(places, axis=0, return_inverse=True)
            x = self.copy_of(x.picked(used[0].ravel()))
            places = np.arange(x.width).reshape(used[0].shape)[used[1]]
        starts = np.arange(0, places.size + 1, places.shape[1])
        matrix = scipy.sparse.csr_array(
            (weights.ravel(), places.ravel(), starts), (len(places), x.width)
        )
        return Signal.of({source: matrix @ own for source, own in x.terms.items()}, len(places))

    def products(self, left: tuple[Signal, Places], right: tuple[Signal, Places]) -> Signal:
        """For each row of the places, the sum of the products of the pairs that they name."""
        count = len(left[1])
        self._entries += 2 * left[1].size
        factors = self._as_wires(*left), self._as_wires(*right)
        draft = Draft(Signal.of({}, count), "linear", (1,) * count, True, factors=factors)
        return self.add(replace(draft, grouping=heads_of(self.drafts, factors)))

    def _as_wires(self, x: Signal, places: Places) -> Wires:
        """Products read auxiliary layers alone, and no heads."""
        while True:
            x = self.latest(x)
            source, matrix = next(iter(x.terms.items()), (0, None))
            if (
                x.is_wiring
                and len(x.terms) == 1
                and source
                and self.drafts[source - 1].is_auxiliary
                and not self.drafts[source - 1].grouping
            ):
                is_bare = (np.diff(matrix.indptr) == 1).all() and (matrix.data == 1).all()  # type: ignore[union-attr]
                if is_bare:
                    return source, matrix.indices[places]  # type: ignore[union-attr]
            x = self.stored(x)

    def choices(self) -> tuple[Signal, list[Places]]:
        """Values that are 1 for the token that is there. For each index, their places by token."""
        self.takes_indices = True
        if self.tokens:
            return self.inputs, [np.arange(self.n)[token.places] for token in self.tokens]
        ones = np.ones(self.n, object)
        both = side_by_side([self.inputs.times(-ones).plus(ones), self.inputs])
        return self.copy_of(both), list(np.arange(2 * self.n).reshape(2, -1).T)


def _wires(source: int, width: int) -> Signal:
    return Signal.of({source: scipy.sparse.eye_array(width, format="csr")}, width)
