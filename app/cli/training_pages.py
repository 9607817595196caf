"""What study, train and inspect print."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from cubecut import numeric
from cubecut.analysis.findings import UNIT_COLUMNS, outputs_table
from cubecut.analysis.imports import Examination
from cubecut.analysis.layered import LayeredAnalysis
from cubecut.analysis.moments import event_epochs, moments_of
from cubecut.analysis.result import Analysis, Exact
from cubecut.analysis.subjects import Result, subject_lines
from cubecut.cli import exact_pages
from cubecut.cli.output import indented, wrapped
from cubecut.exact.api.minima_views import minima_of
from cubecut.numeric.comparison.series import Series
from cubecut.report.files import REPORT
from cubecut.runtime.errors import counted
from cubecut.runtime.table import Table

_MOST_MOMENTS = 12


def told(result: Result, paths: Sequence[Path]) -> Iterator[str]:
    """The answers first. Where certificates were written, each sentence names its own."""
    yield from (wrapped(line, hanging="  ") for line in subject_lines(result))
    yield ""
    written = {path.name for path in paths} if REPORT in (path.name for path in paths) else set()
    for answer in result.headline:
        parts = [answer.question, answer.verdict]
        for sentence in answer.sentences:
            name = result.file_of(sentence.certificate)
            parts += [sentence.text, f"[{name}]" * (name in written)]
        yield wrapped(" ".join(filter(None, parts)), hanging="  ")
    if details := result.details:
        yield from ("", *(wrapped(sentence, hanging="  ") for sentence in details))
    if isinstance(result, Analysis):
        yield from _compared(result)
    else:
        yield from _audited(result)
    yield from _written(paths)


def _audited(result: LayeredAnalysis | Examination) -> Iterator[str]:
    found = result.audit
    if isinstance(result, LayeredAnalysis):
        yield from _exact(result.answer)
        if result.run.every_epoch:
            yield from _events(result.run)
    elif len(found.outputs) > 1:
        yield from ("", *indented([outputs_table(found).to_text(40)]))
    yield from _checkpoints(result.series)
    if any(unit.reads is not None for unit in found.units):
        yield "\nUnits (a plane over -1/+1 inputs; the unit's own is 'angle' degrees from it)"
        yield from indented([replace(found.table(), title="").to_text(40)])


def _checkpoints(series: Series | None) -> Iterator[str]:
    if series:
        yield from ("\nCheckpoints", *indented([replace(series.table(), title="").to_text(60)]))


def _exact(answer: Exact | None) -> Iterator[str]:
    if answer:
        yield from ("", *exact_pages.bounds(minima_of(answer)))


def _compared(study: Analysis) -> Iterator[str]:
    run, found = study.run, study.inspection
    if study.obstacles:
        yield "\nWhy it has not learned" + (
            " as a threshold network" if found.correct.sigmoid == len(run.data) else ""
        )
        yield from (wrapped(obstacle.text, "  - ", "    ") for obstacle in study.obstacles)
    yield from _exact(study.answer)
    if study.is_trained:
        yield from _events(run)
    yield from _checkpoints(study.series)
    yield from ("", wrapped(f"Units ({UNIT_COLUMNS})", hanging="  "))
    yield from indented([replace(found.table(), title="").to_text(40)])
    if run.data.function is None or run.data.n == 2:
        yield from ("\nLines", *indented([numeric.unit_lines(run.final).table().to_text(40)]))
    if found.integer_network:
        yield "\nThe same codes in integers" + ", over -1/+1 inputs" * (run.data.inputs == "01")
        yield from indented(found.integer_network.equations(run.data.input_names))
    if study.probe:
        yield from ("\nThe probe", *indented([_named(study.probe.probe.table(), run)]))
        yield from (
            "Its nearest neighbours in hidden space",
            *indented([_named(study.probe.nearest().table(), run)]),
        )


def _written(paths: Sequence[Path]) -> Iterator[str]:
    for position, (folder, group) in enumerate(groupby(paths, lambda path: path.parent)):
        first, *others = group
        names = ", ".join(path.name for path in (first, *others))
        line = f"Wrote into {folder}: {names}" if others else f"Wrote {first}"
        yield "\n" * (not position) + wrapped(line, hanging="  ")


def _named(table: Table, run: numeric.Run) -> str:
    names = run.data.input_names
    return str(replace(table, columns=[*names, *table.columns[len(names) :]]))


def _events(run: numeric.Run | numeric.LayeredRun) -> Iterator[str]:
    data = run.watch.task.tables[0]
    flips = f", {counted(len(run.output_flips), 'output flip')}" * run.shape.has_steps
    yield f"\nEvents: {counted(len(run.events), 'change')} of a {data.noun}'s code{flips}"
    width, unlisted = len(str(run.epochs)) + 2, event_epochs(run)
    for moment in moments_of(run, None, _MOST_MOMENTS if data.function else 0):
        yield wrapped(moment.caption, f"{moment.epoch:>{width}}  ", " " * (width + 2))
        unlisted.discard(moment.epoch)
    if unlisted:
        yield f"  ... and events at {counted(len(unlisted), 'other epoch')}; --json has them"
