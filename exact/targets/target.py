"""What each output of a network should be, on a domain."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains import Conditions, Cube, Domain, Rows, corner_numbers
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coalitions import tally_of
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction, signs_of, with_reading
from cubecut.exact.geometry.game import Game, WeightedGame, joined_games
from cubecut.exact.geometry.power import CornerCounts, HasPower, no_power
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.gates import ThresholdCircuit
from cubecut.exact.targets.oracles import Answers, Arithmetic, Oracle
from cubecut.proofs.checker.networks.domain import keys_of
from cubecut.proofs.checker.outputs import MAX_INPUTS, MAX_OUTPUTS
from cubecut.runtime.errors import BadInput, counted, listed, require_integer

Point = tuple[float, ...]
_MOST_OUTPUTS_NAMED, _MOST_INPUTS_NAMED, _LONGEST_POINT = 6, 8, 24
_MOST_WORK_FOR_A_SUPPORT = 1 << 28


@dataclass(frozen=True, eq=False)
class Column:
    """One output's answer at each of the listed rows, with 0 where a row has none."""

    name: str
    wanted: Signs
    positive: str | None = None
    """The class that counts as 1, if its file has classes."""
    reading: str | None = None
    labels: tuple[str | None, str | None] = (None, None)
    """What its file writes for 0 and for 1, where that is one text."""


@dataclass(frozen=True, eq=False)
class Rule:
    """A circuit that gives the targets, with a name for each of its outputs."""

    circuit: ThresholdCircuit
    names: tuple[str, ...]
    input_names: tuple[str, ...] = ()
    reading: str | None = None
    game: Game | None = None
    """The voting game that its one output was stated as, if any."""

    def only(self, outputs: slice) -> "Rule":
        circuit = replace(self.circuit, outputs=self.circuit.outputs[outputs])
        return replace(self, circuit=circuit, names=self.names[outputs])


@dataclass(frozen=True, eq=False)
class WhereRight(Oracle):
    """The `whole` target, at the corners where it has the answers that are `given`."""

    whole: "Target"
    given: Answers

    def at(self, corners: Signs) -> Signs:
        wanted, given = self.whole.at(corners), self.given.at(corners)
        asked = wanted[:, -given.shape[1] :]  # of two classes, the second
        return np.asarray(wanted * ((asked == given) | (asked == 0)).all(axis=1, keepdims=True))


