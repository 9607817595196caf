"""A tree of faces, and how a certificate lists it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.proofs.checker.networks.branching import BOUND


@dataclass(eq=False, slots=True)
class Node:
    """`step` is its entry in the tree: a kind of leaf, or the input on which it is split, from 1.

    Before that, the `forced` inputs are fixed in turn, since a bound settles the other half. Each
    is its number, with the sign of its value. `face` is what is left after those.
    """

    face: Signs
    step: Any = BOUND
    bound: float = -np.inf
    forced: list[int] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    next_split: int = 0
    """The input to split on, from 0, if it comes to that."""
    suspect: Signs | None = None
    awaits_squares: bool = False
    linear_bound: float = -np.inf
    """Without squares. Until it is assessed, that of its parent."""
    gain: float = np.inf
    """What the nearest bound with squares above it gained. Its own will gain less."""
    vectors: Floats | None = None
    """Where the nearest bound with squares above it ended, which is a good start for its own."""

    def take_over(self, other: "Node") -> None:
        """Become the tree that was grown elsewhere from this face."""
        self.forced += other.forced
        for name in {each.name for each in fields(self)} - {"forced"}:
            setattr(self, name, getattr(other, name))

    def half(self, face: Signs) -> "Node":
        return Node(face, linear_bound=self.linear_bound, gain=self.gain, vectors=self.vectors)

    def leaves(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            waiting += node.children
            if not node.children:
                yield node

    def entries(self) -> list[Any]:
        """In preorder, where the half for -1 comes first."""
        found: list[Any] = []
        waiting: list[Node | None] = [self]
        while waiting:
            if (node := waiting.pop()) is None:
                found.append(BOUND)
                continue
            for literal in node.forced:
                found.append(abs(literal))
                if literal > 0:
                    found.append(BOUND)
                else:
                    waiting.append(None)
            found.append(node.step)
            waiting += node.children[::-1]
        return found
