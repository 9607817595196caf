"""A sweep on disk: its plan and its rows, as docs/sweeps.md describes them."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from cubecut.exact import Network
from cubecut.exact.geometry.coding import Coding
from cubecut.numeric.storage.data import target_from_json, target_json
from cubecut.numeric.training.grid import Grid, Plan
from cubecut.numeric.training.source import Source
from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.files import read_json, reading
from cubecut.runtime.parallel.chunks import FolderFormat
from cubecut.runtime.table import csv_text

FORMAT, VERSIONS = "cubecut-sweep", (1, 2, 3)
PLAN, ROWS = "sweep.json", "rows.csv"
_COLUMNS = (
    *("row", "group", "target", "n", "source", "hidden", "lr", "start_scale", "idle_bias"),
    *("jitter", "loss_function", "optimizer", "epochs", "seed", "loss", "solved_sigmoid"),
    *("solved_threshold", "correct_sigmoid", "correct_threshold", "planes_needed", "uncut_edges"),
    *("turned", "recruited", "solution_class", "diverged", "final"),
)
_SETTINGS = (
    *("hidden", "lr", "start_scale", "idle_bias", "jitter", "beta_hidden", "beta_output"),
    *("loss", "optimizer", "epochs", "backend"),
)
_SETTINGS_2 = ("activation", "shortcuts", "second_head", "sample", "batch", "weight_decay")
_COLUMNS_2 = (*_SETTINGS_2, "correct_test", "correct_old", "forgotten_at", "right_on_both")
_LONGEST_CELL = 1 << 30


COLUMNS = (*_COLUMNS[:-1], *_COLUMNS_2, _COLUMNS[-1])
_UNSAID_IN_VERSION_1 = {
    "activation": "sigmoid",
    "shortcuts": False,
    "second_head": False,
    "weight_decay": 0.0,
}


def plan_document(plan: Plan) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSIONS[-1],
        "targets": list(map(target_json, plan.targets)),
        "sources": [_source_json(*named) for named in plan.sources.items()],
        **{name: plan.grid[name] for name in (*_SETTINGS, *_SETTINGS_2)},
        "runs": plan.runs,
        "seed": plan.seed,
    }


def _source_json(name: str, source: Source) -> dict[str, Any]:
    network = source.network and source.network.to_layered_json()
    return {"name": name, "network": network, "task": source.task and target_json(source.task)}


def in_newest_version(document: Any) -> dict[str, Any]:
    """A stored plan as it would be written today, with the activations that its groups have."""
    plan = _plan(document)
    activations = [group.experiment.layout.activation for group in plan.groups]
    return plan_document(plan) | {"activation": activations}


def in_newest_columns(chunk: bytes) -> bytes:
    """The lines of an unfinished sweep. Those of version 1 have fewer cells."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = csv.reader(io.StringIO(chunk.decode()))
    if len(first := next(lines)) != len(_COLUMNS):
        return chunk
    rows = (
        dict(zip(_COLUMNS, cells, strict=True)) | _UNSAID_IN_VERSION_1 for cells in (first, *lines)
    )
    return csv_text([row.get(column) for column in COLUMNS] for row in rows).encode()


def read_plan(folder: Path) -> Plan:
    with reading(folder / PLAN) as path:
        return _plan(read_json(path))


def _plan(document: Any) -> Plan:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise BadInput("this is not a sweep's plan")
    if (version := document.get("version")) not in VERSIONS:
        raise BadInput(f"sweep format {brief(version)} is unknown; this cubecut reads 1 to 3")
    names = _SETTINGS if version == 1 else (*_SETTINGS, *_SETTINGS_2)
    try:
        plan = Plan(
            targets=list(map(target_from_json, document["targets"])),
            sources={entry["name"]: _source(entry) for entry in document["sources"]},
            grid=Grid.of(**{name: document[name] for name in names}),
            runs=document["runs"],
            seed=document["seed"],
        )
        if not plan.groups:
            raise BadInput("the plan has no networks")
    except BadInput:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(f"the plan is damaged, at {error}") from None
    return plan


def _source(entry: dict[str, Any]) -> Source:
    """Before version 3, the key `exact` marked a network with W1 as one of steps."""
    fields, network = entry["network"], None
    if entry.get("exact"):
        network = replace(Network.from_json(fields, "step", entry["n"]), inputs=Coding.SIGNS)
    elif fields:
        network = Network.from_json(fields)
    task = entry["task"] and target_from_json(entry["task"])
    return Source(network and replace(network, readout="logit"), task)


def read_rows(path: Path, plan: Plan) -> Iterator[dict[str, str]]:
    """Those of version 1 lack the later columns."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with path.open(encoding="utf-8-sig", newline="") as stream:
        reader, columns = csv.DictReader(stream), set(_COLUMNS)
        for number in range(len(plan.groups) * plan.runs):
            row = next(reader, {})
            if row.get("row") != str(number) or not row.keys() >= columns or None in row.values():
                raise ValueError(f"row {number} is missing or incomplete")
            yield row


FOLDER = FolderFormat(PLAN, ROWS, COLUMNS, in_newest_version, in_newest_columns)
