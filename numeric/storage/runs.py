"""Runs on disk: one versioned JSON file, described in docs/training.md."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.files.networks import RUN_FORMAT
from cubecut.exact.targets.target import Target
from cubecut.numeric.storage.data import target_from_json, target_json
from cubecut.numeric.training.history import (
    Event,
    History,
    OutputFlip,
    PlaneEvent,
    SigmoidAndThreshold,
)
from cubecut.numeric.training.settings import Settings
from cubecut.runtime.errors import BadInput, brief

VERSIONS = (1, 2, 3)
_SETTINGS = ("loss", "optimizer", "lr", "backend", "weight_decay", "batch", "batch_seed")
_OTHER_TARGETS = ("old_task", "test", "sampled_from")
_EVENT = ("epoch", "corner", "before", "after", "correct")
_FLIP = ("epoch", "corner", "output", "head")
_PLANE_EVENT = ("epoch", "unit", "kind")
_ORIGIN = ("reading", "classes_of", "held_out_of")
_HOLDOUT_BEFORE_0_3 = ", less a holdout"
"""Runs of releases 0.1 and 0.2 lack `held_out_of`, and are migrated by this end of their name."""
_READINGS = ("sigmoid", "threshold")


def run_text(run: Mapping[str, Any], final: Network) -> str:
    """From the fields of a `Run`, and its last network."""
    settings, data = run["settings"], run["data"]
    others = {key: run[key] and target_json(run[key]) for key in _OTHER_TARGETS}
    document = {
        "format": RUN_FORMAT,
        "version": VERSIONS[-1],
        "settings": settings and _entries(settings, _SETTINGS),
        **{key: run[key] for key in ("stopped", "command", "notes", "every_epoch")},
        "start": run["start"].to_layered_json(),
        "final": final.to_layered_json(),
        "data": target_json(data) | _origin_json(data),
        **others,
        "history": _history_json(run["history"]),
        "snapshot_epochs": run["snapshot_epochs"].tolist(),
        "snapshots": _packed(run["snapshots"]),
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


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


def _history_json(history: History) -> dict[str, Any]:
    return {
        "events": [_entries(event, _EVENT) for event in history.events],
        "output_flips": [_entries(flip, _FLIP) for flip in history.output_flips],
        "plane_events": [_entries(event, _PLANE_EVENT) for event in history.plane_events],
        "capped_at": history.capped_at,
        "solved_at": _entries(history.solved_at, _READINGS),
        "old_start": _entries(history.old_start, _READINGS),
        "forgotten_at": _entries(history.forgotten_at, _READINGS),
        "lulls": history.lulls,
        "last_crossing": history.last_crossing,
    }


def run_fields(document: Any) -> dict[str, Any]:
    """Those of a `Run`, from a document of any version."""
    if not isinstance(document, dict) or document.get("format") != RUN_FORMAT:
        raise BadInput("this is not a saved run")
    if (version := document.get("version")) not in VERSIONS:
        raise BadInput(f"run format {brief(version)} is unknown; this cubecut reads 1 to 3")
    if version == 1:
        snapshots = np.array(document["snapshots"], float)
        document = document | {"sampled_from": None, "every_epoch": True}
    else:
        snapshots = _unpacked(document["snapshots"])
    return {
        "data": _data_from_json(document["data"]),
        "start": replace(Network.from_json(document["start"]), readout="logit"),
        "settings": document["settings"] and Settings(**document["settings"]),
        "snapshot_epochs": np.array(document["snapshot_epochs"], np.int64),
        "snapshots": snapshots,
        "history": _history(document["history"]),
        **{key: document[key] and target_from_json(document[key]) for key in _OTHER_TARGETS},
        "stopped": document["stopped"],
        "command": document["command"],
        "notes": tuple(map(str, document["notes"])),
        "every_epoch": bool(document["every_epoch"]),
    }


def _data_from_json(fields: dict[str, Any]) -> Target:
    data = target_from_json(fields).read_as(fields.get("reading"))
    whole = fields.get("held_out_of")
    if whole is None and data.name.endswith(_HOLDOUT_BEFORE_0_3):
        whole = data.name.removesuffix(_HOLDOUT_BEFORE_0_3)
    return replace(data, held_out_of=whole)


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
