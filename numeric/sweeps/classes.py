"""The class of a ReLU network in a sweep: that of the integer circuit which `inspect` finds."""

from functools import lru_cache
from math import ceil

from cubecut.exact import BooleanFunction, Network, Target
from cubecut.exact.geometry.symmetry import CanonicalUnits
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.circuits.circuit import find_circuit
from cubecut.exact.network_proofs.circuits.classes import CircuitClasses, inputs_of
from cubecut.exact.network_proofs.circuits.integers import IntegerSearch, why_not_rounded
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.grid import Plan
from cubecut.runtime.deadline import NEVER

_MOST_INPUTS, _MOST_FORMS_KEPT = 5, 1 << 16
_ALWAYS_CLASSIFIED, _SHARE_CLASSIFIED = 256, 1 / 32
# Rows must not depend on a clock, so this is a count of work.
_WORK = SECOND


def has_circuit_classes(experiment: Experiment) -> bool:
    layout, target = experiment.layout, experiment.target
    is_small = target.is_boolean and len(inputs_of(target)) <= _MOST_INPUTS
    return is_small and layout.is_plain and layout.operation.slopes is not None


def runs_classified(plan: Plan) -> int:
    """The first so many of each group. A circuit costs several times as much as its training."""
    affordable = max(_ALWAYS_CLASSIFIED // len(plan.groups), ceil(plan.runs * _SHARE_CLASSIFIED))
    return min(affordable, plan.runs)


@lru_cache(maxsize=8)
def _verdicts_for(function: BooleanFunction) -> dict[CanonicalUnits, bool]:
    """For rounded units: are they proved right with some output? No symmetry changes that."""
    return {}


class Classifier:
    """For networks with one hidden layer and one output."""

    def __init__(self, target: Target) -> None:
        self.target, self.classes = target.reduced, CircuitClasses(target)
        self.verdicts = _verdicts_for(self.target.outputs[0])

    def name(self, network: Network) -> str | None:
        """None if it is wrong somewhere, or if no integer circuit is found."""
        prover = Prover(network, self.target, NEVER, budget=Budget(_WORK))
        if not (proof := prover.decide(first_sample(network, self.target))):
            return None
        circuit = find_circuit(prover, proof, "zero", _WORK, is_thorough=True)
        form = self._form(Excerpt.of(network, circuit.places))
        return self.classes.name(form) if form else None

    def _form(self, circuit: Excerpt) -> CanonicalUnits | None:
        if why_not_rounded(circuit.network, self.target):
            return None
        search = IntegerSearch(circuit, self.target, NEVER)
        for candidate in search.candidates():
            form = self.classes.form(candidate.network)
            is_right = self.verdicts.get(form)
            if is_right is None:
                found = search.completed(candidate)
                if found and found[0].units != candidate.units:  # which go depends on their order
                    return self.classes.form(found[0].network)
                is_right = found is not None
                if len(self.verdicts) < _MOST_FORMS_KEPT:
                    self.verdicts[form] = is_right
            if is_right:
                return form
        return None
