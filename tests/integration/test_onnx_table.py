"""Each row of the table of ONNX's operations, alone, against ONNX Runtime.

A row is tried at each opset at which its operation changes, and at the last for each type that it
lists. The runtime has no bfloat16, so such a model is refused.
"""

from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import defs, helper, numpy_helper
from operands import TABLES, TOKENS, agrees, inputs_for

from cubecut.exact.models.onnx.reader import from_onnx
from cubecut.exact.models.onnx.table import OPERATIONS, OPSETS
from cubecut.runtime import BadInput
from cubecut.runtime.options import ModelOptions

onnxruntime.set_default_logger_severity(4)
pytestmark = pytest.mark.filterwarnings("ignore")
SHAPE = (2, 3)
RANDOM = np.random.default_rng(0)


@dataclass
class Use:
    """An operand is "x" or "y" for the two halves of the input, "c" for a condition on it, "i" for
    its tokens, a list for numbers of the type under test, or an array that keeps its own type."""

    operands: list = field(default_factory=lambda: ["x"])
    attributes: dict = field(default_factory=dict)
    shape: tuple = SHAPE
    results: int = 1
    is_positive: bool = False


def use(*operands, shape=SHAPE, results=1, is_positive=False, **attributes):
    return Use(list(operands) or ["x"], attributes, shape, results, is_positive)


def ints(*numbers):
    return np.array(numbers, np.int64)


def weights(*shape):
    return (RANDOM.integers(-8, 9, shape) / 4).tolist()


def cell(gates, **attributes):
    arrays = weights(1, 2 * gates, 3), weights(1, 2 * gates, 2), weights(1, 4 * gates)
    shape = {"shape": (2, 1, 3), "hidden_size": 2, "results": 2 + (gates == 4)}
    state = weights(1, 1, 2)
    return [
        use("x", *arrays[:2], **shape, **attributes),
        use("x", *arrays, None, *[state] * (1 + (gates == 4)), **shape, **attributes),
    ]


def on_a_line(window, **attributes):
    return use("x", weights(1, 1, window), shape=(1, 1, 6), **attributes)


