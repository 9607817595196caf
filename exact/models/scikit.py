"""scikit-learn's perceptrons, which store a column for each unit."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models import live
from cubecut.exact.models.arrays import doubles, number_format_of, require_modest, well_formed
from cubecut.exact.models.graphs import blocks, tensors
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.passes import traced
from cubecut.exact.models.graphs.tensors import Tensor
from cubecut.exact.models.reading import Reading
from cubecut.exact.networks.activations import spelled_by
from cubecut.runtime.errors import BadInput, naming, require_choice

_CENTRES = {
    "StandardScaler": ("with_mean", "mean_"),
    "RobustScaler": ("with_centering", "center_"),
    "MaxAbsScaler": ("with_mean", "mean_"),
}


def from_estimator(model: Any) -> Reading:
    """A perceptron, or a pipeline of scalers that ends in one."""
    *scalers, (_, last) = getattr(model, "steps", [("", model)])
    if not hasattr(last, "coefs_"):
        raise BadInput("the pipeline must end in a fitted MLPClassifier or MLPRegressor")
    require_modest(last.coefs_)
    names = tuple(map(str, getattr(model, "feature_names_in_", ())))
    is_classifier = hasattr(last, "classes_")
    found = traced(partial(_forward_pass, scalers, last), len(last.coefs_[0]))
    number_format = found.reading.number_format

    def forward(X: Floats) -> list[Any]:
        import pandas

        methods = [model.predict, model.predict_proba] if is_classifier else [model.predict]
        rows = X.astype(number_format)
        with warnings.catch_warnings(action="ignore"):
            return [
                ask(pandas.DataFrame(rows, columns=names) if names else rows) for ask in methods
            ]

    reading = live.with_model(found, forward)
    network = reading.network if is_classifier else replace(reading.network, readout="value")
    parts = model, last, *(scaler for _, scaler in scalers if hasattr(scaler, "transform"))
    unread = None if all(map(_is_as_shipped, parts)) else "the model's own code"
    return replace(reading, network=network, input_names=names, unread=unread)


def _is_as_shipped(part: Any) -> bool:
    has_own_method = any(callable(getattr(type(part), name, None)) for name in vars(part))
    return type(part).__module__.startswith("sklearn.") and not has_own_method


def _forward_pass(scalers: list[tuple[str, Any]], perceptron: Any, graph: Graph) -> list[Any]:
    """What `predict` gives, and for a classifier `predict_proba` too."""
    graph.formats.add(number_format_of(perceptron.coefs_) or "float64")
    x = tensors.inputs_of(graph, (1, graph.n))
    for name, scaler in scalers:
        with naming(f"the pipeline's {type(scaler).__name__} ({name})"), well_formed("it"):
            x = _scaled(x, scaler)
    for number, (W, b) in enumerate(zip(perceptron.coefs_, perceptron.intercepts_, strict=True)):
        x = tensors.activation(x, _our_name(perceptron.activation)) if number else x
        x = blocks.dense(x, doubles(W, "coefs_").T, doubles(b, "intercepts_"))
    if perceptron.out_activation_ == "identity":
        return [x]
    if perceptron.out_activation_ == "softmax":
        scores = tensors.softmax(x, -1)
    elif perceptron.out_activation_ == "logistic":
        scores = tensors.activation(x, "sigmoid")
        if scores.shape[-1] > 1:  # each output is a label of its own
            return [blocks.compared("gt", scores, np.array(0.5)), scores]
        scores = tensors.rearranged([blocks.negated(scores), scores], lambda *both: np.hstack(both))
    else:
        raise BadInput(f"its output passes through {perceptron.out_activation_}, which is not read")
    labels = tuple(np.asarray(perceptron.classes_).tolist())
    return [tensors.ClassScores(scores, decision="largest", labels=labels), scores]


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


def _our_name(theirs: str) -> str:
    names = spelled_by("scikit")
    require_choice("the activation", theirs, names)
    return names[theirs]
