"""Targets that are worked out batch by batch, by the checker's own code."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from cubecut.exact.domains import Conditions, Variable
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.stated import network_json
from cubecut.proofs.checker.fields import Json, MalformedCertificate
from cubecut.proofs.checker.networks import variables as checked
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.expressions import Expression
from cubecut.proofs.checker.networks.target import Target, read_target
from cubecut.runtime.errors import BadInput, argument


@dataclass(frozen=True, eq=False)
class Oracle(ABC):
    names: tuple[str, ...]
    """Of its outputs."""
    reading: str | None = field(default=None, kw_only=True)

    @abstractmethod
    def at(self, corners: Signs) -> Signs:
        """For corners of the domain. It is 0 where there is no target, or that is in doubt."""

    @property
    def fields(self) -> Json:
        """How a certificate states it."""
        raise NotImplementedError

    def only(self, outputs: slice) -> "Oracle":
        raise BadInput(
            f"{self.names[outputs][0]} cannot be taken alone; drop {argument('head')}, or state "
            "that output as the target"
        )


@dataclass(frozen=True, eq=False)
class _Checked(Oracle):
    @property
    @abstractmethod
    def _domain(self) -> Domain: ...

    @cached_property
    def _target(self) -> Target:
        domain = self._domain
        return read_target({"n": domain.n} | self.fields, domain)

    def at(self, corners: Signs) -> Signs:
        with self._named():
            ones, zeros = self._target.at(corners)
        return np.asarray(ones.view(np.int8) - zeros.view(np.int8))

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except MalformedCertificate as error:
            raise BadInput(f"the target cannot be worked out: {error}") from None

    def __getstate__(self) -> dict[str, Any]:
        """A worker makes the checker's own anew."""
        return {key: value for key, value in vars(self).items() if key != "_target"}


@dataclass(frozen=True, eq=False)
class Arithmetic(_Checked):
    """The value of this `tree` is a class, or else its outputs are the digits at these places."""

    tree: Any
    domain: Conditions
    bits: range | None

    @property
    def fields(self) -> Json:
        outputs = {"classes": len(self.names)} if self.bits is None else {"bits": list(self.bits)}
        return {"expression": self.tree, **outputs}

    @property
    def _domain(self) -> Domain:
        return with_variables(self.domain.n, self.domain.variables)

    @cached_property
    def size(self) -> int:
        """The number of its operations and variables."""
        return len(Expression(self.tree, self._domain).nodes)

    @property
    def inputs_read(self) -> list[int]:
        """Those that it names, alone or through a variable, from 0."""
        expression = Expression(self.tree, self._domain)
        alone = {node[1] - 1 for node in expression.nodes if node[0] == "input"}
        named = (expression.variables[name] for name in expression.orders)
        return sorted(alone.union(*(range(each.first, each.end) for each in named)))


def with_variables(n: int, variables: tuple[Variable, ...]) -> Domain:
    """As much of a domain as the checker's arithmetic needs."""
    own = [
        checked.Variable(each.name, each.kind == "token", each.first, each.first + each.size)
        for each in variables
    ]
    return replace(Domain.cube(n, lambda: None), variables=own)


@dataclass(frozen=True, eq=False)
class Answers(_Checked):
    """Those of a network whose coding and readout are settled, in exact arithmetic."""

    network: Network

    @classmethod
    def of(cls, network: Network, name: str) -> "Answers":
        if not network.is_provable:
            raise BadInput(f"{name} has no exact answers, as {network.why_unprovable}")
        if network.outputs == 1 or (network.outputs, network.readout) == (2, "class"):
            return cls((name,), network)
        noun, first = ("class", 0) if network.readout == "class" else ("output", 1)
        return cls(tuple(f"{noun} {first + j} of {name}" for j in range(network.outputs)), network)

    @cached_property
    def stated(self) -> Json:
        return network_json(self.network)

    @property
    def fields(self) -> Json:
        return {"answers_of": self.stated}

    @property
    def _domain(self) -> Domain:
        return with_variables(self.network.n, ())

    def only(self, outputs: slice) -> Oracle:
        if self.network.readout == "class":
            return super().only(outputs)
        return replace(self, names=self.names[outputs], network=self.network.heads(outputs))
