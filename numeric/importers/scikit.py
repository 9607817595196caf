"""scikit-learn's perceptrons, which store a column for each unit."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import Floats, meaning_of
from cubecut.exact.networks.layered import LayeredNetwork
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers import live
from cubecut.numeric.importers.arrays import doubles, require_modest
from cubecut.runtime.errors import BadInput, brief

_READOUTS = {"sigmoid": "logit", "softmax": "class", "linear": "value"}
_CLEAR_MARGIN = 1e-3


def from_estimator(model: Any) -> Reading:
    ending = _our_name(model.out_activation_)
    if ending not in _READOUTS:
        raise BadInput(f"the model's output passes through {brief(ending)}, which is not read")
    require_modest(model.coefs_)
    arrays = [
        (doubles(W, "coefs_").T, doubles(b, "intercepts_"))
        for W, b in zip(model.coefs_, model.intercepts_, strict=True)
    ]
    network = LayeredNetwork.chain(arrays, _our_name(model.activation))
    network = replace(network, readout=_READOUTS[ending])
    has_classes = ending == "softmax" or (ending == "sigmoid" and network.outputs == 1)
    classes = tuple(np.asarray(model.classes_).tolist()) if has_classes else ()
    if has_classes and len(classes) != max(network.outputs, 2):
        raise BadInput(f"the classifier's classes, {brief(classes)}, do not fit its outputs")
    names = tuple(map(str, getattr(model, "feature_names_in_", ())))
    reading = Reading(network, input_names=names, classes=classes, ending=ending)
    predict = model.predict if ending == "linear" else model.predict_proba
    theirs = doubles(_asked(predict, reading), "the model's output")
    if len(classes) == 2:
        theirs = theirs[..., -network.outputs :]
    live.require_same(reading, theirs, live.DOUBLE)
    if ending != "linear":
        _require_same_answers(model, reading)
    return reading


def _asked(method: Any, reading: Reading) -> Any:
    import pandas

    def ask(X: Floats) -> Any:
        names = reading.input_names
        with warnings.catch_warnings(action="ignore"):
            return np.asarray(method(pandas.DataFrame(X, columns=names) if names else X))

    return live.run(ask, reading.network.n)


def _require_same_answers(model: Any, reading: Reading) -> None:
    """A subclass may keep the probabilities, and decide by a rule of its own."""
    X = live.probes(reading.network.n)
    logits = reading.network(X)
    if reading.network.readout == "class":
        ours, margins = logits.argmax(1), np.diff(np.sort(logits))[:, -1]
    else:
        ours, margins = (logits > 0).astype(int), abs(logits).min(1)
    ours = np.array(reading.classes, object)[ours] if reading.classes else ours
    theirs = _asked(model.predict, reading)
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