ROW = [2, -1, 3]
OF_TWO = [use("x", "y"), use("x", "x"), use("x", ROW), use(ROW, "x"), use("x", [0]), use([1], "x")]
ALONG_AXES = [use(), *(use(axis=axis, shape=(1, 2, 3)) for axis in (0, 1, 2, -1))]
REDUCTIONS = [
    use(),
    *(use(axes=axes, keepdims=keeps) for axes in ([0], [-1], [1, 0]) for keeps in (0, 1)),
    *(use("x", ints(*axes), keepdims=0) for axes in ([0], [-1], [])),
]
NORMS = [use("x", ROW), use("x", weights(2, 3), axis=0, epsilon=0.5)]
POOLS = [
    use(shape=(1, 1, 2, 3), kernel_shape=[2, 2]),
    use(shape=(1, 1, 6), kernel_shape=[3], strides=[2], pads=[0, 0]),
    use(shape=(1, 2, 3), kernel_shape=[2], dilations=[1]),
]
USES = {
    **dict.fromkeys(["Add", "Sub", "Mul", "And", "Or", "Xor"], OF_TWO),
    **dict.fromkeys(["Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"], OF_TWO),
    **{name: [*OF_TWO, use("x"), use("x", ROW, "y")] for name in ("Max", "Sum")},
    **dict.fromkeys(["ReduceMean", "ReduceSum"], REDUCTIONS),
    **{name: [use(is_positive=True)] for name in ("Sqrt", "Reciprocal")},
    "ArgMax": [
        use(axis=axis, keepdims=keeps, shape=(1, 6)) for axis in (1, -1) for keeps in (0, 1)
    ],
    "AveragePool": [*POOLS, use(shape=(2, 1, 3), kernel_shape=[3], count_include_pad=1)],
    "BatchNormalization": [use("x", ROW, ROW, ROW, [4, 0.5, 3], epsilon=0.25, momentum=0.5)],
    "Cast": [use(to=to) for to in (1, 9, 10, 11)],
    "CastLike": [use("x", np.zeros(1, kind)) for kind in ("float32", "bool")],
    "Clip": [use(min=0.5), use(min=-1.0, max=3.4028234663852886e38), use("x", 0.5)],
    "Concat": [use("x", "y", axis=1), use(weights(1, 3), "x", axis=0), use("x", "x", axis=-1)],
    "Conv": [
        use("x", weights(3, 2, 2), ROW, shape=(1, 2, 3), kernel_shape=[2]),
        use("x", weights(2, 1, 3), shape=(2, 1, 3), pads=[3, 1], strides=[2]),
        use("x", weights(4, 1, 2), shape=(1, 2, 3), pads=[0, 1], dilations=[2], group=2),
        use("x", weights(3, 1, 2, 2), ROW, shape=(1, 1, 2, 3), pads=[1, 2, 0, 3], dilations=[1, 3]),
        *(
            use("x", weights(2, 1, *window), shape=(1, 1, *grid), auto_pad=rule, strides=strides)
            for rule in ("SAME_UPPER", "SAME_LOWER", "VALID")
            for window, grid, strides in [
                ((2, 2), (2, 3), [1, 2]),
                ((4,), (6,), [1]),
                ((1,), (6,), [2]),
            ]
        ),
    ],
    "Div": [use("x", ROW), use("x", [3])],
    "Dropout": [use(), use(ratio=0.5), use("x", np.float32(0.5), np.bool_(False), seed=1)],
    "Einsum": [
        use("x", "y", equation="ij,kj->ki"),
        use("x", weights(3, 2, 2), equation="ij,jkl->lik"),
        use(weights(2, 2), "x", equation="ii,ij->j"),
    ],
    "Expand": [use("x", ints(2, 1, 3))],
    "Flatten": [use(), use(axis=0), use(axis=2)],
    "GRU": [*cell(3), *cell(3, linear_before_reset=1, activations=["Sigmoid", "Tanh"])],
    "Gather": [use("x", ints(-1, 0), axis=1), use("x", np.int64(1)), use(weights(9, 2), "i")],
    "GatherElements": [use("x", ints([2, 0], [-1, 1]), axis=1)],
    "GatherND": [use("x", ints([1, 2], [0, 0])), use("x", ints([2], [0]), batch_dims=1)],
    "Gelu": [use(), use(approximate="tanh")],
    "Gemm": [
        use("x", weights(3, 2), [1, -2], alpha=0.5, beta=-2.0),
        use("x", "y", [1, -2], transB=1),
        use("x", weights(2, 3), transA=1),
        use(weights(2, 2), "x", "y"),
    ],
    "GlobalAveragePool": [use(shape=(1, 2, 3)), use(shape=(1, 1, 2, 3))],
    "LSTM": [*cell(4), *cell(4, activations=["Sigmoid", "Tanh", "Tanh"])],
    "LayerNormalization": [*NORMS, use("x", ROW, ROW)],
    "LeakyRelu": [use(), use(alpha=-1.5)],
    "LogSoftmax": [use(shape=(1, 6)), use(shape=(1, 6), axis=-1)],
    "MatMul": [
        use("x", weights(3, 2)),
        use(weights(2, 2), "x"),
        use("x", ROW),
        use("x", "y", shape=(6,)),
    ],
    "MaxPool": POOLS,
    "OneHot": [use("i", np.int64(9), np.float32([-2, 3]), axis=axis) for axis in (-1, 0, 1)],
    "PRelu": [use("x", [0.25])],
    "Pad": [
        use(pads=[1, 0, 0, 2], value=0.5),
        use("x", ints(1, 0, 0, 2)),
        use("x", ints(1, 2), -1.5, ints(-1)),
        use("x", ints(2, 3, 2, 3), mode="wrap"),
        *(use(pads=[1, 2, 0, 1], mode=mode) for mode in ("reflect", "edge")),
        *(use("x", ints(1, 2, 0, 1), mode=mode) for mode in ("reflect", "edge", "wrap")),
    ],
    "Pow": [
        *(use("x", [exponent]) for exponent in (1, 2, 3)),
        *(use("x", [exponent], is_positive=True) for exponent in (0.5, -0.5)),
    ],
    "RMSNormalization": NORMS,
    "RNN": [*cell(1), *cell(1, activations=["Relu"])],
    "Reshape": [use("x", ints(3, -1)), use("x", ints(0, 1, 3)), use("x", ints(6), allowzero=1)],
    "ScatterND": [use("x", ints([1]), weights(1, 3)), use(weights(3, 3), ints([2], [0]), "x")],
    "Shape": [use(), use(start=-1), use(end=1)],
    "Slice": [
        use(starts=[1], ends=[9], axes=[1]),
        use("x", ints(-1), ints(-9), ints(1), ints(-2)),
    ],
    "Softmax": ALONG_AXES,
    "Split": [
        use(axis=1, split=[1, 2], results=2),
        use("x", ints(2, 1), axis=1, results=2),
        use(axis=1, num_outputs=2, results=2),
    ],
    "Squeeze": [
        use(shape=(1, 6, 1)),
        use(shape=(1, 6, 1), axes=[2]),
        use("x", ints(0), shape=(1, 6)),
    ],
    "Tile": [use("x", ints(2, 2))],
    "Transpose": [use(), use(perm=[1, 2, 0], shape=(2, 1, 3))],
    "Unsqueeze": [use(axes=[2, 1]), use("x", ints(-1, 0))],
    "Where": [use("c", "x", "y"), use("c", ROW, "x"), use(np.array([True, False, True]), "x", ROW)],
    "ai.onnx.ml.Binarizer": [use(), use(threshold=0.5)],
    "ai.onnx.ml.Scaler": [use(offset=[1.0, 0.5, -2.0], scale=[2.0, -0.25, 3.0])],
    "ai.onnx.ml.ZipMap": [
        use(shape=(1, 6), classlabels_int64s=[5, 3, 0, 1, 9, 2]),
        use(shape=(1, 6), classlabels_strings=list("fbcdea")),
    ],
    "ai.onnx.ml.ArrayFeatureExtractor": [use(ints(5, 3, 0, 1, 9, 2), "largest", shape=(1, 6))],
}
KINDS = ("float32", "float64", "float16", "int64", "int32", "bool")
CELLS = ("RNN", "GRU", "LSTM")


