"""What a layered network should answer: tables, gates, arithmetic, or another one's answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    digest,
    integer,
    integers,
    record,
)
from cubecut.proofs.checker.networks.answers import Answers
from cubecut.proofs.checker.networks.domain import Domain, bits_of, read_bits
from cubecut.proofs.checker.networks.evaluation import enclosed, inputs_on, values_at
from cubecut.proofs.checker.networks.expressions import Expression
from cubecut.proofs.checker.networks.faces import FaceBounds
from cubecut.proofs.checker.networks.gates import bounds_on, read_gates
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.outputs import MAX_OUTPUTS, Outputs, read_outputs

_BITS_FOR_STEPS = 96
"""Sums of whole weights that fit are exact. `Steps.at` refuses any that are not."""


class Target(ABC):
    signs: Array
    """A row for each entry of its table, with -1, +1 or 0 (no target) for each output."""

    @abstractmethod
    def at(self, corners: Array) -> tuple[Flags, Flags]:
        """For each corner of the domain, and each output: is the target 1, and is it 0?

        Both are true where that is in doubt. Such a corner is neither right nor wrong.
        """

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        """For each face and output: may the target be 1 somewhere in it, and may it be 0?"""
        anywhere = np.ones((len(faces), self.signs.shape[1]), bool)
        return anywhere, anywhere

    def is_given_on(self, domain: Domain, faces: Array) -> Flags:
        """True only for a face in which every corner has a target for every output."""
        return np.full(len(faces), self.is_complete)

    @property
    def is_complete(self) -> bool:
        return bool(self.signs.all())

    def is_met_by(self, network: Network) -> bool:
        """Is that network right by the very definition of this target?"""
        return False

    def require_fits(self, network: Network) -> None:
        count, own = network.widths[-1], self.signs.shape[1]
        if network.readout != "class":
            if count != own:
                raise MalformedCertificate(
                    "the network and the target must have equally many outputs"
                )
        elif (count, own) != (2, 1) and not (2 <= count == own and self._has_classes):
            raise MalformedCertificate(
                "classes need a target for each of two or more outputs, and exactly one 1 among "
                "them at each specified corner"
            )

    @property
    def _has_classes(self) -> bool:
        ones, given = (self.signs > 0).sum(axis=1), self.signs != 0
        return bool((((ones == 1) & given.all(axis=1)) | ~given.any(axis=1)).all())


def read_target(value: Json, domain: Domain) -> Target:
    if "answers_of" in value:
        return AnswersOf(record(value, "the target", ["n", "answers_of"])["answers_of"], domain)
    if "where_right" in value:
        return WhereRight(record(value, "the target", ["n", "where_right", "of"]), domain)
    if "expression" in value:
        return Arithmetic(value, domain)
    if "steps" in value:
        return Steps(record(value, "the target", ["n", "steps"])["steps"], domain)
    if "gates" in value:
        return GateList(record(value, "the target", ["n", "gates", "outputs"]), domain)
    if "listed" in value:
        return RowTables(record(value, "the target", ["n", "listed"])["listed"], domain)
    return Tables.read(value)


class Tables(Outputs, Target):
    @cached_property
    def signs(self) -> Array:  # type: ignore[override]
        count = 1 << len(self.support)
        columns = [bits_of(f.ones, count) - bits_of(f.zeros, count) for f in self.outputs]
        return np.stack(columns, axis=1)

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        numbers = (corners[:, self.support] > 0) @ (1 << np.arange(len(self.support)))
        signs = self.signs[numbers]
        return signs > 0, signs < 0

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        parts, places = self._parts(domain, faces)
        extremes = np.array([(signs.max(axis=0), signs.min(axis=0)) for signs in parts])[places]
        return extremes[:, 0] > 0, extremes[:, 1] < 0

    def is_given_on(self, domain: Domain, faces: Array) -> Flags:
        parts, places = self._parts(domain, faces)
        return np.asarray(np.array([signs.all() for signs in parts])[places])

    def _parts(self, domain: Domain, faces: Array) -> tuple[Iterator[Array], Array]:
        """The table's rows in each distinct face of the support, and which one each face has."""
        table = self.signs.reshape((2,) * len(self.support) + (-1,))
        settings = faces[:, self.support[::-1]]
        keys = (settings + 1) @ 3 ** np.arange(len(self.support))
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)

        def part(setting: list[int]) -> Array:
            domain.heartbeat()
            index = tuple(int(side > 0) if side else slice(None) for side in setting)
            return np.asarray(table[index].reshape(-1, len(self.outputs)))

        return map(part, settings[firsts].tolist()), places


