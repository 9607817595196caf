"""The operations of ONNX that are read, each with its opsets, types and attributes."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from cubecut.exact.models.graphs import blocks, convolutions
from cubecut.exact.models.graphs import operations as o
from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.operations import ANY_TYPE, BOOL, NUMBERS, WHOLE, Call, Operation
from cubecut.exact.models.graphs.recurrent import RecurrentCell
from cubecut.exact.models.graphs.tensors import ClassScores, Tensor
from cubecut.exact.networks.activations import spelled_by
from cubecut.exact.networks.names import RecurrentLayer
from cubecut.runtime.errors import BadInput, brief

OPSETS = {"": range(7, 27), "ai.onnx.ml": range(1, 6)}
"""ONNX Runtime runs none before these, and a later one may give an operation another meaning."""
_WITH_TEXT = ANY_TYPE | {"text"}
_CELLS = {
    "RNN": (["Tanh"], ["Relu"]),
    "GRU": (["Sigmoid", "Tanh"],),
    "LSTM": (["Sigmoid", "Tanh", "Tanh"],),
}


def _shape(call: Call) -> Any:
    if isinstance(call[0], ClassScores):
        raise BadInput("the shape of its classes is not read")
    return np.array(call[0].shape[call.option("start") : call.option("end")], np.int64)


def _dropout(call: Call) -> Any:
    if call[2] is not None and call.stored(2).any():
        raise BadInput("it is in training mode, and draws numbers at random")
    return call.x


def _gather(call: Call) -> Any:
    if isinstance(call[1], np.ndarray):
        return o.moving(0)(call)
    return o.looked_up(call[0], call[1], call.option("axis"))


def _one_hot(call: Call) -> Tensor:
    is_on = np.eye(int(call.stored(1).item()), dtype=int)
    found: Tensor = o.looked_up(call.stored(2)[is_on], call[0])
    return found.arranged(lambda places: np.moveaxis(places, -1, call.option("axis")))


def _gemm(call: Call) -> Tensor:
    x = t.arranged(call[0], np.transpose) if call.option("transA") else call[0]
    y = t.arranged(call[1], np.transpose) if call.option("transB") else call[1]
    found = t.computed(t.times(t.matmul(x, y), call.option("alpha")))
    return found if call[2] is None else t.add(found, t.times(call[2], call.option("beta")))


def _einsum(call: Call) -> Tensor:
    if len(call.operands) != 2:
        raise BadInput("it is read only for two operands")
    return blocks.einsum(call.option("equation"), call[0], call[1])


def _clip(call: Call) -> Tensor:
    """Its ends are attributes before opset 11, and operands from then on."""
    low = call.options.get("min", call.stored(1))
    high = call.options.get("max", call.stored(2))
    if low is None or (high is not None and high < np.finfo(np.float32).max):
        raise BadInput("it is read only with a lower end, and no upper one")
    return blocks.maximum(call.x, np.array(low))


def _along_one_axis(call: Call) -> tuple[Tensor, int]:
    """Before opset 13, a softmax is over all the axes from its own on."""
    x, axis = call.x, call.option("axis")
    if call.opset >= 13:
        return x, axis
    return x.arranged(lambda places: places.reshape(prod(x.shape[:axis]), -1)), 1


def _softmax(call: Call) -> Tensor:
    found = t.softmax(*_along_one_axis(call))
    return found.arranged(lambda places: places.reshape(call.x.shape))


def _log_softmax(call: Call) -> ClassScores:
    x, axis = _along_one_axis(call)
    if x.shape != call.x.shape:
        raise BadInput("before opset 13, it is read only for a matrix")
    return o.log_softmax(x, axis)


def _reducing(reduction: Any) -> o.Rule:
    def rule(call: Call) -> Any:
        axes = call.option("axes") or ([] if call[1] is None else call.stored(1).tolist())
        every = range(len(call.x.shape))
        return reduction(call.x, axes or every, keeps_axes=bool(call.option("keepdims")))

    return rule


def _norming(norm: Any) -> o.Rule:
    def rule(call: Call) -> Tensor:
        rank = len(call.x.shape)
        found = norm(call.x, range(call.option("axis") % rank, rank), call.option("epsilon"))
        return blocks.scaled(found, call.stored(1), call.stored(2))

    return rule


def _batch_norm(call: Call) -> Tensor:
    gain, bias, mean, variance = map(call.stored, range(1, 5))
    return blocks.batch_norm(call.x, mean, variance, call.option("epsilon"), gain, bias)


def _convolution(call: Call) -> Tensor:
    kernels = call.stored(1)
    window = list(kernels.shape[2:])
    if call.options.get("kernel_shape", window) != window:
        raise BadInput(f"its kernel_shape is not that of its kernels, {window}")
    strides, dilations = (call.option(key) or [1] * len(window) for key in ("strides", "dilations"))
    rule = call.option("auto_pad")
    if rule not in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"):
        raise BadInput(f"it is not read with auto_pad = {brief(rule)}")
    if rule != "NOTSET" and "pads" in call.options:
        raise BadInput("it has both auto_pad and pads")
    zeros = _pairs(call.option("pads") or [0, 0] * len(window))
    if rule.startswith("SAME"):
        totals = convolutions.same_padding(call.x.shape[2:], window, strides, dilations)
        # ONNX Runtime refuses the one, and ONNX does not say which cells the other would drop.
        if max(dilations) > 1 or min(totals) < -1:
            raise BadInput(f"{rule} is not read with dilations, or strides that leave cells over")
        zeros = [convolutions.halves(total) for total in totals]
        if rule == "SAME_LOWER":
            zeros = [(after, before) for before, after in zeros]
    return convolutions.convolution(
        call.x,
        kernels,
        call.stored(2),
        zeros=zeros,
        strides=strides,
        dilations=dilations,
        groups=call.option("group"),
    )


def _pad(call: Call) -> Tensor:
    """Its widths and its value are attributes before opset 11, and operands from then on."""
    mode, rank = call.option("mode"), len(call.x.shape)
    if mode not in ("constant", "reflect", "edge", "wrap"):
        raise BadInput(f"it is not read with mode = {brief(mode)}")
    pairs = _pairs(call.option("pads") or call.stored(1).tolist())
    axes = range(rank) if call[3] is None else np.arange(rank)[call.stored(3)].tolist()
    by_axis = dict(zip(axes, pairs, strict=True))
    if len(by_axis) < len(pairs):
        raise BadInput("it names one axis twice")
    value = (call.option("value") or 0) if call[2] is None else call.stored(2).item()
    widths = [by_axis.get(axis, (0, 0)) for axis in range(rank)]
    return convolutions.padded(call.x, widths, mode, value)


def _pooling(summary: Any) -> o.Rule:
    def rule(call: Call) -> Tensor:
        if any(call.option("pads") or []) or set(call.option("dilations") or [1]) != {1}:
            raise BadInput("it is read only without padding and dilation")
        window = call.option("kernel_shape") or call.x.shape[2:]
        strides = call.option("strides") or [1] * len(window)
        return convolutions.pooled(call.x, summary, window, strides)

    return rule


def _pairs(pads: list[int]) -> list[tuple[int, int]]:
    """ONNX lists the cells before each axis, and then those after each."""
    return list(zip(pads[: len(pads) // 2], pads[len(pads) // 2 :], strict=True))


def _recurrent(kind: str) -> o.Rule:
    def rule(call: Call) -> list[Any]:
        if call[4] is not None or call[7] is not None:
            raise BadInput("it is read only over the whole sequence, and without peepholes")
        names = call.options.get("activations", _CELLS[kind][0])
        if names not in _CELLS[kind]:
            raise BadInput(f"its activations, {names}, are not read")
        W, R = call.stored(1)[0], call.stored(2)[0]
        biases = np.split(np.zeros(2 * len(W)) if call[3] is None else call.stored(3)[0], 2)
        resets_sums = bool(call.option("linear_before_reset"))
        cell = RecurrentCell(kind, W, R, biases[0], biases[1], names[0].lower(), resets_sums)
        call.x.graph.recurrent.append(RecurrentLayer(kind, R.shape[1]))
        zeros = np.zeros((1, call.x.shape[1], R.shape[1]))
        firsts = (zeros if each is None else each for each in (call[5], call[6]))
        every, *lasts = cell.unrolled(
            call.x, *(t.arranged(each, lambda a: a[0]) for each in firsts)
        )
        # Each result has an axis for its one direction.
        lasts = [last.arranged(lambda places: places[None]) for last in lasts]
        return [every.arranged(lambda places: places[:, None]), *lasts]

    return rule


def _scaler(call: Call) -> Tensor:
    centred = t.subtract(call.x, np.array(call.option("offset")))
    return t.multiply(centred, np.array(call.option("scale")))


def _binarizer(call: Call) -> Tensor:
    return blocks.compared("gt", call.x, np.array(call.option("threshold")))


def _zip_map(call: Call) -> ClassScores:
    labels = call.option("classlabels_int64s") or call.option("classlabels_strings")
    return ClassScores(call.x, labels=tuple(labels))


def _feature_extractor(call: Call) -> Any:
    if not isinstance(call[1], ClassScores):
        raise BadInput("it is read only where it gives the label of a class")
    return o.looked_up(call[0], call[1])


def _comparison(relation: str) -> Operation:
    return Operation(o.comparing(relation), ANY_TYPE if relation == "eq" else NUMBERS, results=BOOL)


_MOVE = Operation(o.moving(0), ANY_TYPE)
_RESHAPE = Operation(o.reshaped, _WITH_TEXT)
_POOLING = ("kernel_shape", "strides", "pads", "dilations")
_OF_A_CELL = ("activations", "hidden_size")

OPERATIONS = {
    **{theirs: Operation(o.activating(ours)) for theirs, ours in spelled_by("onnx").items()},
    "Abs": Operation(o.absolute, NUMBERS),
    "Add": Operation(o.folding(t.add), NUMBERS),
    "And": Operation(o.logical("and"), BOOL),
    "ArgMax": Operation(
        lambda call: o.largest(call[0], call.option("axis")),
        options=("axis", "keepdims"),
        results=WHOLE,
    ),
    "AveragePool": Operation(
        _pooling(convolutions.average), options=(*_POOLING, "count_include_pad")
    ),
    "BatchNormalization": Operation(_batch_norm, options=("epsilon", "momentum")),
    "Cast": Operation(o.cast, ANY_TYPE, ("to",)),
    "CastLike": Operation(o.cast, ANY_TYPE),
    "Clip": Operation(_clip, options=("min", "max")),
    "Concat": Operation(o.moving(), ANY_TYPE, ("axis",)),
    "Conv": Operation(
        _convolution, options=("auto_pad", "dilations", "group", "kernel_shape", "pads", "strides")
    ),
    "Div": Operation(o.folding(t.divide)),
    "Dropout": Operation(_dropout, options=("ratio", "seed")),
    "Einsum": Operation(_einsum, options=("equation",)),
    "Equal": _comparison("eq"),
    "Expand": _MOVE,
    "Flatten": replace(_RESHAPE, options=("axis",)),
    "GRU": Operation(_recurrent("GRU"), options=(*_OF_A_CELL, "linear_before_reset")),
    "Gather": Operation(_gather, ANY_TYPE, ("axis",), _WITH_TEXT),
    "GatherElements": replace(_MOVE, options=("axis",)),
    "GatherND": replace(_MOVE, options=("batch_dims",)),
    "Gelu": Operation(o.gelu, options=("approximate",)),
    "Gemm": Operation(_gemm, options=("alpha", "beta", "transA", "transB")),
    "GlobalAveragePool": Operation(_pooling(convolutions.average)),
    "Greater": _comparison("gt"),
    "GreaterOrEqual": _comparison("ge"),
    "Identity": Operation(o.unchanged, _WITH_TEXT | {"table"}),
    "LSTM": Operation(_recurrent("LSTM"), options=_OF_A_CELL),
    "LayerNormalization": Operation(_norming(blocks.layer_norm), options=("axis", "epsilon")),
    "LeakyRelu": Operation(lambda call: o.leaky(call.x, call.option("alpha")), options=("alpha",)),
    "Less": _comparison("lt"),
    "LessOrEqual": _comparison("le"),
    "LogSoftmax": Operation(_log_softmax, options=("axis",)),
    "MatMul": Operation(o.folding(t.matmul), NUMBERS),
    "Max": Operation(o.folding(blocks.maximum), NUMBERS),
    "MaxPool": Operation(_pooling(convolutions.greatest), options=_POOLING),
    "Mul": Operation(o.folding(t.multiply), NUMBERS),
    "Neg": Operation(o.negative, NUMBERS),
    "Not": Operation(o.logical_not, BOOL),
    "OneHot": Operation(_one_hot, WHOLE, ("axis",), NUMBERS),
    "Or": Operation(o.logical("or"), BOOL),
    "PRelu": Operation(lambda call: o.leaky(call.x, call.stored(1))),
    "Pad": Operation(_pad, options=("mode", "pads", "value")),
    "Pow": Operation(o.power),
    "RMSNormalization": Operation(_norming(blocks.rms_norm), options=("axis", "epsilon")),
    "RNN": Operation(_recurrent("RNN"), options=_OF_A_CELL),
    "Reciprocal": Operation(o.reciprocal),
    "ReduceMean": Operation(_reducing(t.mean), options=("axes", "keepdims")),
    "ReduceSum": Operation(_reducing(t.total), NUMBERS, ("axes", "keepdims")),
    "Reshape": replace(_RESHAPE, options=("allowzero",)),
    "ScatterND": Operation(o.moving(0, 2), ANY_TYPE),
    "Shape": Operation(_shape, ANY_TYPE, ("start", "end")),
    "Slice": replace(_MOVE, options=("starts", "ends", "axes")),
    "Softmax": Operation(_softmax, options=("axis",)),
    "Split": replace(_MOVE, options=("axis", "split", "num_outputs")),
    "Sqrt": Operation(o.raising(0.5)),
    "Squeeze": replace(_RESHAPE, options=("axes",)),
    "Sub": Operation(o.folding(t.subtract), NUMBERS),
    "Sum": Operation(o.folding(t.add)),
    "Tile": _MOVE,
    "Transpose": replace(_MOVE, options=("perm",)),
    "Unsqueeze": replace(_RESHAPE, options=("axes",)),
    "Where": Operation(o.where, ANY_TYPE),
    "Xor": Operation(o.logical("xor"), BOOL),
    "ai.onnx.ml.ArrayFeatureExtractor": Operation(_feature_extractor, WHOLE, results=_WITH_TEXT),
    "ai.onnx.ml.Binarizer": Operation(_binarizer, options=("threshold",)),
    "ai.onnx.ml.Scaler": Operation(_scaler, options=("offset", "scale")),
    "ai.onnx.ml.ZipMap": Operation(
        _zip_map, options=("classlabels_int64s", "classlabels_strings"), results=("table",)
    ),
}
