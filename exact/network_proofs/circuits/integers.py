"""A circuit in small integers: its units are rounded, its outputs fitted, and the result proved."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import Separation
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.circuits.rounding import SIMPLE, rounded
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.exact.networks.layer import MAX_WEIGHT, Layer, joined
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.target import Target
from cubecut.runtime.deadline import Deadline

MOST_UNITS, MOST_OUTPUTS = 24, 8
_PRICES = (2 * SIMPLE, SIMPLE, 0.01, 0.003, 0.001, 0.0002)
_MOST_WORK_ON_FITS, _WORK_FOR_AN_ENTRY = 10 * SECOND, 200
_MOST_LISTED, _ROUNDS, _MOST_WEIGHTS_MADE_LEAST = 10, 12, 8


def why_not_rounded(circuit: Network, target: Target) -> str | None:
    """For a network that has only the circuit's units."""
    has_classes = circuit.readout == "class" and circuit.outputs > 2
    is_plain = not (circuit.has_auxiliary_layers or circuit.has_tied_units)
    if not is_plain or has_classes or target.domain.tokens:
        return "it is sought for plain layers over bits, without more than two classes"
    if target.rule and not target.rule.circuit.levels and not circuit.hidden_layers:
        return "it has no hidden layer, and its target is in integers already"
    is_kinked = all(
        each.operation.slopes or each.activation in ("gelu", "silu")
        for each in circuit.hidden_layers
    )
    if not is_kinked and not circuit.has_threshold_reading:
        return "it is sought for units that are like ReLUs, or like steps"
    if len(circuit.hidden_units) > MOST_UNITS or circuit.outputs > MOST_OUTPUTS:
        return f"it is sought for up to {MOST_UNITS} units and {MOST_OUTPUTS} outputs"
    return None


def in_integers(
    circuit: Excerpt, target: Target, deadline: Deadline
) -> tuple[Excerpt, Proof] | None:
    """With ReLUs or steps, as coarsely rounded as will do. None if none does within its work."""
    search = IntegerSearch(circuit, target, deadline)
    return next(filter(None, map(search.completed, search.candidates())), None)


class IntegerSearch:
    """The attempts for one circuit share their work, and the counterexamples that they meet."""

    def __init__(self, circuit: Excerpt, target: Target, deadline: Deadline) -> None:
        own, self.units = circuit.network, circuit.units
        if own.has_threshold_reading:
            own = own.threshold_reading()
        self.own, self.target, self.deadline = own.in_coding(Coding.SIGNS), target, deadline
        self.budget, self.corners = Budget(_MOST_WORK_ON_FITS), _first_corners(self.own, target)

    def candidates(self) -> Iterator[Excerpt]:
        """With ever more finely rounded hidden units, and with outputs of 0."""
        tried = set[bytes]()
        for hidden in _roundings(self.own, self.target):
            key = b"".join(each.W.tobytes() + each.b.tobytes() for each in hidden)
            if key not in tried:
                tried.add(key)
                network = _with_empty_outputs(self.own, hidden, self.target)
                yield _without_twins(Excerpt(network, self.units))

    def completed(self, candidate: Excerpt) -> tuple[Excerpt, Proof] | None:
        """With outputs that are proved right, and without the units that those can spare."""
        for _ in range(_ROUNDS):
            fitter = _Fitter(self.corners, self.target.at(self.corners), self.deadline, self.budget)
            if (pruned := fitter.pruned(candidate)) is None:
                break
            proof = Prover(
                pruned.network, self.target, self.deadline, budget=Budget(SECOND)
            ).decide()
            if proof:
                return pruned, proof
            if proof.counterexample is None:
                self.deadline.poll()
                break
            self.corners = np.vstack([self.corners, np.array(proof.counterexample, np.int8)])
        return None


def _first_corners(network: Network, target: Target) -> Signs:
    """Every setting of the inputs that the target depends on, if those are few."""
    support = list(target.support)
    if not (target.is_boolean and target.domain.is_cube and 0 < len(support) <= _MOST_LISTED):
        return first_sample(network, target)
    corners = np.ones((1 << len(support), target.n), np.int8)
    corners[:, support] = cube.corners(len(support))
    return corners


