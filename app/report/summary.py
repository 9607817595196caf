"""The summary and figures that `cubecut sweep` leaves beside a sweep's rows."""

import json
from pathlib import Path

from cubecut import plot
from cubecut.numeric import Sweep
from cubecut.numeric.storage.sweeps import ROWS
from cubecut.plot.canvas import figure_bytes
from cubecut.plot.sweeps import MAX_ROWS
from cubecut.runtime import progress
from cubecut.runtime.folders import LIST, OutputFolder

_SUMMARY = "summary.json"
_FIGURES = {
    "success.png": plot.success,
    "times.png": plot.solve_times,
    "classes.png": plot.classes,
    "transfer.png": plot.transfer,
}


def summary_folder(folder: Path) -> OutputFolder | None:
    """None for a finished sweep with a summary that no list names. That is left as it is."""
    if all((folder / name).exists() for name in (ROWS, _SUMMARY)) and not (folder / LIST).exists():
        return None
    return OutputFolder(folder, dict.fromkeys([_SUMMARY, *_FIGURES], "sweep"))


def write_summary(sweep: Sweep, folder: OutputFolder | None) -> tuple[Path, ...]:
    if folder is None:
        return ()
    contents = {_SUMMARY: json.dumps(sweep.to_json(), indent=1).encode() + b"\n"}
    for name in _figure_names(sweep):
        progress.report(f"drawing {name}")
        contents[name] = figure_bytes(_FIGURES[name](sweep), "png")
    return folder.write(contents)


def _figure_names(sweep: Sweep) -> list[str]:
    """Those that have something to show."""
    fits, sources = len(sweep.groups) <= MAX_ROWS, len(sweep.plan.sources)
    has_classes = any(group.classes for group in sweep.groups)
    has_pairs = sources > 1 and max(sources, len(sweep.plan.targets)) <= MAX_ROWS
    applies = fits, fits, fits and has_classes, has_pairs
    return [name for name, is_drawn in zip(_FIGURES, applies, strict=True) if is_drawn]
