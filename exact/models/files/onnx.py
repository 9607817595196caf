"""An ONNX file, with the weights that it keeps in files beside it."""

from pathlib import Path

from cubecut.exact.models.arrays import first_line, library
from cubecut.exact.models.files.contents import Contents
from cubecut.exact.models.onnx.reader import require_modest_model, stored_tensors
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import MAX_BYTES, read_bytes, reading


def read_onnx(file: Path) -> Contents:
    onnx, data = library("onnx"), read_bytes(file)
    try:
        model = onnx.load_model_from_string(data)
    except Exception as error:  # protobuf's own
        raise BadInput(f"not an ONNX file: {first_line(error)}") from error
    require_modest_model(model)
    total = 0
    for tensor in stored_tensors(model):
        if tensor.data_location:
            fields = {entry.key: entry.value for entry in tensor.external_data}
            with reading(file.parent / fields.get("location", "")) as beside:
                length = fields.get("length", "")
                is_stated = length.isdecimal() and len(length) < 20
                total += (is_stated and int(length)) or beside.stat().st_size
                require_integer("the size of the weights in bytes", total, 0, MAX_BYTES)
                try:  # the library refuses a place outside the folder
                    onnx.external_data_helper.load_external_data_for_tensor(
                        tensor, str(file.parent)
                    )
                except (onnx.checker.ValidationError, ValueError) as error:
                    raise BadInput(f"the weights cannot be loaded: {first_line(error)}") from error
            tensor.ClearField("data_location")
    return Contents(model)
