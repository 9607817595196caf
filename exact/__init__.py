"""The exact side: functions, planes and threshold networks, and what can be proved about them.

Every answer here is decided in integers or fractions.
"""

from cubecut.exact.arrangement import Arrangement, arrangement
from cubecut.exact.census.atlas import Atlas, atlas
from cubecut.exact.certify import load_certificate, save_certificate
from cubecut.exact.claims.verify import Decision, verify
from cubecut.exact.cube import corners
from cubecut.exact.cuts import Cuts, count_cuts, cube_graph
from cubecut.exact.enumeration.nearest import NearestSolution, nearest_solution
from cubecut.exact.enumeration.solutions import AllSolutions, all_solutions
from cubecut.exact.enumeration.threshold import (
    ThresholdFunction,
    count_threshold_functions,
    for_all_splits,
    threshold_functions,
)
from cubecut.exact.function import BooleanFunction
from cubecut.exact.geometry import angle, equation, section
from cubecut.exact.linear.units import identify, output_unit
from cubecut.exact.network import ThresholdNetwork
from cubecut.exact.notation.functions import boolean_function
from cubecut.exact.plane import Plane
from cubecut.exact.searching.record import Search
from cubecut.exact.searching.search import search
from cubecut.exact.solving.constructions import shipped_certificate, slicing_planes
from cubecut.exact.solving.ledger import Bounds
from cubecut.exact.solving.most_edges import max_edges_cut
from cubecut.exact.solving.solve import Solution, solve
from cubecut.exact.symmetry import Symmetry, canonical_form
from cubecut.proofs import Restriction

__all__ = [
    "AllSolutions",
    "Arrangement",
    "Atlas",
    "BooleanFunction",
    "Bounds",
    "Cuts",
    "Decision",
    "NearestSolution",
    "Plane",
    "Restriction",
    "Search",
    "Solution",
    "Symmetry",
    "ThresholdFunction",
    "ThresholdNetwork",
    "all_solutions",
    "angle",
    "arrangement",
    "atlas",
    "boolean_function",
    "canonical_form",
    "corners",
    "count_cuts",
    "count_threshold_functions",
    "cube_graph",
    "equation",
    "for_all_splits",
    "identify",
    "load_certificate",
    "max_edges_cut",
    "nearest_solution",
    "output_unit",
    "save_certificate",
    "search",
    "section",
    "shipped_certificate",
    "slicing_planes",
    "solve",
    "threshold_functions",
    "verify",
]
