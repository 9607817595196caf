"""A sweep's rates in words."""

from collections.abc import Iterator

from cubecut.numeric.sweeps.results import Sweep
from cubecut.runtime.errors import argument, counted
from cubecut.runtime.screen import Aside, Listing, Paragraph, Part, answer_of

_MOST_CLASSES = 5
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
    intervals = "Brackets hold 95% intervals. A median is over the solved runs only."
    yield Paragraph(" ".join([intervals, *notes]), hanging=0)
    if reached := list(_classes_reached(result)):
        title = "Classes of minimal networks reached"
        yield Aside("the classes reached", ["", title, Listing(reached)])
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


def _classes_reached(result: Sweep) -> Iterator[str]:
    for group in result.groups:
        if counts := [f"{name} {count}" for name, count in group.classes.items()]:
            settings = " ".join(str(group.settings[key]) for key in result.varying)
            more = ", .." if len(counts) > _MOST_CLASSES else ""
            yield f"{settings}: {', '.join(counts[:_MOST_CLASSES])}{more}"
