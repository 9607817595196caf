"""`Task`: a target with any number of outputs, as `read_outputs` and a `LayeredRun` show it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from cubecut.exact.targets import alignment
from cubecut.exact.targets.target import Target
from cubecut.numeric.views.dataset import Dataset, dataset_view, has_dataset_form


@dataclass(frozen=True, repr=False)
class Task(Target):
    @property
    def target(self) -> Target | None:
        """Itself, or None for points."""
        return self if self.is_boolean else None

    @property
    def tables(self) -> tuple[Dataset, ...]:
        """The rows of each output, unless the cube is too large to list."""
        outputs = range(len(self.names)) if self.is_listable else ()
        return tuple(dataset_view(self.only(slice(i, i + 1))) for i in outputs)

    @property
    def data(self) -> Dataset | None:
        """All its rows, if it has one output and they are few enough to list."""
        return dataset_view(self) if has_dataset_form(self) else None

    def listed(self) -> "Task":
        return self

    def same_samples(self, other: Target) -> bool:
        return alignment.same_samples(self, other)

    def place_of(self, other: Target) -> int:
        return alignment.place_of(self, other)

    def ordered_like(self, names: Sequence[str]) -> "Task":
        return task_view(alignment.ordered_like(self, names))

    def named_like(self, names: Sequence[str]) -> "Task":
        return task_view(alignment.named_like(self, names))


def task_view(target: Target) -> Task:
    return Task(**{field.name: getattr(target, field.name) for field in fields(target)})


def data_view(target: Target) -> Dataset | Task:
    return dataset_view(target) if has_dataset_form(target) else task_view(target)
