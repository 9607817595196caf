"""A model's network, with all that was assumed to get it."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cubecut.exact.domains import Cube, Domain
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.networks.network import READOUTS, Network
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, argument, counted, require_choice, require_integer

_PROBES, _MOST_PROBED_INPUTS, _MOST_NAMED = 128, 1 << 16, 40
_READOUTS = {
    "logit": "logits, so 1 where an output is above 0",
    "value": "values, so 1 where an output is above 1/2",
    "class": "classes, so the largest output wins",
}


LAYOUTS = {
    "rows": "a row for each unit, as in W @ x",
    "columns": "a column for each unit, as in X @ W",
}


_LEFT_OUT = {
    "layout": "whether a unit is a row or a column of its matrix",
    "layers": "in which order the layers come",
    "epsilon": "which epsilon the batch norms have",
}


@dataclass(frozen=True)
class Rival:
    """The network that the same file gives, if this `option` has this `value`."""

    option: str
    value: Any
    build: Callable[[], Network] = field(compare=False, repr=False)

    @cached_property
    def network(self) -> Network:
        return self.build()

    def head(self, output: int) -> "Rival":
        return replace(self, build=lambda: self.network.head(output))


class Restated(NamedTuple):
    """A target on numbers in bits, which other options would make another target."""

    domain: str
    """With the order of its bits spelled out."""
    high_first: str | None
    """The same with the highest bit first, if its text left that open."""
    target: Callable[[str, str | None], Target]
    """For such a domain, and a readout."""


@dataclass(frozen=True)
class Reading:
    """`network` has the stored weights as they are, unless one of the `notes` says otherwise.

    `against` settles what only a target can: the coding and the readout.
    """

    network: Network
    assumed: Mapping[str, Any] = field(default_factory=dict)
    """What neither the model nor the caller said, by the option that would say it."""
    notes: tuple[str, ...] = ()
    input_names: tuple[str, ...] = ()
    classes: tuple[object, ...] = ()
    """The labels that the model answers with, in the order of its answers."""
    ending: str = "linear"
    """The model's last function, which `network` lacks, as its logits give the same answers."""
    rivals: tuple[Rival, ...] = ()
    """The other readings of what its file leaves out. A verdict must hold for all of them."""
    departures: tuple[Rival, ...] = ()
    """What a file that only looks like our format may mean. They cast doubt on a refutation."""
    restated: Restated | None = field(default=None, compare=False, repr=False)
    told: tuple[str, ...] = ()
    """Options about its matrices that its reader has heeded."""
    number_format: str | None = None
    """The floating-point format of the model, if it has one."""
    takes_indices: bool = False
    """The model takes the number of each token, where `network` takes it one-hot."""
    rows_of_embedding: int = 0
    """The most that one of its embeddings has."""
    saved_run: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    """The document of the run that ends in this network, if its file is one."""
    domain: Domain | None = None
    """The inputs that the caller said it takes."""
    decides: bool = False
    """The model returns its answers, and not scores, so that its readout is settled."""
    run: Callable[[Floats], Floats] | None = field(default=None, compare=False, repr=False)
    """Runs the model itself on the network's inputs, for numbers that give its own answers.

    It refuses the model where that differs from the network by more than rounding explains.
    """
    unread: str | None = None
    """Code of the model that was not read. A verdict then needs a run on every input."""

    @property
    def fitting_rivals(self) -> list[Rival]:
        """Those that its target does not rule out by their number of inputs or outputs."""
        own = self.network.n, self.network.outputs
        return [each for each in self.rivals if (each.network.n, each.network.outputs) == own]

    def network_of(self, rival: Rival) -> Network:
        """With the coding and readout of this reading."""
        return replace(rival.network, inputs=self.network.inputs, readout=self.network.readout)

    def assuming(self, option: str, value: str) -> "Reading":
        """With this coding or readout, which nobody has stated."""
        network = replace(self.network, **{option: value})  # type: ignore[arg-type]
        return replace(self, network=network, assumed={**self.assumed, option: value})

    def question(self, rival: Rival, consequence: str = "") -> BadInput:
        """Asks for the option that settles it."""
        values = self.assumed[rival.option], rival.value
        own, other = (flags({rival.option: value}) for value in values)
        cause = f"the weights do not say {_LEFT_OUT[rival.option]}"
        cause += f": {consequence}" if consequence else ""
        return BadInput(f"{cause}; say which, as {own} or {other}")

    def beyond_doubt(self) -> "Reading":
        """For any use of its network but one verdict, which could be held against the rivals."""
        if self.rivals:
            raise self.question(self.rivals[0])
        return self

    def require_activation(self, name: str) -> None:
        """For a use without a verdict, which could show that sigmoids are not meant."""
        if any(each.option == "activation" for each in self.departures):
            raise BadInput(f"{name} does not name its activation; give {argument('activation')}")

    def without_target(self) -> "Reading":
        """Beyond doubt, and held against the model itself in each coding that it may have."""
        network = self.network
        if self.run:
            domain = self.domain or Cube(require_integer("n", network.n, 1, _MOST_PROBED_INPUTS))
            if domain.size <= _PROBES:
                corners = domain.corners(domain.whole)
            else:
                corners = domain.sample(_PROBES, np.random.default_rng(0))
            stated = network.inputs or (domain.coding if domain.tokens else None)
            for coding in [Coding(stated)] if stated else Coding:
                self.run(coding.rows(corners))
        return self.beyond_doubt()

    @property
    def remarks(self) -> Iterator[str]:
        """All that an answer must say of this reading, in sentences."""
        yield from assumptions(self.assumed)
        if self.ending != "linear":
            yield f"Margins are those of the logits, before the model's last {self.ending}."
        yield from self.notes

    def against(
        self,
        target: Target,
        *,
        readout: str | None = None,
        head: int | None = None,
        restated: Restated | None = None,
    ) -> "Reading":
        """`readout` and `head` are those of `with_readout`."""
        for rival in self.rivals if self.network.n != target.n else ():
            if rival.network.n == target.n:
                raise self.question(rival)
        _require_inputs(self.network, target)
        chosen = self.with_readout(readout, head)
        network = chosen.network
        assumed = dict(self.assumed)
        if target.coding and not network.inputs:
            assumed["inputs"] = target.coding
        readout = network.readout
        if readout is None:
            is_pair = (network.outputs, len(target.names)) == (2, 1)
            readout = assumed["readout"] = "class" if is_pair or target.has_classes else "logit"
        network = replace(network, inputs=network.inputs or target.coding, readout=readout)
        require_outputs(network, target)
        return replace(chosen, network=network, assumed=assumed, restated=restated)

    def with_readout(self, readout: str | None, head: int | None = None) -> "Reading":
        """`readout` is about the model's own outputs, and `head` picks one of them, from 1."""
        readout = self._readout_for(readout, head)
        reading = self if head is None else self._head(head)
        network = reading.network
        return replace(reading, network=replace(network, readout=readout or network.readout))

    def _head(self, head: int) -> "Reading":
        output = require_integer(argument("head"), head, 1, self.network.outputs) - 1
        fitting = (rival for rival in self.rivals if rival.network.outputs == self.network.outputs)
        rivals = tuple(rival.head(output) for rival in fitting)
        departures = tuple(rival.head(output) for rival in self.departures)
        whole = self.run
        run = whole and (lambda X: whole(X)[:, [output]])
        network = self.network.head(output)
        return replace(self, network=network, rivals=rivals, departures=departures, run=run)

    def _readout_for(self, asked: str | None, head: int | None) -> str | None:
        """The same readout, for the logits that come before the `ending`."""
        if asked is not None:
            require_choice("the readout", asked, READOUTS)
        if self.decides and self.network.readout == "logit":
            if asked == "class" and not self.classes:
                raise BadInput(f"the model ends in thresholds; drop {argument('readout')}")
            return None
        if self.network.readout == "class" and (self.decides or "softmax" in self.ending):
            if head is not None or asked in ("logit", "value"):
                last = "argmax" if self.decides else self.ending
                raise BadInput(
                    f"the model ends in {last}, so only its largest output is read; drop "
                    + argument("readout" if head is None else "head")
                )
            return asked
        levels = ACTIVATIONS[self.ending].levels
        if asked != "value" or levels is None:
            return asked
        if levels != (0, 1):
            raise BadInput(
                f"the model ends in {self.ending}, which is read as 1 above 0; drop "
                + argument("readout")
            )
        return "logit"


