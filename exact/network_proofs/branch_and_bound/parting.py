"""Where to split a face on which the target is not constant."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.network_proofs.branch_and_bound.costs import cost_of_a_face
from cubecut.exact.network_proofs.branch_and_bound.relaxation import Relaxer
from cubecut.exact.networks import readouts
from cubecut.exact.targets.gates import Whole
from cubecut.exact.targets.oracles import Answers, Arithmetic
from cubecut.exact.targets.target import Target, WhereRight


class Parting:
    """For one `output` of a network with so many `outputs`, or for all. It will `spend` work."""

    def __init__(
        self, target: Target, outputs: int, output: int | None, spend: Callable[[float], None]
    ) -> None:
        self.target = target.oracle.whole if isinstance(target.oracle, WhereRight) else target
        self.outputs, self.output, self.spend = outputs, output, spend
        self.own_output = min(output or 0, len(self.target.names) - 1)

    def inputs(self, faces: Signs) -> list[int]:
        """For each face, the free input that does most to make the target constant."""
        target = self.target
        if not len(faces):
            return []
        if isinstance(target.oracle, Answers):
            return self._by_answers(faces, target.oracle)
        if target.rule and target.rule.circuit.layered:
            return [self._by_steps(face) for face in faces]
        if target.is_boolean:
            return [self._by_tables(face) for face in faces]
        return list(self._order[(faces[:, self._order] == 0).argmax(axis=1)].tolist())

    @cached_property
    def _order(self) -> Whole:
        """First the inputs nearest to a circuit's output, or the highest bits that are read."""
        target, ranks = self.target, np.zeros(self.target.n)
        if target.rule:
            return np.argsort(target.rule.circuit.distances(self.own_output), kind="stable")
        if isinstance(target.oracle, Arithmetic):
            for variable in target.oracle.domain.variables:
                ranks[variable.places] = -1 - np.array(variable.meanings)
            ranks[target.oracle.inputs_read] -= target.n + 1
        return np.argsort(ranks, kind="stable")

    @cached_property
    def _relaxer(self) -> Relaxer:
        oracle, rule = self.target.oracle, self.target.rule
        network = oracle.network if isinstance(oracle, Answers) else rule and rule.circuit.layered
        assert network
        return Relaxer(network.in_coding(Coding.SIGNS), self.target.domain)

    def _by_steps(self, face: Signs) -> int:
        layered = self._relaxer.network
        self.spend(layered.size)
        weights = np.eye(layered.outputs)[None, None, self.own_output]
        found = self._relaxer.estimates(face[None], weights, np.zeros((1, 1)))
        return int(np.where(face == 0, found.blame[0], -1).argmax())

    def _by_answers(self, faces: Signs, answers: Answers) -> list[int]:
        """By the bounds on one head, or on a class's lead over its nearest rival."""
        network = self._relaxer.network
        if network.without_bounds:
            return list((faces == 0).argmax(axis=1).tolist())
        self.spend(cost_of_a_face(self.target) * len(faces))
        alone = np.eye(network.outputs)
        if answers.network.readout == "class":
            ranking = network(faces).argsort(axis=1)
            weights = alone[ranking[:, -1]] - alone[ranking[:, -2]]
        elif self.output is None:
            weights = alone[abs(network(faces)).argmin(axis=1)]
        else:
            weights = alone[np.full(len(faces), self.own_output)]
        everywhere = np.ones(len(faces), bool)
        constants = np.zeros((len(faces), 1))
        found = self._relaxer.estimates(faces, weights[:, None], constants, everywhere)
        return list(np.where(faces == 0, np.nan_to_num(found.blame), -1).argmax(axis=1).tolist())

    def _by_tables(self, face: Signs) -> int:
        """The input along which the targets in question change most often."""
        signs = readouts.per_output(self.target.on_face(face), self.outputs)
        signs = signs if self.output is None else signs[..., self.output, None]
        free = [j for j in self.target.positions[::-1] if not face[j]]
        if not free:  # it is in doubt only where the target is given
            return int((face == 0).argmax())
        self.spend(len(free) * (2 * signs.size + 8000))
        influences = []
        for axis in range(len(free)):
            lower, upper = signs.take(0, axis), signs.take(1, axis)
            influences.append(np.count_nonzero(lower * upper < 0) + (lower != upper).any() / 2)
        return free[int(np.argmax(influences))]
