"""Each row of the table of PyTorch's operations, alone, against PyTorch."""

import operator
from operator import attrgetter

import numpy as np
import pytest
import torch
from operands import TABLES, TOKENS, agrees, inputs_for
from torch import fx, nn
from torch.utils._pytree import tree_map

from cubecut import numeric
from cubecut.exact.models.graphs import tensors
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.passes import finished
from cubecut.exact.models.pytorch import program as aten
from cubecut.exact.models.pytorch.table import OPERATIONS
from cubecut.exact.notation.domains import variables_of
from cubecut.runtime import BadInput

pytestmark = pytest.mark.filterwarnings("ignore")
torch.set_num_threads(1)
RANDOM = np.random.default_rng(0)
KINDS = ("float32", "float64", "float16", "bfloat16", "int64", "int32", "bool")


def use(*args, shape=(2, 3), is_positive=False, **options):
    """An argument is "x" or "y" for the halves of the input, "c" for a condition on it, "i" for its
    tokens, an array for numbers of the type under test, or else itself."""
    return args or ("x",), options, shape, is_positive


def weights(*shape):
    return RANDOM.integers(-8, 9, shape) / 4


def ints(*numbers):
    return torch.tensor(numbers)


def convolving(kernels, shape, bias=None, stride=(1,), padding=(0,), dilation=(1,), groups=1):
    steps = {"stride": stride, "padding": padding, "dilation": dilation}
    upright = {"transposed": False, "output_padding": [0]}
    return use("x", weights(*kernels), bias, shape=shape, **steps, **upright, groups=groups)


