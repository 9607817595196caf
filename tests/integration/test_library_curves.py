"""What a claim about floating point assumes of a library, measured on PyTorch and ONNX Runtime."""

import io
from functools import cache, partial

import mpmath as mp
import numpy as np
import onnxruntime
import pytest
import torch
from onnx import TensorProto, helper
from onnxruntime.capi import onnxruntime_pybind11_state as failures
from torch.nn import functional as F

from cubecut.exact.network_proofs.floats import INACCURATE_CURVES
from cubecut.proofs.checker.networks.activations import LIBRARY_ROUNDINGS, WITH_STRIPS
from cubecut.proofs.checker.networks.composites import WITHOUT_STRIPS
from cubecut.proofs.checker.networks.rounding import FORMATS, LAST_FUNCTION

pytestmark = pytest.mark.filterwarnings("ignore")
ONNX_TYPES = {
    "float64": TensorProto.DOUBLE,
    "float32": TensorProto.FLOAT,
    "float16": TensorProto.FLOAT16,
}
NO_KERNEL = (failures.NotImplemented, failures.InvalidGraph, failures.Fail)
SELU = "1.0507009873554804934193349852946", "1.6732632423543772848170429916717"


def sigmoid(z):
    return 1 / (1 + mp.exp(-z))


def softplus(z):
    return max(z, 0) + mp.log1p(mp.exp(-abs(z)))


def elu(z, alpha=1):
    return z if z > 0 else alpha * mp.expm1(z)


def gelu_tanh(z):
    return z * sigmoid(2 * mp.sqrt(2 / mp.pi) * (z + mp.mpf("0.044715") * z**3))


# The true curve, PyTorch's, and ONNX's operator with its attributes.
CURVES = {
    "sigmoid": (sigmoid, torch.sigmoid, "Sigmoid", {}),
    "tanh": (mp.tanh, torch.tanh, "Tanh", {}),
    "gelu": (lambda z: z * mp.ncdf(max(min(z, 100), -100)), F.gelu, "Gelu", {}),
    "gelu_tanh": (gelu_tanh, partial(F.gelu, approximate="tanh"), "Gelu", {"approximate": "tanh"}),
    "silu": (lambda z: z * sigmoid(z), F.silu, "Swish", {}),
    "softplus": (softplus, F.softplus, "Softplus", {}),
    "mish": (lambda z: z * mp.tanh(softplus(z)), F.mish, "Mish", {}),
    "elu": (elu, F.elu, "Elu", {}),
    "selu": (lambda z: mp.mpf(SELU[0]) * elu(z, mp.mpf(SELU[1])), F.selu, "Selu", {}),
}
LAST_FUNCTIONS = {
    "sigmoid": (torch.sigmoid, "Sigmoid"),
    "tanh": (torch.tanh, "Tanh"),
    "softmax": (partial(F.softmax, dim=-1), "Softmax"),
    "log_softmax": (partial(F.log_softmax, dim=-1), "LogSoftmax"),
}


class Applying(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


@cache
def sums(name):
    """Of either sign: closely where the curves bend, and at every size that a claim allows."""
    random, top = np.random.default_rng(0), FORMATS[name].top
    sizes = 2.0 ** np.r_[random.uniform(-top - 8, top - 1, 300), random.uniform(-8, 10, 300)]
    z = np.r_[0, np.arange(1, 129), random.uniform(0, 25, 600), 20.001, 2.0 ** (top - 1), sizes]
    return torch.tensor(np.r_[z, -z]).to(getattr(torch, name))


def onnx_models(name, function, operator, attributes, x):
    """The operator alone, and what the exporter writes for it at older opsets."""
    ends = [[helper.make_tensor_value_info(end, ONNX_TYPES[name], x.shape)] for end in "xy"]
    graph = helper.make_graph([helper.make_node(operator, "x", "y", **attributes)], "one", *ends)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 24)], ir_version=10)
    yield model.SerializeToString()
    for opset in (13, 18):
        file = io.BytesIO()
        torch.onnx.export(Applying(function), (x,), file, opset_version=opset, dynamo=False)
        yield file.getvalue()


