"""The page of two networks' difference."""

import os
from dataclasses import replace
from pathlib import Path

from cubecut import plot
from cubecut.exact.evidence.certify import file_content
from cubecut.numeric.answers import differences as words
from cubecut.numeric.answers.same_solutions import circuits_in_words
from cubecut.numeric.differences.result import Difference
from cubecut.numeric.inspection.result import FEW_UNITS
from cubecut.plot.canvas import figure_bytes
from cubecut.plot.differences import SIDES, changes, fits_a_cube, why_not_drawn
from cubecut.report.page import REPORT, rendered, within_room
from cubecut.runtime import progress
from cubecut.runtime.files import suffix_of
from cubecut.runtime.folders import OutputFolder
from cubecut.runtime.outputs import HTML, require_savable


def place_for(out: Path) -> OutputFolder:
    """`out` is the page if its name says so, and otherwise its folder. Only our own is replaced."""
    if not os.path.isdir(out) and suffix_of(out):
        require_savable(HTML, out)
    path = out if out.suffix.lower() in HTML else out / REPORT
    return OutputFolder(path.parent, {path.name: "diff"})


def write_difference(found: Difference, place: OutputFolder) -> tuple[Path, ...]:
    return place.write(dict.fromkeys(place.writers, difference_page(found)))


def _changed_first(found: Difference) -> Difference:
    """The page has room for only some of many units, and those that were kept tell the least."""
    if len(found.units) <= FEW_UNITS:
        return found
    units = sorted(found.units, key=lambda pair: (pair.change == "kept", pair.is_idle))
    return replace(found, units=tuple(units))


def difference_page(found: Difference) -> bytes:
    progress.report("drawing the networks")
    not_drawn = why_not_drawn(found)
    sides = () if not_drawn else SIDES
    where = found.where and figure_bytes(plot.errors(found.where, noun="difference"), "png")
    certificates = {"differ.json": file_content(found.certificate)} if found.certificate else {}
    return rendered(
        "difference.html",
        found=found,
        title=" against ".join(name or side for name, side in zip(found.names, SIDES, strict=True)),
        headline=words.headline(found),
        introduction=words.introduction(found),
        effects=words.targets_table(found),
        outputs=words.outputs_table(found),
        units=_changed_first(found).table(),
        meanings=words.MEANINGS,
        circuits=circuits_in_words(found.same_solution),
        planes={side: figure_bytes(changes(found, side=side), "png") for side in sides},
        not_drawn=not_drawn,
        is_on_a_cube=fits_a_cube(found),
        where=where,
        downloads=within_room(certificates),
    )
