"""S(n) for cubes too large to list: a sum of small cuts from above, and chains from below.

Chains give 6 or more from 21 inputs on, which no face with a quick proof does.
"""

from collections import Counter
from dataclasses import dataclass

from cubecut.exact.evidence import certify, constructions
from cubecut.exact.evidence.quantities import CUT, Bounds
from cubecut.exact.geometry.plane import Plane
from cubecut.proofs import Certificate, Restriction
from cubecut.proofs.checker.planes.chains import most_for_one_plane


@dataclass(frozen=True, repr=False)
class Slicing:
    """Proved bounds on S(n), and `planes` that reach the upper one."""

    bounds: Bounds
    planes: tuple[Plane, ...]
    certificate: Certificate


def slice_large_cube(n: int, restriction: Restriction) -> Slicing:
    edges = n << (n - 1)
    lower = -(-edges // most_for_one_plane(n))
    parts = constructions.slicing_parts(n, restriction)
    planes = constructions.on_separate_inputs(parts, range(n), n)
    stated = [
        {"inputs": part[0].n, "copies": copies, "planes": certify.planes_json(part)}
        for part, copies in Counter(parts).items()
    ]
    claims = [
        certify.at_least(CUT, lower, {"kind": "chains"}),
        certify.at_most(CUT, len(planes), {"kind": "sum", "parts": stated}),
    ]
    certificate = certify.certificate({"n": n, "table": "parity"}, claims, restriction)
    return Slicing(Bounds(lower, len(planes)), planes, certify.checked(certificate))
