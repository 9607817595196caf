"""What the steps of a proof cost, in about nanoseconds on a 3 GHz core.

Choices and budgets rest on these counts and not on a clock, so a busy machine makes the same ones.
"""

from dataclasses import dataclass, replace

import numpy as np

from cubecut.exact.networks.network import Network
from cubecut.exact.targets.oracles import Answers, Arithmetic
from cubecut.exact.targets.target import Target, WhereRight
from cubecut.runtime.errors import GaveUp

SECOND = 10**9
CALL = 150_000
"""Of one batch, however small."""
_PASS_OVER_A_GATE, _AN_OPERATION, _CALLS_FOR_A_LAYER = 5000, 3, 8
_FEW_PRODUCTS = 2
"""With more layers of products, the checker needs numbers of two words."""


@dataclass(frozen=True)
class Costs:
    """For one `corner` in doubles, one `listed` corner, and one `bound`, each with its check."""

    corner: float
    listed: float
    bound: float
    values: int
    """How many numbers the widest array of one bound holds."""

    @classmethod
    def of(cls, network: Network, forms: int = 1, conditions: int = 0) -> "Costs":
        widths = network.widths
        units = sum(layer.width * (1 + 3 * layer.operation.is_smooth) for layer in network.layers)
        products = sum(each.products.size for each in network.layers if each.products is not None)
        corner = 0.05 * network.size + 2 * (units + products) + network.n
        rows = forms + sum(widths[2:-1]) * 0.6
        knots = sum(layer.width for layer in network.layers if layer.operation.is_smooth)
        bound = 15_000 + 100 * units + 3000 * knots + rows * (0.2 * network.size + 12 * sum(widths))
        bound += 400 * conditions * network.n * (rows + widths[1])  # each such row is sorted
        values = max(widths) * max(forms, *widths[2:-1], 32 if knots else 1)
        used = sum(int(np.count_nonzero(layer.W)) for layer in network.layers)
        listed = 100 + 2 * network.n + 0.08 * used + 7 * units + products
        if sum(layer.products is not None for layer in network.layers) > _FEW_PRODUCTS:
            listed *= 3
        return cls(corner, listed, bound, values)

    def with_target(self, target: Target) -> "Costs":
        listed = self.listed + 3 * cost_of_target(target)
        return replace(self, listed=listed, bound=self.bound + cost_of_a_face(target))


def cost_of_target(target: Target) -> float:
    """At one corner. A table costs next to nothing."""
    oracle = target.oracle
    if isinstance(oracle, Arithmetic):
        return target.n + 3 * len(oracle.names) + _AN_OPERATION * oracle.size
    if isinstance(oracle, Answers):
        return Costs.of(oracle.network).corner
    if isinstance(oracle, WhereRight):
        return cost_of_target(oracle.whole) + Costs.of(oracle.given.network).corner
    if target.rule is None:
        return 0.0
    circuit = target.rule.circuit
    return Costs.of(circuit.layered).corner if circuit.layered else circuit.size + len(circuit.sums)


def cost_of_a_pass(target: Target) -> float:
    """Of the checker over a target's gates, operations or layers, for a batch however small."""
    oracle = target.oracle
    if isinstance(oracle, Arithmetic):
        return CALL * oracle.size
    if isinstance(oracle, Answers):
        return _CALLS_FOR_A_LAYER * CALL * len(oracle.network.layers)
    if isinstance(oracle, WhereRight):
        given = _CALLS_FOR_A_LAYER * CALL * len(oracle.given.network.layers)
        return cost_of_a_pass(oracle.whole) + given
    if target.rule is None or target.rule.circuit.layered:
        return 0.0
    return _PASS_OVER_A_GATE * len(target.rule.circuit.sums)


def cost_of_a_face(target: Target) -> float:
    """Of bounding the network that gives the targets, if there is one."""
    oracle = target.oracle
    if isinstance(oracle, WhereRight):
        return cost_of_a_face(oracle.whole) + _of_an_exact_bound(oracle.given.network)
    return _of_an_exact_bound(oracle.network) if isinstance(oracle, Answers) else 0.0


def _of_an_exact_bound(network: Network) -> float:
    """The search takes it from the checker, which takes it again in the check."""
    return 3 * Costs.of(network, network.outputs).bound


class Budget:
    """Work that has been done, against a limit."""

    def __init__(self, limit: float = float("inf")) -> None:
        self.limit, self.spent = limit, 0.0

    def require_some_left(self) -> None:
        if self.spent > self.limit:
            raise GaveUp("it would take more work than such a question gets")
