"""Events: what changed from one epoch to the next, found in the marks that a kernel leaves."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.hidden_layer import code_text
from cubecut.exact.targets.target import Point
from cubecut.numeric.training.watch import Watch

MAX_EVENTS = 20_000
PLATEAU_SHARE = 0.05

Epochs = NDArray[np.int64]


@dataclass(frozen=True)
class SigmoidAndThreshold:
    """One number for the network itself, whatever its activation, and one for it read as steps."""

    sigmoid: int | None = None
    threshold: int | None = None


@dataclass(frozen=True)
class Event:
    """A corner's code in the first layer changed. `correct` is the threshold reading's score."""

    epoch: int
    corner: Point
    before: str
    after: str
    correct: int | None


@dataclass(frozen=True)
class OutputFlip:
    """The threshold reading's answer at a corner became `output`. `head` counts from 1."""

    epoch: int
    corner: Point
    output: int
    head: int = 1


@dataclass(frozen=True)
class PlaneEvent:
    """The plane of the first layer's `unit` (from 1) ``enters`` or ``leaves`` the cube or box."""

    epoch: int
    unit: int
    kind: str


@dataclass(frozen=True)
class History:
    """Up to `MAX_EVENTS` of each kind are kept; `capped_at` is the epoch of the first one lost.

    `solved_at` is the epoch since which every sample has been right. `forgotten_at` is the first at
    which the old task's score fell below its score at the start, `old_start`. `lulls` are the long
    stretches without a crossing that have ended, and `last_crossing` begins the present one.
    """

    events: tuple[Event, ...] = ()
    output_flips: tuple[OutputFlip, ...] = ()
    plane_events: tuple[PlaneEvent, ...] = ()
    capped_at: int | None = None
    solved_at: SigmoidAndThreshold = field(default_factory=SigmoidAndThreshold)
    old_start: SigmoidAndThreshold = field(default_factory=SigmoidAndThreshold)
    forgotten_at: SigmoidAndThreshold = field(default_factory=SigmoidAndThreshold)
    lulls: tuple[tuple[int, int], ...] = ()
    last_crossing: int | None = None

    def extended(self, watch: Watch, epochs: Epochs, marks: cube.Flags) -> "History":
        """Add what happens over `epochs`, the first of which is where this history ends."""
        changed = np.flatnonzero(_as_rows(marks[1:]) != _as_rows(marks[:-1]))
        if len(changed) + 1 < len(epochs):
            kept = np.append(0, changed + 1)
            epochs, marks = epochs[kept], marks[kept]
        codes, votes, own, inside = watch.parts(marks)
        data, samples, has_steps = watch.target, watch.samples, watch.layout.has_steps
        answers = {"sigmoid": own, "threshold": votes} if has_steps else {"sigmoid": own}
        scores = {key: samples.right(a[..., : len(samples)]) for key, a in answers.items()}
        crossed = (codes[1:] != codes[:-1]).any(axis=1)
        lost: list[int] = []

        def fitting(kept: tuple[Any, ...], changes: cube.Flags) -> list[tuple[int, int, int]]:
            """(row, epoch, column) of the changes for which there is room."""
            room = MAX_EVENTS - len(kept)
            rows, columns = np.divmod(np.flatnonzero(changes)[: room + 1], changes.shape[1] or 1)
            lost.extend(epochs[rows[room:] + 1].tolist())
            return [
                (r + 1, int(epochs[r + 1]), c)
                for r, c in zip(rows[:room].tolist(), columns.tolist(), strict=False)
            ]

        events = tuple(
            Event(
                epoch,
                data.point(watch.X[s]),
                code_text(codes[row - 1, :, s]),
                code_text(codes[row, :, s]),
                int(scores["threshold"][row]) if has_steps else None,
            )
            for row, epoch, s in fitting(self.events, crossed)
        )
        flipped = (votes[1:] != votes[:-1]) & (has_steps and watch.every_epoch)
        flips = tuple(
            OutputFlip(epoch, data.point(watch.X[s]), int(votes[row, head, s]), head + 1)
            for row, epoch, place in fitting(self.output_flips, flipped.reshape(-1, votes[0].size))
            for head, s in [divmod(place, len(watch.X))]
        )
        plane_events = tuple(
            PlaneEvent(epoch, unit + 1, "enters" if inside[row, unit] else "leaves")
            for row, epoch, unit in fitting(self.plane_events, inside[1:] != inside[:-1])
        )
        since = epochs[0] if self.last_crossing is None else self.last_crossing
        crossings = np.append(since, epochs[1:][crossed.any(axis=1)])
        long = np.flatnonzero(np.diff(crossings) >= np.maximum(PLATEAU_SHARE * crossings[1:], 2))
        solved_at = {
            key: _solved_at(getattr(self.solved_at, key), epochs, score == len(samples))
            for key, score in scores.items()
        }
        return replace(
            self._with_old_task(watch, epochs, answers),
            events=self.events + events,
            output_flips=self.output_flips + flips,
            plane_events=self.plane_events + plane_events,
            capped_at=min(lost, default=None) if self.capped_at is None else self.capped_at,
            solved_at=SigmoidAndThreshold(**solved_at),
            lulls=self.lulls + tuple((int(crossings[i]), int(crossings[i + 1])) for i in long),
            last_crossing=int(crossings[-1]),
        )

    def _with_old_task(
        self, watch: Watch, epochs: Epochs, answers: dict[str, cube.Flags]
    ) -> "History":
        if watch.old is None:
            return self
        start, forgotten = vars(self.old_start).copy(), vars(self.forgotten_at).copy()
        for key, answer in answers.items():
            score = watch.old.right(answer[..., watch.old_rows])
            if start[key] is None:
                start[key] = int(score[0])
            if forgotten[key] is None and (worse := score < start[key]).any():
                forgotten[key] = int(epochs[worse.argmax()])
        return replace(
            self,
            old_start=SigmoidAndThreshold(**start),
            forgotten_at=SigmoidAndThreshold(**forgotten),
        )


def _as_rows(marks: cube.Flags) -> NDArray[np.void]:
    """Each row as one item, so that rows compare at the speed of memory."""
    return marks.view(f"V{marks.shape[1]}")[:, 0]


def _solved_at(before: int | None, epochs: Epochs, solved: cube.Flags) -> int | None:
    if solved.all():
        return int(epochs[0]) if before is None else before
    return int(epochs[np.flatnonzero(~solved)[-1] + 1]) if solved[-1] else None