def assumptions(assumed: Mapping[str, Any]) -> Iterator[str]:
    parts = [f"{in_words(key, value)} ({argument(key)})" for key, value in assumed.items()]
    if parts:
        yield f"Assumed, as the network's file does not say: {'; '.join(parts)}."


def flags(options: Mapping[str, Any]) -> str:
    """As the user types them."""
    typed = []
    for option, value in options.items():
        value = ",".join(value) if option == "layers" else value
        flag = argument(option, value)
        typed.append(flag.replace(f" {value}", f" {shlex.quote(str(value))}", 1))
    return " ".join(typed)


def in_words(option: str, value: Any) -> str:
    """One choice of how to read a model."""
    if option == "inputs":
        return f"{Coding(value).words} inputs"
    if option == "layers":
        return f"the layers in the order {', '.join(value)}"
    if option == "epsilon":
        return f"an epsilon of {value:g} in batch norms"
    return {"readout": _READOUTS, "layout": LAYOUTS}.get(option, {}).get(value, f"{value} {option}")


def _require_inputs(network: Network, target: Target) -> None:
    if network.n == target.n:
        return
    message = f"the network has {counted(network.n, 'input')}, and the target has {target.n}"
    if network.n > target.n and (target.is_boolean or target.rule):
        message += f"; if it ignores the others, give {argument('n', network.n)}"
    elif network.n > target.n:
        message += f"; if its columns are tokens, give {argument('domain')}, as 'a:13, b:13'"
    raise BadInput(message)


