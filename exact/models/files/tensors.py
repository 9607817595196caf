"""Named arrays, as NumPy, PyTorch and safetensors save them."""

import json
import warnings
import zipfile
import zlib
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact.models.arrays import library, number_format_of
from cubecut.exact.models.files.contents import Contents, require_modest_archive
from cubecut.exact.models.reading import passed_over
from cubecut.exact.models.weights.matrices import is_from_scratch
from cubecut.exact.networks.layer import MAX_WEIGHTS
from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.files import read_bytes

_SAVE = "save the model with torch.save(model.state_dict(), ..)"
_FIRST_SAFE_TORCH = "2.10"
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4"}


def read_npz(file: Path) -> Contents:
    """Our keys, a state dict's, or unnamed arrays in the order of Keras's ``get_weights()``."""
    try:
        with file.open("rb") as stream:
            _require_modest(zipfile.ZipFile(stream))
            arrays = dict(np.lib.npyio.NpzFile(stream, allow_pickle=False))
    except BadInput:
        raise
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"not an .npz file of plain arrays: {error}") from None
    if arrays.keys() == {f"arr_{i}" for i in range(len(arrays))}:
        return Contents([arrays[f"arr_{i}"] for i in range(len(arrays))])
    if "W1" not in arrays or is_from_scratch(arrays):
        return Contents(
            {key: array if array.ndim else array.item() for key, array in arrays.items()}
        )
    return Contents(
        {
            key: value.item() if value.size == 1 and key == "b2" else value.tolist()
            for key, value in arrays.items()
        },
        number_format=number_format_of(arrays.values()),
    )


def _require_modest(archive: zipfile.ZipFile) -> None:
    """By what the arrays declare, before any is built."""
    total = 0
    for member in archive.infolist():
        with archive.open(member) as stream:
            is_first_version = np.lib.format.read_magic(stream) == (1, 0)
            read = (
                np.lib.format.read_array_header_1_0
                if is_first_version
                else np.lib.format.read_array_header_2_0
            )
            shape, _, kind = read(stream)
        total += prod(max(abs(size), 1) for size in shape) * -(-max(kind.itemsize, 1) // 8)
        if total > MAX_WEIGHTS:
            raise BadInput(
                f"with {brief(member.filename.removesuffix('.npy'))}, of shape {shape}, it holds "
                f"more than the limit of {MAX_WEIGHTS} numbers"
            )


class _Unread:
    """Stands in for each class or function that a checkpoint names, so that none is called."""

    def __init__(self, *arguments: object) -> None:
        del arguments

    def __setstate__(self, state: object) -> None:
        del state


def read_torch(file: Path) -> Contents:
    torch, foreign = library("torch", "PyTorch, which is not installed"), []
    if torch.__version__ < _FIRST_SAFE_TORCH:  # it compares as a version
        raise BadInput(
            f"it is not opened, as a crafted file can make PyTorch {torch.__version__} run code "
            f"even with weights_only (CVE-2026-24747); upgrade to {_FIRST_SAFE_TORCH}, or save the "
            "weights as safetensors, .npz or ONNX"
        )
    if zipfile.is_zipfile(file):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
            require_modest_archive(archive)
        with suppress(Exception):  # loading will fail too, and say so
            foreign = torch.serialization.get_unsafe_globals_in_checkpoint(file)
    if "torch.nn.modules.linear.Linear" in foreign:
        raise BadInput(f"it holds a whole pickled model, which is not opened; {_SAVE}")
    stand_ins = [(_Unread, name) for name in foreign]
    with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            with torch.serialization.safe_globals(stand_ins):
                state = torch.load(stream, map_location="cpu", weights_only=True)
        except Exception as error:  # a damaged file can fail in any of a dozen ways
            raise BadInput(
                f"it is a damaged PyTorch file, or none of plain tensors; {_SAVE}"
            ) from error
    if not isinstance(state, dict):
        raise BadInput(f"it holds no state dict; {_SAVE}")
    note = f"Objects beside the tensors were not opened: {brief(sorted(foreign), 160)}."
    return Contents(state, (note,) * bool(foreign))


def read_safetensors(file: Path) -> Contents:
    safetensors, data = library("safetensors"), read_bytes(file)
    try:
        tensors = safetensors.deserialize(data)
    except safetensors.SafetensorError as error:
        raise BadInput(f"not a safetensors file: {error}") from error
    arrays = {name: _array(name, tensor) for name, tensor in tensors}
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    remarks = dict(header.get("__metadata__") or {})
    # A tensor that several layers share is stored once, and its other names point to it.
    tied = {name: own for name, own in remarks.items() if own in arrays and name not in arrays}
    arrays |= {name: arrays[own] for name, own in tied.items()}
    notes = [
        f"{name} is tied to {own}, as its metadata says." for name, own in sorted(tied.items())
    ]
    others = sorted(name for name in remarks.keys() - tied.keys() if name != "format")
    notes += passed_over(f"the metadata's {name}" for name in others)
    has_bfloats = any(tensor["dtype"] == "BF16" for _, tensor in tensors)
    # They come in no fixed order, and that of several heads must not change from run to run.
    state = dict(sorted(arrays.items()))
    return Contents(state, tuple(notes), number_format="bfloat16" if has_bfloats else None)


def _array(name: str, tensor: dict[str, Any]) -> Any:
    if (kind := tensor["dtype"]) not in _TYPES:
        raise BadInput(f"{brief(name)} has the type {kind}, which is not read")
    array = np.frombuffer(tensor["data"], _TYPES[kind])
    if kind == "BF16":  # the upper half of a single, which NumPy has no type for
        array = (array.astype(np.uint32) << 16).view(np.float32)
    try:
        return array.reshape(tensor["shape"])
    except ValueError:
        raise BadInput(f"{brief(name)} cannot have the shape {brief(tensor['shape'])}") from None
