"""The epochs of a run at which something happens, each told in words."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from cubecut.exact.targets.target import Point
from cubecut.numeric.answers.circuits import so_many
from cubecut.numeric.answers.questions import MOST_INPUTS_SPELLED
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.numeric.runs.run import Run
from cubecut.numeric.training.history import Event, OutputFlip, PlaneEvent
from cubecut.runtime.errors import counted, listed

_MOST_NAMED, _LONGEST_CODE, _MOST_CHECKPOINTS, _MOST_AFTER_LEARNING = 3, 12, 24, 4
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class Remark(NamedTuple):
    """A sentence about these `corners`, and about these `heads`, from 0, or else about all."""

    epoch: int
    text: str
    heads: tuple[int, ...] | None = None
    corners: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Moment:
    epoch: int
    remarks: tuple[Remark, ...]

    @property
    def caption(self) -> str:
        return " ".join(remark.text for remark in self.remarks)


def event_epochs(run: Run) -> set[int]:
    return {e.epoch for kind in (run.events, run.output_flips, run.plane_events) for e in kind}


def moments_of(found: Inspection, most: int, *, verdicts: bool) -> list[Moment]:
    """Both ends, every epoch that the summary names, and an even choice of `most` of the others.

    Planes that enter or leave come first. Of the rest, only a few come after it has learned.
    With `verdicts`, checkpoints tell theirs.
    """
    run, series = found.request.run, Checkpoints.of(found) if verdicts else None
    assert run
    has_target = found.request.identity is None
    milestones = _grouped(_milestones(run, series, has_target), lambda moment: moment.epoch)
    crossings, flips, planes = (
        _grouped(run.events, lambda event: event.epoch),
        _grouped(run.output_flips, lambda flip: flip.epoch),
        _grouped(run.plane_events, lambda event: event.epoch),
    )
    solved_at = [getattr(run.solved_at, key) for key in run.layout.readings]
    learned = run.epochs if None in solved_at else max(solved_at)
    others = event_epochs(run) - milestones.keys()
    late = {epoch for epoch in others if epoch > learned}
    # A plane that wavers at a corner must not crowd out one that leaves for good.
    last_moves = {event.unit: event.epoch for event in run.plane_events}
    first_moves = {event.unit: event.epoch for event in reversed(run.plane_events)}
    chosen = _some(others & set(last_moves.values()), most)
    chosen |= _some(others & set(first_moves.values()) - chosen, most - len(chosen))
    chosen |= _some(others & planes.keys() - chosen, max(most // 2 - len(chosen), 0))
    chosen |= _some(others - late - chosen, most - len(chosen))
    chosen |= _some(late - chosen, min(most - len(chosen), _MOST_AFTER_LEARNING))

    def moment(epoch: int) -> Moment:
        remarks = [Remark(epoch, text) for text in _about_planes(run, planes[epoch])]
        remarks += [*_about_crossings(run, crossings[epoch]), *_about_flips(run, flips[epoch])]
        return Moment(epoch, (*remarks, *milestones[epoch]))

    return [moment(epoch) for epoch in sorted({*chosen, *milestones})]


def _grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> defaultdict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _some(epochs: set[int], most: int) -> set[int]:
    ordered = sorted(epochs)
    return {ordered[i] for i in evenly_spaced(len(ordered), most)}


def _milestones(run: Run, series: Checkpoints | None, has_target: bool) -> Iterator[Remark]:
    """Without a target, the checkpoints are held against the function found for the last."""
    right, wrong = (
        ("right", "wrong")
        if has_target
        else ("equal to the function that was found", "unlike that function")
    )
    first = int(run.snapshot_epochs[0])
    yield Remark(first, "Training starts." if run.settings else "The first checkpoint.")
    rows = counted(len(run.watch.samples), run.noun)
    kept, heads = run.watch.kept_heads, tuple(range(run.layout.outputs))
    whose = f" for {run.data.name}" if heads[1:] else ""
    for key, name in run.layout.readings.items():
        if (epoch := getattr(run.solved_at, key)) is not None:
            text = f"From here on, the {name} is {right}{whose} at all {rows}."
            yield Remark(epoch, text, heads[kept:])
        if run.old_task and (epoch := getattr(run.forgotten_at, key)) is not None:
            yield Remark(
                epoch, f"The {name} begins to forget {run.old_task.name}.", heads[:kept] or None
            )
    for plateau in run.plateaus[:_MOST_CHECKPOINTS]:
        text = f"Then nothing crosses a plane{run.layout.of_first_layer} until epoch {plateau.end}."
        yield Remark(plateau.start, text)
    checkpoints = series.audits if series else {}
    named = {epoch for epoch in checkpoints if series and epoch == series.proved_from}
    for epoch in _some(set(checkpoints), _MOST_CHECKPOINTS) | named:
        found = checkpoints[epoch]
        if found.circuit and Checkpoints.circuit_size(found) is not None:
            units = so_many(found.circuit.places)
            yield Remark(epoch, f"The network is proved {right}, with a circuit of {units}.")
        elif found.proof:
            yield Remark(epoch, f"The network is proved {right}.")
        elif found.proof is not None and found.proof.counterexample:
            yield Remark(epoch, f"The network is proved {wrong} at some input.")
        elif found.proof is not None:
            yield Remark(epoch, f"Whether the network is {right} on every input is undecided.")
    if run.events_capped_at is not None:
        yield Remark(run.events_capped_at, "From here on, not all events were kept.")
    yield Remark(run.epochs, "Training ends." if run.settings else "The last checkpoint.")


def _about_planes(run: Run, events: Sequence[PlaneEvent]) -> Iterator[str]:
    place = "the cube" if run.data.is_boolean else "the box around the points"
    for kind, group in _grouped(events, lambda event: event.kind).items():
        verb = kind if len(group) == 1 else kind.removesuffix("s")
        yield f"{_planes(run, [event.unit for event in group]).capitalize()} {verb} {place}."


def _about_crossings(run: Run, events: Sequence[Event]) -> Iterator[Remark]:
    def crossed(event: Event) -> tuple[int, ...]:
        return tuple(h for h, bit in enumerate(event.before, 1) if bit != event.after[h - 1])

    groups = _grouped(events, crossed)
    if len(groups) > _MOST_NAMED:
        groups = defaultdict(list, {tuple(sorted(set().union(*groups))): list(events)})
    for units, group in groups.items():
        corners = tuple(event.corner for event in group)
        who = _corners(run, corners)
        text = f"{who[0].upper()}{who[1:]} cross{'es' * (len(group) == 1)} {_planes(run, units)}"
        codes = {(event.before, event.after) for event in group}
        if len(codes) == 1 and run.layout.hidden[0] <= _LONGEST_CODE:
            text += f", from code {group[0].before} to {group[0].after}"
        yield Remark(group[0].epoch, f"{text}.", corners=corners)


def _about_flips(run: Run, flips: Sequence[OutputFlip]) -> Iterator[Remark]:
    target = run.all_heads

    def change(flip: OutputFlip) -> str:
        wanted = target.at(np.array([flip.corner]))[0, flip.head - 1] if target.is_boolean else 0
        if not wanted:
            return "changes an answer"
        return "turns right" if (wanted > 0) == flip.output else "turns wrong"

    for head, own in _grouped(flips, lambda flip: flip.head).items():
        whose = f" for {target.names[head - 1]}" if run.layout.outputs > 1 else ""
        parts = (
            f"{verb}{whose} at {_corners(run, [flip.corner for flip in group])}"
            for verb, group in _grouped(own, change).items()
        )
        corners = tuple(flip.corner for flip in own)
        yield Remark(own[0].epoch, f"The threshold reading {listed(parts)}.", (head - 1,), corners)


def _planes(run: Run, units: Sequence[int]) -> str:
    layer = run.layout.of_first_layer
    if len(units) > _MOST_NAMED + 1:
        return f"{len(units)} planes{layer}"
    return f"plane{'s' * (len(units) > 1)} {listed(units)}{layer}"


def _corners(run: Run, corners: Sequence[Point]) -> str:
    data = run.data
    if len(corners) > _MOST_NAMED or data.n > MOST_INPUTS_SPELLED or not data.is_boolean:
        return counted(len(corners), run.noun)
    return f"corner{'s' * (len(corners) > 1)} {listed(map(data.text, corners))}"
