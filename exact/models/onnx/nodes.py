"""What an ONNX node says, and what ONNX Runtime makes of it."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from cubecut.exact.models.arrays import first_line, library
from cubecut.runtime.errors import BadInput, require_integer

MOST_VALUES = 1 << 26
_TYPES = {1: "float32", 11: "float64", 10: "float16", 16: "bfloat16", 8: "text"}
_OF_ONE = {"Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose", "Slice", "Split"}
_MOVING = _OF_ONE | {"GatherElements", "Concat", "ScatterND", "Shape", "Trilu", "Cast", "CastLike"}
_EXACT = _MOVING | {"Expand", "Tile", "Gather", "GatherND", "Where", "Constant", "ConstantOfShape"}
_EXACT |= {"Range", "Neg", "Not", "Equal", "Abs", "And", "Or", "Xor"}
_EXACT |= {"Greater", "Less", "GreaterOrEqual", "LessOrEqual"}
ROUNDING = {"Add", "Sum", "Sub", "Mul", "Div", "Sqrt", "Reciprocal", "Pow", "Mod", "ReduceProd"}
ROUNDING |= {"MatMul", "Gemm", "Max", "Min", "Exp", "Sin", "Cos", "ReduceL2", "ReduceSum"}
ON_CONSTANTS = _EXACT | ROUNDING
"""Those that the runtime works out for us, where they read stored values alone."""


def domain_of(part: Any) -> str:
    return "" if part.domain == "ai.onnx" else str(part.domain)


def operation(node: Any) -> str:
    """One from another domain keeps it, so that it passes for no standard one."""
    return f"{domain_of(node)}.{node.op_type}".removeprefix(".")


def label(node: Any) -> str:
    return f"the model's {operation(node)} ({node.name or ', '.join(node.output)})"


def attribute_values(attributes: Sequence[Any]) -> dict[str, Any]:
    from onnx.helper import get_attribute_value

    def decoded(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(decoded, value))
        return value.decode() if isinstance(value, bytes) else value

    return {each.name: decoded(get_attribute_value(each)) for each in attributes if each.type}


def type_name(kind: Any) -> str:
    """A sequence of maps, which only ZipMap gives, is a ``table``."""
    from onnx import TensorProto

    if not kind.HasField("tensor_type"):
        return "table" if kind.sequence_type.elem_type.HasField("map_type") else "unknown"
    number = kind.tensor_type.elem_type
    return _TYPES.get(number) or str(TensorProto.DataType.Name(number)).lower()


def session_of(model: Any) -> Any:
    runtime = library("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return runtime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )
    except Exception as error:  # its errors share no narrower class
        raise BadInput(f"ONNX Runtime cannot run it ({first_line(error)})") from error


def evaluated(node: Any, operands: Sequence[Any], model: Any) -> list[Any]:
    """The results of this node of the model alone."""
    from onnx import helper

    arrays = [each for each in operands if each is not None]
    require_integer("the number of values", _most_values(operation(node), arrays), 0, MOST_VALUES)
    alone = type(node)()
    alone.CopyFrom(node)
    alone.input[:] = [name and f"operand {place}" for place, name in enumerate(node.input)]
    given: Mapping[str, Any] = {
        name: np.asarray(each) for name, each in zip(alone.input, operands, strict=True) if name
    }
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(each.dtype), each.shape)
        for name, each in given.items()
    ]
    outputs = [helper.make_empty_tensor_value_info(name) for name in node.output]
    graph = helper.make_graph([alone], "alone", inputs, outputs)
    part = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    session = session_of(part)
    try:
        return list(session.run(None, given))
    except Exception as error:  # its errors share no narrower class
        raise BadInput(f"ONNX Runtime cannot run it ({first_line(error)})") from error


def _most_values(kind: str, arrays: list[Any]) -> int:
    """That its result can have, known before it is worked out."""
    if kind == "Expand":
        return prod(np.broadcast_shapes(arrays[0].shape, tuple(arrays[1].tolist())))
    if kind in ("ConstantOfShape", "Tile"):
        copies = prod(max(abs(size), 1) for size in arrays[-1].tolist())
        return int(copies * (arrays[0].size if kind == "Tile" else 1))
    if kind == "Range":
        start, end, step = (float(array.item()) for array in arrays)
        return int(min(abs((end - start) / (step or 1e-300)), 2.0**62))
    if kind in ("Gather", "GatherND"):
        return int(arrays[0].size // max(min(arrays[0].shape, default=1), 1) * arrays[1].size)
    if kind in ("MatMul", "Gemm"):
        return int(arrays[0].size * arrays[1].size // max(min(arrays[0].shape, default=1), 1))
    if kind in _MOVING or kind.startswith("Reduce"):
        return int(sum(array.size for array in arrays))
    return prod(np.broadcast_shapes(*(array.shape for array in arrays)))
