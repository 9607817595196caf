"""The exact side: functions, planes and threshold networks, and what can be proved about them.

Every answer here is decided in integers or fractions.
"""

from cubecut.exact import answers as answers  # it gives the results their words
from cubecut.exact.api.decisions import solve_quantity, verify, verify_all
from cubecut.exact.api.geometry import (
    arrangement,
    canonical_form,
    count_cuts,
    cube_graph,
    identify,
    output_unit,
    planes_from,
)
from cubecut.exact.api.minima import all_solutions, max_edges_cut, nearest_solution, solve
from cubecut.exact.api.problems import at_least, fewest_planes, find_planes
from cubecut.exact.api.search import Search, search
from cubecut.exact.atlases.atlas import Atlas, atlas
from cubecut.exact.claims.decision import Decision
from cubecut.exact.conditions.result import FewestPlanes, FoundPlanes
from cubecut.exact.enumeration.nearest import NearestSolution
from cubecut.exact.enumeration.solutions import AllSolutions
from cubecut.exact.enumeration.threshold import (
    ThresholdFunction,
    count_threshold_functions,
    for_all_splits,
    save_threshold_functions,
    threshold_functions,
)
from cubecut.exact.evidence.certify import load_certificate, save_certificate
from cubecut.exact.evidence.constructions import shipped_certificate, slicing_planes
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry.arrangement import Arrangement
from cubecut.exact.geometry.cube import corners
from cubecut.exact.geometry.cuts import Cuts
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.geometry.sections import angle, equation, section
from cubecut.exact.geometry.symmetry import Symmetry
from cubecut.exact.network_proofs.same_model import ModelMatch, match_model
from cubecut.exact.networks.layer import Layer
from cubecut.exact.networks.network import Network, save_network
from cubecut.exact.notation.functions import boolean_function
from cubecut.exact.solving.solution import Solution
from cubecut.exact.targets.target import Target
from cubecut.proofs import Restriction

__all__ = [
    "AllSolutions",
    "Arrangement",
    "Atlas",
    "BooleanFunction",
    "Bounds",
    "Cuts",
    "Decision",
    "FewestPlanes",
    "FoundPlanes",
    "Layer",
    "ModelMatch",
    "NearestSolution",
    "Network",
    "Plane",
    "Restriction",
    "Search",
    "Solution",
    "Symmetry",
    "Target",
    "ThresholdFunction",
    "all_solutions",
    "angle",
    "arrangement",
    "at_least",
    "atlas",
    "boolean_function",
    "canonical_form",
    "corners",
    "count_cuts",
    "count_threshold_functions",
    "cube_graph",
    "equation",
    "fewest_planes",
    "find_planes",
    "for_all_splits",
    "identify",
    "load_certificate",
    "match_model",
    "max_edges_cut",
    "nearest_solution",
    "output_unit",
    "planes_from",
    "save_certificate",
    "save_network",
    "save_threshold_functions",
    "search",
    "section",
    "shipped_certificate",
    "slicing_planes",
    "solve",
    "solve_quantity",
    "threshold_functions",
    "verify",
    "verify_all",
]
