"""The certificate that a search keeps on disk. It never gets worse."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cubecut.exact.evidence import certify
from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT, MOST, WIDTH
from cubecut.exact.plane_search.reduction import Reduction
from cubecut.exact.plane_search.trial import SearchProblem
from cubecut.proofs import Certificate, MalformedCertificate, check
from cubecut.proofs.checker.core import read_problem
from cubecut.runtime.files import allow_replacing, require_file_name
from cubecut.runtime.outputs import JSON, require_savable


class _Rank(NamedTuple):
    """A proof that k planes cannot do it settles the problem, and scores as a solution does."""

    score: int = -1
    rules_out_blocks: bool = False
    is_refuted: bool = False
    claims: int = 0
    upper_bound: float = math.inf


class BestFile:
    def __init__(self, path: Path, problem: SearchProblem, named: Reduction | None) -> None:
        require_file_name(path)
        self._path, self._problem = Path(os.path.realpath(path)), problem
        self._blocks = named and list(named.sizes)
        self._everything = problem.complete(
            problem.function, problem.k, network=problem.network
        ).goal
        self._seen: tuple[int, ...] = ()
        self._earlier = _Rank()
        self._look()
        if self._earlier != _Rank():  # a search may go on from its own file, as nothing is lost
            allow_replacing(self._path)
        require_savable(JSON, path)

    def offer(self, certificate: Certificate) -> str | None:
        """Write it, unless something would be lost. In that case, say what the file holds."""
        self._look()
        earlier = self._earlier
        if earlier == _Rank() or self._outdoes(self._rank(certificate), earlier):
            certify.save_certificate(certificate, self._path)
            self._seen, self._earlier = self._signature(), _Rank()
            return None
        if earlier.is_refuted or earlier.rules_out_blocks:
            return "the claim, with evidence, that this is impossible"
        return f"{earlier.score} {'corners right' if self._problem.network else 'edges cut'}"

    def _outdoes(self, new: _Rank, earlier: _Rank) -> bool:
        if new.score == earlier.score:
            return new.claims >= earlier.claims and new.upper_bound <= earlier.upper_bound
        keeps_proof = new.rules_out_blocks >= earlier.rules_out_blocks
        return new.score > earlier.score and (keeps_proof or new.score == self._everything)

    def _signature(self) -> tuple[int, ...]:
        status = os.stat(self._path)
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _look(self) -> None:
        """Another search may have written to the same file since the last look."""
        with suppress(OSError, MalformedCertificate):
            if os.path.isfile(self._path) and (signature := self._signature()) != self._seen:
                self._seen, self._earlier = signature, _Rank()
                self._earlier = self._rank(Certificate.load(self._path))

    def _rank(self, certificate: Certificate) -> _Rank:
        """The lowest, if it is about another problem. Constructions count only once checked."""
        about = read_problem(certificate)
        stated, function = about.function, self._problem.function
        claims = certificate.document["claims"]
        if stated.n != function.n or (stated.ones, stated.zeros) != (
            function.table,
            function.zeros,
        ):
            return _Rank()
        bound, stated_bound = self._problem.max_weight, about.restriction.max_weight
        if bound and (stated_bound or math.inf) > bound:
            return _Rank()
        claims = [c for c in claims if isinstance(c, dict)] if isinstance(claims, list) else []
        scores = [
            score
            for claim in claims
            if (score := self._score(claim)) is not None
            and check(Certificate(certificate.document | {"claims": [claim]}))
        ]
        refutations = {c["claim"] for c in claims if self._refutes(c)}
        if "restriction" in certificate.document:
            refutations = set()
        if not (scores or refutations):
            return _Rank()
        is_refuted = bool(refutations & {CUT, WIDTH})
        score = self._everything if is_refuted else max(scores, default=-1)
        about_k = [c for c in claims if (c.get("claim"), c.get("k")) == (MOST, self._problem.k)]
        bounds = [bound for c in about_k if isinstance(bound := c.get("at_most"), int)]
        in_blocks = "too_few_in_blocks" in refutations
        return _Rank(score, in_blocks, is_refuted, len(claims), min(bounds, default=math.inf))

    def _score(self, claim: Json) -> int | None:
        kind, k, network = claim.get("claim"), self._problem.k, self._problem.network
        if kind == (WIDTH if network else CUT) and claim.get("at_most") in range(k + 1):
            return self._everything
        if kind == MOST and not network and claim.get("k") == k:
            return claim.get("at_least")
        if kind == "network_right" and network and isinstance(claim.get("network"), dict):
            units = claim["network"].get("b1")
            return claim.get("corners") if isinstance(units, list) and len(units) <= k else None
        return None

    def _refutes(self, claim: Json) -> bool:
        kinds, k = (CUT, WIDTH) if self._problem.network else (CUT,), self._problem.k
        if claim.get("claim") == "too_few_in_blocks":
            is_ours = (claim.get("k"), claim.get("blocks")) == (k, self._blocks)
            return is_ours and claim.get("for") in kinds
        bound = claim.get("at_least")
        return claim.get("claim") in kinds and isinstance(bound, int) and bound > k
