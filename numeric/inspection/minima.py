"""The exact answers beside a network: the fewest units, and its own steps in integers."""

from dataclasses import replace

from cubecut.exact import BooleanFunction, Bounds, Network, Plane, Restriction
from cubecut.exact.domains import Cube
from cubecut.exact.enumeration import solutions
from cubecut.exact.enumeration.nearest import nearest_to
from cubecut.exact.evidence import certify
from cubecut.exact.evidence.quantities import WIDTH
from cubecut.exact.files.answers import tabled
from cubecut.exact.geometry.plane import padded
from cubecut.exact.linear.units import fit_output, simplest_for_table
from cubecut.exact.solving.best import has_cut_number
from cubecut.exact.solving.solution import Solution
from cubecut.exact.solving.solve import excess, solve_target
from cubecut.exact.targets.alignment import same_samples
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import NO_CUBE, CertifiedNetwork, DoesNotApply, Inspection
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.deadline import OPTIONAL_TIME_LIMIT, Deadline

_MOST_INPUTS_SETTLED, _PATIENCE = 5, 24
_SECONDS_BESIDE_AN_ANSWER = 2


def exact_answer(request: Request, deadline: Deadline) -> Solution | None:
    """For a run, the minimum of the exact units that it could start from.

    An imported network with a threshold reading gets the cut number, and the width of steps.

    A hard function takes all the time that it gets, so some is kept for the other sections.
    """
    network, units = request.network, "step"
    if request.is_trained_here:
        units = network.layers[0].operation.started_as or ""
    elif (
        network.has_only_steps
        or not network.has_threshold_reading
        or network.has_shortcuts
        or not network.has_one_hidden_layer
        or request.compared.function is None
    ):
        return None
    target = request.compared if units == "step" else request.target
    architecture = Architecture(units, network.has_shortcuts)
    if not units or _why_unsolvable(target, architecture):
        return None
    left = deadline.seconds_left
    share = deadline.within(max(0.75 * left, left - OPTIONAL_TIME_LIMIT))
    return solve_target(target, architecture, Restriction(), share)


def with_exact_answer(found: Inspection, deadline: Deadline) -> Inspection:
    request = found.request
    found.require_true_target()
    if request.solved is None and request.wants_exact_answer:
        return replace(found, solved=exact_answer(request, deadline))
    return replace(found, solved=request.solved)


def _why_unsolvable(target: Target, architecture: Architecture) -> str | None:
    if not target.is_on_corners:
        return NO_CUBE
    if target.stated and not target.domain.is_cube:
        return "it is sought on the whole cube, or on the rows of a table"
    if not target.is_boolean or not (target.rows or target.domain.is_cube):
        return "it is sought for targets that have a truth table of at most 20 inputs"
    return None if has_cut_number(target, architecture) else excess(target)


def _architecture_of(network: Network) -> Architecture:
    """Two classes, or a value, come down to a logit."""
    units = network.layers[0].operation.solved_as
    if network.readout == "class" and network.outputs > 2:
        raise DoesNotApply("it is not sought for more than two classes")
    if not network.has_one_hidden_layer or units is None:
        raise DoesNotApply("it is sought for one hidden layer of steps, ReLUs or sigmoids")
    return Architecture(units, network.has_shortcuts)


def _minimum(
    found: Inspection, needs: int | None, solved: Solution | None, deadline: Deadline
) -> Solution:
    """For its architecture. `needs` is how many of its units are known to do."""
    target, architecture = found.target, _architecture_of(found.network)
    if target.oracle and target.domain == Cube(target.n) and target.is_listable:
        target = tabled(target, deadline=deadline)
    if reason := _why_unsolvable(target, architecture):
        raise DoesNotApply(reason)
    found.require_true_target()
    if solved and solved.architecture == architecture and same_samples(target, solved.target):
        return solved
    if solved:  # that has had its time
        deadline = deadline.within(_SECONDS_BESIDE_AN_ANSWER)
    is_hard = len(target.support) > _MOST_INPUTS_SETTLED
    count = len(found.units) + 1 if needs is None else needs

    def enough(bounds: Bounds) -> bool:
        """Are there too few units, or are the needed ones the fewest? A quick case is settled."""
        is_reached = bounds.lower >= count
        if is_hard:
            is_beaten = bounds.upper is not None and bounds.upper < count
            return bounds.settled or is_reached or is_beaten
        return bounds.settled or (is_reached and needs is not None and architecture != PLAIN)

    patience = _PATIENCE if is_hard else None
    return solve_target(
        target, architecture, Restriction(), deadline, enough=enough, patience=patience
    )


