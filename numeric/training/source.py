"""What training begins from: nothing, a network, or the exact solution of an earlier task."""

from dataclasses import dataclass

from cubecut.exact import BooleanFunction, Restriction, ThresholdNetwork
from cubecut.exact.api.threshold_network import threshold_view
from cubecut.exact.bounds.constructions import parallel_network
from cubecut.exact.networks.targets import Target
from cubecut.exact.solving.best import has_cut_number
from cubecut.exact.solving.faces import Face
from cubecut.exact.solving.solve import solve_target
from cubecut.numeric.model.shape import Shape, require_trainable
from cubecut.numeric.model.task import Task
from cubecut.numeric.training.settings import default_hidden
from cubecut.numeric.training.starts import AnyNetwork, shape_of
from cubecut.proofs.checker.networks.architecture import Architecture
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp

# The exact units that stand for trained ones.
SOLVED_AS = {"sigmoid": "step", "relu": "relu"}


@dataclass(frozen=True)
class Source:
    """The network to start from (None for a random one), and the task that it solved, if known."""

    network: AnyNetwork | None = None
    task: Task | None = None

    @classmethod
    def solving(
        cls, task: Task, activation: str | None, shortcuts: bool, deadline: Deadline
    ) -> "Source":
        if task.target is None:
            raise BadInput(
                f"{task.name} has no exact solution to start from; give a run that learned it"
            )
        require_trainable(activation := activation or "sigmoid")
        if activation not in SOLVED_AS:
            raise BadInput(
                f"there is no exact start for {activation} units; give a run or a network"
            )
        architecture = Architecture(SOLVED_AS[activation], shortcuts)
        network: AnyNetwork | None
        if has_cut_number(task.target, architecture):
            network = _exact_network(task.target.functions[0], deadline)
        else:
            network = solve_target(task.target, architecture, Restriction(), deadline).network
        if network:
            return cls(network, task)
        lacking = f"no exact network for {task.name} was found to start from"
        raise GaveUp(f"{lacking} within the time limit") if deadline.is_over else BadInput(lacking)

    @property
    def shape(self) -> Shape | None:
        return None if self.network is None else shape_of(self.network)

    @property
    def activation(self) -> str:
        return self.shape.activation.replace("step", "sigmoid") if self.shape else "sigmoid"

    def widened(self, task: Task) -> Task:
        """With the old task's order of named inputs. Of their numbers, the larger holds."""
        task = task.ordered_like(self.task.input_names) if self.task else task
        return task.with_inputs(max(task.n, self.network.n if self.network else 0))

    def default_hidden(self, task: Task) -> int:
        return max(self.shape.width if self.shape else 0, default_hidden(task))


def _exact_network(function: BooleanFunction, deadline: Deadline) -> ThresholdNetwork | None:
    """For a parity, the textbook's equally spaced planes, whether or not fewer would do."""
    face = Face.essential(function, Restriction())
    if face.function.requires_every_edge and (textbook := parallel_network(face.function)):
        return threshold_view(face.lift_network(textbook))
    network = solve_target(Target.of(function), Architecture(), Restriction(), deadline).network
    return threshold_view(network) if network else None
