"""The named problems. Each says in words what it asks, and writes its conditions for any k."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from math import comb, prod

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.conditions.conditions import MAX_PARTS, MAX_PLANES, Conditions, Form
from cubecut.proofs.checker.fields import Json, MalformedCertificate, integer, record, within_limit
from cubecut.proofs.checker.statement import Function, Restriction

MAX_INPUTS = 12


class PlaneProblem(ABC):
    """It asks for the least k, from `first` on, at which its conditions can be met."""

    first = 0
    n: int

    def __init__(self, fields: Json, restriction: Restriction) -> None:
        self.restriction = restriction

    @property
    @abstractmethod
    def demand(self) -> str:
        """What the planes must do, as the end of a sentence."""

    @abstractmethod
    def conditions(self, k: int) -> Conditions:
        """With the restriction, but for a bound on the weights."""

    @property
    def quantity(self) -> str:
        return f"the fewest planes that {self.demand}"

    def none_with(self, k: int) -> str:
        return f"there is no list of exactly {k} planes that {self.demand}"

    def in_full(self, k: int) -> list[str]:
        """Whatever else a reader needs, to know what is asked of k planes."""
        return []

    def _on_planes(self, k: int, stated: Callable[[Conditions], Iterable[int]]) -> Conditions:
        """Those that are stated, and that each plane counts. One without a weight is no plane."""
        c = Conditions(k, self.n + 1, through_origin=self.restriction.through_origin)
        c.require(stated(c))
        c.require(c.some(c.weights(plane, "!=")) for plane in range(k))
        if self.restriction.nonnegative:
            c.require(c.every(c.weights(plane, ">=")) for plane in range(k))
        return c


class FunctionProblem(PlaneProblem):
    """`values` has, for each corner, the form that gives a plane's value there."""

    options: tuple[str, ...] = ()

    def __init__(self, fields: Json, restriction: Restriction) -> None:
        super().__init__(fields, restriction)
        record(fields, "the problem", ["name", "function"], self.options)
        self.function = Function.read(fields["function"])
        self.n = self.function.n
        within_limit(self.n, MAX_INPUTS, "the number of inputs")
        corners = range(1 << self.n)
        self.values: list[Form] = [(*cube.coordinates(self.n, x), 1) for x in corners]
        self.ones = [self.values[x] for x in corners if self.function.ones >> x & 1]
        self.zeros = [self.values[x] for x in corners if self.function.zeros >> x & 1]


class Cover(FunctionProblem):
    options = ("times", "skew", "essential")

    def __init__(self, fields: Json, restriction: Restriction) -> None:
        super().__init__(fields, restriction)
        self.times = integer(fields.get("times", 1), "times", 1, MAX_PLANES)
        self.is_skew, self.is_essential = _flag(fields, "skew"), _flag(fields, "essential")

    @property
    def demand(self) -> str:
        often = f" at least {self.times} times (a plane may be repeated)" if self.times > 1 else ""
        text = f"contain every corner of the {self.n}-cube{often}"
        if len(self.ones) < len(self.values):
            text = f"contain every corner at which {self.function} is 1{often}"
            text += ", and none at which it is 0"
        if self.is_skew:
            text += ", with no weight 0 (a skew cover)"
        if self.is_essential:
            text += ", so that no plane can be spared and every input occurs (an essential cover)"
        return text

    def conditions(self, k: int) -> Conditions:
        return self._on_planes(k, self._stated)

    def _stated(self, c: Conditions) -> Iterator[int]:
        planes = range(c.k)
        for x in self.ones:
            yield c.at_least(self.times, (c.atom(p, x, "==") for p in planes))
        for x in self.zeros:
            yield c.every(c.atom(p, x, "!=") for p in planes)
        nonzero = [c.weights(p, "!=") for p in planes]
        if self.is_skew:
            yield from map(c.every, nonzero)
        if self.is_essential:
            yield from (c.some(weights[j] for weights in nonzero) for j in range(self.n))
            yield from (c.some(self._needs(c, x, p) for x in self.ones) for p in planes)

    def _needs(self, c: Conditions, x: Form, plane: int) -> int:
        """The plane contains the corner, and fewer than `times` of the other k - 1 do."""
        others_miss = (c.atom(other, x, "!=") for other in range(c.k) if other != plane)
        return c.every([c.atom(plane, x, "=="), c.at_least(c.k - self.times, others_miss)])


