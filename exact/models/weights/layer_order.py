"""The order of a state dict's layers, from their shapes and names.

The order of the keys proves nothing: some formats sort them, and a module may declare its layers
in any order.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, permutations

from cubecut.runtime.errors import BadInput, argument, brief, listed

Shapes = Mapping[str, tuple[int, ...]]
"""Each layer's units and inputs."""
_MOST_ORDERS = 24

_FIRST = {"in", "input", "first", "embed", "embedding", "stem"}
_LAST = {"out", "output", "outputs", "head", "heads", "classifier", "final", "last", "readout"}
_LAST |= {"logits", "predict", "unembed"}
_ENCODING, _DECODING = {"encoder", "enc", "encode"}, {"decoder", "dec", "decode"}
_BESIDE = {"skip", "shortcut", "residual", "res", "direct", "bypass", "aux", "gate", "downsample"}
_BESIDE |= {"branch", "branches", "expert", "experts"}


@dataclass(frozen=True)
class Order:
    """Each layer of the `trunk` reads the one before, and all `heads` read its last."""

    trunk: tuple[str, ...]
    heads: tuple[str, ...]


class _Doubt(Exception):
    """Either of two layers could come next."""


def given_order(shapes: Shapes, names: Sequence[str]) -> Order:
    if sorted(names) != sorted(shapes):
        raise BadInput(f"{argument('layers')} must name each of {brief(listed(shapes), 200)} once")
    order = _followed(names[0], {name: shapes[name] for name in names}, set(combinations(names, 2)))
    if order is None or order.trunk != tuple(names[: len(order.trunk)]):
        raise BadInput(f"in the order of {argument('layers')}, the layers' shapes do not fit")
    return Order(order.trunk, tuple(names[len(order.trunk) :]))


def rival_orders(shapes: Shapes, chosen: Order) -> list[Order]:
    """All other chains that the shapes allow, and only the English of the names speaks against.

    Several heads stay the heads. Where there are too many to try, the order is asked for.
    """
    has_one_head = len(chosen.heads) == 1
    own = (*chosen.trunk, *chosen.heads) if has_one_head else chosen.trunk
    after = {b: {a for a in own[:place] if _differ_in_numbers(a, b)} for place, b in enumerate(own)}
    chains: list[tuple[str, ...]] = [()]
    for _ in own:
        chains = [
            (*chain, name)
            for chain in chains
            for name in own
            if name not in chain
            and shapes[name][1] == (shapes[chain[-1]][0] if chain else shapes[own[0]][1])
            and after[name].issubset(chain)
        ]
        if len(chains) > _MOST_ORDERS:
            raise BadInput(
                "the weights do not say in which order the layers come; give it, as "
                + argument("layers", ",".join((*chosen.trunk, *chosen.heads)))
            )
    others = [chain for chain in chains if chain != own]
    if has_one_head:
        return [Order(chain[:-1], chain[-1:]) for chain in others]
    return [Order(chain, chosen.heads) for chain in others]


def require_no_block(shapes: Shapes, order: Order) -> None:
    """A numbered module of layers that keeps its width, such as ``blocks.0``, is often residual."""

    def block_of(name: str) -> str:
        match = re.match(r"(.*?[0-9])\.", name)
        return match[1] if match else ""

    for block, members in groupby(order.trunk[1:], block_of):
        names = list(members)
        is_whole = block and block != block_of(order.trunk[0])
        if is_whole and shapes[names[0]][1] == shapes[names[-1]][0]:
            plain = argument("layers", ",".join((*order.trunk, *order.heads)))
            raise BadInput(
                f"the weights do not say if {brief(block)} is added to its input; if it is, pass "
                f"the model or its ONNX, and for a plain chain give {plain}"
            )


def _differ_in_numbers(first: str, second: str) -> bool:
    paths = zip(first.split("."), second.split("."), strict=False)
    return next((_stem(a) == _stem(b) for a, b in paths if a != b), False)


