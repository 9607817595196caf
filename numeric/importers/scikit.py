"""scikit-learn's perceptrons, which store a column for each unit."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import Floats, meaning_of
from cubecut.exact.networks.layered import LayeredNetwork
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers import live
from cubecut.numeric.importers.arrays import doubles, require_modest, well_formed
from cubecut.numeric.importers.graphs import blocks, tensors
from cubecut.numeric.importers.graphs.graph import Graph
from cubecut.numeric.importers.graphs.tensors import Tensor
from cubecut.runtime.errors import BadInput, brief, naming

_READOUTS = {"sigmoid": "logit", "softmax": "class", "linear": "value"}
_CENTRES = {
    "StandardScaler": ("with_mean", "mean_"),
    "RobustScaler": ("with_centering", "center_"),
    "MaxAbsScaler": ("with_mean", "mean_"),
}
_CLEAR_MARGIN = 1e-3


def from_estimator(model: Any) -> Reading:
    """A perceptron, or a pipeline of scalers that ends in one."""
    *scalers, (_, last) = getattr(model, "steps", [("", model)])
    if not hasattr(last, "coefs_"):
        raise BadInput("the pipeline must end in a fitted MLPClassifier or MLPRegressor")
    ending = _our_name(last.out_activation_)
    if ending not in _READOUTS:
        raise BadInput(f"the model's output passes through {brief(ending)}, which is not read")
    network = replace(_network_of(scalers, last), readout=_READOUTS[ending])
    has_classes = ending == "softmax" or (ending == "sigmoid" and network.outputs == 1)
    classes = tuple(np.asarray(last.classes_).tolist()) if has_classes else ()
    if has_classes and len(classes) != max(network.outputs, 2):
        raise BadInput(f"the classifier's classes, {brief(classes)}, do not fit its outputs")
    names = tuple(map(str, getattr(model, "feature_names_in_", ())))
    reading = Reading(network, input_names=names, classes=classes, ending=ending)
    predict = _asking(model.predict if ending == "linear" else model.predict_proba, names)

    def forward(X: Floats) -> Floats:
        outputs = doubles(predict(X), "the model's output")
        return outputs[..., -network.outputs :] if len(classes) == 2 else outputs

    X = live.probes(reading)
    live.require_same(reading, X, live.run(forward, X), "float64")
    if ending != "linear":
        _require_same_answers(model, reading)
    return live.with_model(reading, forward, "float64")


def _network_of(scalers: list[tuple[str, Any]], perceptron: Any) -> LayeredNetwork:
    require_modest(perceptron.coefs_)
    graph = Graph(len(perceptron.coefs_[0]))
    x = tensors.inputs_of(graph, (1, graph.n))
    for name, scaler in scalers:
        with naming(f"the pipeline's {type(scaler).__name__} ({name})"), well_formed("it"):
            x = _scaled(x, scaler)
    for number, (W, b) in enumerate(zip(perceptron.coefs_, perceptron.intercepts_, strict=True)):
        x = tensors.activation(x, _our_name(perceptron.activation)) if number else x
        x = blocks.dense(x, doubles(W, "coefs_").T, doubles(b, "intercepts_"))
    return graph.finish([tensors.output_of(x, 1)]).network


def _scaled(x: Tensor, scaler: Any) -> Tensor:
    if scaler is None or scaler == "passthrough":
        return x
    kind = type(scaler).__name__ if type(scaler).__module__.startswith("sklearn.") else None
    if kind not in (*_CENTRES, "MinMaxScaler") or getattr(scaler, "clip", False):
        raise BadInput("this step is not read; a scaler without clipping is")
    if kind == "MinMaxScaler":
        return blocks.scaled(x, doubles(scaler.scale_, "scale_"), doubles(scaler.min_, "min_"))
    option, centre = _CENTRES[kind]
    if getattr(scaler, option, False):
        x = tensors.subtract(x, doubles(getattr(scaler, centre), centre))
    return x if scaler.scale_ is None else tensors.divide(x, doubles(scaler.scale_, "scale_"))


def _asking(method: Any, names: tuple[str, ...]) -> live.Forward:
    import pandas

    def ask(X: Floats) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return np.asarray(method(pandas.DataFrame(X, columns=names) if names else X.copy()))

    return ask


def _require_same_answers(model: Any, reading: Reading) -> None:
    """A subclass may keep the probabilities, and decide by a rule of its own."""
    X = live.probes(reading)
    logits = reading.network(X)
    if reading.network.readout == "class":
        ours, margins = logits.argmax(1), np.diff(np.sort(logits))[:, -1]
    else:
        ours, margins = (logits > 0).astype(int), abs(logits).min(1)
    ours = np.array(reading.classes, object)[ours] if reading.classes else ours
    theirs = live.run(_asking(model.predict, reading.input_names), X)
    if theirs.size != ours.size:
        raise BadInput(f"the model's predict gives shape {theirs.shape} for {len(X)} rows")
    differs = (theirs.reshape(ours.shape) != ours).reshape(len(X), -1).any(1)
    for row in np.flatnonzero(differs & (margins > _CLEAR_MARGIN))[:1]:
        raise BadInput(
            f"the model's predict does not follow its probabilities at {live.place(X[row])}"
        )


def _our_name(theirs: str) -> str:
    meaning = meaning_of("scikit", theirs)
    return meaning.activation if meaning else theirs