class Slicing(FunctionProblem):
    options = ("faces",)

    def __init__(self, fields: Json, restriction: Restriction) -> None:
        super().__init__(fields, restriction)
        self.faces = integer(fields.get("faces", 1), "the dimension of the faces", 1, self.n)
        within_limit(comb(self.n, self.faces) << self.n, MAX_PARTS, "the size of the faces")

    @property
    def demand(self) -> str:
        face = "edge" if self.faces == 1 else f"{self.faces}-dimensional face"
        which = f"every {face} on which {self.function} takes both values"
        if self.function.required_count == self.function.edge_count:
            which = f"every {face} of the {self.n}-cube"
        return f"slice {which} (with corners strictly on both sides)"

    def conditions(self, k: int) -> Conditions:
        return self._on_planes(k, self._stated)

    def _stated(self, c: Conditions) -> Iterator[int]:
        above, below = (
            [[c.atom(p, x, relation) for x in self.values] for p in range(c.k)] for relation in "><"
        )
        for face in self._required_faces():
            yield c.some(
                c.every(c.some(side[p][x] for x in face) for side in (above, below))
                for p in range(c.k)
            )

    def _required_faces(self) -> Iterator[list[int]]:
        for free in combinations(range(self.n), self.faces):
            mask = sum(1 << j for j in free)
            offsets = [x for x in range(mask + 1) if x & mask == x]
            for base in range(1 << self.n):
                if not base & mask:
                    corners = sum(1 << base + offset for offset in offsets)
                    if corners & self.function.ones and corners & self.function.zeros:
                        yield [base + offset for offset in offsets]


class Dimension(FunctionProblem):
    @property
    def demand(self) -> str:
        return f"compute {self.function} under an AND"

    @property
    def quantity(self) -> str:
        return f"the dimension (fewest planes that {self.demand})"

    def conditions(self, k: int) -> Conditions:
        return self._on_planes(k, self._stated)

    def _stated(self, c: Conditions) -> Iterator[int]:
        # A free bias can shed every tie: a tie is off, and stays off when the bias sinks a little.
        off = "<=" if c.through_origin else "<"
        for x in self.ones:
            yield c.every(c.atom(p, x, ">") for p in range(c.k))
        for x in self.zeros:
            yield c.some(c.atom(p, x, off) for p in range(c.k))


class Degree(FunctionProblem):
    """Here k is the degree. The one plane's weights are those of the `monomials`."""

    def __init__(self, fields: Json, restriction: Restriction) -> None:
        super().__init__(fields, restriction)
        if restriction:
            raise MalformedCertificate("a degree takes no restriction")

    @property
    def demand(self) -> str:
        return f"is above 0 where {self.function} is 1, and below 0 where it is 0"

    @property
    def quantity(self) -> str:
        return f"the degree (of the lowest polynomial that {self.demand})"

    def none_with(self, k: int) -> str:
        return f"no polynomial of degree at most {k} {self.demand}"

    def monomials(self, k: int) -> list[tuple[int, ...]]:
        """The inputs of each, from 0. On the cube, no square is needed."""
        return [each for size in range(1, k + 1) for each in combinations(range(self.n), size)]

    def conditions(self, k: int) -> Conditions:
        monomials = self.monomials(k)
        within_limit(len(monomials) << self.n, MAX_PARTS, "the number of monomials times corners")
        c = Conditions(1, len(monomials) + 1)
        for corners, relation in ((self.ones, ">"), (self.zeros, "<")):
            forms = ((*(prod(x[j] for j in each) for each in monomials), 1) for x in corners)
            c.require(c.atom(0, form, relation) for form in forms)
        return c


def _flag(fields: Json, key: str) -> bool:
    if fields.get(key, True) is not True:
        raise MalformedCertificate(f"{key} must be true or absent")
    return key in fields
