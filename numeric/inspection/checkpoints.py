"""The section for the checkpoints before the last."""

from dataclasses import replace

from cubecut.numeric.inspection.findings import Findings
from cubecut.numeric.inspection.schedule import BRIEF, stored, through
from cubecut.numeric.inspection.verdict import (
    not_tried,
    verdict_on,
)
from cubecut.runtime.deadline import Deadline

_FIRST_TURN, _LEAST_SHARE, _ALWAYS_TRIED = 0.5, 0.1, 8


def with_earlier(found: Findings, deadline: Deadline) -> Findings:
    """Bisection finds a change of verdict. The others follow from the last back, then circuits."""
    subject, earlier = found.subject, dict[int, Findings]()
    epochs = sorted(subject.earlier)

    def decided(epoch: int, time: Deadline) -> Findings:
        own = subject.with_reading(subject.earlier[epoch])
        if deadline.is_over and subject.target.is_on_corners and len(earlier) >= _ALWAYS_TRIED:
            earlier.setdefault(epoch, not_tried(own))
        else:
            earlier[epoch] = verdict_on(own, time, in_floats=False)
        return earlier[epoch]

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
    right = [epoch for epoch in epochs if earlier[epoch].proof]
    for position, epoch in enumerate(right):
        if deadline.is_over:
            break
        share = max(2 / (len(right) - position + 1), _LEAST_SHARE)
        earlier[epoch] = through(BRIEF, earlier[epoch], deadline.share(share))
    return replace(found, earlier={epoch: _as_checkpoint(earlier[epoch]) for epoch in epochs})


def _is_open(found: Findings) -> bool:
    return found.proof is not None and found.proof.verdict == "undecided"


def _as_checkpoint(found: Findings) -> Findings:
    proof = None if found.proof is None else replace(found.proof, certificate=None)
    circuit = found.circuit and replace(found.circuit, proof=None)
    return replace(stored(found), proof=proof, circuit=circuit)
