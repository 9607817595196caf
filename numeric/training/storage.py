"""Runs on disk: one versioned JSON file, described in docs/training.md."""

import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact import boolean_function
from cubecut.numeric.data import Dataset, dataset, from_arrays
from cubecut.numeric.network import Network
from cubecut.numeric.training.history import Event, History, OutputFlip, PlaneEvent, Readings
from cubecut.numeric.training.run import Run
from cubecut.numeric.training.settings import Settings
from cubecut.runtime.errors import BadInput, brief, require_integer
from cubecut.runtime.files import PathLike, read_json, reading, write_file

FORMAT = "cubecut-run"
VERSION = 1
RUN = "run.json"


def save_run(run: Run, path: PathLike) -> Path:
    history = {
        key: [vars(entry) for entry in value] if key.endswith(("events", "flips")) else value
        for key, value in vars(run.history).items()
    }
    document = {
        "format": FORMAT,
        "version": VERSION,
        "settings": run.settings,
        "stopped": run.stopped,
        "command": run.command,
        "start": run.start.to_json(),
        "final": run.final.to_json(),
        "data": data_json(run.data),
        "old_task": run.old_task and data_json(run.old_task),
        "test": run.test and data_json(run.test),
        "notes": run.notes,
        "history": history,
        "snapshot_epochs": run.snapshot_epochs.tolist(),
        "snapshots": run.snapshots.tolist(),
    }
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, default=asdict)}" for key, value in document.items()
    )
    return write_file(path, "{\n" + ",\n".join(lines) + "\n}\n")


def run_file(path: PathLike) -> Path:
    """A study's folder stands for the run in it."""
    return Path(path, RUN) if os.path.isfile(Path(path, RUN)) else Path(path)


def load_run(path: PathLike) -> Run:
    with reading(run_file(path)) as file:
        return run_from_json(read_json(file))


def is_run(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def run_from_json(document: Any) -> Run:
    if not is_run(document):
        raise BadInput("this is not a saved run")
    if document.get("version") != VERSION:
        raise BadInput(
            f"run format {brief(document.get('version'))} is unknown; this cubecut reads {VERSION}"
        )
    try:
        run = Run(
            data_from_json(document["data"]),
            Network.from_json(document["start"]),
            document["settings"] and Settings(**document["settings"]),
            np.array(document["snapshot_epochs"], np.int64),
            np.array(document["snapshots"], float),
            _history(document["history"]),
            document["old_task"] and data_from_json(document["old_task"]),
            document["stopped"],
            document["command"],
            document["test"] and data_from_json(document["test"]),
            tuple(map(str, document["notes"])),
        )
        _require_consistent(run)
    except BadInput:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BadInput(f"the run is damaged: {cause}") from None
    return run


def _require_consistent(run: Run) -> None:
    """The compiled kernel trusts these shapes."""
    size, epochs = len(run.start.parameters), run.snapshot_epochs
    size = run.settings.state_size(size) if run.settings else size
    if (
        epochs.ndim != 1
        or run.snapshots.shape != (len(epochs), size)
        or not np.isfinite(run.snapshots).all()
    ):
        raise ValueError("its snapshots do not fit its network")
    if epochs[0] < 0 or (np.diff(epochs) <= 0).any():
        raise ValueError("its epochs are out of order")
    for data in filter(None, (run.data, run.old_task, run.test)):
        run.start.require_fit(data)
    dated: list[Event | OutputFlip | PlaneEvent] = [
        *run.events,
        *run.output_flips,
        *run.plane_events,
    ]
    for event in dated:
        require_integer("an event's epoch", event.epoch, int(epochs[0]), run.epochs)


def data_json(data: Dataset) -> dict[str, Any]:
    fields = {"name": data.name, "input_names": list(data.input_names), "inputs": data.inputs}
    if data.function is not None and not data.given_rows:
        return fields | {"table": data.function.table_text}
    return fields | {"X": data.X.tolist(), "y": data.y.astype(int).tolist()}


def data_from_json(fields: dict[str, Any]) -> Dataset:
    name, names = str(fields["name"]), tuple(map(str, fields["input_names"]))
    if "table" in fields:
        function = boolean_function(str(fields["table"]))
        function = replace(
            function, name=None if name == function.label else name, input_names=names
        )
        return dataset(function).in_coding(fields["inputs"])
    data = from_arrays(fields["X"], fields["y"], name, names)
    if len(names) != data.n:
        raise ValueError("its input names do not fit its data")
    return data.in_coding(fields["inputs"])


def _history(fields: dict[str, Any]) -> History:
    def placed(entry: dict[str, Any]) -> dict[str, Any]:
        return entry | {"corner": tuple(entry["corner"])}

    return History(
        events=tuple(Event(**placed(entry)) for entry in fields["events"]),
        output_flips=tuple(OutputFlip(**placed(entry)) for entry in fields["output_flips"]),
        plane_events=tuple(PlaneEvent(**entry) for entry in fields["plane_events"]),
        capped_at=fields["capped_at"],
        solved_at=Readings(**fields["solved_at"]),
        old_start=Readings(**fields["old_start"]),
        forgotten_at=Readings(**fields["forgotten_at"]),
        lulls=tuple((int(start), int(end)) for start, end in fields["lulls"]),
        last_crossing=int(fields["last_crossing"]),
    )
