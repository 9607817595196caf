"""What each hidden unit does."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from cubecut.exact import Plane
from cubecut.exact.cube import Flags, to_mask
from cubecut.exact.linear.units import separate_codes, simplest_for_split
from cubecut.exact.network import distinct_rows
from cubecut.numeric.data import Dataset, Floats
from cubecut.numeric.network import Network


@dataclass(frozen=True)
class Unit:
    """One hidden unit, numbered from 1.

    `status`, in the threshold reading: ``idle`` if it splits nothing; ``redundant`` if an output
    unit can give the same answers from the needed units alone; otherwise ``needed``. ReLU units
    have none. `twins` are the other units that make the same split. `correct_without` is the
    network's own score with this unit held at its mean, which shows that an idle unit can be in
    use.

    On the cube, `exact_plane` is the simplest plane with the same split, over -1/+1 inputs (`least`
    if that is proved). The trained plane is `angle_degrees` from it, and `offset` further along its
    normal. Against the start, `change` is ``kept`` (the same split), ``turned``, ``recruited`` or
    ``dropped``, and the normal has turned by `turned_degrees`.
    """

    number: int
    status: str | None
    twins: tuple[int, ...]
    correct_without: int
    exact_plane: Plane | None
    least: bool | None
    angle_degrees: float | None
    offset: float | None
    change: str | None
    turned_degrees: float | None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"exact_plane": self.exact_plane and self.exact_plane.to_json()}


def describe_units(network: Network, data: Dataset, start: Network | None) -> tuple[Unit, ...]:
    splits, everything = _splits(network, data)
    before = _splits(start, data)[0] if start else None
    unoriented = [min(split, split ^ everything) for split in splits]
    has_reading = network.activation == "sigmoid"
    needed = (
        needed_units(network.codes(data.X), network.threshold_outputs(data.X), network.w2)
        if has_reading
        else []
    )
    hidden = network.hidden(data.X)
    logits = hidden @ network.w2 + network.b2
    planes, on_cube = network.threshold_reading().planes, network.in_coding("pm1")
    units = []
    for h, split in enumerate(unoriented):
        fit = simplest_for_split(planes[h]) if split and data.function is not None else None
        normal = np.array(fit.plane.w if fit else (), float)
        swing = network.w2[h] * (hidden[:, h] - hidden[:, h].sum() / max(len(data), 1))
        status = "idle" if not split else "needed" if h in needed else "redundant"
        units.append(
            Unit(
                number=h + 1,
                status=status if has_reading else None,
                twins=tuple(
                    g + 1
                    for g, other in enumerate(unoriented)
                    if split and g != h and other == split
                ),
                correct_without=int(((logits > swing) == data.y).sum()),
                exact_plane=fit.plane if fit else None,
                least=fit.least if fit else None,
                angle_degrees=degrees_between(network.W1[h], normal) if fit else None,
                offset=_distance(on_cube.W1[h], on_cube.b1[h])
                - _distance(normal, float(fit.plane.b))
                if fit
                else None,
                change=change_of(before[h], splits[h], everything) if before else None,
                turned_degrees=degrees_between(start.W1[h], network.W1[h]) if start else None,
            )
        )
    return tuple(units)


def _splits(network: Network, data: Dataset) -> tuple[list[int], int]:
    """Each unit's on-set as a mask, over all corners or over the points; and the full mask."""
    if data.function is None:
        return [to_mask(on) for on in network.codes(data.X).T], (1 << len(data)) - 1
    return [plane.split for plane in network.threshold_reading().planes], (1 << (1 << data.n)) - 1


def change_of(before: int, after: int, everything: int) -> str:
    was_idle, is_idle = before in (0, everything), after in (0, everything)
    if was_idle != is_idle:
        return "recruited" if was_idle else "dropped"
    return "kept" if is_idle or before == after else "turned"


def needed_units(codes: Flags, answers: Flags, votes: Floats) -> list[int]:
    """Units that together can give the answers, none of which can be spared.

    Twins can each be spared, but not all at once. So units go one at a time, weakest vote first.
    """
    first, _ = distinct_rows(codes)
    codes, answers = codes[first], answers[first]
    kept = [h for h in range(len(votes)) if codes[:, h].any() and not codes[:, h].all()]
    for h in sorted(kept, key=lambda h: (abs(votes[h]), -h)):
        others = [g for g in kept if g != h]
        if isinstance(separate_codes(codes[:, others], answers, simplest=False), Plane):
            kept = others
    return kept


def degrees_between(u: Floats, v: Floats) -> float | None:
    """None if either vector is zero. This form stays accurate for tiny angles."""
    if not (u.any() and v.any()):
        return None
    u, v = u / math.hypot(*u), v / math.hypot(*v)
    return math.degrees(2 * math.atan2(math.hypot(*(u - v)), math.hypot(*(u + v))))


def _distance(w: Floats, b: float) -> float:
    return float(-b / math.hypot(*w))
