"""From a model's forward pass to its reading."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cubecut.exact.domains import Variable
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.models.arrays import narrowest
from cubecut.exact.models.graphs.drafts import Draft, network_of
from cubecut.exact.models.graphs.endings import Returned, by_rows, endings_of
from cubecut.exact.models.graphs.extents import reads_any
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.groupings import with_units_tied
from cubecut.exact.models.graphs.signals import Ending, side_by_side
from cubecut.exact.models.graphs.tensors import Tensor
from cubecut.exact.models.reading import Reading
from cubecut.exact.models.shapes import Shape, order_of_cells
from cubecut.exact.networks.names import Origin
from cubecut.runtime.errors import BadInput

Pass = Callable[[Graph], Sequence[object]]
"""Does the model's operations on the inputs of a graph, and gives what the model returns."""


class Traced(NamedTuple):
    reading: Reading
    returned: list[Returned]


def traced(
    forward: Pass, n: int, shape: Shape = (), tokens: Sequence[Variable] = (), rows: int = 1
) -> Traced:
    """For a pass that takes a batch of so many rows, which may be grids of this `shape`."""
    graph = Graph(n, tokens)
    found = finished(graph, forward(graph), rows, shape)
    if rows > 1:
        _require_rows_apart(forward, Graph(n, tokens, copies=2), rows)
    return found


def finished(graph: Graph, outputs: Sequence[object], rows: int = 1, shape: Shape = ()) -> Traced:
    returned = endings_of(graph, outputs, rows)
    if not returned:
        raise BadInput("the model must return one or more arrays, computed from its inputs")
    endings = [each.ending for each in returned]
    decided = [ending for ending in endings if ending.decision]
    if graph.is_convolutional:
        given = [each.shape[1:] for each in outputs if isinstance(each, Tensor)]
        graph.notes[:0] = order_of_cells(shape, given)
    return Traced(_reading(graph, decided or endings), returned)


def _require_rows_apart(forward: Pass, graph: Graph, rows: int) -> None:
    """The network was read from equal rows, which would hide that one row reads another."""
    is_of_first_row = np.arange(graph.n) < graph.n // 2
    for output in forward(graph):
        x = by_rows(output, rows)
        first_reads_others = reads_any(graph, x.signal, ~is_of_first_row)[x.places[0]]
        others_read_first = reads_any(graph, x.signal, is_of_first_row)[x.places[1:]]
        if first_reads_others.any() or others_read_first.any():
            raise BadInput("its answer for one row depends on the other rows of the batch")


def _reading(graph: Graph, endings: list[Ending]) -> Reading:
    function, *others = sorted({ending.function for ending in endings})
    if others:
        raise BadInput(f"one output ends in {function}, and another in {others[0]}")
    first, notes = endings[0], list(dict.fromkeys(graph.notes))
    readout = _readout(first)
    has_classes = any(each.labels or _readout(each) == "class" for each in endings)
    if has_classes and (len(endings) > 1 or len(first.groups) > 1):
        raise BadInput("it has several outputs with classes of their own; pass one at a time")
    logits = side_by_side([ending.logits for ending in endings])
    if readout == "class" and logits.width < 2:
        raise BadInput(f"a {function} needs two or more logits")
    if function == "tanh" and readout == "logit":
        notes.append("The model ends in tanh. Its answer was taken as 1 where that is above 0.")
    if not readout and len(endings) > 1:
        readout = "logit"  # or two of them would pass for the logits of one classifier
        notes.append("The outputs are separate heads, and each is taken as a logit.")
    drafts = [*graph.drafts, Draft(logits, "linear", (logits.width,), is_auxiliary=False)]
    drafts = with_units_tied(drafts)
    inputs = Coding.BITS if graph.takes_indices else None
    tokens = (len(graph.tokens) or graph.n) if graph.takes_indices else 0
    origin = Origin(tokens, tuple(graph.recurrent), graph.is_convolutional)
    return Reading(
        replace(network_of(drafts, graph.n), inputs=inputs, readout=readout, origin=origin),
        notes=tuple(notes),
        classes=first.labels,
        ending=function,
        decides=first.decision is not None,
        number_format=narrowest(graph.formats),
        takes_indices=graph.takes_indices,
        rows_of_embedding=graph.rows_of_embedding,
    )


def _readout(ending: Ending) -> str | None:
    if ending.is_pair:
        return "logit"
    if ending.decision == "largest" or ending.labels or "softmax" in ending.function:
        return "class"
    return "logit" if ending.decision or ending.function != "linear" else None