class RowTables(Target):
    """Each output has a table with one bit for each of the domain's `points`."""

    def __init__(self, value: object, domain: Domain) -> None:
        self.domain, self.stated, count = domain, value, len(domain.points)
        columns = []
        for entry in read_outputs(value, count):
            fields = record(entry, "an output", ["table"], ["specified"])
            signs = read_bits(fields["table"], count, "a table") * np.int8(2) - 1
            if "specified" in fields:
                signs *= read_bits(fields["specified"], count, "specified")
            columns.append(signs)
        self.signs = np.stack(columns, axis=1)

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        signs = self.signs[self.domain.places(corners)]
        return signs > 0, signs < 0

    def __str__(self) -> str:
        points, outputs = self.signs.shape
        each = "one output" if outputs == 1 else f"{outputs} outputs"
        return f"the table of {each} at {points} inputs (SHA-256 {digest(self.stated)})"


class Steps(Target):
    """A network of steps with whole weights, so that nothing in it is rounded."""

    def __init__(self, value: object, domain: Domain) -> None:
        self.network = network = Network.read(value, domain.n, domain.heartbeat)
        integer(network.widths[-1], "the number of outputs", 1, MAX_OUTPUTS)
        for layer in network.layers:
            is_step = layer.activation == "step" or layer is network.layers[-1]
            is_plain = layer.denominator == 1 and not layer.norm and layer.products is None
            if not (is_step and is_plain and network.readout == "logit"):
                raise MalformedCertificate("a target's network has steps, integers and logits")
        self.layers = enclosed(network, _BITS_FOR_STEPS, None, domain.heartbeat)
        self.signs = np.ones((1, network.widths[-1]), np.int8)
        self.heartbeat = domain.heartbeat

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        inputs = inputs_on(corners, self.network.inputs, _BITS_FOR_STEPS)
        logits = values_at(self.layers, inputs, self.heartbeat)[-1]
        if logits.radius.measured.bound:
            raise MalformedCertificate("the weights of the target's network are too large")
        return logits.centre.array > 0, logits.centre.array <= 0

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        bounds = FaceBounds(self.layers, domain, faces, self.network.inputs)
        logits = bounds.of_outputs(np.eye(self.network.widths[-1], dtype=np.int64)[None])
        return logits.high.array > 0, logits.low.array <= 0

    def __str__(self) -> str:
        first, *others = self.network.layers
        n = self.network.n
        if others or first.width > 1 or self.network.inputs != "01":
            return f"the target that is computed by {self.network}"
        weights = first.weights[0].array[:, 0].tolist()
        quota = 1 - first.biases.array.item()  # a whole sum is above 0 just if it is at least 1
        if set(weights) == {1}:
            return f"the function that is 1 where at least {quota} of its {n} inputs are true"
        return f"the function that is 1 where the true inputs weigh {quota} or more, by {weights}"


class GateList(Target):
    """Each output is a wire: one of the inputs, or a threshold gate of earlier wires."""

    def __init__(self, fields: Json, domain: Domain) -> None:
        self.stated, self.n, self.heartbeat = fields, domain.n, domain.heartbeat
        self.gates = read_gates(fields["gates"], self.n, self.heartbeat)
        wires = self.n + len(self.gates)
        entries = read_outputs(fields["outputs"], 1)
        self.outputs = [integer(wire, "an output's wire", 1, wires) - 1 for wire in entries]
        self.signs = np.ones((1, len(self.outputs)), np.int8)

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        low, high = bounds_on(self.gates, self.outputs, corners, self.heartbeat)
        return low, ~high

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        low, high = bounds_on(self.gates, self.outputs, faces, self.heartbeat)
        return high, ~low

    def __str__(self) -> str:
        each = "the output" if len(self.outputs) == 1 else f"the {len(self.outputs)} outputs"
        gates = "one gate" if len(self.gates) == 1 else f"{len(self.gates)} gates"
        circuit = f"a threshold circuit of {gates} on {self.n} inputs"
        return f"{each} of {circuit} (SHA-256 {digest(self.stated)})"


def _one_hot(count: int) -> Array:
    """The `signs` of so many classes."""
    return 2 * np.eye(count, dtype=np.int8) - 1


