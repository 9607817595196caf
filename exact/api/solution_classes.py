"""Classes of minimal solutions as users get them: each with its `ThresholdNetwork`."""

from dataclasses import replace

from cubecut.exact.api.threshold_network import ThresholdNetwork
from cubecut.exact.enumeration.nearest import NearestSolution
from cubecut.exact.enumeration.solutions import AllSolutions, SolutionOrbit, Solutions


class SolutionClass(SolutionOrbit):
    @property
    def network(self) -> ThresholdNetwork | None:
        """The planes with an output unit, if they admit one."""
        return ThresholdNetwork(self.planes, self.output, self.function.n) if self.output else None


def solutions_view(found: AllSolutions) -> AllSolutions:
    def view(solutions: Solutions) -> Solutions:
        return replace(solutions, classes=tuple(map(_class_view, solutions.classes)))

    return AllSolutions(view(found.cut), view(found.network))


def nearest_view(found: NearestSolution) -> NearestSolution:
    return replace(found, solution_class=_class_view(found.solution_class))


def _class_view(orbit: SolutionOrbit) -> SolutionClass:
    return SolutionClass(orbit.function, orbit.splits, orbit.size)