ROW = np.array([2, -1, 3])
OF_TWO = [use("x", "y"), use("x", "x"), use("x", ROW), use(ROW, "x")]
WITH_A_NUMBER = [use("x", 0), use("x", 0.5), use("x", -7)]
REDUCTIONS = [use("x", dim=[0]), use("x", dim=[-1], keepdim=True), use("x", dim=[])]
POOLS = [
    use("x", kernel_size=[2], shape=(1, 1, 2, 3)),
    use("x", kernel_size=[1, 2], stride=[1], padding=[0], shape=(1, 1, 2, 3)),
    use("x", kernel_size=[3, 1], stride=[2, 1], shape=(1, 1, 6, 1)),
]
USES = {
    **{
        name: OF_TWO
        for name in OPERATIONS
        if name.endswith(("Tensor", "and.default", "or.default"))
    },
    **{name: WITH_A_NUMBER for name in OPERATIONS if name.endswith(".Scalar")},
    **{f"{name}.Tensor": [*OF_TWO, use("x", "y", alpha=-3)] for name in ("add", "sub")},
    **{f"{name}.Scalar": [*WITH_A_NUMBER, use("x", 2, alpha=3)] for name in ("add", "sub")},
    **{f"{name}.default": [use(is_positive=True)] for name in ("sqrt", "rsqrt", "reciprocal")},
    **dict.fromkeys(["mean.dim", "sum.dim_IntList"], REDUCTIONS),
    "div.Tensor": [use("x", ROW), use("x", 3)],
    "div.Scalar": [use("x", -3)],
    "_log_softmax.default": [use("x", dim=-1, half_to_float=False, shape=(1, 6))],
    "_native_batch_norm_legit_no_training.default": [
        use("x", ROW, ROW, ROW, abs(ROW), momentum=0.1, eps=0.25),
        use("x", None, None, ROW, abs(ROW), momentum=0.1, eps=1e-5, shape=(1, 3, 2)),
    ],
    "_softmax.default": [use("x", dim=dim, half_to_float=False) for dim in (0, -1)],
    "_to_copy.default": [
        *(use("x", dtype=kind) for kind in (torch.float32, torch.bool, torch.float64)),
        use("x", layout=torch.strided, device="cpu", pin_memory=False, non_blocking=True),
        use("x", memory_format=torch.contiguous_format),
    ],
    "addmm.default": [
        use("y", weights(2, 2), "x"),
        use(ROW, "x", weights(3, 3), alpha=2, beta=-0.5),
    ],
    "argmax.default": [use("x", dim=1, keepdim=keeps, shape=(1, 6)) for keeps in (False, True)],
    "avg_pool2d.default": [*POOLS, use("x", [1, 3], count_include_pad=False, shape=(1, 2, 1, 3))],
    "bmm.default": [
        use("x", weights(2, 1, 2) * 4, shape=(2, 3, 1)),
        use("x", "y", shape=(6, 1, 1)),
    ],
    "cat.default": [use(["x", "y"], dim=1), use([weights(1, 3) * 4, "x", "x"])],
    "clamp.default": [use("x", 0), use("x", -1), use("x", 0.5)],
    "clone.default": [use(), use("x", memory_format=torch.contiguous_format)],
    "constant_pad_nd.default": [use("x", pad=[2, 0]), use("x", pad=[0, 1, 2, 1], value=-1.5)],
    "convolution.default": [
        convolving((3, 2, 2), (1, 2, 3), ROW),
        convolving((2, 1, 3), (2, 1, 3), padding=[3], stride=[2]),
        convolving((4, 1, 2), (1, 2, 3), padding=[1], dilation=[2], groups=2),
        convolving((3, 1, 2, 3), (1, 1, 2, 3), ROW, padding=[1]),
        convolving((2, 1, 2, 2), (1, 1, 3, 2), stride=[2, 1], padding=[1, 2], dilation=[1, 3]),
        convolving((3, 1, 2, 1), (1, 3, 2, 1), groups=3),
    ],
    "copy.default": [use("x", "y"), use("x", ROW), use(weights(2, 2, 3), "x")],
    "diagonal.default": [use(), use("x", offset=-1, dim1=1, dim2=0)],
    "embedding.default": [
        use(torch.tensor(weights(9, 2)), "i"),
        use(torch.tensor(weights(9, 2)), "i", padding_idx=1, scale_grad_by_freq=True, sparse=True),
    ],
    "expand.default": [use("x", size=[2, -1, 3])],
    "flip.default": [use("x", dims=[0, 1])],
    "gather.default": [use("x", dim=1, index=ints([2, 0], [1, 1]))],
    "gelu.default": [use(), use("x", approximate="tanh")],
    "heaviside.default": [use("x", np.zeros(1))],
    "index.Tensor": [
        use("x", [None, ints(2, -1, 0)]),
        use("x", [ints(True, False)]),
        use(weights(2, 9), [None, "i"]),
    ],
    "index_put.default": [
        use("x", [None, ints(1)], ROW[:1]),
        use(weights(3, 3), [ints(2, 0)], "x"),
    ],
    "index_select.default": [
        use("x", dim=1, index=ints(2, 2)),
        use(weights(2, 9), 1, "i", shape=(6,)),
    ],
    "leaky_relu.default": [use(), use("x", negative_slope=-1.5)],
    "max_pool2d_with_indices.default": [*POOLS, use("x", [2, 3], dilation=[1], shape=(1, 1, 2, 3))],
    "maximum.default": OF_TWO,
    "mm.default": [use("x", weights(3, 2) * 4), use(weights(2, 2) * 4, "x")],
    "native_layer_norm.default": [
        use("x", normalized_shape=[3], weight=ROW, bias=ROW, eps=0.5),
        use("x", normalized_shape=[2, 3], weight=None, bias=None, eps=1e-2),
    ],
    "one_hot.default": [use("i", num_classes=10)],
    "pad.default": [
        use("x", pad=[1, 2]),
        use("x", pad=[0, 1, 2, 0], mode="constant", value=0.5),
        use("x", pad=[3, 3, 2, 2], mode="circular", shape=(1, 1, 2, 3)),
        *(
            use("x", pad=pad, mode=mode, shape=shape)
            for mode in ("circular", "reflect", "replicate")
            for pad, shape in [([2, 1], (1, 2, 3)), ([1, 2, 0, 1], (1, 1, 2, 3))]
        ),
    ],
    "permute.default": [use("x", dims=[2, 0, 1], shape=(2, 1, 3))],
    "pow.Tensor_Scalar": [
        *(use("x", exponent) for exponent in (1, 2, 3)),
        *(use("x", exponent, is_positive=True) for exponent in (0.5, -0.5)),
    ],
    "prelu.default": [use("x", np.array([0.25]))],
    "repeat.default": [use("x", repeats=[2, 1, 2])],
    "rms_norm.default": [use("x", normalized_shape=[3]), use("x", [3], ROW, eps=0.5)],
    "scaled_dot_product_attention.default": [
        use("x", "y", "x"),
        use("x", "y", weights(2, 3), is_causal=True, scale=0.25),
        use("x", "x", "y", ints([True, False], [True, True])),
        use(weights(2, 3), "x", "y", weights(2, 2)),
    ],
    "select.int": [use("x", dim=1, index=-1)],
    "select_scatter.default": [use("x", ROW, dim=0, index=1)],
    "slice.Tensor": [use("x", dim=1, start=-3, end=9, step=2)],
    "slice_scatter.default": [use(weights(4, 3) * 4, "x", dim=0, start=1, end=4, step=2)],
    "split_with_sizes.default": [use("x", split_sizes=[1, 2], dim=1)],
    "squeeze.dims": [use("x", dim=[0, 1], shape=(1, 6, 1))],
    "unsqueeze.default": [use("x", dim=-2)],
    "var.correction": [*REDUCTIONS, use("x", dim=[1], correction=0)],
    "view.default": [use("x", size=[3, -1])],
    "where.self": [use("c", "x", "y"), use("c", ROW, "x"), use(ints(True, False, True), "x", ROW)],
}
LAST, ROW_MAJOR = ("argmax.default", "_log_softmax.default"), torch.contiguous_format