def order_of(shapes: Shapes) -> Order:
    for name in shapes:
        if len(shapes) > 2 and _words(name) & _BESIDE:
            raise BadInput(
                f"{brief(name)} seems to run beside other layers, and weights alone do not say "
                "how; pass the model, or its ONNX"
            )
    named = {pair for pair in permutations(shapes, 2) if _precedes(*pair)}
    try:
        orders = _orders(shapes, named) or _orders(shapes, set())
        if len(orders) == 2 == len(shapes):
            # A wrong choice here has another number of inputs, which the target shows up.
            classifiers = [order for order in orders if shapes[order.heads[0]][0] <= 2]
            if len(classifiers) == 1:
                return classifiers[0]
        if len(orders) > 1:
            raise _Doubt(*(order.trunk[0] for order in orders[:2]))
    except _Doubt as doubt:
        first, second = map(brief, doubt.args)
        raise BadInput(
            f"the shapes and names do not tell if {first} or {second} comes first; give their "
            f"order with {argument('layers')}, or pass the model, or its ONNX"
        ) from None
    if not orders:
        found = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise BadInput(
            f"the layers' shapes do not fit together in a chain: {brief(found, 160)}; for an "
            "embedding or skip connections, pass the live model to numeric.inspect, or export it "
            "with torch.onnx.export"
        )
    return orders[0]


def _orders(shapes: Shapes, named: set[tuple[str, str]]) -> list[Order]:
    unfed = [a for a in shapes if all(shapes[b][0] != shapes[a][1] for b in shapes if b != a)]
    starts = [a for a in unfed or shapes if not any((b, a) in named for b in shapes)]
    return [order for start in starts if (order := _followed(start, shapes, named))]


def _followed(start: str, shapes: Shapes, named: set[tuple[str, str]]) -> Order | None:
    chain, rest = [start], [name for name in shapes if name != start]
    while rest:
        width = shapes[chain[-1]][0]
        fitting = [name for name in rest if shapes[name][1] == width]
        if len(fitting) == len(rest) > 1 and _are_heads(rest, chain, shapes):
            is_numbered = len({_stem(name) for name in rest}) == 1
            return Order(tuple(chain), tuple(sorted(rest, key=numbers_in) if is_numbered else rest))
        ready = [a for a in fitting if not any((b, a) in named for b in rest)]
        if len(ready) > 1:
            raise _Doubt(*ready[:2])
        if not ready:
            return None
        chain += ready
        rest.remove(ready[0])
    return Order(tuple(chain[:-1]), (chain[-1],))


def _are_heads(rest: list[str], trunk: list[str], shapes: Shapes) -> bool:
    """None can feed another, and unless they are named as heads, nothing else can feed them."""
    width = shapes[trunk[-1]][0]
    if any(shapes[name][0] == width for name in rest):
        return False
    return all(map(_is_last, rest)) or all(shapes[name][1] != width for name in trunk)


def _precedes(first: str, second: str) -> bool:
    """Whether the names alone say so, beyond doubt."""
    paths = zip(first.split("."), second.split("."), strict=False)
    depth, (a, b) = next(((i, p) for i, p in enumerate(paths) if p[0] != p[1]), (0, ("", "")))
    if _stem(a) == _stem(b):
        # Heads are numbered side by side, and a decoder's layers often downwards.
        parent = first.split(".")[depth - 1] if depth else ""
        if _is_last(a) or _words(a) & (_DECODING | {"up"}):
            return False
        if _is_last(parent) and numbers_in(b) == [number + 1 for number in numbers_in(a)]:
            return False
        return numbers_in(a) < numbers_in(b)
    if _is_last(a) or _is_last(b):
        return not _is_last(a) and not _words(a) & {"post", "after"}
    if _words(a) & _FIRST or _words(b) & _FIRST:
        return not _words(b) & (_FIRST | {"pre", "before"})
    return bool(_words(a) & _ENCODING and _words(b) & _DECODING)


def _is_last(name: str) -> bool:
    return bool(_words(name) & _LAST) and not _words(name) & {"pre", "before"}


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _stem(name: str) -> str:
    return re.sub("[0-9]+", "#", name)


def numbers_in(name: str) -> list[int]:
    return list(map(int, re.findall("[0-9]{1,18}", name)))


def gap_between(first: str, second: str) -> int | None:
    """How far apart two layers of one container are, such as ``net.0`` and ``net.2``."""
    (parent, a), (other_parent, b) = (name.rpartition(".")[::2] for name in (first, second))
    are_numbers = all(re.fullmatch("[0-9]{1,9}", last) for last in (a, b))
    return int(b) - int(a) if are_numbers and parent == other_parent else None
