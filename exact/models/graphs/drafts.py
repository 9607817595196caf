"""Layers while they are sparse, and the network that is left of them once the outputs are known."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from cubecut.exact.geometry.cube import Flags
from cubecut.exact.models.graphs.signals import Places, Signal
from cubecut.exact.networks.activations import DEFAULT_SLOPE
from cubecut.exact.networks.layer import (
    MAX_LAYERS,
    MAX_WEIGHTS,
    Folding,
    Layer,
    Norm,
    compact,
    fractions,
)
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.parts import Grouping
from cubecut.runtime.errors import BadInput

_MOST_WEIGHTS_FOLDED = 1 << 20
Wires = tuple[int, Places]
"""A layer, and some of its units."""


@dataclass(frozen=True, eq=False)
class Draft:
    """Units come in `rows` of these lengths, such as those at one position of a sequence.

    A row stays or goes as a whole, so that hidden units keep their numbers.
    """

    sums: Signal
    activation: str
    rows: tuple[int, ...]
    is_auxiliary: bool
    slope: float = DEFAULT_SLOPE
    factors: tuple[Wires, ...] = ()
    """The left and the right ones of its products, with a row for each unit."""
    cell: Hashable = None
    """The recurrent cell that it is a step of."""
    matrices: tuple[int, ...] = ()
    """For each row of a softmax, the matrix of scores in which it stands."""
    grouping: Grouping | None = None


def network_of(drafts: Sequence[Draft], n: int) -> Network:
    """The last draft has the outputs. What they do not read is left out."""
    drafts = _with_squares_of_norms(drafts)
    kept = _units_in_use(drafts, n)
    numbers = [number for number, flags in enumerate(kept) if flags.any()]
    sources = {number: _sources(drafts[number - 1], kept[number]) for number in numbers[1:]}
    size = sum(int(kept[i].sum()) * int(kept[s].sum()) for i in sources for s in sources[i])
    if size > MAX_WEIGHTS or len(sources) > 2 * MAX_LAYERS:
        raise BadInput(f"it is past the limit of {MAX_WEIGHTS} weights or {MAX_LAYERS} layers")
    layers = {i: _layer(drafts[i - 1], kept[i], sources[i], kept) for i in sources}
    if not any(draft.factors for draft in drafts):
        for number in layers:
            layers[number] = _with_scalings_folded(layers[number], layers, n)
    read = {len(drafts)}
    for number in reversed(layers):
        read.update(layers[number].sources if number in read else ())
    places = {number: place for place, number in enumerate(sorted(read | {0}))}
    return Network(_with_ties_numbered([_final(layers[i], places) for i in layers if i in read]), n)


def _with_ties_numbered(layers: list[Layer]) -> tuple[Layer, ...]:
    """By their place among the layers of units. A unit with one value left needs no grouping."""
    ties = [layer.grouping for layer in layers if layer.grouping and layer.is_tied]
    values = Counter(part for tie in ties for part in tie.parts)
    repeated = {part[0] for part, count in values.items() if count > 1}
    if len(layers) == 2:  # each value is a plane then, and has the analysis of one hidden layer
        repeated.clear()
    depths: dict[Hashable, int] = {}
    found = []
    for layer in layers:
        tie = layer.grouping
        if layer.is_auxiliary:
            found.append(layer if layer.has_heads else replace(layer, grouping=None))
        elif tie and tie.layer in repeated:
            depth = depths.setdefault(tie.layer, len(depths) + 1)
            found.append(replace(layer, grouping=replace(tie, layer=depth)))
        else:
            depths[layer] = len(depths) + 1
            found.append(replace(layer, grouping=None))
    return tuple(found)


def _with_squares_of_norms(drafts: Sequence[Draft]) -> list[Draft]:
    """Squares that only go into a root are parts of a norm, and no hidden units."""
    matters = {len(drafts)}
    for number, draft in reversed(list(enumerate(drafts, 1))):
        if number in matters and draft.activation != "inverse_root":
            matters.update(draft.sums.terms, (source for source, _ in draft.factors))
    return [
        replace(draft, is_auxiliary=True)
        if draft.activation == "square" and i not in matters
        else draft
        for i, draft in enumerate(drafts, 1)
    ]


def _units_in_use(drafts: Sequence[Draft], n: int) -> list[Flags]:
    kept = [np.ones(n, bool), *(np.zeros(draft.sums.width, bool) for draft in drafts)]
    kept[-1][:] = True
    for own, draft in zip(kept[:0:-1], drafts[::-1], strict=True):
        starts = np.cumsum([0, *draft.rows[:-1]])
        own[:] = np.repeat(np.logical_or.reduceat(own, starts), draft.rows)
        for source in _sources(draft, own) if own.any() else ():
            if source in draft.sums.terms:
                kept[source][draft.sums.terms[source][own].indices] = True
            if not kept[source].any() and not draft.factors:  # it is read with weights of 0
                kept[source][0] = True
        for source, units in draft.factors:
            kept[source][units[own]] = True
    return kept


def _sources(draft: Draft, own: Flags) -> list[int]:
    """Those that it reads with weights of 0 alone stay, unless that is due to its units that go."""
    terms = draft.sums.terms
    read = {source for source, matrix in terms.items() if own.all() or matrix[own].nnz}
    return sorted(read | {source for source, _ in draft.factors}) or [0]


def _layer(draft: Draft, own: Flags, sources: list[int], kept: list[Flags]) -> Layer:
    """Its `norm` is not yet in its weights."""
    x = draft.sums.picked(np.flatnonzero(own))
    blocks = [
        x.terms[s][:, kept[s]].toarray() if s in x.terms else np.zeros((x.width, kept[s].sum()))
        for s in sources
    ]
    W = np.hstack(blocks)
    if (x.gain != 1).any():
        rows, columns = np.nonzero(W)
        scaled, W = fractions(W[rows, columns]) * x.gain[rows], np.zeros(W.shape, object)
        W[rows, columns] = scaled
    norm = Norm(compact(x.variance), compact(x.shift)) if x.has_norm else None
    bias = x.bias if norm else x.bias + x.shift
    folding = Folding(x.roundings, x.span, x.constants) if x.roundings else None
    layer = Layer(compact(W), compact(bias), draft.activation, tuple(sources), draft.slope)
    layer = replace(layer, is_auxiliary=draft.is_auxiliary, norm=norm, folding=folding)
    if draft.activation == "softmax":
        is_kept = own[np.cumsum(draft.rows) - 1]
        layer = replace(layer, groups=tuple(np.array(draft.rows)[is_kept].tolist()))
    if grouping := draft.grouping:
        layer = replace(layer, grouping=replace(grouping, numbers=grouping.numbers[own]))
    if draft.factors:
        starts = dict(zip(sources, np.cumsum([0, *(kept[s].sum() for s in sources)]), strict=False))
        places = [starts[s] + kept[s].cumsum()[units[own]] - 1 for s, units in draft.factors]
        layer = replace(layer, products=np.stack(places, axis=2))
    return layer


def _with_scalings_folded(layer: Layer, layers: dict[int, Layer], n: int) -> Layer:
    """A layer that only scales and shifts another, as 2x - 1 does, goes into this one's weights."""
    widths = {0: n} | {number: each.width for number, each in layers.items()}
    for source in layer.sources:
        scaling = layers.get(source)
        if not (scaling and _only_scales(scaling)) or layer.W.size > _MOST_WEIGHTS_FOLDED:
            continue
        if set(scaling.sources) & set(layer.sources):  # terms could cancel, and hide their rounding
            continue
        ends = np.cumsum([widths[each] for each in layer.sources])
        blocks = dict(zip(layer.sources, np.split(layer.W, ends[:-1], axis=1), strict=True))
        own, (units, read) = fractions(blocks.pop(source)), np.nonzero(scaling.W)
        folded = np.zeros((layer.width, scaling.W.shape[1]), object)
        folded[:, read] = own[:, units] * fractions(scaling.W[units, read])
        layer = replace(
            layer,
            W=compact(np.hstack([*blocks.values(), folded])),
            b=compact(fractions(layer.b) + own @ fractions(scaling.b)),
            sources=(*blocks, *scaling.sources),
            folding=_both_foldings(layer, scaling, abs(own).astype(float)),
        )
    return layer


def _only_scales(layer: Layer) -> bool:
    if not layer.is_auxiliary or layer.activation != "linear" or layer.norm:
        return False
    return all(np.count_nonzero(layer.W, axis).max() <= 1 for axis in (0, 1))


def _both_foldings(layer: Layer, scaling: Layer, sizes: np.ndarray) -> Folding:
    """Each constant of the scaling is one more term of the sum."""
    outer, inner = (each.folding or Folding(0, 0, abs(each.biases)) for each in (layer, scaling))
    numbers = np.concatenate([sizes.ravel(), abs(scaling.weights).ravel(), [1]])
    largest = max(
        Fraction(numbers.max()),
        1 / Fraction(abs(scaling.weights)[scaling.weights != 0].min(initial=1)),
    )
    span = outer.span + inner.span + int(largest).bit_length()
    roundings = outer.roundings + inner.roundings + np.count_nonzero(scaling.b) + 4
    return Folding(int(roundings), span, outer.constants + sizes @ inner.constants)


def _final(layer: Layer, places: dict[int, int]) -> Layer:
    layer = replace(layer, sources=tuple(places[source] for source in layer.sources))
    return replace(layer, norm=None).normalised(layer.norm) if layer.norm else layer