def result_of(name, kind, case, row, apply):
    """From one row of 12 numbers or tokens to one row of results. `apply` does each operation."""
    args, options, shape, _ = case

    def operand(given):
        if isinstance(given, np.ndarray):
            return torch.tensor(given).to(getattr(torch, kind))
        if not isinstance(given, str) or given not in ("x", "y", "c", "i"):
            return given
        first = 6 if given in "yc" else 0
        half = apply("view.default", apply("slice.Tensor", row, 1, first, first + 6), shape)
        if given in "ci":
            return half if given == "i" else apply("gt.Scalar", half, 1)
        if name == "reciprocal.default":  # which is read only of a root
            return apply("sqrt.default", half)
        return apply("index.Tensor", torch.tensor(TABLES[kind]), [half]) if kind in TABLES else half

    found = apply(name, *tree_map(operand, args), **tree_map(operand, options))
    if name in LAST:
        return found
    if "split" in name or "native" in name or "indices" in name:
        found = apply(operator.getitem, found, 1 if "split" in name else 0)
    found = apply("_to_copy.default", found, dtype=torch.float64, memory_format=ROW_MAJOR)
    first = apply("_to_copy.default", apply("slice.Tensor", row, 1, 0, 1), dtype=torch.float64)
    parts = [apply("view.default", found, [1, -1]), apply("mul.Tensor", first, 0)]
    return apply("cat.default", parts, 1)


def operation_of(name):
    return attrgetter(name)(torch.ops.aten) if isinstance(name, str) else name


def in_pytorch(name, *args, **options):
    return operation_of(name)(*args, **options)


