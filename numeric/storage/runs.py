"""Runs on disk: one versioned JSON file, described in docs/training.md."""

import base64
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.targets.target import Target
from cubecut.numeric.runs.run import TrainingRun
from cubecut.numeric.storage.data import has_gates, target_from_json, target_json
from cubecut.numeric.storage.networks import network_from_json, network_json
from cubecut.numeric.training.history import (
    Event,
    History,
    OutputFlip,
    PlaneEvent,
    SigmoidAndThreshold,
)
from cubecut.numeric.training.settings import Settings
from cubecut.runtime.errors import BadInput, brief, require_integer
from cubecut.runtime.files import PathLike, read_json, reading
from cubecut.runtime.outputs import write_file

FORMAT = "cubecut-run"
VERSIONS = (1, 2, 3)
RUN = "run.json"
_SETTINGS = ("loss", "optimizer", "lr", "backend")
_SETTINGS_2 = (*_SETTINGS, "weight_decay", "batch", "batch_seed")
_EVENT = ("epoch", "corner", "before", "after", "correct")
_FLIP = ("epoch", "corner", "output")
_PLANE_EVENT = ("epoch", "unit", "kind")
_ORIGIN = ("reading", "classes_of", "held_out_of")
_HOLDOUT_BEFORE_0_3 = ", less a holdout"
"""Runs of releases 0.1 and 0.2 lack `held_out_of`, and are migrated by this end of their name."""
_READINGS = ("sigmoid", "threshold")


def run_text(run: TrainingRun) -> str:
    """In version 1 wherever that can hold the run, so that older releases read it."""
    is_new, as_w1 = not _fits_version_1(run), run.has_w1_form
    document: dict[str, Any] = {
        "format": FORMAT,
        "version": 2 if is_new else 1,
        "settings": run.settings and _entries(run.settings, _SETTINGS_2 if is_new else _SETTINGS),
        "stopped": run.stopped,
        "command": run.command,
        "start": network_json(run.start, as_w1=as_w1),
        "final": network_json(run.final, as_w1=as_w1),
        "data": target_json(run.data, as_list=not as_w1) | _origin_json(run.data),
        "old_task": run.old_task and target_json(run.old_task, as_list=not as_w1),
        "test": run.test and target_json(run.test, as_list=not as_w1),
        "notes": run.notes,
        "history": _history_json(run.history, (*_FLIP, "head") if is_new else _FLIP),
        "snapshot_epochs": run.snapshot_epochs.tolist(),
        "snapshots": _packed(run.snapshots) if is_new else run.snapshots.tolist(),
    }
    if is_new:
        whole = run.sampled_from and target_json(run.sampled_from, as_list=True)
        document |= {"sampled_from": whole, "every_epoch": run.every_epoch}
        if has_gates(*(document[key] for key in ("sampled_from", "data", "old_task", "test"))):
            document["version"] = 3
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _fits_version_1(run: TrainingRun) -> bool:
    how = run.settings
    return run.has_w1_form and not (
        how and (how.batch or how.weight_decay or how.loss == "hinge" or not run.layout.has_steps)
    )


def _origin_json(data: Target) -> dict[str, str]:
    """What is known of where the training rows come from."""
    return {key: value for key, value in _entries(data, _ORIGIN).items() if value}


def _packed(states: Floats) -> list[str]:
    """Half the size of decimals, and ten times as fast."""
    return [base64.b64encode(state.astype("<f8").tobytes()).decode() for state in states]


def _unpacked(texts: list[str]) -> Floats:
    return np.array([np.frombuffer(base64.b64decode(text, validate=True), "<f8") for text in texts])


def _entries(value: object, keys: Sequence[str]) -> dict[str, Any]:
    return {key: getattr(value, key) for key in keys}


def _history_json(history: History, flip_keys: Sequence[str]) -> dict[str, Any]:
    return {
        "events": [_entries(event, _EVENT) for event in history.events],
        "output_flips": [_entries(flip, flip_keys) for flip in history.output_flips],
        "plane_events": [_entries(event, _PLANE_EVENT) for event in history.plane_events],
        "capped_at": history.capped_at,
        "solved_at": _entries(history.solved_at, _READINGS),
        "old_start": _entries(history.old_start, _READINGS),
        "forgotten_at": _entries(history.forgotten_at, _READINGS),
        "lulls": history.lulls,
        "last_crossing": history.last_crossing,
    }


