"""Proved upper bounds on the edges that k planes cut.

A search guesses the most for a face of 5 or 6 inputs. The checker's own enumeration then rules out
more, and averaging carries that to the whole cube.
"""

from collections.abc import Callable, Iterator
from itertools import count, islice

import numpy as np

from cubecut.exact.evidence import certify
from cubecut.exact.evidence.certify import Json, relaxed
from cubecut.exact.evidence.quantities import MOST
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.plane_search.portfolio import short_candidates
from cubecut.exact.plane_search.trial import SearchProblem
from cubecut.proofs import Restriction
from cubecut.proofs.checker.planes import cover
from cubecut.proofs.checker.planes.chains import most_for_one_plane
from cubecut.proofs.checker.planes.facets import averaged
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline

_FACES = {cover.MAX_INPUTS: "cover", cover.MAX_INPUTS + 1: "extension"}
_PLANES_ENUMERATED = range(2, 5)  # one plane is settled by counting, and five cut the 6-cube
_TRIALS_FOR_A_GUESS = 6


class Ceiling:
    """`edges` only falls, and the `verifier` has accepted each `claim`."""

    def __init__(
        self,
        function: BooleanFunction,
        k: int,
        restriction: Restriction,
        verifier: certify.Verifier,
    ) -> None:
        self._function, self._k, self._restriction = function, k, restriction
        self._verifier = verifier
        self.edges = min(function.edges_required, k * most_for_one_plane(function.n))
        self.claim = certify.at_most(MOST, self.edges, {"kind": "chains"}, k=k)
        if self.is_informative:
            verifier.accept(self.claim)

    @property
    def is_informative(self) -> bool:
        return self.edges < self._function.edges_required

    def lower_to(self, edges: int, evidence: Json, deadline: Deadline) -> bool:
        """Does the bound hold now, by this evidence or by earlier?"""
        claim = certify.at_most(MOST, edges, evidence, k=self._k)
        if edges < self.edges and self._verifier.accepts(claim, deadline):
            self.edges, self.claim = edges, claim
        return self.edges <= edges

    def attempts(self, reached: Callable[[], int], deadline: Deadline) -> Iterator[None]:
        """It yields after each, the cheapest first. `reached` gives the best count so far."""
        if self._function.n <= cover.MAX_INPUTS:
            evidence: Json = {"kind": "cover"}
            if (self._restriction.max_weight or 0) > cover.MAX_WEIGHT:
                evidence = relaxed(evidence, ["max_weight"])
            while not self._attempt(reached(), evidence, deadline):
                yield
        elif self._k in _PLANES_ENUMERATED:
            for face, kind in _FACES.items():
                for most in count(self._guess(face, deadline)):
                    total = averaged(most, face, self._function.n)
                    if self._attempt(total, self._from_face(face, kind, most), deadline):
                        break
                yield

    def _attempt(self, edges: int, evidence: Json, deadline: Deadline) -> bool:
        progress.report(f"trying to rule out more than {edges} edges", deadline.share_used)
        return self.lower_to(edges, evidence, deadline)

    def _guess(self, face: int, deadline: Deadline) -> int:
        problem = SearchProblem.complete(parity(face), self._k, network=False)
        candidates = short_candidates(problem, np.random.default_rng(0), deadline)
        return max(candidate.score for candidate in islice(candidates, _TRIALS_FOR_A_GUESS))

    def _from_face(self, face: int, kind: str, most: int) -> Json:
        evidence: Json = {"kind": kind}
        if face < self._function.n:
            evidence = {"kind": "facets", "inputs": face, "at_most": most, "evidence": evidence}
        return relaxed(evidence, list(self._restriction.to_json()))
