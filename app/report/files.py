"""Writing a report, and rebuilding that of a saved run."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

from cubecut import exact
from cubecut.exact.models.files.networks import RUN, run_file
from cubecut.exact.solving.solution import Solution, solution_in_certificate
from cubecut.numeric import Difference, Run
from cubecut.numeric.answers.presentation import EXACT, Presentation
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.inspection.sections import inspect_request
from cubecut.plot.results import inspection_in
from cubecut.report.differences import difference_page
from cubecut.report.figures import figures_of
from cubecut.report.page import REPORT, page_bytes
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, argument
from cubecut.runtime.files import PathLike
from cubecut.runtime.folders import OutputFolder
from cubecut.runtime.outputs import HTML, require_savable, save_as


def write_report(study: object, path: PathLike) -> Path:
    """One self-contained HTML file: of a study, an inspection, checkpoints, or a difference."""
    require_savable(HTML, path)
    if isinstance(study, Difference):
        return save_as(HTML, path, difference_page(study))
    return save_as(HTML, path, _page(inspection_in(study)))


def _page(found: Inspection) -> bytes:
    return page_bytes(Presentation(found), figures_of(found))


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
        raise BadInput(
            f"{path} has no {RUN}; for a network without a run, inspect it again with "
            f"{argument('out')}"
        )
    request = Request.of(Run.load(path)).with_earlier_snapshots()

    def page() -> bytes:
        solved = _stored_answer(path.with_name(EXACT), request, deadline)
        with_answer = replace(request, solved=solved, wants_exact_answer=True)
        return _page(inspect_request(with_answer, deadline))

    name = REPORT if path.name == RUN else f"{path.stem}-{REPORT}"
    if out and require_savable(HTML, out) != path.parent.resolve() / name:
        return save_as(HTML, out, page())
    folder = OutputFolder(path.parent, {name: "report"}, named=name if out else None)
    return folder.write({name: page()})[0]


def _stored_answer(path: Path, request: Request, deadline: Deadline) -> Solution | None:
    """The cut number and width in that file, if they are the unrestricted ones of the function."""
    function = request.compared.function
    if function is None or request.network.has_shortcuts or not os.path.isfile(path):
        return None
    with contextlib.suppress(BadInput, GaveUp):
        stored = solution_in_certificate(exact.load_certificate(path), deadline)
        if stored.target.function == function and not stored.restriction:
            return replace(stored, target=request.compared)
    return None
