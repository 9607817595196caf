"""The files that a study or a sweep leaves."""

import json
from collections.abc import Iterator
from pathlib import Path

from matplotlib.axes import Axes

from cubecut import exact, plot
from cubecut.numeric import Sweep
from cubecut.numeric.training.storage import RUN
from cubecut.plot.strips import can_draw
from cubecut.plot.sweeps import MAX_ROWS
from cubecut.report.page import CERTIFICATE, LEARNED, REPORT, write_report
from cubecut.runtime import progress
from cubecut.runtime.files import write_file
from cubecut.study import Study

_FIGURES = ("strip", "timeline", "hidden", "cuts", "margins", "probe")
_OPTIONAL_FILES = {CERTIFICATE, LEARNED, *(f"{name}.png" for name in _FIGURES)}


def write_folder(study: Study, folder: Path) -> tuple[Path, ...]:
    is_rewrite = (folder / RUN).exists()
    paths = [study.run.save(folder / RUN)]
    certificates = {
        CERTIFICATE: study.solution and study.solution.certificate,
        LEARNED: study.inspection.certificate,
    }
    for name, certificate in certificates.items():
        if certificate:
            paths.append(exact.save_certificate(certificate, folder / name))
    for name, ax in _figures(study):
        progress.report(f"drawing {name}")
        paths.append(plot.save(ax, folder / name))
    if is_rewrite:  # what an earlier study left would pass for this one's
        for name in _OPTIONAL_FILES - {path.name for path in paths}:
            (folder / name).unlink(missing_ok=True)
    return (*paths, write_report(study, folder / REPORT))


def write_sweep_summary(sweep: Sweep) -> Iterator[Path]:
    """The summary as JSON, and those figures that have something to show."""
    yield write_file(sweep.folder / "summary.json", json.dumps(sweep.to_json(), indent=1) + "\n")
    fits = len(sweep.groups) <= MAX_ROWS
    pairs = (
        len(sweep.plan.sources) > 1
        and max(len(sweep.plan.sources), len(sweep.plan.targets)) <= MAX_ROWS
    )
    figures = (
        ("success.png", plot.success, fits),
        ("times.png", plot.solve_times, fits),
        ("classes.png", plot.classes, fits and any(group.classes for group in sweep.groups)),
        ("transfer.png", plot.transfer, pairs),
    )
    for name, draw, applies in figures:
        if applies:
            progress.report(f"drawing {name}")
            yield plot.save(draw(sweep), sweep.folder / name)


def _figures(study: Study) -> Iterator[tuple[str, Axes]]:
    run, function = study.run, study.run.data.function
    if can_draw(run):
        yield "strip.png", plot.strip(run)
    if study.is_trained:
        yield "timeline.png", plot.timeline(run)
    if function is None:
        yield "hidden.png", plot.hidden_strip(run)
    elif function.n > 3:
        yield "cuts.png", plot.cut_table(run.final, function)
    if study.is_trained and study.separability is not None:
        yield "margins.png", plot.margins(run)
    if study.probe:
        yield "probe.png", plot.probe_distances(run.final, study.probe.probe.X, run.data)
