"""Fills a table from independent chunks of work, and keeps each result.

Only this process writes, one atomic file for each chunk. So workers need no shared disk, and an
interrupted job loses only the chunks in flight.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from cubecut.runtime import progress
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp
from cubecut.runtime.files import read_json, reading
from cubecut.runtime.folders import locked
from cubecut.runtime.outputs import require_folder, write_file, writing
from cubecut.runtime.parallel.workers import Runner
from cubecut.runtime.table import csv_text

Result = TypeVar("Result")
_PARTS = "chunks"
_PART_NAME = re.compile(r"[0-9]+-[0-9]+\.csv|\.[-0-9a-z]+\.part")


@dataclass(frozen=True)
class Chunk:
    """`work` gives these `rows` of a table. It is picklable, and does the same wherever it runs."""

    rows: range
    work: Callable[[], bytes]


@dataclass(frozen=True)
class FolderFormat:
    """The names of a plan's file and of its table, and how those of older versions are read."""

    manifest: str
    table: str
    columns: Sequence[str]
    newest_plan: Callable[[Any], dict[str, Any]] = dict
    newest_chunk: Callable[[bytes], bytes] = bytes


def fill_folder(
    folder: Path,
    kind: FolderFormat,
    plan: dict[str, Any],
    chunks: Callable[[], Iterable[Chunk]],
    load: Callable[[Path], Result],
    runner: Runner,
) -> Result:
    """Make the table from its chunks, beside the `plan`, or resume doing so.

    It replaces no file. The chunks go once `load` has read the folder back whole.
    """
    table, parts = folder / kind.table, folder / _PARTS
    require_folder(folder)
    with locked(folder):
        claim(folder / kind.manifest, plan, [table, parts], kind.newest_plan)
        if not table.exists():
            works = {parts / f"{c.rows[0]}-{c.rows[-1]}.csv": c.work for c in chunks()}
            try:
                with runner:
                    run_missing(works, runner)
            except GaveUp as error:
                raise GaveUp(f"{error}; the same command resumes") from error
            with writing(table) as stream:
                stream.write(csv_text([kind.columns]).encode())
                stream.writelines(kind.newest_chunk(path.read_bytes()) for path in works)
        result = load(folder)
        with suppress(OSError):
            for path in parts.iterdir():
                if _PART_NAME.fullmatch(path.name):
                    path.unlink()
            parts.rmdir()
    return result


def claim(
    manifest: Path,
    plan: dict[str, Any],
    results: list[Path],
    newest: Callable[[Any], dict[str, Any]] = dict,
) -> None:
    """Record the plan, or make sure that the folder's says the same, in whatever version."""
    if not os.path.exists(manifest):
        for path in filter(os.path.lexists, [manifest, *results]):
            raise BadInput(f"{path} belongs to no known {manifest.stem}; choose another folder")
        write_file(manifest, json.dumps(plan, indent=1) + "\n")
        return
    with reading(manifest) as path:
        found = read_json(path)
        if not isinstance(found, dict) or found.get("format") != plan["format"]:
            raise BadInput(f"it belongs to no known {manifest.stem}; choose another folder")
        found, wanted = (
            json.loads(json.dumps(newest(each))) for each in (found, json.loads(json.dumps(plan)))
        )
    if keys := [key for key in wanted | found if found.get(key) != wanted.get(key)]:
        raise BadInput(
            f"{manifest.parent} holds another {manifest.stem}, which differs in {', '.join(keys)}; "
            "choose another folder"
        )


def run_missing(
    works: dict[Path, Callable[[], bytes]], runner: Runner, deadline: Deadline = NEVER
) -> None:
    """Write each file that is not there yet, with what its work returns."""
    missing = [path for path in works if not path.exists()]
    done = len(works) - len(missing)
    for position, content in runner.results([works[path] for path in missing], deadline):
        write_file(missing[position], content)
        done += 1
        progress.report(f"{done} of {len(works)} chunks", done / len(works))