class Arithmetic(Target):
    """The value of an expression is the number of a class, or its binary digits are the outputs."""

    def __init__(self, fields: Json, domain: Domain) -> None:
        self.has_classes = "classes" in fields
        record(fields, "the target", ["n", "expression", "classes" if self.has_classes else "bits"])
        self.expression = Expression(fields["expression"], domain)
        if self.has_classes:
            self.end = integer(fields["classes"], "the number of classes", 2, MAX_OUTPUTS)
            self.signs = _one_hot(self.end)
            return
        places = integers(fields["bits"], "bits")
        count = integer(len(places), "the number of outputs", 1, MAX_OUTPUTS)
        if places not in (list(range(count)), list(range(count))[::-1]):
            raise MalformedCertificate("bits must rise from 0, or fall to 0, one by one")
        self.end, self.places = 1 << count, np.array(places)
        self.signs = np.ones((1, count), np.int8)

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        values = self.expression.at(corners)
        if int(values.min(initial=0)) < 0 or int(values.max(initial=0)) >= self.end:
            raise MalformedCertificate(f"the target is not from 0 to {self.end - 1} at some input")
        if self.has_classes:
            ones = np.zeros((len(values), self.end), bool)
            ones[np.arange(len(values)), values.astype(np.intp, copy=False)] = True
        else:
            ones = self._above(values) & 1 == 1
        return ones, ~ones

    def _above(self, values: Array) -> Array:
        """For each output, the value without the digits below that output's."""
        return np.asarray(values[:, None] >> self.places)

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        """Where it may be undefined or out of range, it may be anything."""
        low, high, is_known = self.expression.on(faces)
        is_known = is_known & (low >= 0) & (high.astype(object) < self.end)
        if self.has_classes:
            classes = np.arange(self.end)
            ones = (low[:, None] <= classes) & (classes <= high[:, None])
            zeros = ~ones | (low < high)[:, None]
        else:
            may_vary, is_set = self._above(low) != self._above(high), self._above(low) & 1 == 1
            ones, zeros = may_vary | is_set, may_vary | ~is_set
        return ones | ~is_known[:, None], zeros | ~is_known[:, None]

    def __str__(self) -> str:
        if self.has_classes:
            return f"the class {self.expression}, of the classes 0 to {self.end - 1}"
        if len(self.places) == 1:
            return f"the target {self.expression}"
        first = "highest" if self.places[0] else "lowest"
        return f"the {len(self.places)} binary digits, {first} first, of {self.expression}"


class AnswersOf(Target):
    """The answers that another network gives."""

    def __init__(self, value: object, domain: Domain) -> None:
        self.network = Network.read(value, domain.n, domain.heartbeat)
        self.answers = answers = Answers(self.network, domain.heartbeat)
        integer(len(answers.outputs), "the number of outputs", 1 + answers.has_classes, MAX_OUTPUTS)
        self.signs = np.ones((1, answers.width), np.int8)
        if answers.has_classes and answers.width > 1:
            self.signs = _one_hot(answers.width)

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        return self.answers.at(corners)

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        return self.answers.on(domain, faces)

    def is_met_by(self, network: Network) -> bool:
        """A part of a network is `stated` as the whole is, but has fewer units."""
        return (network.stated, network.widths) == (self.network.stated, self.network.widths)

    def __str__(self) -> str:
        return f"the answers of {self.network}"


class WhereRight(Target):
    """Another target, at just those corners where some network is right on it in all outputs."""

    def __init__(self, fields: Json, domain: Domain) -> None:
        inner = fields["of"]
        if not isinstance(inner, dict) or inner.get("n") != domain.n or "where_right" in inner:
            raise MalformedCertificate("of must be a target of another kind, with the same n")
        self.whole = read_target(inner, domain)
        self.given = AnswersOf(fields["where_right"], domain)
        self.whole.require_fits(self.given.network)
        self.signs = self.whole.signs

    @property
    def is_complete(self) -> bool:
        return False

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        """Where it is in doubt whether the network is right, so is each target."""
        ones, zeros = wanted = self.whole.at(corners)
        given = self.given.at(corners)
        in_doubt = _may_differ(wanted, given)[:, None] & (ones | zeros)
        is_kept = ~_must_differ(wanted, given)[:, None]
        return (ones | in_doubt) & is_kept, (zeros | in_doubt) & is_kept

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        ones, zeros = wanted = self.whole.on(domain, faces)
        is_wrong = _must_differ(wanted, self.given.on(domain, faces))
        is_kept = ~(is_wrong & self.whole.is_given_on(domain, faces))[:, None]
        return ones & is_kept, zeros & is_kept

    def is_given_on(self, domain: Domain, faces: Array) -> Flags:
        may_differ = _may_differ(self.whole.on(domain, faces), self.given.on(domain, faces))
        return np.asarray(self.whole.is_given_on(domain, faces) & ~may_differ)

    def is_met_by(self, network: Network) -> bool:
        return self.given.is_met_by(network) or self.whole.is_met_by(network)

    def __str__(self) -> str:
        return f"{self.whole}, specified only where it is met by {self.given.network}"


def _may_differ(wanted: tuple[Flags, Flags], given: tuple[Flags, Flags]) -> Flags:
    """For each place: may some answer not be its target? Of two classes, the second is compared."""
    may_be_one, may_be_zero = given
    ones, zeros = (flags[:, -may_be_one.shape[1] :] for flags in wanted)
    return np.asarray(((ones & may_be_zero) | (zeros & may_be_one)).any(axis=1))


def _must_differ(wanted: tuple[Flags, Flags], given: tuple[Flags, Flags]) -> Flags:
    """For each place: has some output just one possible target, which its answer cannot be?"""
    may_be_one, may_be_zero = given
    ones, zeros = (flags[:, -may_be_one.shape[1] :] for flags in wanted)
    return np.asarray(((ones & ~zeros & ~may_be_one) | (zeros & ~ones & ~may_be_zero)).any(axis=1))
