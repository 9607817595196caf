"""Writing a report, and rebuilding that of a saved run."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

from cubecut import exact, numeric
from cubecut.analysis.account import EXACT
from cubecut.analysis.imports import Examination
from cubecut.analysis.layered import LayeredAnalysis
from cubecut.analysis.result import Analysis, solve_for
from cubecut.analysis.subjects import Result
from cubecut.exact import Solution
from cubecut.exact.api.minima_views import solution_view
from cubecut.exact.solving.minima import minima_from_certificate
from cubecut.numeric.comparison.series import Series
from cubecut.numeric.storage.runs import RUN, run_file
from cubecut.proofs import Certificate
from cubecut.report.figures import figures_of
from cubecut.report.page import page_bytes
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, GaveUp
from cubecut.runtime.files import PathLike
from cubecut.runtime.folders import OutputFolder, begins_with
from cubecut.runtime.outputs import require_replaceable, write_file

REPORT = "report.html"


def write_report(
    study: Result | numeric.Inspection | numeric.Audit | Series, path: PathLike
) -> Path:
    """One self-contained HTML file: of a study, an inspection, or inspected checkpoints."""
    found = study.audit if isinstance(study, numeric.Inspection) else study
    if isinstance(found, numeric.Audit):
        found = Examination(found, None)
    elif isinstance(found, Series):
        found = Examination(found.last, found)
    if not isinstance(found, Result):
        raise BadInput(f"a report is of a study or an inspection, not of a {type(study).__name__}")
    return write_file(path, _page(found))


def _page(result: Result) -> bytes:
    return page_bytes(result, figures_of(result))


def rebuild_report(
    run_path: PathLike,
    out: PathLike | None = None,
    *,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Path:
    """The report of a saved run, or of a study's folder.

    A certificate for the same function beside the run is checked and used. Otherwise the function
    is solved again. Without `out` the page goes beside the run, where it replaces only a report.
    """
    path, deadline = run_file(run_path), Deadline(time_limit)
    if os.path.isdir(path):
        raise BadInput(f"{path} has no {RUN}; for a network without a run, repeat inspect --out")
    run = numeric.Run.load(path)
    certificate = None
    if os.path.isfile(path.with_name(EXACT)):
        with contextlib.suppress(BadInput):
            certificate = exact.load_certificate(path.with_name(EXACT))
    name = REPORT if path.name == RUN else f"{path.stem}-{REPORT}"
    if out and require_replaceable(out) != path.parent.resolve() / name:
        return write_report(_analysed(run, certificate, deadline), out)
    folder = OutputFolder(path.parent, {name: "report"}, is_report, name if out else None)
    return folder.write({name: _page(_analysed(run, certificate, deadline))})[0]


def _analysed(
    run: numeric.Run | numeric.LayeredRun, certificate: Certificate | None, deadline: Deadline
) -> Analysis | LayeredAnalysis:
    if isinstance(run, numeric.LayeredRun):
        return LayeredAnalysis.of(run, solve_for(run, deadline), deadline, follows=True)
    solution, function = None, run.data.function
    if certificate and function:
        with contextlib.suppress(BadInput, GaveUp):
            stored = solution_view(minima_from_certificate(certificate, deadline))
            assert isinstance(stored, Solution)
            if stored.function == function and not stored.restriction:
                solution = replace(stored, function=function)
    return Analysis.of(run, solution or solve_for(run, deadline), deadline)


def is_report(path: Path) -> bool:
    """Is it a page of version 0.1, which kept no list of its files?"""
    if not begins_with(path, b"<!doctype html>", b"<!DOCTYPE html>"):
        return False
    page = path.read_bytes().rstrip()
    return b'<p class="muted">Made by cubecut 0.1.0.</p>' in page and page.endswith(b"</html>")
