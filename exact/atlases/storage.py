"""An atlas on disk: its plan and its rows, as docs/search.md describes them."""

import csv
import io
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
from cubecut.runtime.parallel.chunks import FolderFormat
from cubecut.runtime.table import csv_text

MAX_INPUTS, MAX_INPUTS_OF_OTHERS = 5, 4
PLAN, ROWS = "atlas.json", "classes.csv"
_COLUMNS_1 = ("table", "size", "cut_number", "width", "lower_bounds", "planes", "network")
COLUMNS = (*_COLUMNS_1, "width_at_least")
_FORMAT, _VERSIONS = "cubecut-atlas", (1, 2)
_CHECKED = "checked"


class StoredClass(NamedTuple):
    table: str
    size: int
    cut_number: int
    width: int
    is_checked: bool
    width_at_least: int


def plan_document(n: int, architecture: Architecture) -> dict[str, Any]:
    return {"format": _FORMAT, "version": _VERSIONS[-1], "n": n, **architecture.to_json()}


def read_plan(folder: Path) -> tuple[int, Architecture]:
    with reading(folder / PLAN) as path:
        return _plan(read_json(path))


def _plan(document: Any) -> tuple[int, Architecture]:
    """Version 1 is about steps without shortcuts."""
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise BadInput("it is no atlas's plan")
    if document.get("version") not in _VERSIONS:
        raise BadInput(f"its format version is unknown; this cubecut reads up to {_VERSIONS[-1]}")
    n = require_integer("n", document.get("n"), 1, MAX_INPUTS)
    if document["version"] == 1:
        return n, PLAIN
    return n, architecture_of(document.get("activation", ""), document.get("shortcuts", ""))


def _in_newest_version(document: Any) -> dict[str, Any]:
    return plan_document(*_plan(document))


def _in_newest_columns(chunk: bytes) -> bytes:
    """The lines of an unfinished atlas. In version 1, every width is settled."""
    lines = list(csv.reader(io.StringIO(chunk.decode())))
    if any(len(cells) != len(_COLUMNS_1) for cells in lines):
        return chunk
    return csv_text([*cells, cells[_COLUMNS_1.index("width")]] for cells in lines).encode()


FOLDER = FolderFormat(PLAN, ROWS, COLUMNS, _in_newest_version, _in_newest_columns)


def row_cells(
    table: str, size: int, planes: Sequence[Plane], network: Network
) -> tuple[object, ...]:
    steps = steps_json(network.planes, network.output)
    constructions = _compact(planes_json(planes)), _compact(steps)
    return table, size, len(planes), network.width, _CHECKED, *constructions, network.width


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
