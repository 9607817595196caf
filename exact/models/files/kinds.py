"""Chooses the reader of a file of weights: by its suffix, or else by its content."""

import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from cubecut.exact.models.files.contents import Contents
from cubecut.exact.models.files.keras import read_keras
from cubecut.exact.models.files.onnx import read_onnx
from cubecut.exact.models.files.printed import is_printed, read_printed
from cubecut.exact.models.files.tensors import read_npz, read_safetensors, read_torch
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import read_text, suffix_of

Choice = TypeVar("Choice")
READERS: dict[str, Callable[[Path], Contents]] = {
    ".npz": read_npz,
    **dict.fromkeys((".pt", ".pth", ".ckpt", ".bin"), read_torch),
    ".safetensors": read_safetensors,
    ".onnx": read_onnx,
    **dict.fromkeys((".keras", ".h5", ".hdf5"), read_keras),
}
_PICKLED = "a pickle, which is not opened; load it yourself and call numeric.inspect"
_EXPORTED = (
    "a torch.export archive, which is not opened; load it with torch.export.load, and convert it "
    "with torch.onnx.export"
)
_SCRIPTED = (
    "a TorchScript archive, which is not opened; load it with torch.jit.load, and save its "
    "state_dict()"
)
REFUSED = {
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), _PICKLED),
    ".pt2": _EXPORTED,
    ".tflite": "a TensorFlow Lite model, which is not read; convert it to ONNX with tf2onnx",
    ".nnet": "an NNet file, which is not read; convert it to ONNX with NNet's nnet2onnx",
    ".vnnlib": "a VNN-LIB property, which is not read; give its network's .onnx file, with a "
    "TARGET, and with a domain for conditions on the inputs",
}
_REFUSED_MEMBERS = {"archive_format": _EXPORTED, "constants.pkl": _SCRIPTED}
_MEMBERS = {"data.pkl": read_torch, "config.json": read_keras, ".npy": read_npz}
_PACKABLE = (read_onnx, read_safetensors, read_keras)


def binary_reader(file: Path) -> Callable[[Path], Contents] | None:
    suffix, members = suffix_of(file), list[str]()
    if file.is_file():  # a pipe can be read only once
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
            members = archive.namelist()

    def by_members(choices: dict[str, Choice]) -> Choice | None:
        fitting = (ending for ending in choices if any(m.endswith(ending) for m in members))
        return choices.get(next(fitting, ""))

    if refusal := by_members(_REFUSED_MEMBERS):
        raise BadInput(f"it is {refusal}")
    reader = READERS.get(suffix) or (None if suffix == ".pt2" else by_members(_MEMBERS))
    if reader is None and suffix in REFUSED:
        raise BadInput(f"it is {REFUSED[suffix]}")
    if reader and file.suffix.lower() == ".gz" and reader not in _PACKABLE:
        raise BadInput(f"a packed {suffix} file is not read; unpack it")
    return reader


def read_written(file: Path) -> Contents:
    """JSON, or weights as Python prints them."""
    text = read_text(file)
    if not text.strip():
        raise BadInput("it is empty")
    try:
        return Contents(json.loads(text, object_pairs_hook=_without_repeats), is_json=True)
    except BadInput:
        raise
    except (ValueError, RecursionError) as error:
        if is_printed(text):
            return read_printed(text)
        raise BadInput(f"not valid JSON: {error}") from error


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A layer that is pasted twice under one name would hide the other."""
    fields: dict[str, object] = {}
    for key, value in pairs:
        if key in fields and isinstance(value, list) and value != fields[key]:
            raise BadInput(f"the key {key!r} occurs twice")
        fields[key] = value
    return fields
