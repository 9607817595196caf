"""The best of a search so far, counted exactly."""

import time
from collections.abc import Sequence

from cubecut.exact.evidence import certify
from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT, MOST, WIDTH
from cubecut.exact.geometry.cuts import cuts_of, settle_sides
from cubecut.exact.geometry.hidden_layer import steps_json
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.network import Network
from cubecut.exact.plane_search import polish
from cubecut.exact.plane_search.best_file import BestFile
from cubecut.exact.plane_search.ceiling import Ceiling
from cubecut.exact.plane_search.reduction import Reduction
from cubecut.exact.plane_search.trial import Candidate, SearchProblem
from cubecut.proofs import Certificate
from cubecut.runtime.deadline import NEVER, Deadline

_SLOW_TO_COUNT = 15  # inputs
_COUNTS_TO_FINISH = 8  # small weights and the check take about as long as so many recounts


class Record:
    """Each improvement is checked and written to `out` at once, so that no crash can lose it."""

    def __init__(self, problem: SearchProblem, out: BestFile | None) -> None:
        self.problem, self._out = problem, out
        self.score = -1
        self.seconds_to_finish = 0.0
        self.planes: Sequence[Plane] = ()
        self.output: Plane | None = None
        """The output unit over the planes, in a search for a network."""
        self.kept: str | None = None
        """What a better, earlier certificate at `out` holds, if it was left in place."""
        self.found_with = ""
        self._obeyed: Reduction | None = None
        self._refutations: list[Json] = []
        self._verifier = certify.Verifier(self._certificate([]))
        self.ceiling = (
            None
            if problem.network
            else Ceiling(problem.function, problem.k, problem.restriction, self._verifier)
        )

    @property
    def is_unbeatable(self) -> bool:
        return self.ceiling is not None and self.score >= self.ceiling.edges

    def offer(
        self,
        planes: Sequence[Plane],
        output: Plane | None,
        found_with: str,
        obeyed: Reduction | None = None,
        deadline: Deadline = NEVER,
    ) -> None:
        """Planes that come with a reduction that they `obeyed` get small weights at the end."""
        began = time.monotonic()
        if (score := self._count(planes, output, deadline)) > self.score:
            self.seconds_to_finish = _COUNTS_TO_FINISH * (time.monotonic() - began)
            self.score = score
            self.planes = planes
            self.output = output
            self.found_with = found_with
            self._obeyed = obeyed
            if self._out:
                self._out.offer(certify.checked(self._certificate(self._constructions())))

    def offer_candidate(self, candidate: Candidate, deadline: Deadline) -> None:
        if candidate.score > self.score:
            planes = polish.planes_of(candidate)
            output = polish.output_of(candidate)
            self.offer(planes, output, str(candidate.reduction), candidate.reduction, deadline)

    def rule_out(
        self, quantity: str, sizes: Sequence[int], evidence: Json, deadline: Deadline
    ) -> None:
        k = self.problem.k
        if max(sizes) > 1:
            claim = {"claim": "too_few_in_blocks", "for": quantity, "k": k, "blocks": list(sizes)}
            claims = [claim | {"evidence": evidence}]
        else:
            claims = [certify.at_least(quantity, k + 1, evidence)]
            if self.problem.network and quantity == CUT:
                claims.append(certify.at_least(WIDTH, k + 1, {"kind": "cut_number"}))
        self._refutations = [self._verifier.accept(claim, deadline) for claim in claims]

    def finish(self) -> Certificate:
        """Make the weights small, count again, and check."""
        if self._obeyed:
            # The least sum of weights may need one weight past the bound.
            pairs = zip(polish.small_planes(self.planes, self._obeyed), self.planes, strict=True)
            self.planes = [small if self.problem.allows(small) else own for small, own in pairs]
            self.score = self._count(self.planes, self.output)
        reached = list(map(self._verifier.accept, self._constructions()))
        bound = [self.ceiling.claim] if self.ceiling and self.ceiling.is_informative else []
        certificate = self._certificate(self._refutations + reached + bound)
        if self._out:
            self.kept = self._out.offer(certificate)
        return certificate

    @property
    def outcome(self) -> str:
        if self.score >= self.problem.goal:
            return "reached"
        return "impossible" if self._refutations else "missed"

    @property
    def statement(self) -> str:
        return self._verifier.statement

    @property
    def upper_bound(self) -> int | None:
        misses_one = any(claim["claim"] == CUT for claim in self._refutations)
        most = self.problem.function.edges_required - misses_one
        return min(self.ceiling.edges, most) if self.ceiling else None

    def _count(
        self, planes: Sequence[Plane], output: Plane | None, deadline: Deadline = NEVER
    ) -> int:
        function = self.problem.function
        if function.n < _SLOW_TO_COUNT:
            deadline = NEVER
        settle_sides(planes, deadline)
        if output:
            wrong = Network.of_planes(planes, output, function.n).mistakes(function)
            return (function.specified ^ wrong).bit_count()
        return cuts_of(planes, function, deadline).edges_cut

    def _certificate(self, claims: list[Json]) -> Certificate:
        return certify.certificate(self.problem.function, claims, self.problem.restriction)

    def _constructions(self) -> list[Json]:
        if self.output and self.score == self.problem.goal:
            evidence = certify.network_evidence(self.planes, self.output)
            return [certify.at_most(WIDTH, len(self.planes), evidence)]
        if self.output:
            network = steps_json(self.planes, self.output)
            right = {"claim": "network_right", "network": network, "corners": self.score}
            return [] if self._refutations else [right]
        planes = certify.planes_evidence(self.planes)
        if self.score == self.problem.function.edges_required:
            return [certify.at_most(CUT, len(self.planes), planes)]
        return [certify.at_least(MOST, self.score, planes, k=self.problem.k)]