def require_outputs(network: Network, target: Target) -> None:
    outputs, has_classes = len(target.names), network.readout == "class"
    if has_classes and network.outputs == 1:
        raise BadInput(f"{argument('readout', 'class')} needs a network with two or more outputs")
    if network.outputs != outputs and not (has_classes and (network.outputs, outputs) == (2, 1)):
        remedy = f"give a target for each, or pick one with {argument('head')}"
        if network.outputs < outputs:
            choice = argument("positive" if target.has_classes else "output")
            remedy = f"pick one of the target's with {choice}"
        raise BadInput(
            f"the network has {counted(network.outputs, 'output')}, and the target has {outputs}; "
            + remedy
        )
    if has_classes and outputs > 1 and target.oracle and target.has_classes:
        return
    if has_classes and outputs > 1 and (target.rule or target.oracle):
        raise BadInput(f"these targets are separate heads; give {argument('readout', 'logit')}")
    if has_classes and outputs > 1 and target.is_on_corners:
        signs = target.signs if target.is_boolean else target.arrays()[1]
        ones, given = (signs > 0).sum(axis=1), (signs != 0).sum(axis=1)
        if not (((ones == 1) & (given == outputs)) | (given == 0)).all():
            raise BadInput(
                "read as classes, the target's outputs need exactly one 1 at each input; for "
                f"separate heads, give {argument('readout', 'logit')}"
            )


def passed_over(names: Iterable[object]) -> tuple[str, ...]:
    """A note that names them, if there are any."""
    every = list(dict.fromkeys(map(str, names)))
    if not every:
        return ()
    more = f", and {len(every) - _MOST_NAMED} more" if len(every) > _MOST_NAMED else ""
    return (f"Passed over, as no part of the network: {', '.join(every[:_MOST_NAMED])}{more}.",)
