"""The files that a study leaves."""

from pathlib import Path

from matplotlib.axes import Axes

from cubecut import plot
from cubecut.exact.evidence.certify import file_content
from cubecut.exact.models.files.networks import RUN
from cubecut.numeric.answers.presentation import CERTIFICATES, Presentation
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.inspection.separability import margins_of
from cubecut.numeric.runs.run import Run
from cubecut.plot.canvas import figure_bytes
from cubecut.plot.strips import can_draw
from cubecut.report.figures import STILLS, figures_of
from cubecut.report.page import REPORT, page_bytes
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.files import PathLike
from cubecut.runtime.folders import OutputFolder

_FIGURES = [f"{name}.png" for name in ("strip", "timeline", "hidden", "cuts", "margins", "probe")]
_MOST_PLANES = 512
_NAMES = [RUN, *CERTIFICATES, *_FIGURES, *(f"{name}.png" for name in STILLS)]


def study_folder(folder: Path, command: str) -> OutputFolder:
    """The page belongs to `report` whoever wrote it, since that command rebuilds it."""
    writers = dict.fromkeys(_NAMES, command) | {REPORT: "report"}
    return OutputFolder(folder, writers)


def save_inspection(
    found: Inspection, path: PathLike, *, command: str = "inspect"
) -> tuple[Path, ...]:
    """Write its report, certificates and figures into a folder, in place of that command's own."""
    presentation, folder = Presentation(found), study_folder(Path(path), command)
    contents: dict[str, bytes | None] = dict.fromkeys(_NAMES)
    contents |= {
        name: file_content(each.certificate) for name, each in presentation.evidence.items()
    }
    if run := found.request.run:
        contents[RUN] = run.to_text().encode()
        for name in _figure_names(run, has_probe=found.probe is not None):
            progress.report(f"drawing {name}")
            if (ax := _figure(found, run, name)) is not None:
                contents[name] = figure_bytes(ax, "png")
    figures = figures_of(found)
    contents |= {f"{name}.png": getattr(figures, name) for name in STILLS}
    return folder.write(contents | {REPORT: page_bytes(presentation, figures)})


def _figure_names(run: Run, *, has_probe: bool) -> list[str]:
    layout, on_cube = run.layout, run.target.is_boolean
    has_planes = layout.outputs == 1 and layout.width <= _MOST_PLANES and not run.sampled_from
    has_hidden_space = has_planes and not layout.shortcuts
    applies = {
        "strip.png": has_planes and can_draw(run),
        "timeline.png": run.has_past,
        "hidden.png": has_hidden_space and not on_cube,
        "cuts.png": has_hidden_space and on_cube and run.data.n > 3,
        "margins.png": has_planes and run.has_past and not on_cube,
        "probe.png": has_planes and has_probe,
    }
    return [name for name in _FIGURES if applies[name]]


def _figure(found: Inspection, run: Run, name: str) -> Axes | None:
    if name == "strip.png":
        return plot.strip(run)
    if name == "timeline.png":
        return plot.timeline(run, inspection=found)
    if name == "hidden.png":
        return plot.hidden_strip(run)
    if name == "cuts.png":
        return plot.cut_table(run)
    if name == "margins.png":
        margins = margins_of(run, None, Deadline().within(found.seconds_left))
        return plot.margins(run, margins) if margins.epochs else None
    return plot.probe_distances(run, found.probe.probe.X, run.data) if found.probe else None
