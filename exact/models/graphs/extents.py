"""What is known of a signal before there is a network: its size, and which inputs it reads."""

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.signals import Signal


def largest_size(graph: Graph, signal: Signal) -> float:
    """A bound for a signal of whole numbers. Those come from inputs that are 0 or 1, or steps."""
    sizes = [np.ones(graph.n)]
    for draft in graph.drafts:
        own = _size_of_sums(draft.sums, sizes)
        if draft.factors:
            (left, left_units), (right, right_units) = draft.factors
            own = (sizes[left][left_units] * sizes[right][right_units]).sum(axis=1)
        if draft.activation in ("step", "sign"):
            own = np.ones_like(own)
        sizes.append(own**2 if draft.activation == "square" else own)
    return float(_size_of_sums(signal, sizes).max(initial=0))


def _size_of_sums(x: Signal, sizes: list[Floats]) -> Floats:
    terms = sum(abs(matrix) @ sizes[source] for source, matrix in x.terms.items())
    return np.asarray(abs(x.gain.astype(float)) * terms + abs(x.bias.astype(float)))


def reads_any(graph: Graph, signal: Signal, inputs: Flags) -> Flags:
    """For each value of the signal: does a path lead to it from one of these inputs?"""
    reached = [inputs]
    for draft in graph.drafts:
        own = _reached_by_sums(draft.sums, reached)
        for source, units in draft.factors:
            own |= reached[source][units].any(axis=1)
        if draft.activation == "softmax":
            starts = np.cumsum([0, *draft.rows[:-1]])
            own = np.repeat(np.logical_or.reduceat(own, starts), draft.rows)
        reached.append(own)
    return _reached_by_sums(signal, reached)


def _reached_by_sums(x: Signal, reached: list[Flags]) -> Flags:
    own = np.zeros(x.width, bool)
    for source, matrix in x.terms.items():
        own |= abs(matrix) @ reached[source].astype(float) > 0
    return own
