"""Rows of 12 inputs to try one operation on: zeros, ties, negatives, fractions, large values."""

import numpy as np
from scipy.special import expit, log_softmax, softmax

NUMBERS = np.array([0, 0, 0.5, 1, -1, 2, 3, -0.25, 0.375, -7, 30, -100, 1000])
TABLES = {
    "bool": np.array([0, 1, 1, 0, 1, 0, 0, 1, 0], bool),
    **{kind: np.array([0, 1, -1, 2, 3, -7, 0, 100, -1000], kind) for kind in ("int32", "int64")},
}
"""Truth values and whole numbers come from tokens, by way of these."""
TOKENS = ", ".join(f"t{i}:9" for i in range(12))
_TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2}
_ENDINGS = {
    "linear": np.asarray,
    "sigmoid": expit,
    "tanh": np.tanh,
    "softmax": lambda z: softmax(z, 1),
    "log_softmax": lambda z: log_softmax(z, 1),
}


def inputs_for(takes_tokens, kind, is_positive=False, is_small=False):
    """As the network takes them, and as the model does."""
    random = np.random.default_rng(0)
    if takes_tokens:
        tokens = random.integers(0, 9, (40, 12))
        return np.eye(9)[tokens].reshape(40, -1), tokens
    pool = NUMBERS[NUMBERS > 0] if is_positive else NUMBERS
    pool = pool[abs(pool) < 10] if is_small or kind in _TOLERANCES else pool
    X = np.vstack([np.repeat(pool, 12).reshape(-1, 12), random.choice(pool, (40, 12))])
    return X, X.astype("float32" if kind == "bfloat16" else kind)


def agrees(reading, X, theirs):
    """Does the reading give what the model returns? It shares no code with the product."""
    logits = reading.network(X)
    if reading.decides and reading.network.readout == "class":
        labels = reading.classes or range(logits.shape[1])
        return [labels[i] for i in logits.argmax(1)] == np.ravel(theirs).tolist()
    if reading.classes:
        theirs = [[table[label] for label in reading.classes] for table in np.ravel(theirs)]
    ours = logits > 0 if reading.decides else _ENDINGS[reading.ending](logits)
    theirs = np.array(theirs, float).reshape(len(X), -1)
    tolerance = _TOLERANCES.get(reading.number_format, 2e-5)
    scale = 1 + abs(theirs)
    if reading.number_format in _TOLERANCES:
        scale = scale.max(axis=1, keepdims=True)
    return ours.shape == theirs.shape and bool((abs(ours - theirs) <= tolerance * scale).all())
