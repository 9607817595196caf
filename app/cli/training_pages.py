"""What study, train, replay and inspect print."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NoReturn

from cubecut.cli import exact_pages
from cubecut.cli.output import DONE, answer, indented, wrapped
from cubecut.exact.geometry.coding import Coding
from cubecut.numeric.answers.presentation import Presentation
from cubecut.numeric.answers.sizes import integer_circuit
from cubecut.numeric.answers.tables import outputs_table
from cubecut.numeric.inspection.result import Inspection
from cubecut.plot.results import inspection_in
from cubecut.report.files import REPORT
from cubecut.report.moments import event_epochs, moments_of
from cubecut.runtime.errors import counted
from cubecut.runtime.latex import primes_for
from cubecut.runtime.table import Table
from cubecut.study import Study

_MOST_MOMENTS, _MOST_ROWS, _MOST_CHECKPOINTS, _MOST_OUTPUTS = 12, 40, 30, 10
_MOST_OF_MANY_UNITS = 10


def tell(
    result: Inspection | Study, paths: Sequence[Path], as_json: bool, status: int = DONE
) -> NoReturn:
    presentation = Presentation(inspection_in(result))
    answer(as_json, lambda: result.to_json() | {"paths": paths}, _told(presentation, paths), status)


def _told(presentation: Presentation, paths: Sequence[Path]) -> Iterator[str]:
    """The answers first. Where certificates were written, each sentence names its own."""
    yield from (wrapped(line, hanging="  ") for line in presentation.introduction)
    yield ""
    names = {path.name for path in paths}
    for each in presentation.headline:
        parts = [each.question, each.verdict]
        for sentence in each.sentences:
            parts.append(sentence.text)
            name = presentation.file_of(sentence.certificate)
            if name in names and REPORT in names:
                parts.append(f"[{name}]")
        yield wrapped(" ".join(filter(None, parts)), hanging="  ")
    if details := presentation.details:
        yield from ("", *(wrapped(sentence, hanging="  ") for sentence in details))
    found = presentation.found
    if circuit := integer_circuit(found):
        yield from (
            "",
            wrapped(circuit[0]),
            *(wrapped(line, "  ", "       ") for line in circuit[1]),
        )
    if found.obstacles:
        yield f"\n{presentation.obstacles_title}"
        yield from (wrapped(obstacle.text, "  - ", "    ") for obstacle in found.obstacles)
    if 1 < len(found.scores.outputs) <= _MOST_OUTPUTS and not found.request.own_run:
        yield from ("", *_shown(outputs_table(found)))
    if found.answer and (found.solved or found.answer.settled):
        scope = found.bases["width"].scope
        yield f"\nThe exact answer{scope}" if scope else ""
        yield from exact_pages.bounds(found.answer)
    yield from _events(found)
    if series := presentation.series:
        shown = series.around_changes(_MOST_CHECKPOINTS)
        title = "Checkpoints"
        if len(shown.audits) < len(series.audits):
            title += f": {len(shown.audits)} of {len(series.audits)}; --json has them all"
        yield from (f"\n{title}", *_shown(shown.table()))
    if note := presentation.units_note:
        most = _MOST_ROWS if found.shown_units else _MOST_OF_MANY_UNITS
        yield from ("\nUnits", *_shown(presentation.units, most), wrapped(note, "  "))
    yield from _geometry(found)
    yield from _written(paths)


def _shown(table: Table, most: int = _MOST_ROWS) -> Iterator[str]:
    return indented([replace(table, title="").to_text(most)])


def _events(found: Inspection) -> Iterator[str]:
    run = found.request.moving_run
    if run is None or not run.every_epoch:
        return
    counts = f"{counted(len(run.events), 'change')} of a {run.data.noun}'s code"
    if run.layout.has_steps:
        counts += f", {counted(len(run.output_flips), 'output flip')}"
    yield f"\nEvents: {counts}"
    width, unlisted = len(str(run.epochs)) + 2, event_epochs(run)
    for moment in moments_of(found, _MOST_MOMENTS if run.data.is_boolean else 0, verdicts=False):
        yield wrapped(moment.caption, f"{moment.epoch:>{width}}  ", " " * (width + 2))
        unlisted.discard(moment.epoch)
    if unlisted:
        yield f"  ... and events at {counted(len(unlisted), 'other epoch')}; --json has them"


def _geometry(found: Inspection) -> Iterator[str]:
    target = found.target
    if found.lines and (target.n == 2 or not target.is_on_corners):
        yield from ("\nLines", *_shown(found.lines.table()))
    if found.in_integers:
        coding = ", over -1/+1 inputs" if found.network.coding is Coding.BITS else ""
        yield f"\nThe same codes in integers{coding}"
        yield from indented(found.in_integers.network.equations(target.input_names))
    if found.probe:
        own, nearest = found.probe.probe.table(), found.probe.nearest().table()
        names, units = target.input_names, found.probe.probe.hidden.shape[1]
        hidden = [name + primes_for("h", names) for name in own.columns[target.n :][:units]]
        own = replace(own, columns=[*names, *hidden, *own.columns[target.n + units :]])
        nearest = replace(nearest, columns=[*names, *nearest.columns[target.n :]])
        yield from ("\nThe probe", *_shown(own))
        yield from ("Its nearest neighbours in hidden space", *_shown(nearest))


def _written(paths: Sequence[Path]) -> Iterator[str]:
    if paths:
        yield ""
    for folder, group in groupby(paths, lambda path: path.parent):
        first, *others = group
        names = ", ".join(path.name for path in (first, *others))
        yield wrapped(f"Wrote into {folder}: {names}" if others else f"Wrote {first}", hanging="  ")
