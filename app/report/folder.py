"""The files that a study leaves."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.axes import Axes

from cubecut import exact, plot
from cubecut.plot.strips import can_draw
from cubecut.report.page import CERTIFICATE, LEARNED, REPORT, RUN, write_report
from cubecut.runtime import progress
from cubecut.study import Study


def write_folder(study: Study, folder: Path) -> tuple[Path, ...]:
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
    return (*paths, write_report(study, folder / REPORT))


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
