"""What training begins from: nothing, a network, or the exact solution of an earlier task."""

from dataclasses import dataclass

from cubecut.exact import Network, Restriction
from cubecut.exact.evidence.constructions import parallel_network
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_ACTIVATION
from cubecut.exact.solving.best import has_cut_number
from cubecut.exact.solving.faces import Face
from cubecut.exact.solving.solve import solve_target
from cubecut.exact.targets.alignment import ordered_like
from cubecut.exact.targets.target import Target
from cubecut.numeric.training.layout import Layout, require_trainable
from cubecut.numeric.training.settings import default_hidden
from cubecut.numeric.training.starts import trained_as
from cubecut.proofs.checker.widths.architecture import Architecture
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp


@dataclass(frozen=True)
class Source:
    """The network to start from (None for a random one), and the task that it solved, if known."""

    network: Network | None = None
    task: Target | None = None

    @classmethod
    def solving(
        cls, task: Target, activation: str | None, shortcuts: bool, deadline: Deadline
    ) -> "Source":
        if not task.is_boolean:
            raise BadInput(
                f"{task.name} has no exact solution to start from; give a run that learned it"
            )
        activation = activation or DEFAULT_ACTIVATION
        require_trainable(activation)
        units = ACTIVATIONS[activation].started_as
        if units is None:
            raise BadInput(
                f"there is no exact start for {activation} units; give a run or a network"
            )
        architecture = Architecture(units, shortcuts)
        if network := _exact_network(task, architecture, deadline):
            return cls(network, task)
        lacking = f"no exact network for {task.name} was found to start from"
        raise GaveUp(f"{lacking} within the time limit") if deadline.is_over else BadInput(lacking)

    @property
    def layout(self) -> Layout | None:
        return None if self.network is None else Layout.of(self.network)

    @property
    def activation(self) -> str:
        return trained_as(self.layout.activation) if self.layout else DEFAULT_ACTIVATION

    def widened(self, target: Target) -> Target:
        """With the old task's order of named inputs. Of their numbers, the larger holds."""
        if self.task:
            target = ordered_like(target, self.task.input_names)
        return target.with_inputs(max(target.n, self.network.n if self.network else 0))

    def default_hidden(self, target: Target) -> tuple[int, ...]:
        """A deep network stays as it is."""
        own = self.layout.hidden if self.layout else (0,)
        return own if len(own) > 1 else (max(own[0], default_hidden(target)),)


def _exact_network(task: Target, architecture: Architecture, deadline: Deadline) -> Network | None:
    """For steps and a parity, the textbook's equally spaced planes, even if fewer would do."""
    if has_cut_number(task, architecture):
        face = Face.essential(task.functions[0], Restriction())
        if face.function.requires_every_edge and (textbook := parallel_network(face.function)):
            return face.lift_network(textbook)
    return solve_target(task, architecture, Restriction(), deadline).network
