"""The layers of one model as they are drafted, and its reading."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from cubecut.exact.model.coding import Coding
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_SLOPE, Floats
from cubecut.exact.networks.domains import Variable
from cubecut.exact.networks.layered import MAX_LAYERS, MAX_WEIGHTS
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers.graphs.drafts import Draft, Wires, network_of
from cubecut.numeric.importers.graphs.signals import Ending, Places, Signal, side_by_side
from cubecut.runtime.errors import BadInput, require_integer

_MOST_DRAFTS, _MOST_ENTRIES = 8 * MAX_LAYERS, 8 * MAX_WEIGHTS
_READOUTS = {"linear": None, "sigmoid": "logit", "tanh": "logit"}


class Graph:
    """Where the model takes indices, the `tokens` among its n inputs stand for them, one-hot.

    Without any, an index is one input, and is 0 or 1.
    """

    def __init__(self, n: int, tokens: Sequence[Variable] = ()) -> None:
        self.n = require_integer("the number of inputs", n, 1, MAX_WEIGHTS)
        self.tokens, self.takes_indices = tokens, False
        self.rows_of_embedding = 0
        self.notes: list[str] = []
        self._drafts: list[Draft] = []
        self._stored: dict[Signal, Signal] = {}
        self._entries = 0
        self.inputs = _wires(0, n)

    def add(self, draft: Draft) -> Signal:
        """The values of a new layer."""
        self._entries += draft.sums.width + sum(m.nnz for m in draft.sums.terms.values())
        if self._entries > _MOST_ENTRIES or len(self._drafts) >= _MOST_DRAFTS:
            raise BadInput(f"it is past the limit of {MAX_WEIGHTS} weights or {MAX_LAYERS} layers")
        self._drafts.append(draft)
        return _wires(len(self._drafts), draft.sums.width)

    def activation(
        self, x: Signal, name: str, rows: tuple[int, ...], slope: float = DEFAULT_SLOPE
    ) -> Signal:
        values = self.add(Draft(x, name, rows, not ACTIVATIONS[name].is_for_units, slope))
        if name == "softmax":
            return replace(values, squashed=Ending(name, x, rows))
        return replace(values, squashed=Ending(name, x)) if name in _READOUTS else values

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
        return self.add(Draft(Signal.of({}, count), "linear", (1,) * count, True, factors=factors))

    def _as_wires(self, x: Signal, places: Places) -> Wires:
        """Products read auxiliary layers alone."""
        while True:
            x = self.latest(x)
            source, matrix = next(iter(x.terms.items()), (0, None))
            if (
                x.is_wiring
                and len(x.terms) == 1
                and source
                and self._drafts[source - 1].is_auxiliary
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

    def finish(self, outputs: Sequence[Signal | Ending]) -> Reading:
        endings = [
            x if isinstance(x, Ending) else x.squashed or Ending("linear", x) for x in outputs
        ]
        function, *others = sorted({ending.function for ending in endings})
        if others:
            raise BadInput(f"one output ends in {function}, and another in {others[0]}")
        readout, notes = _READOUTS.get(function, "class"), list(dict.fromkeys(self.notes))
        if readout == "class" and sum(len(ending.groups) for ending in endings) > 1:
            raise BadInput(f"it has several outputs with a {function} each; pass one at a time")
        logits = side_by_side([ending.logits for ending in endings])
        if readout == "class" and logits.width < 2:
            raise BadInput(f"a {function} needs two or more logits")
        if function == "tanh":
            notes.append("The model ends in tanh. Its answer was taken as 1 where that is above 0.")
        if not readout and len(endings) > 1:
            readout = "logit"  # or two of them would pass for the logits of one classifier
            notes.append("The outputs are separate heads, and each is taken as a logit.")
        drafts = [*self._drafts, Draft(logits, "linear", (logits.width,), is_auxiliary=False)]
        inputs = Coding.BITS if self.takes_indices else None
        network = replace(network_of(drafts, self.n), inputs=inputs, readout=readout)
        return Reading(
            network,
            notes=tuple(notes),
            ending=function,
            takes_indices=self.takes_indices,
            rows_of_embedding=self.rows_of_embedding,
        )


def _wires(source: int, width: int) -> Signal:
    return Signal.of({source: scipy.sparse.eye_array(width, format="csr")}, width)
