"""A sweep's rates in words."""

from collections.abc import Iterator
from itertools import islice

from cubecut.numeric.sweeps.results import FailedRow, Sweep
from cubecut.numeric.sweeps.summary import GroupSummary
from cubecut.runtime.errors import argument, counted, typed_command
from cubecut.runtime.screen import Aside, Listing, Paragraph, Part, answer_of

_MOST_CLASSES, _MOST_CIRCUITS = 5, 3
_CIRCUITS_TITLE = "The commonest integer circuits, by the sums of their ReLUs"
_COLUMN_NOTES = {
    "right": "'Right' is about the networks themselves, on the rows that they were trained on.",
    "all cut": "'All cut' counts the runs whose planes end up cutting every required edge.",
    "both tasks": "'Both tasks' counts the runs that end right on the old task and the new one, "
    "and 'never forgot' those whose old head never scored below its start.",
    "unseen right": "'Unseen right' counts the runs that end right on up to 1000 other rows, "
    "which is no proof.",
}


@answer_of.register(Sweep)
def swept(result: Sweep) -> Iterator[Part]:
    yield from (target.echo for target in result.targets)
    first = result.plan.groups[0].experiment
    noun = "network"
    if len(result.plan.grid["activation"]) == 1:
        noun = f"{first.layout.operation.label} network"
    networks = counted(len(result), noun)
    if first.layout.shortcuts:
        networks += " with shortcuts"
    table = result.table()
    yield from (f"{networks}; {first.settings.loss}, {first.settings.backend}", "", table)
    notes = [text for column, text in _COLUMN_NOTES.items() if column in table.columns]
    if "circuits" in table.columns:
        notes.append(_note_on_circuits(result))
    if any(group.experiment.layout.is_deep for group in result.plan.groups):
        notes.append("Commas under 'hidden' part the layers of one network.")
    intervals = "Brackets hold 95% intervals. A median is over the solved runs only."
    yield Paragraph(" ".join([intervals, *notes]), hanging=0)
    if reached := list(_classes_reached(result)):
        title = "Classes of minimal networks reached"
        yield Aside("the classes reached", ["", title, Listing(reached)])
    if circuits := list(_circuits_found(result)):
        yield Aside("the circuits found", ["", _CIRCUITS_TITLE, Listing(circuits)])
    if failed := result.failed:
        yield from _way_to_replay(result, failed)
    if diverged := sum(group.diverged for group in result.groups):
        yield from ("", f"{counted(diverged, 'run')} diverged, and stopped early.")
    is_fixed = not (first.options.batch or first.options.sample) and any(
        not group.experiment.recipe.is_random for group in result.plan.groups
    )
    if result.plan.runs > 1 and is_fixed:
        yield ""
        yield (
            f"Note: without {argument('jitter')}, all runs from one source are the same run, and "
            "their interval means nothing."
        )


def _name(result: Sweep, group: GroupSummary) -> str:
    return " ".join(str(group.settings[key]) for key in result.varying)


def _classes_reached(result: Sweep) -> Iterator[str]:
    for group in result.groups:
        if group.threshold and group.classes:
            counts = [f"{name} {count}" for name, count in group.classes.items()]
            more = ", .." if len(counts) > _MOST_CLASSES else ""
            yield f"{_name(result, group)}: {', '.join(counts[:_MOST_CLASSES])}{more}"


def _with_circuits(result: Sweep) -> list[GroupSummary]:
    return [group for group in result.groups if group.classes and not group.threshold]


def _note_on_circuits(result: Sweep) -> str:
    classified, runs = _with_circuits(result)[0].classified, "the runs"
    if classified < result.plan.runs:
        runs = f"each group's first {counted(classified, 'run')}"
    return (
        f"'Circuits' counts the different integer circuits found in {runs}, up to the target's "
        "symmetries. A network may hold other circuits too."
    )


def _circuits_found(result: Sweep) -> Iterator[str]:
    for group in _with_circuits(result):
        unknown = f"; {group.without_class} not known" if group.without_class else ""
        runs = counted(sum(group.classes.values()), "run")
        yield f"{_name(result, group)}: {runs} in {counted(len(group.classes), 'class')}{unknown}"
        for name, count in islice(group.classes.items(), _MOST_CIRCUITS):
            yield f"{count:>6}  {name}"


def _way_to_replay(result: Sweep, failed: FailedRow) -> Iterator[Part]:
    place = f"Row {failed.row} ({_name(result, result.groups[failed.group])}, seed {failed.seed})"
    fault = "to end wrong" if failed.reading == "sigmoid" else "whose threshold reading ends wrong"
    yield from ("", f"{place} is the first {fault}. To replay it:")
    yield Listing([failed.command if typed_command() else f"sweep.replay({failed.row})"])