def reading_of(name, kind, case):
    """Node by node, as from an exported program. Exporting would take a hundred times as long."""
    takes_tokens = kind in TABLES
    X, given = inputs_for(takes_tokens, kind, case[3], is_small="attention" in name)
    given = torch.tensor(given).to(torch.int64 if takes_tokens else getattr(torch, kind))
    try:
        theirs = [result_of(name, kind, case, row[None], in_pytorch).double() for row in given]
    except (RuntimeError, IndexError):
        return None  # PyTorch does not take it for this type
    graph, nodes = Graph(X.shape[1], variables_of(TOKENS) * takes_tokens), fx.Graph()
    first = nodes.placeholder("row")
    first.meta["val"] = given[:1]
    values = {first: (tensors.indices_of if takes_tokens else tensors.inputs_of)(graph, (1, 12))}

    def stored(argument):
        if not torch.is_tensor(argument):
            return argument
        node = nodes.placeholder("stored")
        values[node] = node.meta["val"] = argument
        return node

    def as_read(name, *args, **options):
        node = nodes.call_function(operation_of(name), *tree_map(stored, (args, options)))
        args, options = fx.node.map_arg((node.args, node.kwargs), lambda each: each.meta["val"])
        node.meta["val"] = node.target(*args, **options)
        operands = fx.node.map_arg((node.args, node.kwargs), values.get)
        values[node] = aten.value_of(graph, node, *operands)
        return node

    output = values[result_of(name, kind, case, first, as_read)]
    return finished(graph, [output]).reading, X, torch.vstack(theirs).numpy()


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_row_agrees_with_pytorch(name):
    row, cases, held = OPERATIONS[name], USES.get(name, [use()]), set()
    for kind in (kind for kind in KINDS if kind in row.types):
        for number, case in enumerate(cases):
            try:
                found = reading_of(name, kind, case)
            except BadInput as error:
                assert kind == "bool" and "result of the type" in str(error), (kind, case)
                continue
            if found:
                assert agrees(*found), (kind, case)
                held.add(number)
    assert held == set(range(len(cases)))
    assert {option for case in cases for option in case[1]} >= set(row.options)


class Net(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function, self.a = function, nn.Linear(3, 3)

    def forward(self, x):
        return self.function(self.a(x))


def truncated(z):
    whole = torch.zeros_like(z, dtype=torch.long)
    whole[:, :] = z
    return whole.float()


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda z: ((z > 0) + (z > 1)).float(), "result of the type bool"),
        (lambda z: torch.div(z, 2, rounding_mode="floor"), "div.Tensor_mode"),
        (lambda z: ((z > 0).long() * 3 // 2).float(), "div.Tensor_mode|floor_divide"),
        (lambda z: (~(z > 0).long()).float(), "values of the type int64"),
        (lambda z: ((z > 0).int() * 2**30 * 4).float(), "overflow int32"),
        (lambda z: (z > 0).to(torch.uint8).float(), "result of the type uint8"),
        (lambda z: z.long().float(), "only the inputs themselves"),
        (truncated, "float32 values into int64|only the inputs themselves"),
        (lambda z: z.view(torch.int32).float(), "view.dtype"),
        (lambda z: nn.functional.softplus(z, beta=2), "beta = 2"),
        (lambda z: nn.functional.elu(z, alpha=2), "alpha = 2"),
        (lambda z: z.half().bfloat16().float(), "mixes float16 and bfloat16"),
        (lambda z: z + (z - 100).relu().sum(0), "depends on the other rows"),
        (lambda z: z + (z.flip(0) - 100).relu(), "depends on the other rows"),
        (lambda z: nn.functional.pad(z, (1, -1)), "negative padding"),
        (lambda z: torch.conv_transpose1d(z[:, None], torch.ones(1, 1, 2))[:, 0], "transposed"),
        (lambda z: torch.conv3d(z.view(-1, 1, 1, 1, 3), torch.ones([1] * 5)), "two dimensions"),
        (lambda z: torch.conv1d(z[:, None], z[:1, None]), "must be a stored array"),
        (lambda z: torch.max_pool1d(z[:, None], 2, padding=1)[:, 0], "without padding"),
        (lambda z: torch.avg_pool1d(z[:, None], 2, ceil_mode=True)[:, 0], "ceil_mode = True"),
        (lambda z: z.argmax(1) + 1, "read only at the end"),
    ],
)
def test_all_else_is_refused_by_name(function, cause):
    with pytest.raises(BadInput, match=cause):
        numeric.as_network(Net(function))