@dataclass(frozen=True, repr=False)
class Target(HasPower):
    """On corners, each of the `outputs` is a truth table of the inputs at `positions`, from 0.

    On listed rows, each output has one of the `columns`. Boolean rows of up to 20 inputs have both,
    and the corners that they lack are don't-cares. What is too wide for either has a `rule`
    of gates, or an `oracle`: arithmetic, or the answers of a network.
    """

    domain: Domain
    positions: tuple[int, ...] = ()
    outputs: tuple[BooleanFunction, ...] = ()
    columns: tuple[Column, ...] = ()
    classes_of: str | None = None
    """If the outputs are the classes of one column, the name of that."""
    held_out_of: str | None = None
    """If these are the rows that a holdout left, the name of all of them."""
    rule: Rule | None = None
    title: str | None = None
    """One name for all its outputs, such as ``a + b``."""
    oracle: Oracle | None = None
    origin: Arithmetic | None = field(default=None, compare=False)
    """The arithmetic that its `columns` came from."""

    def __post_init__(self) -> None:
        if self.is_boolean:
            require_integer("n", self.n, self.positions[-1] + 1, MAX_INPUTS)
        outputs = self._source.names if self._source else self.outputs or self.columns
        require_integer("the number of outputs", len(outputs), 1, MAX_OUTPUTS)

    @classmethod
    def of(cls, function: BooleanFunction) -> "Target":
        return cls(Cube(function.n), tuple(range(function.n)), (function,))

    @classmethod
    def answers_of(
        cls, network: Network, like: "Domain | Target | None" = None, name: str | None = None
    ) -> "Target":
        """What a network answers in exact arithmetic, on a domain or on that of another target.

        The default is the whole cube. Where the network has no coding it takes the domain's, and
        where it has no readout it gives logits.
        """
        domain = like.domain if isinstance(like, Target) else like or Cube(network.n)
        if isinstance(domain, Rows) and domain.is_all_stated:
            domain = domain.stated or domain
        answers = _answers_on(domain, network, name)
        name = name or f"the {network.full_name}"
        has_classes = network.readout == "class" and len(answers.names) > 1
        return cls(domain, classes_of=name if has_classes else None, title=name, oracle=answers)

    def where_right(self, network: Network, name: str | None = None) -> "Target":
        """The same, but given only where that network is right on it in all outputs."""
        given = _answers_on(self.domain, network, name)
        if len(self.names) not in (len(given.names), network.outputs):
            outputs = counted(network.outputs, "output")
            raise BadInput(f"the network has {outputs}, and the target has {len(self.names)}")
        title = f"{self.name} where {name or f'the {network.full_name}'} is right"
        oracle = WhereRight(tuple(self.names), self, given, reading=self.reading)
        classes_of = self.classes_of and title
        return Target(self.domain, classes_of=classes_of, title=title, oracle=oracle)

    @property
    def _source(self) -> Rule | Oracle | None:
        return self.rule or self.oracle

    @property
    def n(self) -> int:
        return self.domain.n

    @property
    def coding(self) -> Coding | None:
        return self.domain.coding

    @property
    def is_boolean(self) -> bool:
        """Has it truth tables? Cuts and minima are about those."""
        return bool(self.outputs)

    @property
    def is_on_corners(self) -> bool:
        """Proofs are about such targets. The others are on real points."""
        return self.coding is not None and self.n <= MAX_INPUTS

    @property
    def stated(self) -> Conditions | None:
        """The domain that the user has stated, if any."""
        if self.rows:
            return self.rows.stated
        return self.domain if isinstance(self.domain, Conditions) else None

    @property
    def rows(self) -> Rows | None:
        """Its domain, if that is a list of rows."""
        return self.domain if isinstance(self.domain, Rows) else None

    @property
    def is_listable(self) -> bool:
        """Has it `arrays`?"""
        return bool(self.columns) or self.domain.is_listable

    @property
    def has_classes(self) -> bool:
        return self.classes_of is not None

    @property
    def function(self) -> BooleanFunction | None:
        """Its truth table over all inputs, if it has one output and few enough inputs."""
        has_one = len(self.outputs) == 1 and self.domain.is_listable
        return self.functions[0] if has_one else None

    @cached_property
    def game(self) -> Game | None:
        """Over all n inputs, if it is a voting game that is too wide for a table."""
        if not self.rule or self.stated or len(self.names) > 1:
            return None
        circuit = self.rule.circuit
        if self.rule.game is None and circuit.levels:
            return None
        if self.rule.game is None:
            weights = tuple(circuit.outputs[0].weights.get((0, j), 0) for j in range(self.n))
            return WeightedGame(weights, 1 - circuit.outputs[0].constant)

        def padded(rule: WeightedGame) -> WeightedGame:
            return WeightedGame(rule.weights + (0,) * (self.n - rule.n), rule.quota)

        game: Game = self.rule.game.fold(padded, joined_games)
        return game

    @cached_property
    def tally(self) -> CornerCounts:
        if self.game:
            return tally_of(self.game)
        if len(self.outputs) != 1 or not self.domain.is_cube:
            raise no_power(self.name, "it is neither one truth table on a whole cube, nor a game")
        own, unused = self.outputs[0].tally, self.n - len(self.positions)
        ones = own.ones << unused
        ones_with, swings = [ones // 2] * self.n, [0] * self.n
        for j, position in enumerate(self.positions):
            ones_with[position] = own.ones_with[j] << unused
            swings[position] = own.swings[j] << unused
        return CornerCounts(ones, tuple(ones_with), tuple(swings))

    @cached_property
    def functions(self) -> tuple[BooleanFunction, ...]:
        """Over all n inputs, which must be few enough to list."""
        everything = tuple(range(require_integer("n", self.n, 1, cube.MAX_INPUTS)))
        return tuple(spread(f, self.positions, everything, self.input_names) for f in self.outputs)

    @cached_property
    def support(self) -> tuple[int, ...]:
        """The inputs that its tables use, from 0. Without tables, all inputs."""
        if not self.is_boolean:
            return tuple(range(self.n))
        return tuple(
            j for i, j in enumerate(self.positions) if any(f.uses(i) for f in self.outputs)
        )

    @cached_property
    def deciding_inputs(self) -> tuple[int, ...] | None:
        """Inputs of which it is a function, where it has a target. None of them can be spared.

        On a whole cube, these are all that it depends on. None if they are not known.
        """
        if self.is_boolean and self.is_complete and self.domain.is_cube:
            return self.support
        if not self.is_listable or self.domain.variables:
            return None
        if self.row_count * self.n * (self.n + 8 * len(self.names)) > _MOST_WORK_FOR_A_SUPPORT:
            return None
        X, wanted = self.arrays()
        kept = list(self.support)
        for j in reversed(self.support):
            others = [other for other in kept if other != j]
            _, groups = np.unique(keys_of(X * np.isin(range(self.n), others)), return_inverse=True)
            ones, zeros = np.zeros((2, len(X), wanted.shape[1]), bool)
            np.logical_or.at(ones, groups, wanted > 0)
            np.logical_or.at(zeros, groups, wanted < 0)
            if not (ones & zeros).any():
                kept = others
        return tuple(kept)

    @cached_property
    def reduced(self) -> "Target":
        """With tables over its support alone, or for a constant over one input."""
        kept = self.support or self.positions[:1]
        if kept == self.positions or not self.is_boolean:
            return self
        face = [0 if j in kept else -1 for j in self.positions]
        names = tuple(self.input_names[j] for j in kept)
        outputs = (
            replace(f.on_face(face), name=name, input_names=names, reading=f.reading)
            for name, f in zip(self.names, self.outputs, strict=True)
        )
        return replace(self, positions=kept, outputs=tuple(outputs))

    @cached_property
    def signs(self) -> Signs:
        """A row for each corner of the `positions`, and a column for each output."""
        columns = list(map(signs_of, self.outputs))
        return np.stack(columns, axis=1)

    def at(self, X: NDArray[Any]) -> Signs:
        """The targets for rows of -1/+1 or 0/1. There are none outside the domain."""
        if self.oracle:
            return self._from_oracle(self.oracle, np.where(X > 0, np.int8(1), np.int8(-1)))
        if self.rows and not self.is_boolean:
            return self._by_corner[self.rows.places(X)]
        if self.rule:
            wanted = np.where(self.rule.circuit.at(X > 0), 1, -1)
        else:
            wanted = self.signs[corner_numbers(X[:, self.positions])]
        if not (self.rows or self.domain.is_cube):
            wanted = wanted * self.domain.contains(Coding.SIGNS.rows(X).astype(np.int8))[:, None]
        return wanted.astype(np.int8, copy=False)

    def _from_oracle(self, oracle: Oracle, corners: Signs) -> Signs:
        """Outside the domain, arithmetic need not be defined."""
        is_inside = self.domain.contains(corners)
        if is_inside.all():
            return oracle.at(corners)
        wanted = np.zeros((len(corners), len(oracle.names)), np.int8)
        wanted[is_inside] = oracle.at(corners[is_inside])
        return wanted

    @cached_property
    def _by_corner(self) -> Signs:
        """For the corners of its rows, in order, and last for one that is none of them."""
        assert self.rows
        found, places = (
            np.zeros((self.rows.size + 1, len(self.columns)), np.int8),
            self.rows.places(self.rows.X),
        )
        for output, column in zip(found.T, self.columns, strict=True):
            output[places[column.wanted != 0]] = column.wanted[column.wanted != 0]
        return found

    def on_face(self, face: Signs) -> Signs:
        """An axis for each free one of the `positions`, last first, then one for the outputs."""
        index = tuple(int(face[j] > 0) if face[j] else slice(None) for j in self.positions[::-1])
        return self.signs.reshape((2,) * len(index) + (-1,))[index]

    @property
    def is_complete(self) -> bool:
        """Has every corner of the cube, or of the stated domain, all its targets?"""
        if self.oracle:
            return not (self.rows or isinstance(self.oracle, WhereRight))
        if self.rows and self.rows.is_all_stated:
            return all(column.wanted.all() for column in self.columns)
        return bool(self.rule or self.outputs) and not any(f.dont_care for f in self.outputs)

    def inputs_with_target(self, output: int | None) -> int:
        """How many corners have one for that output, or for any. After `where_right`, at most."""
        if isinstance(self.oracle, WhereRight):
            return self.oracle.whole.inputs_with_target(output)
        if self.is_complete or self.oracle:
            return self.domain.size
        table = self.signs if self.is_boolean else self._by_corner
        count = int(np.count_nonzero(table.any(axis=1) if output is None else table[:, output]))
        return count << self.n - len(self.positions) if self.is_boolean else count

    def corners(self) -> Signs:
        """All that have a target, in order."""
        corners = self.domain.corners(self.domain.whole)
        return corners if self.is_complete else corners[self.at(corners).any(axis=1)]

    def sample(self, count: int, random: np.random.Generator) -> Signs:
        """Corners that have a target, drawn independently."""
        corners = self.domain.sample(count, random)
        if self.is_boolean and not self.columns and self.domain.is_cube:  # it may be a don't-care
            numbers = random.choice(np.flatnonzero(self.signs.any(axis=1)), count)
            corners[:, self.positions] = cube.coordinates(len(self.positions), numbers)
        return corners

    def arrays(self) -> tuple[Floats, Signs]:
        """Its rows as a network takes them, and a column of -1, +1 or 0 for each output.

        Training adds the rows up in this order, so it is part of what makes a run repeat.
        """
        X, wanted = self._arrays
        X.setflags(write=False)
        return X, wanted

    @cached_property
    def _arrays(self) -> tuple[Floats, Signs]:
        if self.rows and self.columns:
            X = self.rows.X
            wanted = np.stack([column.wanted for column in self.columns], axis=1)
        else:
            assert self.coding
            X = self.coding.rows(self.corners())
            wanted = self.at(X)
        has_target = wanted.any(axis=1)
        if not has_target.all():
            X, wanted = X[has_target], wanted[has_target]
        if wanted.all():
            return X, wanted
        # Outputs that have different rows share those that they have in common.
        merged, places = np.unique(X, axis=0, return_inverse=True)
        answers = np.zeros((len(merged), wanted.shape[1]), np.int8)
        rows, outputs = np.nonzero(wanted)
        answers[places[rows], outputs] = wanted[rows, outputs]
        return merged, answers

    @property
    def X(self) -> Floats:
        """Its rows, as a network takes them."""
        return self.arrays()[0]

    @property
    def y(self) -> cube.Flags:
        """For each of the rows `X`, whether its one output is 1."""
        if len(self.names) > 1:
            raise BadInput(f"{self.name} has several outputs; arrays() gives a column for each")
        return np.asarray(self.arrays()[1][:, 0] > 0)

    @property
    def row_count(self) -> int:
        return len(self.arrays()[0]) if self.columns else self.inputs_with_target(None)

    def only(self, outputs: slice) -> "Target":
        if len(self.names[outputs]) == len(self.names):
            return self
        rule = self.rule and self.rule.only(outputs)
        parts = {"outputs": self.outputs[outputs], "columns": self.columns[outputs], "rule": rule}
        oracle = self.oracle and self.oracle.only(outputs)
        return replace(self, classes_of=None, title=None, oracle=oracle, **parts)  # type: ignore[arg-type]

    def in_coding(self, inputs: str | None) -> "Target":
        """For a network that takes corners so. None leaves it as it is."""
        if inputs is None or self.coding in (None, inputs):
            return self
        return replace(self, domain=self.domain.in_coding(Coding(inputs)))

    def with_inputs(self, n: int | None) -> "Target":
        """With unused inputs added, up to n in all."""
        if n is None or n == self.n:
            return self
        if not ((self.is_boolean or self.rule) and self.coding) or self.stated:
            raise BadInput(f"{self.name} has {self.n} coordinates, so n cannot be {n}")
        if require_integer("n", n, 1) < self.n:
            raise BadInput(f"{self.name} has {counted(self.n, 'input')}, so n cannot be {n}")
        rule = self.rule and replace(self.rule, circuit=replace(self.rule.circuit, n=n))
        return replace(self, domain=Cube(n).in_coding(self.coding), columns=(), rule=rule)

    def read_as(self, reading: str | None) -> "Target":
        outputs = tuple(replace(output, reading=reading) for output in self.outputs)
        columns = tuple(replace(column, reading=reading) for column in self.columns)
        oracle = self.oracle and replace(self.oracle, reading=reading)
        return replace(self, outputs=outputs, columns=columns, oracle=oracle)

    def named(self, name: str) -> "Target":
        """For a target with one output."""
        if name == self.name:
            return self
        outputs = tuple(replace(output, name=name) for output in self.outputs)
        columns = tuple(replace(column, name=name) for column in self.columns)
        return replace(self, outputs=outputs, columns=columns)

    @property
    def reading(self) -> str | None:
        """How its file was understood, where there was a choice."""
        return (self._source or (self.outputs or self.columns)[0]).reading

    @property
    def names(self) -> list[str]:
        """Of the outputs."""
        if self._source:
            return list(self._source.names)
        if self.columns:
            return [column.name for column in self.columns]
        if self.domain.is_listable and not all(output.name for output in self.outputs):
            return [function.label for function in self.functions]
        return [output.label for output in self.outputs]

    @property
    def name(self) -> str:
        if title := self.classes_of or self.title:
            return title
        first, *others = names = self.names
        if len(names) > _MOST_OUTPUTS_NAMED:
            return f"{len(names)} outputs, from {first} to {others[-1]}"
        return listed(names)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        if self.rows:
            return self.rows.input_names
        if self.stated and self.stated.variables:
            return self.stated.input_names
        if self.oracle:
            return cube.default_names(self.n)
        if self.rule:
            own = dict(enumerate(self.rule.input_names))
        else:
            own = dict(zip(self.positions, self.outputs[0].input_names, strict=True))
        first = 0 if "x0" in own.values() else 1
        taken = set(own.values())
        usual = [f"x{j + first}" for j in range(3 * self.n)]
        spare = (name for name in usual[self.n :] if name not in taken)
        return tuple(
            own.get(j) or (next(spare) if usual[j] in taken else usual[j]) for j in range(self.n)
        )

    @property
    def noun(self) -> str:
        """For one of its inputs."""
        if self.stated:
            return "input"
        return "corner" if self.is_on_corners else "point"

    def point(self, row: Floats) -> Point:
        """A row as results show it: integers for a corner."""
        return tuple((row.astype(int) if self.is_on_corners else row).tolist())

    def text(self, point: Sequence[float]) -> str:
        if values := self.by_variable(point):
            return "(" + ", ".join(f"{name} = {value}" for name, value in values.items()) + ")"
        return point_text(point, self.coding)

    def by_variable(self, corner: Sequence[float]) -> dict[str, int]:
        return {each.name: each.at(np.array([corner]))[0] for each in self.domain.variables}

    @property
    def everywhere(self) -> str:
        if isinstance(self.oracle, WhereRight):
            return "on the inputs that have a target"
        if not self.is_complete:
            return f"on the {self.inputs_with_target(None)} inputs that have a target"
        if self.stated and not self.stated.is_cube:
            return f"on all {count_text(self.domain.size)} inputs of the domain"
        return f"on all {1 << self.n if self.n <= 12 else f'2^{self.n}'} inputs"

    @property
    def echo(self) -> str:
        """What an answer opens with."""
        return with_reading(str(self), self.reading)

    def __str__(self) -> str:
        """A line for each output, if they are few and have no one name."""
        count = len(self.names)
        if self.stated or self._source or self.title or count > _MOST_OUTPUTS_NAMED:
            return self._in_one_line
        if not self.is_boolean:
            return "\n".join(map(self._points_text, self.columns))
        if self.domain.is_listable:
            coded = ", as 0/1" if self.coding is Coding.BITS else ""
            return "\n".join(f"{function}{coded}" for function in self.functions)
        return "\n".join(f"{output}; among {self.n} inputs in all" for output in self.outputs)

    @property
    def _in_one_line(self) -> str:
        parts = [counted(self.n, "input")]
        if len(self.names) > 1:
            parts.append(counted(len(self.names), "class" if self.has_classes else "output"))
        if self.rows and not self.is_complete:
            parts.append(counted(self.row_count, "row"))
        if self.stated:
            parts.append(f"on the domain {self.stated.text!r}")
        return f"{self.name}: {', '.join(parts)}"

    def _points_text(self, column: Column) -> str:
        names = ", ".join(self.input_names[:_MOST_INPUTS_NAMED])
        if self.n > _MOST_INPUTS_NAMED:
            names += ", .."
        points = counted(int(np.count_nonzero(column.wanted)), self.noun)
        return (
            f"{column.name}: {points} in {counted(self.n, 'dimension')} ({names}), "
            f"{np.count_nonzero(column.wanted > 0)} with target 1"
        )

    def to_json(self) -> dict[str, Any]:
        """Beyond 20 inputs, the tables are over the inputs at `positions` alone, counted from 1."""
        tables, positions = self.outputs, self.positions
        if self.is_boolean and self.domain.is_listable:
            tables, positions = self.functions, tuple(range(self.n))
        functions = [f.to_json() | {"positions": [j + 1 for j in positions]} for f in tables]
        return {
            "n": self.n,
            "function": functions[0] if functions else None,
            "functions": functions,
            "reading": self.reading,
        }

    def __repr__(self) -> str:
        return f"Target({self.name!r}, n={self.n})"


def _answers_on(domain: Domain, network: Network, name: str | None) -> Answers:
    name = name or f"the {network.full_name}"
    if domain.coding is None:
        raise BadInput(f"{name} is a target on corners of the cube alone, not on real points")
    if network.n != domain.n:
        raise BadInput(f"{name} has {counted(network.n, 'input')}, where {domain.n} are expected")
    settled = {"inputs": network.inputs or domain.coding, "readout": network.readout or "logit"}
    return Answers.of(replace(network, **settled), name)  # type: ignore[arg-type]


def count_text(count: int) -> str:
    return str(count) if count < 10**12 else f"about {Decimal(count):.2e}"


def point_text(point: Sequence[float], coding: Coding | None = None) -> str:
    shown = point[:_LONGEST_POINT]
    parts = coding.texts(shown) if coding else [f"{x:.4g}" for x in shown]
    if len(point) > len(shown):
        parts.append("..")
    return f"({','.join(parts)})"


def spread(
    function: BooleanFunction, own: Sequence[int], wanted: Sequence[int], names: tuple[str, ...]
) -> BooleanFunction:
    """The function of the inputs `own` as one of the inputs `wanted`, which include them."""
    if len(own) == len(wanted):
        return function
    shape = [1 + (j in own) for j in reversed(wanted)]
    table, dont_care = (
        cube.to_mask(
            np.broadcast_to(cube.to_flags(function.n, mask).reshape(shape), (2,) * len(wanted))
        )
        for mask in (function.table, function.dont_care)
    )
    return BooleanFunction(len(wanted), table, dont_care, function.name, names, function.reading)
