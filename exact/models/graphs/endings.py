"""From what a model returns to the logits that give the same answers."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.signals import Ending, Signal
from cubecut.exact.models.graphs.tensors import ClassScores, Indices, Tensor
from cubecut.runtime.errors import BadInput, brief


class Returned(NamedTuple):
    """One array that the model returns, and the network's outputs from which it follows."""

    ending: Ending
    columns: slice


def by_rows(value: object, rows: int) -> Tensor:
    """What the model returns for a batch of so many rows, or the scores behind it, as a matrix."""
    if isinstance(value, ClassScores):
        if value.scores.places.size != rows * value.scores.shape[-1]:
            raise BadInput("an argmax or a log-softmax must be over all the values of one row")
        value = value.scores
    if not isinstance(value, Tensor | Indices):
        raise BadInput("the model must return one or more arrays, computed from its inputs")
    x = t.computed(value)
    if rows > 1 and x.shape[:1] != (rows,):
        raise BadInput(f"for {rows} rows, its output of shape {x.shape} has no answer for each")
    if len(x.shape) > 2 and min(x.shape[-2:]) > 1 and not x.graph.is_convolutional:
        raise BadInput(
            f"it gives {x.shape[-1]} outputs at each of {x.shape[-2]} positions; wrap it in a "
            "module that returns those of one position, as [:, -1] does"
        )
    return x.arranged(lambda places: t.unmasked(places.reshape(rows, -1)))


def endings_of(graph: Graph, outputs: Sequence[object], rows: int) -> list[Returned]:
    """A model may return its scores beside what it decides from them, and both are one output."""
    signals = [_one_row(output, rows) for output in outputs]
    endings = [_ending(graph, *each) for each in zip(outputs, signals, strict=True)]
    decided = [ending.logits for ending in endings if ending.decision]
    scored = [ending.logits for ending in endings if not ending.decision]
    if decided and scored and decided != scored:
        if any(ending.decision == "largest" for ending in endings):
            raise BadInput("it returns a class beside other numbers than its scores; return one")
        pairs = zip(endings, signals, strict=True)
        endings = [Ending("linear", signal) if each.decision else each for each, signal in pairs]
    ends = {True: 0, False: 0}
    returned = []
    for ending in endings:
        start = ends[ending.decision is None]
        ends[ending.decision is None] = start + ending.logits.width
        returned.append(Returned(ending, slice(start, start + ending.logits.width)))
    return returned


def _one_row(output: object, rows: int) -> Signal:
    x = by_rows(output, rows)
    if (x.places != x.places[0]).any():
        raise BadInput(f"for {rows} equal rows, its output has no answer for each that is the same")
    return x.signal.picked(x.places[0])


def _ending(graph: Graph, output: object, signal: Signal) -> Ending:
    ending = signal.squashed or Ending("linear", signal)
    if logits := _under_sigmoids(graph, signal, weights=[-1, 1], biases=[1, 0], units=1):
        ending = Ending("sigmoid", logits, is_pair=True)
    if isinstance(output, ClassScores):
        return _of_classes(output, signal, ending)
    width = signal.width
    halves = [Fraction(-1, 2)] * width
    if ending.decision and (
        logits := _under_sigmoids(graph, ending.logits, [1] * width, halves, units=width)
    ):
        return Ending("sigmoid", logits, decision="threshold")
    return ending


def _of_classes(output: ClassScores, scores: Signal, ending: Ending) -> Ending:
    if output.is_logarithm:
        ending = Ending("log_softmax", scores)
    elif ending.decision:  # steps do not keep the order of their sums
        ending = Ending("linear", scores)
    labels = output.labels
    if scores.width < 2:
        raise BadInput("a choice among classes needs two or more scores")
    if labels and not len(labels) == len(set(labels)) == scores.width:
        raise BadInput(f"its labels, {brief(labels)}, do not fit its {scores.width} scores")
    return replace(ending, decision=output.decision, labels=labels)


def _under_sigmoids(
    graph: Graph, x: Signal, weights: list[int], biases: Sequence[int | Fraction], units: int
) -> Signal | None:
    """The sums of so many sigmoids, if each value is one of them, with this weight and bias."""
    if len(x.terms) != 1 or not x.is_plain or x.bias.tolist() != biases:
        return None
    if x.span or (x.constants != abs(x.bias)).any():  # steps that cancel each other still round
        return None
    ((source, matrix),) = x.terms.items()
    if not source or graph.drafts[source - 1].activation != "sigmoid":
        return None
    if (np.diff(matrix.indptr) != 1).any() or matrix.data.tolist() != weights:
        return None
    if len(set(matrix.indices)) != units:
        return None
    return graph.drafts[source - 1].sums.picked(matrix.indices[:units])
