"""Random ONNX graphs as no exporter writes them, held against ONNX Runtime on every input.

The reading is taken without the product's own run of the model, so that nothing hides a misreading.
`MODELS=1000` in the environment hunts further.
"""

import os
import random
from collections import Counter
from itertools import product

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from operands import agrees

from cubecut.exact.models.importing import import_model
from cubecut.runtime import BadInput
from cubecut.runtime.options import ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore")
onnxruntime.set_default_logger_severity(4)
MODELS = int(os.environ.get("MODELS", 20))
SHAPES = [(4,), (2, 2), (1, 4), (2, 1, 2)]
ROWS = np.array(list(product((-1, 0, 1), repeat=4)), np.float32)
CURVES = ["Tanh", "Sigmoid", "Softplus", "Elu", "Selu", "Mish", "Gelu"]


class Builder:
    """Each step adds a few nodes. It is undone if the runtime does not take them."""

    def __init__(self, seed, opset):
        self.draw, self.rng, self.opset = random.Random(seed), np.random.default_rng(seed), opset
        self.shape = 1, *self.draw.choice(SHAPES)
        self.nodes, self.stored, self.shapes = [], [], {"x": self.shape}

    def model(self, last):
        x = helper.make_tensor_value_info("x", TensorProto.FLOAT, self.shape)
        y = helper.make_empty_tensor_value_info(last)
        graph = helper.make_graph(self.nodes, "generated", [x], [y], self.stored)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def run(self, last, rows):
        session = onnxruntime.InferenceSession(self.model(last).SerializeToString())
        return [session.run(None, {"x": row.reshape(self.shape)})[0] for row in rows]

    def extended(self, x, step):
        before = len(self.nodes), len(self.stored)
        try:
            found = step(self, x, self.shapes[x])
            (value,) = self.run(found, ROWS[:1])
        except Exception:
            value = np.zeros(0)
        if not 0 < value.size <= 24 or not value.ndim:
            del self.nodes[before[0] :], self.stored[before[1] :]
            return x
        self.shapes[found] = value.shape
        return found

    def node(self, kind, *operands, results=1, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in operands]
        outputs = [f"v{len(self.nodes)}_{place}" for place in range(results)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return self.draw.choice(outputs)

    def listed(self, kind, x, since, lists, **attributes):
        """The `lists` are attributes before the opset `since`, and operands from then on."""
        if self.opset < since:
            return self.node(kind, x, **lists, **attributes)
        return self.node(kind, x, *lists.values(), **attributes)

    def constant(self, value):
        self.stored.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.stored)}"))
        return self.stored[-1].name

    def numbers(self, *shape):
        """Small whole ones keep floats exact, so that their many ties are real."""
        return self.rng.integers(-2, 3, shape).astype(np.float32)

    def fitting(self, shape):
        kept = shape[self.draw.randint(0, len(shape)) :]
        return self.numbers(*(self.pick(size, size, 1) for size in kept))

    def pair(self, x, shape):
        other = self.pick(self.fitting(shape), self.pick(*self.shapes))
        return self.pick((x, other), (other, x))

    def pick(self, *options):
        return self.draw.choice(options)

    def some(self, **attributes):
        return {name: value for name, value in attributes.items() if self.pick(0, 1, 1)}

    def axis(self, shape):
        return self.draw.randrange(-len(shape), len(shape))

    def flags(self, x, shape):
        kind = self.pick("Greater", "Less", "Equal", "GreaterOrEqual", "LessOrEqual", "Cast")
        if kind == "Cast":
            return self.node(kind, x, to=TensorProto.BOOL)
        return self.node(kind, *self.pair(x, shape))

    def floats(self, x):
        return self.node("Cast", x, to=TensorProto.FLOAT)


def gemm(b, x, shape):
    flips = b.some(transA=1, transB=1)
    size = shape[0 if "transA" in flips else 1]
    W = b.numbers(*((3, size) if "transB" in flips else (size, 3)))
    return b.node("Gemm", x, W, b.fitting((3,)), **flips, **b.some(alpha=0.5, beta=-2.0))


