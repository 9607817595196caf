"""The files that a study leaves."""

from pathlib import Path

from cubecut import exact, plot
from cubecut.plot.strips import can_draw
from cubecut.report.page import CERTIFICATE, REPORT, RUN, write_report
from cubecut.runtime import progress
from cubecut.study import Study

_LEARNED = "learned-certificate.json"


def write_folder(study: Study, folder: Path) -> tuple[Path, ...]:
    run, final, on_cube = study.run, study.run.final, study.run.data.function is not None
    paths = [run.save(folder / RUN)]
    certificates = {
        CERTIFICATE: study.solution and study.solution.certificate,
        _LEARNED: study.inspection.certificate,
    }
    for name, certificate in certificates.items():
        if certificate:
            paths.append(exact.save_certificate(certificate, folder / name))
    figures = {
        "strip.png": can_draw(run) and (lambda: plot.strip(run)),
        "timeline.png": study.is_trained and (lambda: plot.timeline(run)),
        "cuts.png": on_cube and final.n > 3 and (lambda: plot.cut_table(final, run.data.function)),
        "hidden.png": not on_cube and (lambda: plot.hidden_strip(run)),
        "margins.png": study.is_trained
        and study.separability is not None
        and (lambda: plot.margins(run)),
        "probe.png": study.probe
        and (lambda: plot.probe_distances(final, study.probe.probe.X, run.data)),
    }
    for name, draw in figures.items():
        if draw:
            progress.report(f"drawing {name}")
            paths.append(plot.save(draw(), folder / name))
    return (*paths, write_report(study, folder / REPORT))
