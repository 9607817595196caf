"""What does a network compute? Doubles guess it here, and an inspection then proves the guess."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cubecut.exact import Network
from cubecut.exact.domains import Conditions, Cube, Domain, corner_numbers
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.game import WeightedGame
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget, Costs
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.networks import readouts
from cubecut.exact.notation.domains import is_small, listed_target, restricted
from cubecut.exact.targets.alignment import joined
from cubecut.exact.targets.target import Point, Target
from cubecut.numeric.describing import candidates
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.describing.names import Name, name_of, plane_name
from cubecut.numeric.describing.spectra import Spectrum, spectrum_of_plane, spectrum_of_table
from cubecut.runtime import progress
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp

_SAMPLE, _FLIPPED, _FEWEST, _MOST_HEADS = 1 << 14, 1024, 64, 32
_MOST_INPUTS_ADDED, _MOST_ANSWERS, _CLOSE = 4, 1 << 24, 0.75
_SHARE_OF_THE_LIMIT, _GUESS = 0.1, Basis("guessed", "guess")


@dataclass(frozen=True)
class Nearest:
    """A simple function that `agrees` with the network at so many `of` some inputs.

    They differ at `differs_at`, which is given as the network takes it.
    """

    name: str
    agrees: int
    of: int
    is_sampled: bool
    differs_at: Point


@dataclass(frozen=True)
class Identity:
    """Of the `target` that was found for a network: each output's name, and its spectrum.

    Those are known on the whole cube. If the target has no name, a simple one may be `nearest`.
    All of it is about a guess, unless the `basis` says that it is proved of the network. A guess
    that is refuted is itself the `nearest`. The search `is_cut_short` if the clock stopped it.
    """

    target: Target
    nearest: Nearest | None = None
    basis: Basis = _GUESS
    is_cut_short: bool = False

    @cached_property
    def _described(self) -> list[tuple[Name, Spectrum]]:
        target, described = self.target, list[tuple[Name, Spectrum]]()
        if target.stated or len(target.names) > _MOST_HEADS:
            return described
        if isinstance(target.game, WeightedGame):
            plane = target.game.plane
            return [(plane_name(plane, target.input_names), spectrum_of_plane(plane))]
        for output in range(len(target.outputs)):
            own = target.only(slice(output, output + 1)).reduced
            (function,) = own.outputs
            described.append((name_of(function), spectrum_of_table(function, own.positions)))
        return described

    @property
    def names(self) -> list[Name]:
        return [name for name, _ in self._described]

    @property
    def spectra(self) -> list[Spectrum]:
        return [spectrum for _, spectrum in self._described]

    def to_json(self) -> dict[str, Any]:
        outputs = [
            {"name": name.text, "kind": name.kind} | spectrum.to_json()
            for name, spectrum in self._described
        ]
        nearest = self.nearest and vars(self.nearest).copy()
        about = {"name": self.target.name, "basis": self.basis.to_json()}
        return about | {"outputs": outputs, "nearest": nearest}


@np.errstate(all="ignore")
def identity_of(network: Network, domain: Domain, deadline: Deadline) -> Identity:
    """For a network whose coding and readout are settled. Failing all else, it is the nearest."""
    progress.report("finding what it computes")
    probe = _Probe(network, domain, deadline)
    found = probe.on_a_domain(domain) if isinstance(domain, Conditions) else probe.on_the_cube()
    found = replace(found, is_cut_short=deadline.is_over)
    if network.readout == "class" and network.outputs > 2 and not found.target.has_classes:
        return replace(found, target=replace(found.target, classes_of="its classes"))
    return found


class _Probe:
    """A network's answers at all corners of a small domain, or else at a sample."""

    def __init__(self, network: Network, domain: Domain, deadline: Deadline) -> None:
        self.network, self.deadline = network, deadline
        work = 0 if deadline.is_over else min(_SHARE_OF_THE_LIMIT * deadline.seconds, 1) * SECOND
        self.affordable = max(int(work / Costs.of(network).corner), _FEWEST)
        self.is_sampled = domain.size > min(self.affordable, _SAMPLE)
        if self.is_sampled:
            self.corners = domain.sample(min(self.affordable, _SAMPLE), np.random.default_rng(1))
        else:
            self.corners = domain.corners(domain.whole)
        self.answers = self.answers_at(self.corners)

    def answers_at(self, corners: Signs) -> Flags:
        """Of two classes, only the second is kept."""
        network = self.network
        answers = readouts.answers(network(network.coding.rows(corners)), network.readout)
        return answers[:, 1:] if network.readout == "class" and network.outputs == 2 else answers

    def on_the_cube(self) -> Identity:
        influences, network = self._influences(), self.network
        exact = self._table(np.flatnonzero(influences).tolist() or [0])
        if exact and all(name.kind != "table" for name in Identity(exact).names):
            return Identity(exact)
        has_heads = network.readout != "class" and 1 < network.outputs <= _MOST_HEADS
        if exact is None and has_heads:
            heads = (network.head(output) for output in range(network.outputs))
            found = [identity_of(head, Cube(network.n), self.deadline) for head in heads]
            return Identity(joined([each.target for each in found]))
        simple = [*candidates.own_plane(network)] if exact is None else []
        simple += candidates.juntas(self.corners, self.answers, influences)
        simple += candidates.thresholds(self.corners, self.answers)
        if exact is None:
            return Identity(self._best(simple))
        named = [each for each in simple if all(n.kind != "table" for n in Identity(each).names)]
        return Identity(exact, self._nearest(named))

    def on_a_domain(self, domain: Conditions) -> Identity:
        simple = [*candidates.arithmetic(domain, self.network.outputs)]
        if not domain.tokens:
            on_the_cube = [*candidates.own_plane(self.network)]
            on_the_cube += candidates.thresholds(self.corners, self.answers)
            on_the_cube += candidates.juntas(self.corners, self.answers, self._influences())
            simple += [restricted(each, domain) for each in on_the_cube]
        is_listed = is_small(domain, self.network.outputs) and domain.size <= 8 * self.affordable
        if simple and (not is_listed or self._agreement(self._best(simple)).all()):
            return Identity(self._best(simple))
        if not is_listed:
            raise BadInput("no function was found for it on so large a domain; give a target")
        corners = domain.corners(domain.whole)
        wanted = np.where(self.answers_at(corners), np.int8(1), np.int8(-1))
        names = tuple(f"output {number}" for number in range(1, wanted.shape[1] + 1))
        own = replace(listed_target(domain, corners, names, wanted), title="a table of its answers")
        return Identity(own, self._nearest(simple))

    def _influences(self) -> Floats:
        n = self.network.n
        count = min(max(self.affordable // n, 1), _FLIPPED if self.is_sampled else _SAMPLE)
        corners, answers, shares = self.corners[:count], self.answers[:count], np.zeros(n)
        deadline = NEVER if n <= self.affordable else self.deadline
        with suppress(GaveUp):
            for j in deadline.polling(range(n)):
                flipped = np.where(np.arange(n) == j, -corners, corners)
                shares[j] = (self.answers_at(flipped) != answers).any(axis=1).mean()
        return shares

    def _table(self, positions: list[int]) -> Target | None:
        """Its truth table, unless too many inputs matter. A counterexample shows one more."""
        n, most = self.network.n, len(positions) + _MOST_INPUTS_ADDED
        corrections = list[tuple[Signs, Flags]]()
        while len(positions) <= (cube.MAX_INPUTS if n <= cube.MAX_INPUTS else most):
            size = 1 << len(positions)
            if size > min(4 * self.affordable, 1 << cube.MAX_INPUTS, _MOST_ANSWERS // n * 2):
                return None
            corners = np.ones((size, n), np.int8)
            corners[:, positions] = cube.corners(len(positions))
            answers = self.answers_at(corners)
            for corner, exact in corrections:
                answers[corner_numbers(corner[None, positions])] = exact
            target = candidates.table_target(n, positions, answers)
            prover = Prover(self.network, target, self.deadline, budget=Budget(2 * SECOND))
            proof = prover.decide(self.corners[:_FLIPPED])
            if proof.counterexample is None:
                return target if proof or self._agreement(target).all() else None
            corner = np.array(proof.counterexample, np.int8)
            if (j := self._input_that_matters(corner, positions)) is not None:
                positions = sorted([*positions, j])
            elif len(corrections) < _FEWEST and answers.shape[1] == self.network.outputs:
                # Doubles have erred at a tie.
                is_wrong = np.isin(range(1, answers.shape[1] + 1), proof.failing)
                corrections.append((corner, (target.at(corner[None])[0] > 0) ^ is_wrong))
            else:
                return None
        return None

    def _input_that_matters(self, corner: Signs, positions: list[int]) -> int | None:
        """On the way to the corner that stands for it in the table, the answer must change."""
        others = [j for j in np.flatnonzero(corner < 0).tolist() if j not in positions]
        path = np.tile(corner, (len(others) + 1, 1))
        for step, j in enumerate(others, 1):
            path[step:, j] = 1
        answers = self.answers_at(path)
        changes = np.flatnonzero((answers[1:] != answers[:-1]).any(axis=1))
        return others[changes[0]] if len(changes) else None

    def _agreement(self, target: Target) -> Flags:
        return np.asarray(((target.at(self.corners) > 0) == self.answers).all(axis=1))

    def _best(self, targets: Iterable[Target]) -> Target:
        return max(targets, key=lambda target: self._agreement(target).sum())

    def _nearest(self, targets: list[Target]) -> Nearest | None:
        if not targets:
            return None
        best = self._best(targets)
        agrees = self._agreement(best)
        if agrees.all() or agrees.mean() < _CLOSE:
            return None
        differs_at = best.point(self.network.coding.rows(self.corners[~agrees][:1])[0])
        return Nearest(best.name, int(agrees.sum()), len(agrees), self.is_sampled, differs_at)