def whole(b, x, shape):
    to, kind = b.pick((TensorProto.INT32, np.int32), (TensorProto.INT64, np.int64))
    counts = b.node("Cast", b.flags(x, shape), to=to)
    operation = b.pick("Add", "Sub", "Mul", "Div", "Max", "Greater", "Equal")
    return b.floats(b.node(operation, counts, b.fitting(shape).astype(kind) * 2 + 1))


def reduced(b, x, shape):
    kind, since = b.pick(("ReduceSum", 13), ("ReduceMean", 18))
    axes = b.some(axes=[b.axis(shape) for _ in range(b.pick(1, 1, 2))])
    return b.listed(kind, x, since, axes, **b.some(keepdims=b.pick(0, 1)))


def sliced(b, x, shape):
    lists = {"starts": [b.pick(0, 1, -1)], "ends": [b.pick(9, -1, -9)], "axes": [b.axis(shape)]}
    steps = b.some(steps=[b.pick(-1, 2)]) if b.opset >= 10 else {}
    return b.listed("Slice", x, 10, lists | steps)


def recurrent(b, x, shape):
    kind, gates = b.pick(("RNN", 1), ("GRU", 3), ("LSTM", 4))
    weights = b.numbers(1, 2 * gates, 2), b.numbers(1, 2 * gates, 2), b.numbers(1, 4 * gates)
    steps = b.node("Reshape", x, b.pick([-1, 1, 2], [2, -1, 2]))
    options = b.some(linear_before_reset=1) if kind == "GRU" else {}
    results = 3 if kind == "LSTM" else 2
    return b.node(kind, steps, *weights, results=results, hidden_size=2, **options)


def normed(b, x, shape):
    kind, axis = b.pick("LayerNormalization", "RMSNormalization"), b.axis(shape)
    return b.node(kind, x, b.fitting(shape[axis:]), axis=axis, epsilon=0.25)


def batch_normed(b, x, shape):
    gain, bias, mean, variance = b.numbers(4, shape[1])
    return b.node("BatchNormalization", x, gain, bias, mean, abs(variance) + 1, epsilon=0.5)