def results(name, function, operator, attributes, x):
    """In doubles. PyTorch has one kernel for whole vectors, and another for what is left over."""
    yield function(x).double().numpy()
    yield torch.stack([function(each) for each in x]).double().numpy()
    ran = 0
    for model in onnx_models(name, function, operator, attributes, x) if name in ONNX_TYPES else ():
        try:
            session = onnxruntime.InferenceSession(model)
        except NO_KERNEL:
            continue
        ran += 1
        yield session.run(None, {session.get_inputs()[0].name: x.numpy()})[0].astype(float)
    assert ran or name != "float32"


def worst_error(curve, name):
    """In unit roundoffs, of the bound that the checker has on the curve's values."""
    true, *versions = CURVES[curve]
    z = sums(name).double().numpy()
    bounds = np.ones(len(z)) if curve in ("sigmoid", "tanh") else 2 * abs(z) + 1
    worst = 0
    with mp.workprec(120):
        exact = [true(mp.mpf(each)) for each in z]
        for values in results(name, *versions, sums(name)):
            if not np.isfinite(values).all():
                return np.inf
            errors = [float(abs(mp.mpf(a) - b)) for a, b in zip(values, exact, strict=True)]
            worst = max(worst, (errors / bounds).max() * 2.0 ** FORMATS[name].digits)
    return worst


def test_every_curve_that_a_claim_can_have_is_measured():
    every = WITH_STRIPS | WITHOUT_STRIPS
    assert {key for key, each in every.items() if each.roundings == LIBRARY_ROUNDINGS} == {*CURVES}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("curve", CURVES)
def test_a_curve_is_as_accurate_as_a_claim_assumes_or_gets_none(curve, name):
    assert curve in INACCURATE_CURVES.get(name, ()) or worst_error(curve, name) <= LIBRARY_ROUNDINGS


@pytest.mark.parametrize("name", INACCURATE_CURVES)
def test_no_accurate_curve_is_denied_its_claim(name):
    assert all(worst_error(curve, name) > LIBRARY_ROUNDINGS for curve in INACCURATE_CURVES[name])


@pytest.mark.parametrize("name", FORMATS)
def test_a_square_and_a_leak_round_no_more_than_assumed(name):
    number_format, slope = FORMATS[name], float(np.float32(0.1))
    x = sums(name)[abs(sums(name)) < 2.0 ** (number_format.top // 2)]
    leaky = partial(F.leaky_relu, negative_slope=slope)
    for true, roundings, versions in [
        (lambda z: z * z, 1, (lambda z: z**2, "Pow", {})),
        (lambda z: max(z, z * slope), 3, (leaky, "LeakyRelu", {"alpha": slope})),
    ]:
        for values in results(name, *versions, x):
            with mp.workprec(120):
                for value, z in zip(values, x.double().tolist(), strict=True):
                    exact = true(mp.mpf(z))
                    allowed = abs(exact) * roundings * float(number_format.roundoff)
                    assert abs(value - exact) <= allowed + float(number_format.least)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("last", ["sigmoid", "tanh"])
def test_a_last_curve_keeps_the_side_of_a_clear_logit(last, name):
    clear = LAST_FUNCTION * float(FORMATS[name].roundoff)
    near = torch.linspace(clear, 4 * clear, 50, dtype=torch.float64).to(sums(name).dtype)
    x = torch.cat([sums(name)[abs(sums(name)) >= clear], near, -near])
    for values in results(name, *LAST_FUNCTIONS[last], {}, x):
        assert ((values > (0.5 if last == "sigmoid" else 0)) == (x > 0).numpy()).all()


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("last", ["softmax", "log_softmax"])
@pytest.mark.parametrize("classes", [2, 10, 8192])
def test_a_last_softmax_keeps_a_clear_lead(last, name, classes):
    """The last class leads, so that a tie would go to another."""
    clear = 2 * LAST_FUNCTION * float(FORMATS[name].roundoff)
    others = torch.tensor([0, 0.3, -1, 7, -20, 31, 1000, -4000]).to(sums(name).dtype)
    x = others[:, None].repeat(1, classes)
    x[:, -1] = torch.maximum(others + clear, torch.nextafter(others, others + 9000))
    for values in results(name, *LAST_FUNCTIONS[last], {}, x):
        assert (values.argmax(axis=1) == classes - 1).all()