def _roundings(network: Network, target: Target) -> Iterator[list[Layer]]:
    """Of the hidden layers, without the inputs that the target ignores.

    A ReLU's scale moves into the weights that read it.
    """
    for price in _PRICES:
        scales, layers = [np.isin(range(network.n), target.support) * 1.0], []
        for layer in network.layers[:-1]:
            rows = np.column_stack([layer.weights * joined(scales, layer.sources), layer.biases])
            found = [rounded(row, price) for row in rows]
            whole = np.array([each.integers for each in found], float).reshape(rows.shape)
            is_step = layer.activation == "step"
            scales.append(np.array([1 if is_step else each.scale for each in found]))
            kind = layer.activation if layer.activation in ("step", "linear") else "relu"
            layers.append(Layer(whole[:, :-1], whole[:, -1], kind, layer.sources))
        yield layers


def _with_empty_outputs(own: Network, hidden: list[Layer], target: Target) -> Network:
    last, count = own.layers[-1], len(target.names)
    outputs = Layer(np.zeros((count, last.W.shape[1])), np.zeros(count), "linear", last.sources)
    return Network((*hidden, outputs), own.n, Coding.SIGNS, "logit")


def _without_twins(circuit: Excerpt) -> Excerpt:
    """Of equal units the first stays, and is read in place of the others."""
    for number in circuit.network.hidden_numbers:
        network = circuit.network
        own = network.layers[number - 1]
        rows = np.column_stack([own.W, own.b])
        if len(set(map(tuple, rows.tolist()))) == own.width:
            continue
        _, firsts, groups = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        gathering = firsts[groups][:, None] == np.arange(own.width)
        layers = []
        for layer in network.layers:
            W = layer.W.copy()
            if columns := network.columns(layer).get(number):
                W[:, columns] = W[:, columns] @ gathering
            layers.append(layer.with_weights(W, layer.b))
        kept = [unit for unit in network.hidden_units if unit[0] != number or unit[1] - 1 in firsts]
        circuit = Excerpt(replace(network, layers=tuple(layers)), circuit.units).only(kept)
    return circuit


class _Fitter:
    """Fits output layers by exact linear programs, at some corners."""

    def __init__(self, corners: Signs, wanted: Signs, deadline: Deadline, budget: Budget) -> None:
        self.budget = budget
        self.corners, self.wanted, self.deadline = corners.astype(float), wanted, deadline

    def pruned(self, circuit: Excerpt) -> Excerpt | None:
        """Without each hidden unit that new outputs can do without, the longest first."""
        network = circuit.network
        if self._fitted(network, simplest=False) is None:
            return None

        def length(unit: tuple[int, int]) -> float:
            return float(abs(network.layers[unit[0] - 1].weights[unit[1] - 1]).sum())

        kept = network.hidden_units
        for unit in sorted(network.hidden_units, key=length, reverse=True):
            fewer = [other for other in kept if other != unit]
            if self._fitted(network.only(fewer), simplest=False):
                kept = fewer
        needed = circuit.only(kept)
        fitted = self._fitted(needed.network, simplest=True)
        return Excerpt(_in_whole_numbers(fitted), needed.units) if fitted else None

    def _fitted(self, network: Network, *, simplest: bool) -> Network | None:
        last = network.layers[-1]
        # A program takes about a pivot for each weight, on a square of that side.
        self.budget.spent += _WORK_FOR_AN_ENTRY * last.width * (last.W.shape[1] + 1) ** 3
        if self.budget.spent > self.budget.limit:
            return None
        values = [self.corners, *(own for _, own in network.sums(self.corners))]
        read = joined(values, last.sources)
        if abs(read).max(initial=0) >= MAX_WEIGHT:
            return None
        planes = []
        for wanted in self.wanted.T:
            rows = np.unique(np.column_stack([read, wanted])[wanted != 0].astype(np.int64), axis=0)
            program = Separation(
                rows[:, :-1].astype(object), rows[:, -1] > 0, deadline=self.deadline
            )
            is_small = simplest and read.shape[1] <= _MOST_WEIGHTS_MADE_LEAST
            plane = program.plane(simplest=is_small)
            if not isinstance(plane, Plane):
                return None
            planes.append(plane.with_integers())
        W = np.array([plane.w for plane in planes], object).reshape(last.W.shape)
        b = np.array([plane.b for plane in planes], object)
        if max(abs(W).max(initial=0), abs(b).max()) >= MAX_WEIGHT:
            return None
        return network.with_last(last.with_weights(W, b))


def _in_whole_numbers(network: Network) -> Network:
    layers = (
        each.with_weights(*(array.astype(np.int64).astype(object) for array in (each.W, each.b)))
        for each in network.layers
    )
    return replace(network, layers=tuple(layers))
