"""ONNX's operations on values that are computed from the inputs."""

from functools import reduce
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import meaning_of
from cubecut.numeric.importers.graphs import blocks
from cubecut.numeric.importers.graphs import tensors as t
from cubecut.numeric.importers.graphs.tensors import Indices, Operand, Tensor
from cubecut.runtime.errors import BadInput

FORMATS, WHOLE = {1: "float32", 11: "float64", 10: "float16", 16: "bfloat16"}, (6, 7)
"""By ONNX's numbers for the types."""
Options = dict[str, Any]
_ARITHMETIC = {"Add": t.add, "Sum": t.add, "Sub": t.subtract, "Mul": t.multiply, "Div": t.divide}
_ARITHMETIC |= {"MatMul": t.matmul, "Max": blocks.maximum}
_RELATIONS = {"Greater": "gt", "Less": "lt", "GreaterOrEqual": "ge", "LessOrEqual": "le"}
_EPSILON = float(np.float32(1e-5))


def applied(kind: str, args: list[Any], options: Options, number_format: str) -> list[Any]:
    """Its results. An operand that is left out is None."""
    args = [each.astype(float) if _is_floats(each) else each for each in args]
    x, *others = args + [None] * 7
    if kind == "Shape":
        return [np.array(x.shape[options.get("start", 0) : options.get("end")], np.int64)]
    if kind == "IsNaN":
        return [np.zeros(x.shape, bool)]
    if kind == "Dropout" and (others[1] is None or not t.constant(others[1]).any()):
        return [x]
    if kind in ("Cast", "CastLike"):
        return [_cast(x, options.get("to"), number_format)]
    if kind in ("RNN", "GRU", "LSTM"):
        return _unrolled(kind, t.computed(x), others, options)
    if kind in _ARITHMETIC and not (kind == "Div" and isinstance(x, Indices)):
        return [reduce(_ARITHMETIC[kind], args)]
    if kind in _RELATIONS:
        return [blocks.compared(_RELATIONS[kind], x, others[0])]
    if kind == "Where":
        return [blocks.chosen(t.computed(x), others[0], others[1])]
    if kind == "Gemm":
        return [_gemm(x, others[0], others[1], options)]
    if kind == "Gather" and isinstance(others[0], Indices):
        return [t.looked_up(t.constant(x), others[0], options.get("axis", 0))]
    if (
        kind == "OneHot"
        and isinstance(x, Indices)
        and options.get("axis", -1) in (-1, len(x.shape))
    ):
        is_on = np.eye(int(t.constant(others[0]).item()), dtype=int)
        return [t.looked_up(t.constant(others[1])[is_on], x)]
    stored = [None if each is None else t.constant(each) for each in others]
    return [_on_one_tensor(kind, t.computed(x), stored, options)]