def with_minimum(found: Inspection, deadline: Deadline) -> Inspection:
    needs = None if found.right_circuit is None else len(found.right_circuit)
    minimum = _minimum(found, needs, found.solved, deadline)
    return replace(found, minimum=minimum, fewest_found=_fewest_found(found, found, minimum))


def _fewest_found(found: Inspection, read: Inspection, minimum: Solution) -> int | None:
    """Among the networks that are proved right. `read` is `found`, or its threshold reading."""
    sizes = [] if read.right_circuit is None else [len(read.right_circuit)]
    rounded = found.circuit.integer_network if found.circuit else None
    if rounded and rounded.activations == [minimum.architecture.activation]:
        sizes.append(len(rounded.hidden_units))
    if read is found.threshold:
        sizes += [each.width for each in (found.in_integers, found.needed_in_integers) if each]
    return min(sizes, default=None)


def with_minimum_as_steps(found: Inspection, deadline: Deadline) -> Inspection:
    steps = found.as_steps
    if steps is None:
        return found
    needs = found.steps_needed
    if needs is None and steps.right_circuit is not None:
        needs = len(steps.right_circuit)
    minimum = _minimum(steps, needs, found.solved, deadline)
    steps = replace(steps, minimum=minimum, fewest_found=_fewest_found(found, steps, minimum))
    return replace(found, as_steps=steps)


def function_for_steps(found: Inspection) -> BooleanFunction | None:
    """The function that its planes and one output unit are to compute, if that is its shape."""
    network = found.network
    is_simple = network.has_one_hidden_layer and not network.has_shortcuts
    return found.request.compared.function if found.threshold and is_simple else None


def _required_function(found: Inspection) -> BooleanFunction:
    found.require_true_target()
    function = function_for_steps(found)
    if function is None:
        raise DoesNotApply(
            "it is sought for a threshold reading with one hidden layer and one output, without "
            "shortcuts, on a cube that can be listed"
        )
    return function


def with_integer_networks(found: Inspection, deadline: Deadline) -> Inspection:
    """The simplest plane for every split, and an output unit that reads no spare ones."""
    function = _required_function(found)
    if not (found.threshold and found.threshold.scores.compared.is_perfect):
        raise DoesNotApply("its threshold reading is not right")
    simplest = [
        unit.exact_plane or simplest_for_table(function.n, plane.split, deadline).plane
        for unit, plane in zip(found.units, found.network.planes, strict=True)
    ]
    kept = [h for h, unit in enumerate(found.units) if unit.status in ("needed", None)]
    needed = [simplest[h] for h in kept]
    output = fit_output(needed, function, deadline)
    assert isinstance(output, Plane), "these units can give the threshold reading's answers"
    whole = _certified(simplest, padded(output, kept, len(simplest)), function, deadline)
    found = replace(found, in_integers=whole)
    if found.steps_needed is None:
        return found
    core = whole if len(needed) == whole.width else _certified(needed, output, function, deadline)
    return replace(found, needed_in_integers=core)


def _certified(
    planes: list[Plane], output: Plane, function: BooleanFunction, deadline: Deadline
) -> CertifiedNetwork:
    claim = certify.at_most(WIDTH, len(planes), certify.network_evidence(planes, output))
    verifier = certify.Verifier(certify.certificate(function, []))
    verifier.accept(claim, deadline)
    network = Network.of_planes(planes, [output], function.n)
    return CertifiedNetwork(network, certify.certificate(function, [claim]), verifier.statement)


def with_nearest(found: Inspection, deadline: Deadline) -> Inspection:
    """A minimal network is named by its needed units, even if spare ones would make another."""
    function = _required_function(found)
    if function.n > solutions.MAX_INPUTS:
        raise DoesNotApply(f"minimal networks are listed for up to {solutions.MAX_INPUTS} inputs")
    planes = found.network.planes
    if found.minimal:
        idle = Plane([0] * function.n, -1)
        pairs = zip(planes, found.units, strict=True)
        planes = tuple(plane if unit.status == "needed" else idle for plane, unit in pairs)
    return replace(found, nearest=nearest_to(planes, function, deadline))
