"""Keras's saved models: a description in JSON, and weights in HDF5."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cubecut.exact.models.arrays import first_line, library, well_formed
from cubecut.exact.models.files.contents import Contents, require_modest_archive
from cubecut.exact.models.keras import Described, Nesting
from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.files import read_bytes

_ORDER = (
    "kernel",
    "bias",
    "gamma",
    "beta",
    "moving_mean",
    "moving_variance",
    "mean",
    "variance",
    "count",
)


def read_keras(file: Path) -> Contents:
    """A ``.keras`` archive, or the older single HDF5 file."""
    data = read_bytes(file)
    with well_formed("the Keras file"):
        if not data.startswith(b"PK"):
            root = _opened(data)
            if "model_config" not in root.attrs:
                raise BadInput("it has no description of its layers; save it with model.save(..)")
            description = json.loads(root.attrs["model_config"])
            return Contents(Described(description, partial(_by_name, root)))
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                require_modest_archive(archive)
                text, weights = archive.read("config.json"), archive.read("model.weights.h5")
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise BadInput(f"a damaged archive: {first_line(error)}") from error
        return Contents(Described(json.loads(text), partial(_by_place, _opened(weights))))


def _opened(data: bytes) -> Any:
    """In memory, so that it needs no closing."""
    h5py = library("h5py")
    try:
        return h5py.File(io.BytesIO(data), "r")
    except OSError as error:
        raise BadInput(f"not a Keras file: {first_line(error)}") from error


def _member(group: Any, path: str) -> Any:
    """HDF5 can point to other files, and those are not followed."""
    import h5py

    for name in path.split("/"):
        if not isinstance(group.get(name, getlink=True), h5py.HardLink):
            raise BadInput(f"the file does not hold {brief(path)}")
        group = group[name]
    if isinstance(group, h5py.Dataset) and (group.external or group.is_virtual):
        raise BadInput(f"{brief(path)} lies in another file")
    return group


def _holds(group: Any, path: str) -> bool:
    try:
        _member(group, path)
    except BadInput:
        return False
    return True


def _by_place(root: Any, path: Sequence[Nesting]) -> list[Any]:
    """An archive numbers each model's layers by their kind, whatever their names."""
    folders = (
        re.sub("(?<=[a-z])(?=[A-Z])", "_", step.kind).lower() + f"_{step.rank}" * bool(step.rank)
        for step in path
    )
    folder = "".join(f"layers/{each}/" for each in folders) + "vars"
    if not _holds(root, folder):
        return []
    group = _member(root, folder)
    if (name := group.attrs.get("name", path[-1].name)) != path[-1].name:
        raise BadInput(f"the weights in its place are those of {brief(name)}")
    return [_member(group, str(place)) for place in range(len(group))]


def _by_name(root: Any, path: Sequence[Nesting]) -> list[Any]:
    """An older file lists the weights of each outermost layer, as in ``dense/kernel:0``."""
    if not _holds(root, f"model_weights/{path[0].name}"):
        return []
    group = _member(root, f"model_weights/{path[0].name}")
    names = [n.decode() if isinstance(n, bytes) else n for n in group.attrs["weight_names"]]
    if len(path) > 1:
        names = [name for name in names if name.split("/")[-2:-1] == [path[-1].name]]
    names.sort(key=lambda name: _ORDER.index(name.rpartition("/")[2].partition(":")[0]))
    return [_member(group, name) for name in names]