class Builder:
    """A model with one row of 12 numbers or tokens, whose nodes are valid at any opset."""

    def __init__(self, opset, kind, takes_tokens):
        self.opset, self.kind, self.takes_tokens = opset, kind, takes_tokens
        self.nodes, self.stored = [], []

    def constant(self, array):
        self.stored.append(numpy_helper.from_array(np.asarray(array), f"k{len(self.stored)}"))
        return self.stored[-1].name

    def node(self, name, *inputs, results=1, **attributes):
        domain, _, own = name.rpartition(".")
        outputs = [f"v{len(self.nodes)}_{i}" for i in range(results)]
        self.nodes.append(helper.make_node(own, inputs, outputs, domain=domain, **attributes))
        return outputs if results > 1 else outputs[0]

    def half(self, which, shape):
        half = self.node("Gather", "input", self.constant(np.arange(6) + 6 * which), axis=1)
        return self.node("Reshape", half, self.constant(ints(*shape)))

    def operand(self, given, shape):
        if given is None:
            return ""
        if not isinstance(given, str):
            is_typed = isinstance(given, np.ndarray | np.generic)
            return self.constant(given if is_typed else np.array(given).astype(self.kind))
        half = self.half(given in ("y", "c"), shape)
        if given == "i":
            return half
        if given in ("c", "largest"):
            half = self.node("Cast", half, to=1)
            if given == "largest":
                return self.node("ArgMax", half, axis=1)
            return self.node("Greater", half, self.constant(np.float32(1)))
        if self.takes_tokens:
            return self.node("Gather", self.constant(TABLES[self.kind]), half)
        return half

    def model(self, outputs, ml_opset):
        kind = "int64" if self.takes_tokens else self.kind
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        graph = helper.make_graph(
            self.nodes,
            "alone",
            [helper.make_tensor_value_info("input", element, [1, 12])],
            list(map(helper.make_empty_tensor_value_info, outputs)),
            self.stored,
        )
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("ai.onnx.ml", ml_opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def built(name, opset, kind, case):
    is_ml = "." in name
    takes_tokens = kind in TABLES or any(isinstance(o, str) and o == "i" for o in case.operands)
    b = Builder(13 if is_ml else opset, kind, takes_tokens and kind in TABLES)
    operands = [b.operand(each, case.shape) for each in case.operands]
    if name == "Reciprocal":  # which is read only of a root
        operands = [b.node("Sqrt", *operands)]
    outputs = np.atleast_1d(b.node(name, *operands, results=case.results, **case.attributes))
    if not any(last in name for last in ("ArgMax", "LogSoftmax", "ZipMap", "FeatureExtractor")):
        flat = b.constant(ints(1, -1))
        parts = [b.node("Reshape", b.node("Cast", each, to=11), flat) for each in outputs]
        zero = b.node("Mul", b.node("Cast", b.half(0, (1, 6)), to=11), b.constant(0.0))
        outputs = [b.node("Concat", *parts, zero, axis=1)]
    return b.model(outputs, opset if is_ml else 1), b.takes_tokens


def versions(name):
    domain, _, own = name.rpartition(".")
    opsets = [opset for opset in OPSETS[domain] if defs.has(own, opset, domain)]
    first = {defs.get_schema(own, opset, domain).since_version: opset for opset in opsets[::-1]}
    return sorted({*first.values(), opsets[-1]})


def session_or_none(model):
    try:
        return onnxruntime.InferenceSession(model.SerializeToString())
    except Exception:
        return None


def is_held_against_the_runtime(name, opset, kind, case):
    """False if the runtime does not take it at this opset or for this type."""
    model, takes_tokens = built(name, opset, kind, case)
    X, given = inputs_for(takes_tokens, kind, case.is_positive, is_small=name in CELLS)
    try:
        session = session_or_none(model)
        theirs = [session.run(None, {"input": x[None]})[0] for x in given]
    except Exception:
        return False
    reading = from_onnx(model, ModelOptions(domain=TOKENS if takes_tokens else None))
    assert agrees(reading, X, theirs), (opset, kind, case)
    return True


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_row_agrees_with_the_runtime(name):
    row, cases = OPERATIONS[name], USES.get(name, [use()])
    kinds = [kind for kind in KINDS if kind in row.types]
    *older, newest = versions(name)
    settings = [(opset, kinds[0]) for opset in older] + [(newest, kind) for kind in kinds]
    held = [
        (opset, number)
        for opset, kind in settings
        for number, case in enumerate(cases)
        if is_held_against_the_runtime(name, opset, kind, case)
    ]
    assert {number for _, number in held} == set(range(len(cases)))
    assert len({opset for opset, _ in held}) >= max(len(older), 1)
    assert {option for case in cases for option in case.attributes} == set(row.options)


@pytest.mark.parametrize(
    ("name", "opset", "kind", "case", "cause"),
    [
        ("Div", 17, "int64", use("x", [3]), "values of the type int64"),
        ("ReduceMean", 17, "int32", use(), "values of the type int32"),
        ("Mul", 17, "int32", use("x", [2**30]), "could overflow int32"),
        ("Cast", 17, "float32", use(to=3), "result of the type int8"),
        ("ArgMax", 17, "float32", use(axis=1, select_last_index=1), "select_last_index = 1"),
        ("Elu", 17, "float32", use(alpha=2.0), "alpha = 2.0"),
        ("ReduceSum", 17, "float32", use(noop_with_empty_axes=1), "noop_with_empty_axes"),
        ("RNN", 17, "float32", cell(1, clip=1.0)[0], "clip = 1.0"),
        ("RNN", 17, "float32", cell(1, direction="reverse")[0], "direction = 'reverse'"),
        ("Pad", 19, "float32", use("x", ints(0, -1, 0, 0)), "negative padding"),
        ("Pad", 19, "float32", use("x", ints(0, 3, 0, 0), mode="reflect"), "too wide"),
        ("Pad", 19, "float32", use("x", ints(0, 4, 0, 0), mode="wrap"), "too wide"),
        ("Pad", 19, "float32", use("x", ints(0, 2**40, 0, 0)), "number of values"),
        ("Conv", 17, "float32", on_a_line(2, auto_pad="SAME_UPPER", dilations=[2]), "dilations"),
        ("Conv", 17, "float32", on_a_line(1, auto_pad="SAME_LOWER", strides=[3]), "cells over"),
        ("Conv", 17, "float32", on_a_line(2, auto_pad="VALID", pads=[1, 1]), "both"),
        ("Conv", 17, "float32", on_a_line(2, kernel_shape=[3]), "kernel_shape"),
        ("Conv", 17, "float32", on_a_line(7), "larger than its grid"),
        ("Relu", 6, "float32", use(), "opset 6"),
        ("Relu", 27, "float32", use(), "opset 27"),
        ("Gelu", 19, "float32", use(), "Gelu"),
    ],
)
def test_all_else_is_refused_by_name(name, opset, kind, case, cause):
    model, takes_tokens = built(name, opset, kind, case)
    with pytest.raises(BadInput, match=cause):
        from_onnx(model, ModelOptions(domain=TOKENS if takes_tokens else None))


def as_a_model_of_one_row(case, opset):
    """The first operand of one of ONNX's own cases is the input, and the others are stored."""
    (node,), (first, *others) = case.model.graph.node, case.data_sets[0][0]
    b = Builder(opset, first.dtype.name, False)
    names = iter(
        [b.node("Reshape", "input", b.constant(ints(*first.shape))), *map(b.constant, others)]
    )
    own = onnx.NodeProto()
    own.CopyFrom(node)
    own.input[:] = [name and next(names) for name in node.input]
    b.nodes.append(own)
    flat = b.node(
        "Reshape", b.node("Cast", next(filter(None, own.output)), to=11), b.constant(ints(1, -1))
    )
    model = b.model([flat], 1)
    model.graph.input[0].type.tensor_type.shape.dim[1].dim_value = first.size
    return model, first.reshape(1, -1)


def test_the_cases_that_onnx_ships_agree_at_every_opset_or_are_refused():
    from onnx.backend.test.case.node import collect_testcases

    agreed = set()
    for case in collect_testcases(None):
        nodes, operands = case.model.graph.node, case.data_sets[0][0]
        if len(nodes) > 1 or nodes[0].op_type not in OPERATIONS or not operands:
            continue
        if not all(isinstance(each, np.ndarray | np.generic) for each in operands):
            continue
        if operands[0].dtype.name not in ("float32", "float64") or not 0 < operands[0].size < 500:
            continue
        for opset in versions(nodes[0].op_type):
            model, x = as_a_model_of_one_row(case, opset)
            try:
                theirs = session_or_none(model).run(None, {"input": x})[0]
            except Exception:
                continue
            try:
                reading = from_onnx(model, ModelOptions())
            except BadInput:
                continue
            if np.isfinite(x).all() and not reading.takes_indices:
                assert agrees(reading, x.astype(float), [theirs]), (case.name, opset)
                agreed.add((case.name, opset))
    assert len(agreed) > 500
