"""The section for the checkpoints before the last.

Each gets the same work as the last, so their verdicts and circuits can be compared. The clock
decides only how many of them get an answer.
"""

from dataclasses import replace

from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND
from cubecut.exact.network_proofs.verdict import verdict_of
from cubecut.numeric.inspection import circuits, errors, planes
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.inspection.schedule import Section, stored, through
from cubecut.numeric.inspection.verdict import not_tried, verdict_on
from cubecut.runtime.deadline import Deadline

_FIRST_TURN, _LEAST_SHARE, _RARE = 0.5, 0.1, 0.01
_WORTH_KEEPING = SECOND / 2
"""A prover is large. For a circuit, a proof that took less work than this is made again."""
_SECTIONS = [
    Section("circuit", 1, circuits.with_circuit),
    Section("planes", 1, planes.with_shown_planes),
]


def with_earlier(found: Inspection, deadline: Deadline) -> Inspection:
    """All verdicts come before any count of errors, and those before any circuit."""
    earlier = _verdicts(found, deadline)
    right = [epoch for epoch, each in earlier.items() if each.proof]
    parts = errors.parts_for(found.request)
    earlier |= _counted(earlier, parts, deadline.share(0.6 if right else 1))
    for epoch in _spread_out(right):
        if not deadline.is_over:
            earlier[epoch] = _with_circuit(earlier[epoch], deadline)
    if any(earlier[epoch].circuit is None for epoch in right):
        found = found.left_open("the circuits of some checkpoints")
    return replace(found, earlier={e: _as_checkpoint(each) for e, each in earlier.items()})


def _verdicts(found: Inspection, deadline: Deadline) -> dict[int, Inspection]:
    """Bisection finds a change of verdict. The others follow from the last back."""
    readings, request = found.request.earlier, _with_shared_rows(found.request)
    epochs, earlier = sorted(readings), dict[int, Inspection]()

    def decided(epoch: int, time: Deadline) -> Inspection:
        own = request.with_reading(readings[epoch])
        if deadline.is_over and request.target.is_on_corners:
            return earlier.setdefault(epoch, not_tried(own))
        verdict = verdict_on(own, time, in_floats=False, among=len(epochs) + 1)
        is_kept = verdict.proof and verdict.prover and verdict.prover.budget.spent > _WORTH_KEEPING
        earlier[epoch] = verdict if is_kept else _as_checkpoint(verdict)
        return verdict

    low, high = -1, len(epochs)
    while found.proof and high - low > 1:
        middle = (low + high) // 2
        if decided(epochs[middle], deadline.share(_FIRST_TURN / 2)).proof:
            high = middle
        else:
            low = middle
    waiting = [epoch for epoch in reversed(epochs) if epoch not in earlier]
    for position, epoch in enumerate(waiting):
        # Early checkpoints are refuted at once, so the late ones may have more than a share.
        decided(epoch, deadline.share(max(1 / (len(waiting) - position), _LEAST_SHARE)))
    waiting = [epoch for epoch in reversed(epochs) if _is_open(earlier[epoch])]
    for position, epoch in enumerate(waiting):
        if not deadline.is_over:
            decided(epoch, deadline.share(_FIRST_TURN * 2 / (len(waiting) - position + 1)))
    return {epoch: earlier[epoch] for epoch in epochs}


def _counted(
    earlier: dict[int, Inspection], parts: int, deadline: Deadline
) -> dict[int, Inspection]:
    """Those that are refuted, with their counts. Those with rare errors have a share apart."""
    wrong = [epoch for epoch, each in earlier.items() if each.errors and each.errors.lower]
    rare = [e for e in wrong if not deadline.is_over and errors.error_rate(earlier[e]) <= _RARE]
    frequent, counted = [epoch for epoch in wrong if epoch not in rare], {}
    for epochs, share in ((rare, 0.7 if frequent else 1), (frequent, 1)):
        time = deadline.share(share)
        for position, epoch in enumerate(_spread_out(epochs)):
            if not time.is_over:
                own = time.share(min(2 / (len(epochs) - position), 1))
                found = errors.with_count(earlier[epoch], own, among=parts * len(epochs))
                counted[epoch] = _as_checkpoint(found)
    return counted


def _with_shared_rows(request: Request) -> Request:
    """In the networks' coding, or else each checkpoint would keep its own copy of all rows."""
    inputs = request.network.inputs
    rows = request.rows and request.rows.in_coding(inputs)
    return replace(request, target=request.target.in_coding(inputs), rows=rows)


def _spread_out(epochs: list[int]) -> list[int]:
    """The first, and then ever finer steps, so that any beginning of this order spans the run."""
    places = sorted(range(1, len(epochs)), key=lambda place: -(place & -place))
    return [*epochs[:1], *(epochs[place] for place in places)]


def _with_circuit(verdict: Inspection, deadline: Deadline) -> Inspection:
    """A search that the clock has cut short would give a larger circuit, so it gives none."""
    proved = verdict
    if verdict.prover is None:
        again = verdict_of(verdict.request.reading, verdict.target, deadline, in_floats=False)
        proved = replace(verdict, prover=again.prover, proof=again.proof)
    found = through(_SECTIONS, proved, deadline)
    is_comparable = found.circuit and not found.circuit.is_cut_short
    return _as_checkpoint(found if is_comparable else verdict)


def _is_open(found: Inspection) -> bool:
    return found.proof is not None and found.proof.verdict == "undecided"


def _as_checkpoint(found: Inspection) -> Inspection:
    proof = None if found.proof is None else replace(found.proof, certificate=None)
    circuit = found.circuit and replace(found.circuit, proof=None)
    count = found.errors
    if count and count.certificate:
        count = count.without_inputs()
    elif count:
        count = replace(count, sampled=None)
    return replace(stored(found), proof=proof, circuit=circuit, errors=count)