def run_file(path: PathLike) -> Path:
    """A study's folder stands for the run in it."""
    return Path(path, RUN) if os.path.isfile(Path(path, RUN)) else Path(path)


def save_run(run: TrainingRun, path: PathLike) -> Path:
    return write_file(path, run_text(run))


def load_run(path: PathLike) -> TrainingRun:
    with reading(run_file(path)) as file:
        return run_from_json(read_json(file))


def is_run(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def run_from_json(document: Any) -> TrainingRun:
    if not is_run(document):
        raise BadInput("this is not a saved run")
    if (version := document.get("version")) not in VERSIONS:
        raise BadInput(f"run format {brief(version)} is unknown; this cubecut reads 1 to 3")
    try:
        is_new = version >= 2
        whole = document["sampled_from"] if is_new else None
        run = TrainingRun(
            data=_data_from_json(document["data"]),
            start=network_from_json(document["start"]),
            settings=document["settings"] and Settings(**document["settings"]),
            snapshot_epochs=np.array(document["snapshot_epochs"], np.int64),
            snapshots=(
                _unpacked(document["snapshots"])
                if is_new
                else np.array(document["snapshots"], float)
            ),
            history=_history(document["history"]),
            old_task=document["old_task"] and target_from_json(document["old_task"]),
            stopped=document["stopped"],
            command=document["command"],
            test=document["test"] and target_from_json(document["test"]),
            notes=tuple(map(str, document["notes"])),
            sampled_from=whole and target_from_json(whole),
            every_epoch=not is_new or bool(document["every_epoch"]),
        )
        _require_consistent(run)
    except BadInput:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BadInput(f"the run is damaged: {cause}") from None
    return run


def _data_from_json(fields: dict[str, Any]) -> Target:
    data = target_from_json(fields).read_as(fields.get("reading"))
    whole = fields.get("held_out_of")
    if whole is None and data.name.endswith(_HOLDOUT_BEFORE_0_3):
        whole = data.name.removesuffix(_HOLDOUT_BEFORE_0_3)
    return replace(data, held_out_of=whole)


def _require_consistent(run: TrainingRun) -> None:
    """The compiled kernel trusts these shapes."""
    size, epochs = run.layout.size, run.snapshot_epochs
    size = run.settings.state_size(size) if run.settings else size
    if (
        epochs.ndim != 1
        or run.snapshots.shape != (len(epochs), size)
        or not np.isfinite(run.snapshots).all()
    ):
        raise ValueError("its snapshots do not fit its network")
    if epochs[0] < 0 or (np.diff(epochs) <= 0).any():
        raise ValueError("its epochs are out of order")
    for target in filter(None, (run.data, run.old_task, run.test, run.sampled_from)):
        if target.n != run.layout.n or len(target.names) > run.layout.outputs:
            raise ValueError(f"{target.name} does not fit its network")
    if len(run.all_heads.names) != run.layout.outputs or not run.layout.operation.is_trainable:
        raise ValueError("its network does not fit its task")
    if run.settings and run.settings.batch:
        require_integer("the batch", run.settings.batch, 1, len(run.watch.samples))
    dated: list[Event | OutputFlip | PlaneEvent] = [
        *run.history.events,
        *run.history.output_flips,
        *run.history.plane_events,
    ]
    for event in dated:
        require_integer("an event's epoch", event.epoch, int(epochs[0]), run.epochs)


def _history(fields: dict[str, Any]) -> History:
    def placed(entry: dict[str, Any]) -> dict[str, Any]:
        return entry | {"corner": tuple(entry["corner"])}

    return History(
        events=tuple(Event(**placed(entry)) for entry in fields["events"]),
        output_flips=tuple(OutputFlip(**placed(entry)) for entry in fields["output_flips"]),
        plane_events=tuple(PlaneEvent(**entry) for entry in fields["plane_events"]),
        capped_at=fields["capped_at"],
        solved_at=SigmoidAndThreshold(**fields["solved_at"]),
        old_start=SigmoidAndThreshold(**fields["old_start"]),
        forgotten_at=SigmoidAndThreshold(**fields["forgotten_at"]),
        lulls=tuple((int(start), int(end)) for start, end in fields["lulls"]),
        last_crossing=int(fields["last_crossing"]),
    )
