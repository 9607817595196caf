"""Training that begins from an earlier task."""

from dataclasses import dataclass
from typing import Any

from cubecut import exact
from cubecut.exact.solving.constructions import parallel_network
from cubecut.exact.solving.solve import DEFAULT_TIME_LIMIT
from cubecut.exact.solving.views import View
from cubecut.numeric.data import Dataset, dataset
from cubecut.numeric.network import Network
from cubecut.numeric.starts import starting_network
from cubecut.numeric.training.run import Run
from cubecut.numeric.training.settings import default_hidden
from cubecut.numeric.training.train import train
from cubecut.runtime.errors import BadInput
from cubecut.runtime.seeds import Rng


@dataclass(frozen=True)
class Origin:
    """The network to start from (None for a random one), and the task that it solved, if known."""

    network: exact.ThresholdNetwork | Network | None = None
    task: Dataset | None = None

    @classmethod
    def of(cls, source: Any, time_limit: float | None = DEFAULT_TIME_LIMIT) -> "Origin":
        """From None, a network, a run, or a function, which is then solved."""
        if source is None or isinstance(source, Network):
            return cls(source)
        if isinstance(source, Run):
            return cls(source.final, source.data)
        if isinstance(source, exact.ThresholdNetwork):
            return cls(source, dataset(source.function))
        task = dataset(source)
        if task.function is None:
            raise BadInput(
                f"{task.name} has no exact solution to start from; give a run that learned it"
            )
        return cls(_exact_network(task.function, time_limit), task)

    @property
    def width(self) -> int:
        return self.network.width if self.network else 0

    def widened(self, data: Dataset) -> Dataset:
        return widened_for(widened_for(data, self.task), self.network)

    def default_hidden(self, data: Dataset) -> int:
        return max(self.width, default_hidden(data))

    def train(
        self,
        data: Dataset,
        *,
        hidden: int | None = None,
        rng: Rng = 0,
        loss: str | None = None,
        optimizer: str | None = None,
        lr: float | None = None,
        epochs: int | None = None,
        backend: str | None = None,
        **start_options: Any,
    ) -> Run:
        hidden = self.default_hidden(data) if hidden is None else hidden
        start = starting_network(self.network, n=data.n, hidden=hidden, rng=rng, **start_options)
        old_task = self.task if self.task and (self.task.function or not data.function) else None
        return train(
            data,
            init=start,
            loss=loss,
            optimizer=optimizer,
            lr=lr,
            epochs=epochs,
            old_task=old_task,
            backend=backend,
        )


def widened_for(
    data: Dataset,
    source: Run | Dataset | Network | exact.ThresholdNetwork | None,
    *,
    add_inputs: bool = True,
) -> Dataset:
    """The data with the source's order of named inputs. Of their numbers, the larger holds."""
    source = source.data if isinstance(source, Run) else source
    if isinstance(source, Dataset):
        data = data.ordered_like(source.input_names)
    return dataset(data, n=max(data.n, source.n)) if source is not None and add_inputs else data


def _exact_network(
    function: exact.BooleanFunction, time_limit: float | None
) -> exact.ThresholdNetwork:
    """For a parity, the textbook's equally spaced planes, whether or not fewer would do."""
    view = View.essential(function, exact.Restriction())
    if view.function.requires_every_edge and (textbook := parallel_network(view.function)):
        return view.lift_network(textbook)
    if network := exact.solve(function, time_limit=time_limit).network:
        return network
    raise BadInput(f"no exact network for {function.label} was found to start from")
