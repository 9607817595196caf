"""Smaller or freer versions of a problem, and how their answers carry back to it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from cubecut.exact.evidence.certify import Json, relaxed
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane, padded
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.networks.network import Network
from cubecut.proofs import Restriction
from cubecut.runtime.deadline import Deadline


@dataclass(frozen=True)
class Face:
    """`function` is what remains with inputs `fixed` at -1 or +1, where 0 marks a free one."""

    function: BooleanFunction
    fixed: tuple[int, ...]

    @classmethod
    def whole(cls, function: BooleanFunction) -> "Face":
        return cls(function, (0,) * function.n)

    @classmethod
    def essential(cls, function: BooleanFunction, restriction: Restriction) -> "Face":
        """Without the unused inputs. Through the origin they stay, for they can act as a bias."""
        fixed = [
            0 if restriction.through_origin or function.uses(j) else -1 for j in range(function.n)
        ]
        if 0 not in fixed:
            fixed[0] = 0
        return cls(function.on_face(fixed), tuple(fixed))

    @property
    def free_inputs(self) -> list[int]:
        return [j for j, side in enumerate(self.fixed) if side == 0]

    def lift_plane(self, plane: Plane) -> Plane:
        return padded(plane, self.free_inputs, len(self.fixed))

    def lift_network(self, network: Network) -> Network:
        return network.among(self.free_inputs, len(self.fixed)) if any(self.fixed) else network

    def lift_evidence(
        self, evidence: Json, asked: Restriction = UNRESTRICTED, used: Restriction = UNRESTRICTED
    ) -> Json:
        """From evidence for this face under the restriction `used`, that for the whole problem."""
        if any(self.fixed):
            evidence = {"kind": "face", "face": list(self.fixed), "evidence": evidence}
        return relaxed(evidence, [key for key in asked.to_json() if key not in used.to_json()])

    def facets(self) -> Iterator["Face"]:
        n = self.function.n
        for position, j in enumerate(self.free_inputs):
            for side in (-1, 1):
                inner = [side if i == position else 0 for i in range(n)]
                yield Face(
                    self.function.on_face(inner), (*self.fixed[:j], side, *self.fixed[j + 1 :])
                )


def busiest_faces(face: Face, sizes: Collection[int], deadline: Deadline) -> list[Face]:
    """A smaller face of each size with many required edges, by beam search; the smallest first."""
    found: list[Face] = []
    beam = [face]
    for n in range(face.function.n - 1, min(sizes) - 1, -1):
        candidates = {}
        for parent in beam:
            for facet in parent.facets():
                deadline.poll()
                candidates[facet.function] = facet
        ranked = sorted(candidates, key=lambda f: (-f.edges_required, f.dont_care.bit_count()))
        beam = [candidates[function] for function in ranked[: 32 if n < 12 else 2]]
        if n in sizes:
            found.insert(0, beam[0])
    return found
