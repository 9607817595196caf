"""Which drafted values make up one head of attention, and which are one unit of the model."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from cubecut.exact.models.graphs.drafts import Draft, Wires
from cubecut.exact.models.graphs.signals import Places, Signal
from cubecut.exact.networks.parts import Grouping

_MASKED, _SHORT_BITS = -1, 6


def heads_of(drafts: Sequence[Draft], factors: Sequence[Wires]) -> Grouping | None:
    """For sums of products that are about to be drafted, if each is a mean under attention.

    The rows of one head weigh the same values. Heads that share their values are told apart by the
    matrix of scores in which they stand.
    """
    for (source, weights), (_, values) in (factors, factors[::-1]):
        if found := _rows_of_attention(drafts, source, weights):
            softmax, rows = found
            weighed: dict[int, set[int]] = {}
            for row, places in zip(rows, values.tolist(), strict=True):
                weighed.setdefault(row, set()).update(places)
            heads: dict[int, Hashable] = {row: frozenset(each) for row, each in weighed.items()}
            matrices = softmax.matrices or [0] * len(softmax.rows)
            apart = {row: (matrices[row], head) for row, head in heads.items()}
            if len(set(apart.values())) == len({matrices[row] for row in heads}):
                heads = dict(apart)
            depth = _depth_of_attention(drafts, source) + 1
            return _numbered(drafts, depth, [heads[row] for row in rows])
    return None


def _rows_of_attention(
    drafts: Sequence[Draft], source: int, weights: Places
) -> tuple[Draft, list[int]] | None:
    """A softmax of products, and the one row of it from which each row of `weights` is taken."""
    draft = drafts[source - 1]
    if draft.activation == "linear" and len(draft.sums.terms) == 1:  # a copy, with a mask's zeros
        ((source, matrix),) = draft.sums.terms.items()
        counts = np.diff(matrix.indptr)
        if not source or counts.max() > 1:
            return None
        copied = np.full(draft.sums.width, _MASKED)
        copied[counts == 1] = matrix.indices
        draft, weights = drafts[source - 1], copied[weights]
    if draft.activation != "softmax" or not _reads_products(drafts, draft):
        return None
    row_of_a_value = np.repeat(np.arange(len(draft.rows)), draft.rows)
    rows = np.where(weights == _MASKED, _MASKED, row_of_a_value[weights])
    own = rows.max(axis=1, keepdims=True)
    is_one_row = ((rows == own) | (rows == _MASKED)).all() and (own != _MASKED).all()
    return (draft, own.ravel().tolist()) if is_one_row and weights.shape[1] > 1 else None


def _reads_products(drafts: Sequence[Draft], draft: Draft) -> bool:
    """Directly, or through linear layers that read nothing but products."""
    read = [drafts[source - 1] for source in draft.sums.terms if source]
    while len(read) == 1 and read[0].activation == "linear" and not read[0].factors:
        read = [drafts[source - 1] for source in read[0].sums.terms if source]
    return any(each.factors for each in read)


def _depth_of_attention(drafts: Sequence[Draft], number: int) -> int:
    """The most layers of heads on a path to that draft."""
    depths = [0]
    for draft in drafts[:number]:
        sources = [*draft.sums.terms, *(source for source, _ in draft.factors)]
        below = max((depths[source] for source in sources), default=0)
        depths.append(draft.grouping.layer if draft.grouping else below)
    return depths[-1]


def _numbered(drafts: Sequence[Draft], depth: int, heads: list[Hashable]) -> Grouping:
    """They follow any heads beside them that the model works out one by one."""
    beside = [each.grouping for each in drafts if each.grouping and each.grouping.layer == depth]
    first = max((int(each.numbers.max()) for each in beside), default=0) + 1
    numbers = {head: number for number, head in enumerate(dict.fromkeys(heads), first)}
    return Grouping("heads", depth, np.array([numbers[head] for head in heads]))


def with_units_tied(drafts: Sequence[Draft]) -> list[Draft]:
    """Rows of hidden values are the same units if they are of one cell, or have the same weights.

    The `layer` of each grouping is only a name, until the network is known.
    """
    names: dict[Hashable, int] = {}
    known: list[Draft] = []
    found = list(drafts)
    for place, draft in enumerate(drafts[:-1]):
        if draft.is_auxiliary or len(set(draft.rows)) > 1:
            continue
        length = draft.rows[0]
        name = (draft.cell, length) if draft.cell else _by_weights(draft, known)
        if name is not None:
            numbers = np.tile(np.arange(1, length + 1), len(draft.rows))
            grouping = Grouping("units", names.setdefault(name, len(names) + 1), numbers)
            found[place] = replace(draft, grouping=grouping)
    return found


def _by_weights(draft: Draft, known: list[Draft]) -> Draft | None:
    """The first of the `known` drafts whose weights all its rows have. It may join them itself."""
    length, sums = draft.rows[0], draft.sums
    if not _is_dense(sums, length):
        return None
    later_rows = range(length, sums.width, length)
    if not all(_has_weights_of(sums, start, sums, length) for start in later_rows):
        return None
    for earlier in known:
        is_alike = (earlier.activation, earlier.rows[0]) == (draft.activation, length)
        if is_alike and _has_weights_of(sums, 0, earlier.sums, length):
            return earlier
    known.append(draft)
    return draft


def _is_dense(sums: Signal, length: int) -> bool:
    """Its first two units read the same values, as those of a convolution do not."""
    if length < 2:
        return False
    ends = [(matrix.indices, matrix.indptr) for matrix in sums.terms.values()]
    return all(set(at[: to[1]]) == set(at[to[1] : to[2]]) for at, to in ends)


def _has_weights_of(sums: Signal, start: int, other: Signal, length: int) -> bool:
    """Has each unit from `start` on those of the other's first row? A first step may lack some.

    Short numbers, such as 1 and 0.5, may be equal by chance, and show nothing.
    """
    for unit in range(length):
        theirs = _long_weights(other, unit)
        if not theirs or not theirs <= _long_weights(sums, start + unit):
            return False
    return _long_weights(other, 0) != _long_weights(other, 1)


def _long_weights(sums: Signal, unit: int) -> Counter[float]:
    rows = [m.data[m.indptr[unit] : m.indptr[unit + 1]] for m in sums.terms.values()]
    weights = np.concatenate([[], *rows])
    is_long = np.ldexp(np.frexp(weights)[0], _SHORT_BITS) % 1 != 0
    return Counter(weights[is_long].tolist())
