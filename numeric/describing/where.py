"""Where the errors are: what they all share, and a few conditions that hold many of them.

A sample proposes the conditions. Each count is then taken over all the errors that it speaks of.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from cubecut.exact.domains.base import Variable
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.network_proofs.errors import Errors
from cubecut.exact.network_proofs.scores import corners_with_target
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.covering import Background, covering_conditions, shared_clauses
from cubecut.numeric.describing.quantities import Clause, FixedInput, Inputs, Integers, Terms
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp, listed
from cubecut.runtime.table import Table

_ENTRIES_A_SECOND, _MOST_ENTRIES, _ENTRIES_KEPT = 1 << 22, 1 << 32, 1 << 25
_SAMPLED_ENTRIES, _SAMPLE, _TELLING_SAMPLE = 1 << 22, 1 << 13, 32
_LONGEST_SIDE, _MOST_CLAUSES_TOLD = 512, 12
_ENTRIES_OF_EXAMPLES, _MOST_VALUES_TOLD = 1 << 17, 18


@dataclass(frozen=True)
class Region:
    """`count` of the errors meet all its `clauses`.

    So many `inputs` with a target meet them and all that the errors share, if that is known.
    """

    clauses: tuple[str, ...]
    count: int
    inputs: int | None

    def __str__(self) -> str:
        shown = self.clauses[:_MOST_CLAUSES_TOLD]
        more = len(self.clauses) - len(shown)
        return listed([*shown, f"{more} more values"] if more else shown)


@dataclass(frozen=True, eq=False, repr=False)
class Where:
    """It is about `seen` errors, which are ``all``, those that were ``sampled``, or just ``some``.

    That is its `basis`. All of them meet `shared`, and `covered` of them one of the `conditions`.
    `ones` counts, for each input, those at which it is true, and `usual` is about how often it is
    true in the domain. For a domain of two `variables`, `grid` counts them for each pair of values.
    `examples` are some or all of them, as -1/+1.
    """

    basis: str
    seen: int
    shared: Region | None
    conditions: tuple[Region, ...]
    covered: int
    ones: tuple[int, ...]
    usual: tuple[float, ...]
    grid: Integers | None
    examples: Signs
    names: tuple[str, ...]
    variables: tuple[Variable, ...]
    coding: Coding

    @property
    def _are_few(self) -> bool:
        """So that each can be named by its variables."""
        return self.seen > 1 and 0 < self.seen * len(self.variables) <= _MOST_VALUES_TOLD

    @property
    def is_telling(self) -> bool:
        return bool(self.shared or self.conditions or self._are_few)

    def subject(self, noun: str = "error") -> str:
        """The errors that it is about."""
        which = {"all": "", "sampled": " in a random sample", "some": " found first"}
        return f"{self.seen:,} {noun}{'' if self.seen == 1 else 's'}{which[self.basis]}"

    def sentences(self, noun: str = "error") -> list[str]:
        said, subject = [], self.subject(noun)
        if self._are_few and not (self.shared and self.shared.inputs == self.seen):
            said.append(f"The {subject} are at {self._each_by_variable()}.")
        if self.shared:
            opening = f"All {subject} have" if self.seen > 1 else f"The {subject} has"
            inputs = self.shared.inputs
            others = "" if inputs is None else f" (as have {inputs:,} inputs in all)"
            if inputs == self.seen:
                others = ", and no other input has"
            said.append(f"{opening} {self.shared}{others}.")
        if self.conditions:
            parts = [f"{each.count:,} with {each}" for each in self.conditions]
            opening = "Of them" if self.shared else f"Of the {subject}"
            together = f" Together that is {self.covered:,}." if len(parts) > 1 else ""
            said.append(f"{opening}, there are {'; '.join(parts)}.{together}")
        return said or [f"No simple condition was found that sets the {subject} apart."]

    def _each_by_variable(self) -> str:
        columns = [each.at(self.examples).tolist() for each in self.variables]
        form = "({})" if len(columns) > 1 else "{}"
        rows = [form.format(", ".join(map(str, row))) for row in sorted(zip(*columns, strict=True))]
        return f"{form.format(', '.join(each.name for each in self.variables))} = {listed(rows)}"

    def table(self, noun: str = "error") -> Table:
        """What all share comes first, and the rows after it count only inputs that share it."""
        every = [self.shared, *self.conditions] if self.shared else list(self.conditions)
        columns: dict[str, list[object]] = {
            "condition": [
                f"and {each}" if self.shared and each is not self.shared else str(each)
                for each in every
            ],
            f"of the {self.subject(noun)}": [each.count for each in every],
            "inputs that meet it": [each.inputs for each in every],
        }
        return Table.of_columns(columns)

    def to_json(self) -> dict[str, Any]:
        return {
            "basis": self.basis,
            "seen": self.seen,
            "shared": self.shared and asdict(self.shared),
            "conditions": list(map(asdict, self.conditions)),
            "covered": self.covered,
        }

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def __repr__(self) -> str:
        return f"Where({self.subject()})"


def where_of(
    errors: Errors, target: Target, coding: Coding, deadline: Deadline, sampled: Signs | None = None
) -> Where | None:
    """None if no error is known. It raises `GaveUp` if time ends before any was seen.

    `sampled` are the errors in a uniform sample. They stand in if not all errors can be seen.
    """
    most = int(min(deadline.seconds * _ENTRIES_A_SECOND, _MOST_ENTRIES)) // target.n
    is_many = errors.lower * target.n > _ENTRIES_KEPT
    has_faces = errors.has_all_faces and _is_cube(target) and is_many
    is_whole = errors.is_exact and (has_faces or errors.lower <= most)
    has_sample = sampled is not None and len(sampled) >= (_TELLING_SAMPLE if errors.lower else 1)
    found = None
    if errors.lower and (is_whole or not has_sample):
        with suppress(GaveUp):
            search = _Search(target, coding, bits_only=has_faces)
            found = (
                search.in_faces(errors) if has_faces else search.in_batches(errors, most, deadline)
            )
    if sampled is not None and has_sample and not (found and found.basis == "all"):
        search = _Search(target, coding)
        search.propose(sampled)
        search.count(sampled)
        return search.result("sampled")
    if errors.lower and found is None:
        raise GaveUp("the errors could not be listed in time")
    return found


def _is_cube(target: Target) -> bool:
    return target.domain.is_cube and target.is_complete


class _Search:
    """It proposes conditions for a sample of the errors, and then counts errors as they come."""

    def __init__(self, target: Target, coding: Coding, *, bits_only: bool = False) -> None:
        self.target, self.terms = target, Terms(target, coding, bits_only=bits_only)
        self.size = min(_SAMPLE, _SAMPLED_ENTRIES // target.n)
        others, self.is_listed = corners_with_target(target, 8 * self.size)
        self.others = Inputs(others, self.terms)
        self.shared, self.conditions = list[Clause](), list[list[Clause]]()
        self.seen, self.covered, self.counts = 0, 0, Counter[int]()
        self.ones, self.examples = np.zeros(target.n, object), others[:0]
        sides = [each.most + 1 for each in self.terms.quantities[:2]]
        has_grid = len(target.domain.variables) == len(self.terms.variables) == 2
        self.grid = np.zeros(sides, np.int64) if has_grid and max(sides) <= _LONGEST_SIDE else None

    def propose(self, corners: Signs) -> None:
        others = Background(self.others, self.terms, is_cube=_is_cube(self.target))
        self.shared, others = shared_clauses(Inputs(corners, self.terms), others)
        few = np.random.default_rng(0).permutation(len(corners))[: self.size]
        self.conditions = list(covering_conditions(Inputs(corners[few], self.terms), others))

    def in_batches(self, errors: Errors, most: int, deadline: Deadline) -> Where | None:
        """Errors that are too many to keep are listed twice: for a sample, and for the counts."""
        chance = min(_ENTRIES_KEPT / self.target.n / min(errors.lower, most), 1)
        random, kept, listed_ = np.random.default_rng(0), list[Signs](), 0
        for batch in _while_there_is_time(errors.batches(), most, deadline.share(0.4)):
            kept.append(batch[random.random(len(batch)) < chance])
            listed_ += len(batch)
        if not sum(map(len, kept)):
            return None
        self.propose(np.vstack(kept))
        again = _while_there_is_time(errors.batches(), listed_, deadline)
        for batch in kept if chance == 1 else again:
            self.count(batch)
        is_whole = errors.is_exact and self.seen == errors.lower
        return self.result("all" if is_whole else "some") if self.seen else None

    def count(self, corners: Signs) -> None:
        inputs, is_covered = Inputs(corners, self.terms), np.zeros(len(corners), bool)
        self.shared = [clause for clause in self.shared if clause.holds(inputs).all()]
        for number, clauses in enumerate(self.conditions):
            is_met = _meeting(inputs, clauses)
            self.counts[number] += int(is_met.sum())
            is_covered |= is_met
        self.seen += len(corners)
        self._keep(corners)
        self.covered += int(is_covered.sum())
        self.ones += (corners > 0).sum(axis=0).astype(object)
        if self.grid is not None:
            np.add.at(self.grid, tuple(inputs.variables.T), 1)

    def _keep(self, corners: Signs) -> None:
        room = max(_ENTRIES_OF_EXAMPLES // self.target.n, _MOST_VALUES_TOLD) - len(self.examples)
        self.examples = np.vstack([self.examples, corners[:room]])

    def in_faces(self, errors: Errors) -> Where:
        """On a whole cube, the corners of a face are counted without being listed."""
        faces, random = errors.faces, np.random.default_rng(0)
        free = (faces == 0).sum(axis=1)
        weights = np.ldexp(1.0, free - free.max())
        drawn = faces[random.choice(len(faces), self.size, p=weights / weights.sum())]
        drawn = np.where(drawn == 0, random.choice(np.array([-1, 1], np.int8), drawn.shape), drawn)
        self.propose(drawn)
        self._keep(random.permutation(np.unique(drawn, axis=0)))
        self.seen = errors.lower
        self.shared = [c for c in self.shared if _corners_in(faces, free, [c]) == self.seen]
        for number, clauses in enumerate(self.conditions):
            self.counts[number] = _corners_in(faces, free, clauses)
        for size in range(1, len(self.conditions) + 1):  # inclusion and exclusion
            for some in combinations(self.conditions, size):
                both = [clause for clauses in some for clause in clauses]
                self.covered -= (-1) ** size * _corners_in(faces, free, both)
        for j in range(self.target.n):
            self.ones[j] = _corners_in(faces, free, [FixedInput(j, 1)])
        return self.result("all" if errors.is_exact else "some")

    def result(self, basis: str) -> Where:
        def condition(clauses: list[Clause], count: int) -> Region:
            inputs = self._inputs_meeting([*self.shared, *clauses]) if basis == "all" else None
            in_order = sorted(clauses, key=lambda c: (isinstance(c, FixedInput), c.place))
            return Region(tuple(clause.text(self.terms) for clause in in_order), count, inputs)

        conditions = [condition(each, self.counts[k]) for k, each in enumerate(self.conditions)]
        usual = (self.others.corners > 0).mean(axis=0)
        if _is_cube(self.target):
            usual[:] = 0.5
        return Where(
            basis=basis,
            seen=self.seen,
            # What only the first errors share may come from the order of the search.
            shared=condition(self.shared, self.seen) if self.shared and basis != "some" else None,
            conditions=tuple(conditions),
            covered=self.covered,
            ones=tuple(self.ones.tolist()),
            usual=tuple(usual.tolist()),
            grid=self.grid,
            examples=self.examples,
            names=self.target.input_names,
            variables=self.target.domain.variables,
            coding=self.terms.coding,
        )

    def _inputs_meeting(self, clauses: list[Clause]) -> int | None:
        if self.is_listed:
            return int(_meeting(self.others, clauses).sum())
        if _is_cube(self.target) and all(isinstance(clause, FixedInput) for clause in clauses):
            return _corners_in(self.target.domain.whole[None], np.array([self.target.n]), clauses)
        return None


def _meeting(inputs: Inputs, clauses: Sequence[Clause]) -> np.typing.NDArray[np.bool_]:
    return np.asarray(np.logical_and.reduce([clause.holds(inputs) for clause in clauses]))


def _corners_in(faces: Signs, free: Integers, literals: Sequence[Clause]) -> int:
    """How many corners of these faces, each with so many `free` inputs, meet all the literals."""
    signs: dict[int, int] = {}
    for literal in literals:
        assert isinstance(literal, FixedInput)
        if signs.setdefault(literal.place, literal.sign) != literal.sign:
            return 0
    sides = faces[:, list(signs)]
    is_met = (sides * np.array(list(signs.values()), np.int8) >= 0).all(axis=1)
    by_dimension = np.bincount((free - (sides == 0).sum(axis=1))[is_met]).tolist()
    return sum(count << dimension for dimension, count in enumerate(by_dimension))


def _while_there_is_time(batches: Iterable[Signs], most: int, time: Deadline) -> Iterator[Signs]:
    """At least one, and no more than it takes to reach `most` corners."""
    with suppress(GaveUp):
        for batch in batches:
            yield batch
            most -= len(batch)
            if most <= 0 or time.is_over:
                return