def _is_floats(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind not in "iubOUS"


def _cast(x: Any, to: int | None, number_format: str) -> Any:
    if isinstance(x, Indices) and to in WHOLE:
        return x
    if to in WHOLE:
        return t.as_indices(t.computed(x))
    if FORMATS.get(to or 0) not in ("float32", "float64", number_format):
        raise BadInput("only a cast to floats that are as wide as the model's is read")
    return t.computed(x) if isinstance(x, Indices) else x


def _gemm(x: Operand, y: Operand, bias: Any, options: Options) -> Tensor:
    def turned(operand: Operand, key: str) -> Operand:
        if not options.get(key):
            return operand
        return (
            operand.T
            if isinstance(operand, np.ndarray)
            else t.computed(operand).arranged(np.transpose)
        )

    found = t.times(t.matmul(turned(x, "transA"), turned(y, "transB")), options.get("alpha", 1))
    return (
        t.computed(found) if bias is None else t.add(found, t.times(bias, options.get("beta", 1)))
    )


def _on_one_tensor(kind: str, x: Tensor, stored: list[Any], options: Options) -> Any:
    if meaning := meaning_of("onnx", kind):
        for key, default in meaning.options.items():
            if np.float32(options.get(key, default)) != np.float32(default):
                raise BadInput(f"it is read only with {key} = {default:g}")
        return t.activation(x, meaning.activation)
    slopes = {"LeakyRelu": options.get("alpha", np.float32(0.01)), "PRelu": stored[0], "Abs": -1}
    if kind in slopes and np.size(slopes[kind]) == 1:
        return t.activation(x, "leaky_relu", np.array(slopes[kind], float).item())
    if kind == "Gelu":
        return t.activation(x, "gelu_tanh" if options.get("approximate") == b"tanh" else "gelu")
    if kind == "Clip":
        low, high = (
            options.get(key, given) for key, given in zip(("min", "max"), stored, strict=False)
        )
        if low is None or (high is not None and high < np.finfo(np.float32).max):
            raise BadInput("it is read only with a lower end, and no upper one")
        return blocks.maximum(x, np.array(low))
    if kind in ("Neg", "Not"):
        return t.subtract(np.array(int(kind == "Not")), x)
    if kind in ("Pow", "Sqrt"):
        return blocks.power(x, stored[0] if kind == "Pow" else np.array(0.5))
    if kind == "Reciprocal":
        return t.divide(np.array(1), x)
    if kind == "Softmax":
        return t.softmax(x, options.get("axis", -1))
    if kind == "LogSoftmax":
        return t.choice(x, "log_softmax", options.get("axis", -1))
    axes = options.get("axes", None if stored[0] is None else stored[0].tolist())
    if kind in ("ReduceSum", "ReduceMean") and axes:
        reduction = t.total if kind == "ReduceSum" else t.mean
        return reduction(x, axes, keeps_axes=bool(options.get("keepdims", 1)))
    epsilon = options.get("epsilon", _EPSILON)
    if kind in ("LayerNormalization", "RMSNormalization"):
        norm = blocks.layer_norm if kind == "LayerNormalization" else blocks.rms_norm
        axes = range(options.get("axis", -1) % len(x.shape), len(x.shape))
        return blocks.scaled(norm(x, axes, epsilon), stored[0], stored[1])
    if kind == "BatchNormalization" and not options.get("training_mode"):
        gain, bias, mean, variance = stored[:4]
        return blocks.batch_norm(x, mean, variance, epsilon, gain, bias)
    if kind == "Scaler":
        return t.multiply(t.subtract(x, np.array(options["offset"])), np.array(options["scale"]))
    raise BadInput("this operation is not read")


def _unrolled(kind: str, x: Tensor, others: list[Any], options: Options) -> list[Any]:
    """All states of a recurrent cell, the last, and the last memory of an LSTM."""
    W, R, B, lengths, first_state, first_memory, peepholes = others[:7]
    names = [name.decode() for name in options.get("activations", [])]
    is_usual = names in (
        [],
        {"GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}.get(kind),
    )
    has_others = any(map(options.get, ("clip", "layout", "input_forget"))) or peepholes is not None
    if has_others or lengths is not None or options.get("direction", b"forward") != b"forward":
        raise BadInput("only a plain cell that runs forwards over the whole sequence is read")
    if not is_usual and (kind, names) not in (("RNN", ["Tanh"]), ("RNN", ["Relu"])):
        raise BadInput(f"its activations, {names}, are not read")
    W, R = t.constant(W)[0], t.constant(R)[0]
    width = R.shape[1]
    b_input, b_state = np.split(np.zeros(2 * len(W)) if B is None else t.constant(B)[0], 2)
    state, memory = (_first(each, (x.shape[1], width)) for each in (first_state, first_memory))
    states = []
    for position in range(x.shape[0]):
        given = x.arranged(lambda places, position=position: places[position])  # type: ignore[misc]

        def part(gate: int, of_state: Any, given: Tensor = given) -> tuple[Tensor, Any]:
            rows = slice(gate * width, (gate + 1) * width)
            return blocks.dense(given, W[rows], b_input[rows]), _dense(
                of_state, R[rows], b_state[rows]
            )

        def gate(number: int, name: str = "sigmoid", state: Any = state) -> Tensor:
            return t.activation(t.add(*part(number, state)), name)

        if kind == "RNN":
            state = gate(0, names[0].lower() if names else "tanh")
        elif kind == "LSTM":
            memory = t.add(t.multiply(gate(2), memory), t.multiply(gate(0), gate(3, "tanh")))
            state = t.multiply(gate(1), t.activation(memory, "tanh"))
        else:
            if options.get("linear_before_reset"):
                new, old = part(2, state)
                old = t.multiply(gate(1), old)
            else:
                new, old = part(2, t.multiply(gate(1), state))
            state = blocks.chosen(gate(0), state, t.activation(t.add(new, old), "tanh"))
        states.append(state)
    every = t.rearranged(states, lambda *places: np.stack(places)[:, None])
    lasts = [state, memory] if kind == "LSTM" else [state]
    return [every, *(last.arranged(lambda places: places[None]) for last in lasts)]


def _first(given: Any, shape: tuple[int, int]) -> Any:
    if given is None:
        return np.zeros(shape)
    return given[0] if isinstance(given, np.ndarray) else t.computed(given).arranged(lambda p: p[0])


def _dense(x: Any, W: Any, b: Any) -> Any:
    if isinstance(x, np.ndarray):
        return t.exactly(x) @ t.exactly(W.T) + t.exactly(b) if x.any() else b
    return blocks.dense(x, W, b)
