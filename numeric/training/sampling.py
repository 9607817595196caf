"""Training on some of a target's rows: a sample of a cube, or what a holdout leaves."""

from dataclasses import dataclass, replace

import numpy as np

from cubecut.exact.domains import Rows
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.targets.rows import at_rows, on_rows, written_out
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, argument, require_integer
from cubecut.runtime.seeds import Rng, generator

MAX_SAMPLE, UNSEEN_ROWS = 1 << 17, 1000
_MOST_CELLS = 1 << 24


@dataclass(frozen=True)
class Parts:
    """The rows to train on, and others to score on, if there are any."""

    train: Target
    test: Target | None


def require_sample(target: Target, count: int) -> None:
    if not (target.is_boolean or target.rule or target.oracle):
        raise BadInput(
            f"{argument('sample')} draws corners, and {target.name} holds points; hold some of "
            "them out instead"
        )
    most = min(target.inputs_with_target(None), MAX_SAMPLE, _MOST_CELLS // target.n)
    require_integer("the sample", count, 1, most)


def unseen_rows(target: Target, count: int) -> int:
    return min(UNSEEN_ROWS, target.inputs_with_target(None) - count)


def sample_of(target: Target, count: int, seed: int) -> Parts:
    """Different corners that have a target, each as likely as any other, and up to 1000 more."""
    assert target.coding
    random = np.random.default_rng([seed, 1])
    wanted = count + unseen_rows(target, count)
    if target.domain.is_listable:
        corners = random.choice(target.corners(), wanted, replace=False)
    else:
        corners = np.zeros((0, target.n), np.int8)
        while len(corners) < wanted:
            corners = np.vstack([corners, target.sample(wanted, random)])
            firsts = np.unique(corners, axis=0, return_index=True)[1]
            corners = corners[np.sort(firsts)][:wanted]
    X = target.coding.rows(corners)
    unseen = at_sample(target, X[count:]) if wanted > count else None
    return Parts(at_sample(target, X[:count]), unseen)


def at_sample(target: Target, X: Floats) -> Target:
    rows = at_rows(target, X).read_as(None)
    for column in rows.columns:
        if not column.wanted.any():
            raise BadInput(f"{column.name} has no target at any of the sampled rows; draw more")
    return rows


def held_out(whole: Target, fraction: float, rng: Rng) -> Parts:
    """Set a random share of the rows aside. On the cube they become don't-cares."""
    if len(whole.names) > 1 or not whole.is_listable:
        raise BadInput(
            f"a holdout splits the rows of one target of up to {cube.MAX_INPUTS} inputs, or of "
            f"points; give other rows with {argument('test')}, or train on a {argument('sample')}"
        )
    count = whole.row_count
    unseen = round(count * fraction) if 0 < fraction < 1 else 0
    if not 0 < unseen < count:
        raise BadInput(
            f"a holdout of {fraction:g} must leave some of the {count} rows on each side"
        )
    is_test = generator(rng).permutation(count) < unseen
    X, _ = whole.arrays()
    (column,) = written_out(whole).columns

    def part(kept: cube.Flags, name: str) -> Target:
        rows = Rows(X[kept], whole.coding, whole.input_names)
        return on_rows(rows, [replace(column, name=name, wanted=column.wanted[kept])])

    train = part(~is_test, f"{whole.name}, less a holdout")
    return Parts(replace(train, held_out_of=whole.name), part(is_test, "the holdout"))


def rejoined(rows: Target, test: Target | None) -> Target:
    """On the cube, the function that a holdout was taken from. Otherwise `rows`."""
    train, held = rows.function, test.function if test else None
    if rows.held_out_of is None or train is None or held is None:
        return rows
    if train.n != held.n or train.specified & held.specified:
        return rows
    table, dont_care = train.table | held.table, train.dont_care & held.dont_care
    whole = replace(train, table=table, dont_care=dont_care, name=rows.held_out_of)
    return Target.of(whole).in_coding(rows.coding)
