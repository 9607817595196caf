"""The checker's bound on one face. `make mutants` uses this, so it imports only the checker."""

from contextlib import suppress

import numpy as np

from cubecut.proofs.checker.arithmetic.functions import TooCoarse
from cubecut.proofs.checker.networks.branching import read_hints
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.evaluation import enclosed
from cubecut.proofs.checker.networks.faces import FaceBounds
from cubecut.proofs.checker.networks.squares import least_with_squares


def random_hints(free, width, chance):
    """A leaf with squares."""
    rows = [[chance.randint(-3, 3) for _ in range(free + 1)] for _ in range(chance.randrange(2))]
    touches = [chance.choice([0, 1, 128, 256, chance.randint(-600, 600)]) for _ in range(width)]
    return {"shift": chance.randrange(9), "squares": rows, "touches": touches}


def lower_bound(stated, face, weights, hints, bits):
    """The checker's, on this sum of the outputs."""
    face, weights = np.array(face, np.int8), np.array(weights)
    layers = enclosed(stated, bits, None, lambda: None)
    bounds = FaceBounds(layers, Domain.cube(len(face), lambda: None), face[None], stated.inputs)
    found = None
    with suppress(TooCoarse):  # the judge would take more bits
        found = hints and least_with_squares(bounds, weights, read_hints(hints, face, stated))
    found = found or bounds.of_outputs(weights[None, None])
    return int(found.low.array.item()) * found.unit