EXACT = [
    gemm,
    whole,
    sliced,
    lambda b, x, s: b.node(b.pick("Add", "Sub", "Mul", "Max", "Sum"), *b.pair(x, s)),
    lambda b, x, s: b.node(b.pick("Max", "Sum"), b.fitting(s), *b.pair(x, s)),
    lambda b, x, s: b.node("Div", x, np.where(b.fitting(s) > 0, 2, -4).astype(np.float32)),
    lambda b, x, s: b.node(b.pick("Relu", "Abs", "Neg", "Sign", "Identity", "Dropout"), x),
    lambda b, x, s: b.node("LeakyRelu", x, alpha=b.pick(0.5, -2.0, 0.0, 1.0, 2.0)),
    lambda b, x, s: b.node("PRelu", x, b.numbers(*b.pick((), (1,), (1, 1, 1)))),
    lambda b, x, s: b.node("Pow", x, np.full(b.pick((), (1,), (1, 1, 1)), 2, np.float32)),
    lambda b, x, s: b.listed("Clip", x, 11, {"min": np.float32(b.pick(-1, 0, 1))}),
    lambda b, x, s: b.node("MatMul", x, b.numbers(*b.pick((s[-1],), (s[-1], 2), (2, s[-1], 2)))),
    lambda b, x, s: b.node("MatMul", b.numbers(*b.pick((), (3,)), s[-2]), x),
    lambda b, x, s: b.node("MatMul", x, b.pick(*b.shapes)),
    lambda b, x, s: b.node(
        "Einsum",
        x,
        b.numbers(s[-1], s[-1]),
        equation=b.pick("ij,kj->ki", "bij,jj->bi", "ij,kl->il"),
    ),
    lambda b, x, s: b.floats(b.node("Not", b.flags(x, s))),
    lambda b, x, s: b.floats(b.node(b.pick("And", "Or", "Xor"), b.flags(x, s), b.flags(x, s))),
    lambda b, x, s: b.node("Where", b.pick(b.flags(x, s), b.fitting(s) > 0), *b.pair(x, s)),
    lambda b, x, s: b.listed("ReduceSum", x, 13, {"axes": [b.axis(s)]}, keepdims=b.pick(0, 1)),
    lambda b, x, s: b.node("Transpose", x, **b.some(perm=b.rng.permutation(len(s)).tolist())),
    lambda b, x, s: b.node("Reshape", x, b.pick([0, -1], [-1, 2], [-1], [1, 2, -1])),
    lambda b, x, s: b.node("Flatten", x, **b.some(axis=b.axis(s))),
    lambda b, x, s: b.listed(b.pick("Squeeze", "Unsqueeze"), x, 13, b.some(axes=[b.axis(s)])),
    lambda b, x, s: b.node("Concat", x, b.pick(x, b.numbers(*s), *b.shapes), axis=b.axis(s)),
    lambda b, x, s: b.listed("Split", x, 13, {"split": [1, s[-1] - 1]}, axis=-1, results=2),
    lambda b, x, s: b.node("Gather", x, b.pick(-1, [1, 0, 0], [[0], [-1]]), axis=b.axis(s)),
    lambda b, x, s: b.node("GatherElements", x, b.rng.integers(-1, 2, s), axis=b.axis(s)),
    lambda b, x, s: b.node("GatherND", x, [[0, -1], [0, 0]]),
    lambda b, x, s: b.node("ScatterND", x, [[0]], b.numbers(1, *s[1:])),
    lambda b, x, s: b.node("Tile", x, b.rng.integers(1, 3, len(s))),
    lambda b, x, s: b.node("Expand", x, b.pick([2, 1], [2, 1, 1], b.node("Shape", "x"))),
]
SMOOTH = [
    reduced,
    recurrent,
    normed,
    batch_normed,
    lambda b, x, s: b.node(b.pick(*CURVES), x),
    lambda b, x, s: b.node("Softmax", x, **b.some(axis=b.axis(s))),
    lambda b, x, s: b.node("Mul", x, b.node("Sigmoid", b.pick(x, *b.shapes))),
    lambda b, x, s: b.node(
        "Reciprocal", b.node("Sqrt", b.node("Add", b.node("Abs", x), np.float32(1)))
    ),
]
ENDINGS = [
    lambda b, x, s: x,
    lambda b, x, s: b.node(b.pick("Softmax", "LogSoftmax"), x, **b.some(axis=b.axis(s))),
    lambda b, x, s: b.node("Sigmoid", x),
]
DECISIONS = [
    Builder.flags,
    lambda b, x, s: b.node("ArgMax", x, **b.some(axis=-1, keepdims=0)),
    lambda b, x, s: b.node("ArgMax", x, axis=1, **b.some(select_last_index=b.pick(0, 1))),
]


def outcome(seed, opset):
    b, x = Builder(seed, opset), "x"
    smooth = b.draw.choices(SMOOTH, k=b.pick(0, 0, 1, 2))
    for step in b.draw.choices(EXACT, k=6) + smooth:
        x = b.extended(x, step)
    x = b.extended(x, lambda b, x, s: b.node("Reshape", x, [1, -1]))
    x = b.extended(x, b.pick(*ENDINGS, *([] if smooth else DECISIONS)))
    theirs = b.run(x, ROWS)
    try:
        reading = import_model(b.model(x), ModelOptions())
    except BadInput:
        return "refused"
    assert agrees(reading, ROWS.astype(float), theirs), (seed, opset)
    reading.run(ROWS.astype(float))  # the product's own run accepts a right reading
    return "agrees"


@pytest.mark.parametrize("opset", [7, 9, 10, 11, 12, 13, 17, 18, 21, 23])
def test_a_generated_graph_is_read_rightly_or_refused(opset):
    outcomes = Counter(outcome(1000 * opset + number, opset) for number in range(MODELS))
    print(opset, dict(outcomes))
    assert outcomes["agrees"] > outcomes["refused"]
