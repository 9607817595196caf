"""An atlas on disk: its plan and its rows, as docs/search.md describes them."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cubecut.exact.evidence.certify import planes_json
from cubecut.exact.geometry.hidden_layer import steps_json
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.network import Network
from cubecut.exact.solving.solve import architecture_of
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import read_json, reading

MAX_INPUTS, MAX_INPUTS_OF_OTHERS = 5, 4
PLAN, ROWS = "atlas.json", "classes.csv"
_COLUMNS = ("table", "size", "cut_number", "width", "lower_bounds", "planes", "network")
_FORMAT = "cubecut-atlas"
_STEPS, _OTHERS = _VERSIONS = 1, 2
_CHECKED = "checked"


class StoredClass(NamedTuple):
    table: str
    size: int
    cut_number: int
    width: int
    is_checked: bool
    width_at_least: int


def plan_document(n: int, seed: int, architecture: Architecture) -> dict[str, Any]:
    if architecture == PLAIN:
        return {"format": _FORMAT, "version": _STEPS, "n": n, "seed": seed}
    return {"format": _FORMAT, "version": _OTHERS, "n": n, **architecture.to_json()}


def columns(architecture: Architecture) -> tuple[str, ...]:
    return _COLUMNS if architecture == PLAIN else (*_COLUMNS, "width_at_least")


def read_plan(folder: Path) -> tuple[int, Architecture]:
    with reading(folder / PLAN) as path:
        plan = read_json(path)
        if not isinstance(plan, dict) or plan.get("format") != _FORMAT:
            raise BadInput("it is no atlas's plan")
        if plan.get("version") not in _VERSIONS:
            raise BadInput(f"its format version is unknown; this cubecut reads up to {_OTHERS}")
        n = require_integer("n", plan.get("n"), 1, MAX_INPUTS)
        if plan["version"] == _STEPS:
            return n, PLAIN
        return n, architecture_of(plan.get("activation", ""), plan.get("shortcuts", ""))


def row_cells(
    table: str, size: int, planes: Sequence[Plane], network: Network
) -> tuple[object, ...]:
    steps = steps_json(network.planes, network.output)
    constructions = _compact(planes_json(planes)), _compact(steps)
    return table, size, len(planes), network.width, _CHECKED, *constructions


def other_row_cells(
    table: str, size: int, planes: Sequence[Plane], network: Network, lower: int
) -> tuple[object, ...]:
    constructions = _compact(planes_json(planes)), _compact(network.to_layered_json())
    return table, size, len(planes), network.width, _CHECKED, *constructions, lower


def _compact(construction: object) -> str:
    return json.dumps(construction, separators=(",", ":"))


def read_rows(folder: Path, n: int) -> Iterator[StoredClass]:
    if not (folder / ROWS).exists():
        raise BadInput(f"the atlas in {folder} is unfinished; the same command resumes it")
    with reading(folder / ROWS) as path, path.open(encoding="utf-8-sig") as stream:
        reader, total = csv.DictReader(stream), 0
        try:
            for row in reader:
                size, cut_number, width = (int(row[key]) for key in ("size", "cut_number", "width"))
                total += size
                is_checked = row["lower_bounds"] == _CHECKED
                lower = int(row.get("width_at_least", width))
                yield StoredClass(row["table"], size, cut_number, width, is_checked, lower)
        except (KeyError, TypeError, ValueError, csv.Error):
            raise BadInput(f"line {reader.line_num} is not as the atlas wrote it") from None
        if total != 1 << (1 << n):
            raise BadInput(f"its classes hold {total} functions, not {1 << (1 << n)}")
