"""What conditions ask of all planes alike. Whatever else they ask is left out.

Leaving out a part of an AND only admits more planes, so a refutation of the rest stands.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from cubecut.proofs.checker.conditions.conditions import FALSE, Atom, Conditions, Count, Form


@dataclass(frozen=True)
class PlaneDemands:
    """Every plane passes the test `admitted`, and at least `needs[i]` planes pass `tests[i]`.

    A test is the number of one of the `nodes`, which are conditions on a single plane.
    """

    size: int
    nodes: tuple[Atom | Count, ...]
    admitted: int
    tests: tuple[int, ...]
    needs: tuple[int, ...]

    @property
    def atoms(self) -> list[Atom]:
        return [node for node in self.nodes if isinstance(node, Atom)]

    @property
    def length(self) -> int:
        """The number of steps that test one plane."""
        return len(self.nodes) + sum(len(n.parts) for n in self.nodes if isinstance(n, Count))

    @cached_property
    def forms(self) -> list[Form]:
        return list(dict.fromkeys(atom.form for atom in self.atoms))


def demands_of(c: Conditions) -> PlaneDemands:
    """There must be at least one plane. The demands keep the order of the root's parts."""
    single = Conditions(1, c.size)
    alone = _about_one_plane(c, single)
    asked_of: list[set[int]] = [set() for _ in range(c.k)]
    tests, needs = [], []
    for number in _parts_of_root(c):
        node = c.nodes[number]
        if number in alone:
            plane, test = alone[number]
            asked_of[plane].add(test)
        elif isinstance(node, Count) and (shared := _shared_tests(node, alone, c.k)):
            tests.append(single.some(shared))
            needs.append(node.least)
    asked_of_all = set.intersection(*asked_of)
    admitted = FALSE if c.root == FALSE else single.every(asked_of_all)
    return PlaneDemands(c.size, tuple(single.nodes), admitted, tuple(tests), tuple(needs))


def _about_one_plane(c: Conditions, single: Conditions) -> dict[int, tuple[int, int]]:
    """For each condition that speaks of just one plane: that plane, and its copy in `single`."""
    alone: dict[int, tuple[int, int]] = {}
    for number in c.used():
        node = c.nodes[number]
        if isinstance(node, Atom):
            alone[number] = node.plane, single.atom(0, node.form, node.relation)
        elif all(part in alone for part in node.parts):
            planes = {alone[part][0] for part in node.parts}
            if len(planes) == 1:
                copies = [alone[part][1] for part in node.parts]
                alone[number] = planes.pop(), single.at_least(node.least, copies)
    return alone


def _parts_of_root(c: Conditions) -> tuple[int, ...]:
    root = c.nodes[c.root]
    return root.parts if isinstance(root, Count) and root.least == len(root.parts) else (c.root,)


def _shared_tests(count: Count, alone: dict[int, tuple[int, int]], k: int) -> list[int]:
    """Tests such that the count says "so many planes pass one of these". Empty if it does not."""
    if not count.parts or not all(part in alone for part in count.parts):
        return []
    of_plane = defaultdict(list)
    for part in count.parts:
        plane, test = alone[part]
        of_plane[plane].append(test)
    shared = sorted(of_plane[0])
    are_alike = all(sorted(of_plane[plane]) == shared for plane in range(k))
    # With two tests, one plane could count twice. That makes no difference to an OR.
    return shared if are_alike and (count.least == 1 or len(shared) == 1) else []
