"""Files of trained networks. Nothing is unpickled beyond plain tensors."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import natural_order
from cubecut.exact.models.arrays import well_formed
from cubecut.exact.models.files.kinds import READERS, REFUSED, binary_reader, read_written
from cubecut.exact.models.files.tensors import read_npz
from cubecut.exact.models.importing import import_model
from cubecut.exact.models.reading import Reading, Rival, passed_over
from cubecut.exact.models.weights.matrices import as_from_scratch
from cubecut.exact.networks.documents import is_layered
from cubecut.exact.networks.network import Network
from cubecut.proofs import MalformedCertificate
from cubecut.proofs.checker.certificate import FORMAT as CERTIFICATE
from cubecut.proofs.checker.networks.target import Tables
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike, read_text, reading, suffix_of
from cubecut.runtime.options import ModelOptions

SUFFIXES = (".json", *READERS)
RUN, RUN_FORMAT = "run.json", "cubecut-run"


def run_file(path: PathLike) -> Path:
    """A study's folder stands for the run in it."""
    return Path(path, RUN) if os.path.isfile(Path(path, RUN)) else Path(path)


def is_network_file(source: object) -> bool:
    """Without a suffix, only our JSON is one."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = run_file(source)
    if suffix_of(path) or not os.path.isfile(path):
        return suffix_of(path) in (*SUFFIXES, *REFUSED)
    with suppress(OSError, ValueError):
        return read_text(path).lstrip().startswith("{")
    return False


def network_file(path: PathLike, model_options: ModelOptions) -> Reading:
    """It may have rivals, which the caller must heed."""
    with reading(run_file(path)) as file:
        reader = binary_reader(file) or read_written
        contents = reader(file)
        if contents.is_json:
            imported = _of_document(contents.model, model_options)
        else:
            model = contents.model if reader is read_npz else as_from_scratch(contents.model)
            imported = _perhaps_not_ours(import_model(model, model_options))
        return replace(
            imported,
            notes=(*contents.notes, *imported.notes),
            number_format=contents.number_format or imported.number_format,
        )


def _of_document(document: Any, model_options: ModelOptions) -> Reading:
    if not isinstance(document, dict):
        raise BadInput("a network needs the keys W1, b1, w2, b2, or layers, or a state dict's")
    if document.get("format") == RUN_FORMAT:
        with well_formed("the run"):
            data = document["data"]
            names = (data["outputs"][0] if "outputs" in data else data)["input_names"]
            final = replace(Network.from_json(document["final"]), readout="logit")
        return import_model(
            Reading(final, input_names=tuple(names), saved_run=document), model_options
        )
    imported = import_model(network_in(document), model_options)
    if {"architecture", "target", "claims"} <= document.keys():
        return replace(imported, network=_on_all_inputs(imported.network, document["target"]))
    return imported


def _perhaps_not_ours(imported: Reading) -> Reading:
    """Arrays from a user's own script may have our keys by chance, and then mean anything."""
    units = (
        Rival("activation", name, partial(imported.network.with_activation, name))
        for name in ("relu", "tanh")
        if "activation" in imported.assumed
    )
    rivals = imported.rivals + imported.departures
    return replace(imported, rivals=rivals, departures=tuple(units))


def network_in(document: Any) -> Any:
    """The network in a run, a certificate or a command's output; otherwise the document itself."""
    if not isinstance(document, dict):
        return document
    claims = document["claims"] if isinstance(document.get("claims"), list) else []
    parts = [
        document,
        *claims,
        *(claim.get("evidence") for claim in claims if isinstance(claim, dict)),
    ]
    built = (part["network"] for part in parts if isinstance(part, dict) and "network" in part)
    exact = ({"inputs": Coding.SIGNS} | network for network in built if _is_ours(network))
    return document["final"] if _is_ours(document.get("final")) else next(exact, document)


def _on_all_inputs(network: Network, stated: object) -> Network:
    """In the certificate of a width, the network reads the target's support alone."""
    try:
        target = Tables.read(stated)
    except MalformedCertificate as error:
        raise BadInput(str(error)) from None
    if network.n != len(target.support):
        raise BadInput("its network must have as many inputs as its target's support")
    return network.among(target.support, target.n)


def _is_ours(network: object) -> bool:
    return isinstance(network, dict) and ("W1" in network or is_layered(network))


def checkpoint_files(
    paths: PathLike | Sequence[PathLike], model_options: ModelOptions
) -> dict[int, Reading]:
    """The networks in a folder, or in a list of files, by epoch."""
    others: list[Path] = []
    if isinstance(paths, Sequence) and not isinstance(paths, str):
        files = list(map(Path, paths))
    else:
        files, others = _in_folder(paths)
    pairs = zip(_epochs(files), files, strict=True)
    found = {epoch: network_file(file, model_options) for epoch, file in pairs}
    last = found[max(found)]
    last.beyond_doubt()
    notes = last.notes + passed_over(file.name for file in others)
    return found | {max(found): replace(last, notes=notes)}


def _in_folder(path: PathLike) -> tuple[list[Path], list[Path]]:
    """Its checkpoints, and the JSON files beside them that are none."""
    with reading(path) as folder:
        every = (f for f in folder.iterdir() if suffix_of(f) in SUFFIXES)
        named = sorted(every, key=lambda file: natural_order(file.name))
        named = [file for file in named if not file.name.startswith(".")]
        others = [file for file in named if _is_beside_checkpoints(file)]
        files = [file for file in named if file not in others]
        if not files:
            raise BadInput(f"the folder holds no network that ends in one of {', '.join(SUFFIXES)}")
        if not any(map(_numbers, files)) and len(files) > 1:
            raise BadInput("the files' names hold no epochs; list the files in their order")
    return files, others


def _is_beside_checkpoints(file: Path) -> bool:
    """A certificate, or JSON that has no epoch in its name and no matrix in it."""
    if suffix_of(file) != ".json":
        return False
    with reading(file):
        text = read_text(file)
    if re.search(rf'"format"\s*:\s*"{CERTIFICATE}"', text):
        return True
    return not _numbers(file) and not re.search(r"\[\s*\[", text)


def _numbers(file: Path) -> list[int]:
    """The number marked as the epoch, or else all whole numbers: a decimal is a loss or a score."""
    marked = re.findall(
        r"(?:epoch|(?<![a-z])ep|step|iter(?:ation)?)s?[-_= ]?([0-9]+)", file.stem.lower()
    )
    return list(
        map(int, marked[:1] or re.findall("[0-9]+", re.sub(r"[0-9]+\.[0-9]+", " ", file.stem)))
    )


def _epochs(files: list[Path]) -> Sequence[int]:
    numbers = list(map(_numbers, files))
    if not any(numbers):
        return range(len(files))
    telling = {column for column in zip(*numbers, strict=False) if len(set(column)) == len(files)}
    if len(telling) == 1 or len(files) == 1:
        return max(telling)
    odd = next((file for file, found in zip(files, numbers, strict=True) if not found), files[-1])
    raise BadInput(f"{odd}: every checkpoint's name needs its own epoch, as in epoch_200.pt")
