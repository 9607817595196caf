"""The operations of PyTorch that are read, each by its overload, with its types and options."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod, sqrt
from typing import Any

import numpy as np

from cubecut.exact.models.graphs import blocks, convolutions
from cubecut.exact.models.graphs import operations as o
from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.operations import (
    ANY_TYPE,
    BOOL,
    FLOATS,
    NUMBERS,
    WHOLE,
    Call,
    Operation,
)
from cubecut.exact.models.graphs.tensors import Computed, Tensor
from cubecut.exact.networks.activations import spelled_by
from cubecut.runtime.errors import BadInput


def _with_alpha(combined: Any) -> o.Rule:
    return lambda call: combined(call[0], t.times(call[1], call.option("alpha")))


def _addmm(call: Call) -> Tensor:
    product = t.times(t.matmul(call[1], call[2]), call.option("alpha"))
    return t.add(product, t.times(call[0], call.option("beta")))


def _index(call: Call) -> Any:
    """As ``x[:, [1, 2]]``, or as ``W[tokens]`` and ``W[:, tokens]``."""
    indices = {axis: each for axis, each in enumerate(call.operands[1:]) if each is not None}
    if not any(isinstance(each, Computed) for each in indices.values()):
        return o.moving(0)(call)
    if len(indices) > 1:
        raise BadInput("an index that is computed is read only where it is the only one")
    ((axis, index),) = indices.items()
    return o.looked_up(call[0], index, call.option("dim") or axis)


def _one_hot(call: Call) -> Any:
    if call.option("num_classes") < 1:
        raise BadInput("it is read only with its number of classes given")
    return o.looked_up(np.eye(call.option("num_classes")), call[0])


def _attention(call: Call) -> Tensor:
    query, key, value = call.operands[:3]
    mask = call.stored(3)
    if call.option("is_causal"):
        mask = np.tri(query.shape[-2], key.shape[-2], dtype=bool)
    scale = call.option("scale")
    return blocks.attention(
        query, key, value, 1 / sqrt(query.shape[-1]) if scale is None else scale, mask
    )


def _heaviside(call: Call) -> Tensor:
    if call.stored(1).size > 1 or call.stored(1).any():
        raise BadInput("it is read only with the value 0 at 0")
    return t.activation(o.broadcast_with(call.x, call.stored(1)), "step")


def _clamp(call: Call) -> Tensor:
    if call[1] is None or call[2] is not None:
        raise BadInput("it is read only with a lower end, and no upper one")
    return blocks.maximum(call.x, call[1])


def _axes(call: Call) -> Any:
    return call.option("dim") or range(len(call.x.shape))


def _reducing(reduction: Any) -> o.Rule:
    return lambda call: reduction(call.x, _axes(call), keeps_axes=call.option("keepdim"))


def _variance(call: Call) -> Tensor:
    axes, correction = _axes(call), call.option("correction")
    squares = t.activation(blocks.centred(call.x, axes), "square")
    count = prod(call.x.shape[axis] for axis in axes) - (1 if correction is None else correction)
    if count <= 0:
        raise BadInput("it is over too few values")
    return t.divide(t.total(squares, axes, keeps_axes=call.option("keepdim")), np.array(count))


def _layer_norm(call: Call) -> list[Tensor]:
    axes = range(-len(call.option("normalized_shape")), 0)
    found = blocks.layer_norm(call.x, axes, call.option("eps"))
    return [blocks.scaled(found, call.stored(1), call.stored(2))]


def _rms_norm(call: Call) -> Tensor:
    axes, epsilon = range(-len(call.option("normalized_shape")), 0), call.option("eps")
    if epsilon is None:  # PyTorch works in singles at the least, and takes their spacing at 1
        epsilon = float(np.finfo("float64" if call.result == "float64" else "float32").eps)
    return blocks.scaled(blocks.rms_norm(call.x, axes, epsilon), call.stored(1), None)


def _batch_norm(call: Call) -> list[Tensor]:
    gain, bias, mean, variance = map(call.stored, range(1, 5))
    return [blocks.batch_norm(call.x, mean, variance, call.option("eps"), gain, bias)]


def _convolution(call: Call) -> Tensor:
    if call.option("transposed"):
        raise BadInput("a transposed convolution is not read")
    kernels = call.stored(1)
    axes = kernels.ndim - 2
    return convolutions.convolution(
        call.x,
        kernels,
        call.stored(2),
        zeros=[(width, width) for width in _for_each(axes, call.option("padding"))],
        strides=_for_each(axes, call.option("stride")),
        dilations=_for_each(axes, call.option("dilation")),
        groups=call.option("groups"),
    )


def _pooled(call: Call, summary: Any) -> Tensor:
    if any(call.option("padding")) or set(call.option("dilation") or [1]) != {1}:
        raise BadInput("it is read only without padding and dilation")
    window = _for_each(2, call.option("kernel_size"))
    return convolutions.pooled(
        call.x, summary, window, _for_each(2, call.option("stride") or window)
    )


def _for_each(axes: int, sizes: Sequence[int]) -> list[int]:
    """One size stands for all axes."""
    return list(sizes) * axes if len(sizes) == 1 else list(sizes)


def _pad(call: Call) -> Tensor:
    """Its widths begin with the last axis."""
    widths = np.reshape(call.option("pad"), (-1, 2))[::-1].tolist()
    mode = _PADDINGS[call.option("mode") or "constant"]
    return convolutions.padded(call.x, widths, mode, call.option("value") or 0)


def _argmax(call: Call) -> Any:
    if call.option("dim") is None:
        raise BadInput("it is read only along one axis")
    return o.largest(call[0], call.option("dim"))


def _with_tensor_or_scalar(rows: dict[str, Operation]) -> dict[str, Operation]:
    return {f"{name}.{kind}": row for name, row in rows.items() for kind in ("Tensor", "Scalar")}


_MOVE = Operation(o.moving(0), ANY_TYPE)
_RESHAPE = Operation(o.reshaped, ANY_TYPE)
_PLACEMENT = ("layout", "device", "pin_memory", "non_blocking", "memory_format")
_REDUCTION = ("dim", "keepdim")
_POOLING = ("kernel_size", "stride", "padding")
_PADDINGS = {"constant": "constant", "circular": "wrap", "reflect": "reflect", "replicate": "edge"}

OPERATIONS = {
    **{f"{name}.default": Operation(o.activating(name)) for name in spelled_by("pytorch")},
    **_with_tensor_or_scalar(
        {
            # On truth values alone, `add` is OR.
            "add": Operation(_with_alpha(t.add), ANY_TYPE, ("alpha",), NUMBERS),
            "sub": Operation(_with_alpha(t.subtract), NUMBERS, ("alpha",)),
            "mul": Operation(o.folding(t.multiply), ANY_TYPE),
            "div": Operation(o.folding(t.divide), ANY_TYPE, results=FLOATS),
            **{
                relation: Operation(o.comparing(relation), ANY_TYPE, results=BOOL)
                for relation in blocks.RELATIONS
            },
        }
    ),
    **{
        f"logical_{name}.default": Operation(o.logical(name), ANY_TYPE, results=BOOL)
        for name in ("and", "or", "xor")
    },
    **{f"bitwise_{name}.Tensor": Operation(o.logical(name), BOOL) for name in ("and", "or", "xor")},
    "_log_softmax.default": Operation(
        lambda call: o.log_softmax(call.x, call.option("dim")), options=("dim",)
    ),
    "_native_batch_norm_legit_no_training.default": Operation(
        _batch_norm, options=("momentum", "eps")
    ),
    "_softmax.default": Operation(
        lambda call: t.softmax(call.x, call.option("dim")), options=("dim",)
    ),
    "_to_copy.default": Operation(o.cast, ANY_TYPE, ("dtype", *_PLACEMENT)),
    "abs.default": Operation(o.absolute, NUMBERS),
    "addmm.default": Operation(_addmm, options=("alpha", "beta")),
    "alias.default": Operation(o.unchanged, ANY_TYPE),
    "argmax.default": Operation(_argmax, options=_REDUCTION, results=WHOLE),
    "avg_pool2d.default": Operation(
        lambda call: _pooled(call, convolutions.average), options=(*_POOLING, "count_include_pad")
    ),
    "bitwise_not.default": Operation(o.logical_not, BOOL),
    "bmm.default": Operation(o.folding(t.matmul), NUMBERS),
    "cat.default": Operation(o.moving(), ANY_TYPE, ("dim",)),
    "clamp.default": Operation(_clamp, NUMBERS),
    "clone.default": Operation(o.unchanged, ANY_TYPE, ("memory_format",)),
    "constant_pad_nd.default": Operation(_pad, options=("pad", "value")),
    "convolution.default": Operation(
        _convolution,
        # Only a transposed one heeds its `output_padding`.
        options=("stride", "padding", "dilation", "transposed", "output_padding", "groups"),
    ),
    "copy.default": Operation(o.moving(), ANY_TYPE),
    "diagonal.default": replace(_MOVE, options=("offset", "dim1", "dim2")),
    "embedding.default": Operation(
        lambda call: o.looked_up(call[0], call[1]),
        WHOLE,
        ("padding_idx", "scale_grad_by_freq", "sparse"),  # which concern its gradient alone
        FLOATS,
    ),
    "expand.default": replace(_MOVE, options=("size",)),
    "flip.default": replace(_MOVE, options=("dims",)),
    "gather.default": replace(_MOVE, options=("dim",)),
    "gelu.default": Operation(o.gelu, options=("approximate",)),
    "heaviside.default": Operation(_heaviside),
    "index.Tensor": Operation(_index, ANY_TYPE),
    "index_put.default": Operation(o.moving(0, -1), ANY_TYPE),
    "index_select.default": Operation(_index, ANY_TYPE, ("dim",)),
    "leaky_relu.default": Operation(
        lambda call: o.leaky(call.x, call.option("negative_slope")), options=("negative_slope",)
    ),
    "logical_not.default": Operation(o.logical_not, ANY_TYPE, results=BOOL),
    "max_pool2d_with_indices.default": Operation(
        lambda call: [_pooled(call, convolutions.greatest)], options=(*_POOLING, "dilation")
    ),
    "maximum.default": Operation(o.folding(blocks.maximum), NUMBERS),
    "mean.dim": Operation(_reducing(t.mean), options=_REDUCTION),
    "mm.default": Operation(o.folding(t.matmul), NUMBERS),
    "native_layer_norm.default": Operation(_layer_norm, options=("normalized_shape", "eps")),
    "neg.default": Operation(o.negative, NUMBERS),
    "one_hot.default": Operation(_one_hot, ("int64",), ("num_classes",)),
    "pad.default": Operation(_pad, options=("pad", "mode", "value")),
    "permute.default": replace(_MOVE, options=("dims",)),
    "pow.Tensor_Scalar": Operation(o.power),
    "prelu.default": Operation(lambda call: o.leaky(call.x, call.stored(1))),
    "reciprocal.default": Operation(o.reciprocal),
    "repeat.default": replace(_MOVE, options=("repeats",)),
    "rms_norm.default": Operation(_rms_norm, options=("normalized_shape", "eps")),
    "rsqrt.default": Operation(o.raising(-0.5)),
    "scaled_dot_product_attention.default": Operation(_attention, options=("is_causal", "scale")),
    "select.int": replace(_MOVE, options=("dim", "index")),
    "select_scatter.default": Operation(o.moving(), ANY_TYPE, ("dim", "index")),
    "slice.Tensor": replace(_MOVE, options=("dim", "start", "end", "step")),
    "slice_scatter.default": Operation(o.moving(), ANY_TYPE, ("dim", "start", "end", "step")),
    "split_with_sizes.default": replace(_MOVE, options=("split_sizes", "dim")),
    "sqrt.default": Operation(o.raising(0.5)),
    "square.default": Operation(o.raising(2), NUMBERS),
    "squeeze.dims": replace(_RESHAPE, options=("dim",)),
    "sum.dim_IntList": Operation(_reducing(t.total), ANY_TYPE, _REDUCTION, NUMBERS),
    "unsqueeze.default": replace(_RESHAPE, options=("dim",)),
    "var.correction": Operation(_variance, options=(*_REDUCTION, "correction")),
    "view.default": replace(_RESHAPE, options=("size",)),
    "where.self": Operation(o.where, ANY_TYPE),
}
