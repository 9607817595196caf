"""A sweep on disk: its plan and its rows, as docs/sweeps.md describes them."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cubecut.exact.geometry.hidden_layer import steps_from_json, steps_json
from cubecut.exact.networks.documents import is_layered
from cubecut.exact.networks.shallow import hidden_planes, output_planes, shallow_network
from cubecut.numeric.storage.data import has_gates, target_from_json, target_json
from cubecut.numeric.storage.networks import network_from_json, network_json
from cubecut.numeric.training.grid import Grid, Plan
from cubecut.numeric.training.source import Source
from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.files import read_json, reading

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


def columns_of(is_extended: bool) -> tuple[str, ...]:
    return (*_COLUMNS[:-1], *_COLUMNS_2, _COLUMNS[-1]) if is_extended else _COLUMNS


def plan_document(plan: Plan) -> dict[str, Any]:
    """A sweep resumes only if this is the very document in its folder.

    So it is in version 1 wherever that can hold the plan.
    """
    is_new = plan.is_extended
    names = _SETTINGS_2 if is_new else ()
    document: dict[str, Any] = {
        "format": FORMAT,
        "version": 2 if is_new else 1,
        "targets": [target_json(target, as_list=is_new) for target in plan.targets],
        "sources": [_source_json(*named, as_list=is_new) for named in plan.sources.items()],
        **{name: plan.grid[name] for name in _SETTINGS},
        "runs": plan.runs,
        "seed": plan.seed,
        **{name: plan.grid[name] for name in names},
    }
    if has_gates(*document["targets"], *(source["task"] for source in document["sources"])):
        document["version"] = 3
    return document


def _source_json(name: str, source: Source, *, as_list: bool) -> dict[str, Any]:
    network, fields = source.network, None
    is_exact = bool(network and network.has_only_steps and source.has_w1_form)
    if network and is_exact:
        fields = steps_json(hidden_planes(network), *output_planes(network))
    elif network:
        fields = network_json(network, as_w1=source.has_w1_form)
    return {
        "name": name,
        "exact": is_exact,
        "n": network and network.n,
        "network": fields,
        "task": source.task and target_json(source.task, as_list=as_list),
    }


def read_plan(folder: Path) -> Plan:
    with reading(folder / PLAN) as path:
        document = read_json(path)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise BadInput("this is not a sweep's plan")
        if (version := document.get("version")) not in VERSIONS:
            raise BadInput(f"sweep format {brief(version)} is unknown; this cubecut reads 1 to 3")
        names = (*_SETTINGS, *_SETTINGS_2) if version >= 2 else _SETTINGS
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
    fields, network = entry["network"], None
    if entry["exact"]:
        units, output = steps_from_json(fields)
        network = shallow_network(entry["n"], units, [output])
    elif fields:
        network = network_from_json(fields)
    task = entry["task"] and target_from_json(entry["task"])
    return Source(network, task, has_w1_form=bool(fields) and not is_layered(fields))


def read_rows(path: Path, plan: Plan) -> Iterator[dict[str, str]]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with path.open(encoding="utf-8-sig", newline="") as stream:
        reader, columns = csv.DictReader(stream), set(columns_of(plan.is_extended))
        for number in range(len(plan.groups) * plan.runs):
            row = next(reader, {})
            if row.get("row") != str(number) or not row.keys() >= columns or None in row.values():
                raise ValueError(f"row {number} is missing or incomplete")
            yield row
