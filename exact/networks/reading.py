"""A model's network, with all that was assumed to get it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from cubecut.exact.model.coding import Coding
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.networks.layered import READOUTS, LayeredNetwork
from cubecut.exact.networks.targets import Target
from cubecut.runtime.errors import BadInput, argument, counted, require_choice, require_integer

_READOUTS = {
    "logit": "logits, so 1 where an output is above 0",
    "value": "values, so 1 where an output is above 1/2",
    "class": "classes, so the largest output wins",
}


@dataclass(frozen=True)
class Reading:
    """`network` has the stored weights as they are, unless one of the `notes` says otherwise.

    `against` settles what only a target can: the coding and the readout.
    """

    network: LayeredNetwork
    assumed: Mapping[str, str] = field(default_factory=dict)
    """What neither the model nor the caller said, by the option that would say it."""
    notes: tuple[str, ...] = ()
    input_names: tuple[str, ...] = ()
    classes: tuple[object, ...] = ()
    """The labels that the model answers with, in the order of its answers."""
    ending: str = "linear"
    """The model's last function, which `network` lacks, as its logits give the same answers."""

    @property
    def assumed_activation(self) -> bool:
        return "activation" in self.assumed

    @property
    def remarks(self) -> Iterator[str]:
        """All that an answer must say of this reading, in sentences."""
        yield from assumptions(self.assumed)
        if self.ending != "linear":
            yield f"Margins are those of the logits, before the model's last {self.ending}."
        yield from self.notes

    def against(
        self, target: Target, *, readout: str | None = None, head: int | None = None
    ) -> "Reading":
        """The options are those of `with_readout`."""
        _require_inputs(self.network, target)
        network = self.with_readout(readout, head).network
        assumed, notes = dict(self.assumed), self.notes
        if target.coding and not network.inputs:
            assumed["inputs"] = target.coding
        readout = network.readout
        if readout is None:
            is_pair = (network.outputs, len(target.names)) == (2, 1)
            readout = assumed["readout"] = "class" if is_pair or target.has_classes else "logit"
        network = replace(network, inputs=network.inputs or target.coding, readout=readout)
        _require_outputs(network, target)
        if len(self.classes) == 2 and self.classes[1] != 1 and len(target.names) == 1:
            zero, one = self.classes
            notes += (f"The model's class {one} counts as 1, and {zero} as 0.",)
        return replace(self, network=network, assumed=assumed, notes=notes)

    def with_readout(self, readout: str | None, head: int | None = None) -> "Reading":
        """`readout` is about the model's own outputs, and `head` picks one of them, from 1."""
        network, readout = self.network, self._readout_for(readout, head)
        if head is not None:
            network = network.head(require_integer(argument("head"), head, 1, network.outputs) - 1)
        return replace(self, network=replace(network, readout=readout or network.readout))

    def _readout_for(self, asked: str | None, head: int | None) -> str | None:
        """The same readout, for the logits that come before the `ending`."""
        if asked is not None:
            require_choice("the readout", asked, READOUTS)
        if self.ending not in ACTIVATIONS:  # a softmax
            if head is not None or asked in ("logit", "value"):
                raise BadInput(
                    f"the model ends in {self.ending}, so only its largest output is read; drop "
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


def assumptions(assumed: Mapping[str, str]) -> Iterator[str]:
    parts = [f"{_in_words(key, value)} ({argument(key)})" for key, value in assumed.items()]
    if parts:
        yield f"Assumed, as the network's file does not say: {'; '.join(parts)}."


def _in_words(key: str, value: str) -> str:
    if key == "inputs":
        return f"{Coding(value).words} inputs"
    return _READOUTS[value] if key == "readout" else f"{value} {key}"


def _require_inputs(network: LayeredNetwork, target: Target) -> None:
    if network.n == target.n:
        return
    message = f"the network has {counted(network.n, 'input')}, and the target has {target.n}"
    if network.n > target.n and target.is_boolean:
        message += f"; if it ignores the others, give {argument('n', network.n)}"
    raise BadInput(message)


def _require_outputs(network: LayeredNetwork, target: Target) -> None:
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
    if has_classes and len(target.outputs) > 1:
        ones, given = (target.signs > 0).sum(axis=1), (target.signs != 0).sum(axis=1)
        if not (((ones == 1) & (given == outputs)) | (given == 0)).all():
            raise BadInput(
                "read as classes, the target's outputs need exactly one 1 at each input; for "
                f"separate heads, give {argument('readout', 'logit')}"
            )
