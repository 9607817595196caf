"""The fewest hidden units for a target and an architecture, with a certificate."""

from collections.abc import Callable, Sequence

from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.best import BestBounds, has_cut_number
from cubecut.exact.solving.solution import Solution
from cubecut.exact.solving.strategies import work
from cubecut.exact.solving.turns import pursue, while_gaining
from cubecut.exact.targets.target import Target
from cubecut.proofs import Restriction
from cubecut.proofs.checker.widths.architecture import UNITS, Architecture
from cubecut.proofs.checker.widths.claims import MAX_SUPPORT
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, require_choice

MAX_OUTPUTS = 32

Enough = Callable[[Bounds], bool]
"""Do these bounds answer the caller's question?"""


def solve_target(
    target: Target,
    architecture: Architecture,
    restriction: Restriction,
    deadline: Deadline,
    place: Workplace | None = None,
    *,
    enough: Enough = lambda bounds: bounds.settled,
    quantities: Sequence[str] | None = None,
    layered: bool = False,
    patience: int | None = None,
) -> Solution:
    """Work until the bounds are `enough`, on the named `quantities` or else on all that there are.

    With `layered`, steps under one output get what every other architecture gets: a certificate
    about the width alone, with a layered network in it. With `patience`, it stops after so many
    slices of work in which no bound moves.
    """
    require_solvable(target, architecture, restriction, layered=layered)
    best = BestBounds(target, architecture, restriction, deadline, place, layered=layered)
    quantities = quantities or best.quantities
    stopped = tighten(best, quantities, enough, patience)
    network = best.network
    if network and best.n < target.n:
        network = network.among(best.target.positions, target.n)
    hidden = network.planes if network else ()
    return Solution(
        target=target,
        architecture=architecture,
        restriction=restriction,
        width=best.bounds(WIDTH),
        cut_number=best.bounds(CUT) if best.has_cut_number else None,
        planes=best.planes if best.has_cut_number else hidden,
        network=network,
        certificate=best.certificate(quantities),
        statement=best.statement,
        stopped=stopped,
    )


@one_thread()
def tighten(
    best: BestBounds, quantities: Sequence[str], enough: Enough, patience: int | None = None
) -> str | None:
    """None once the bounds on all `quantities` are `enough`; otherwise why they are not."""

    def is_done() -> bool:
        return all(enough(best.bounds(quantity)) for quantity in quantities)

    slices = work(best, quantities)
    return pursue(slices if patience is None else while_gaining(best, slices, patience), is_done)


def architecture_of(activation: str, shortcuts: bool) -> Architecture:
    if activation == "tanh":
        raise BadInput("tanh units have the same minimum as sigmoids; ask for sigmoid")
    require_choice("the activation for a minimum", activation, UNITS)
    if not isinstance(shortcuts, bool):
        raise BadInput("shortcuts must be true or false")
    return Architecture(activation, shortcuts)


def require_solvable(
    target: Target,
    architecture: Architecture,
    restriction: Restriction = UNRESTRICTED,
    *,
    layered: bool = False,
) -> None:
    if has_cut_number(target, architecture) and not layered:
        return
    if restriction:
        raise BadInput(
            "planes can be restricted only for steps without shortcuts, under one output of up "
            f"to {cube.MAX_INPUTS} inputs"
        )
    if reason := excess(target):
        raise BadInput(reason)


def excess(target: Target) -> str | None:
    """Why the target is past the limits of a problem without a cut number, if it is."""
    if len(target.outputs) > MAX_OUTPUTS:
        return f"a minimum is sought for up to {MAX_OUTPUTS} outputs, not {len(target.outputs)}"
    if len(target.support) > MAX_SUPPORT:
        return (
            f"for this architecture, a target may depend on up to {MAX_SUPPORT} inputs, not "
            f"{len(target.support)}"
        )
    return None
