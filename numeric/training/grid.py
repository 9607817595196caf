"""Which networks a sweep trains."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from cubecut.exact.targets.target import Target
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.layout import widths_text
from cubecut.numeric.training.source import Source
from cubecut.runtime.errors import BadInput
from cubecut.runtime.options import SWEPT, Options, checked_hidden


@dataclass(frozen=True)
class Grid:
    """The options that all groups share, and the values of those that may differ."""

    shared: Options
    axes: Mapping[str, list[Any]]

    @classmethod
    def of(cls, **given: Any) -> "Grid":
        """An axis may have one value or several."""
        axes = {
            each.name: _axis(each.name, given.pop(each.name, each.default))
            for each in SWEPT
            if each.help.is_axis
        }
        return cls(Options(**given), axes)

    def __getitem__(self, name: str) -> Any:
        return self.axes[name] if name in self.axes else getattr(self.shared, name)

    def options_for(self, source: Source) -> Iterator[Options]:
        """A start scale means nothing to a given source, nor an idle bias to a random start."""
        shared, start = self.shared, "idle_bias"
        if source.network is None:
            shared, start = replace(shared, beta_hidden=None, beta_output=None), "start_scale"
        names = "activation", "hidden", "lr", start, "jitter"
        for values in product(*(self.axes[name] for name in names)):
            yield replace(shared, **dict(zip(names, values, strict=True)))


def _axis(name: str, values: Any) -> list[Any]:
    if name == "hidden":  # a tuple is one value: the layers of a network
        is_one = isinstance(values, tuple | str) or not isinstance(values, Iterable)
        listed: list[Any] = list(map(checked_hidden, [values] if is_one else values))
    else:
        listed = np.ravel(np.array(values, object)).tolist()
        listed = [value.item() if isinstance(value, np.generic) else value for value in listed]
    if not listed or len(set(listed)) < len(listed):
        raise BadInput(f"{name} needs one value or several different ones, not {listed}")
    return listed


@dataclass(frozen=True)
class Group:
    """One cell of the grid. Its networks differ only in their seeds."""

    experiment: Experiment
    source: str

    @property
    def labels(self) -> dict[str, Any]:
        """The settings, as rows and summaries show them."""
        experiment, options = self.experiment, self.experiment.options
        layout, is_random = experiment.layout, experiment.source.network is None
        return {
            "target": experiment.target.name,
            "n": experiment.target.n,
            "source": self.source,
            "hidden": widths_text(layout.hidden) if layout.is_deep else layout.width,
            "lr": experiment.settings.lr,
            "start_scale": options.start_scale if is_random else None,
            "idle_bias": None if is_random else options.idle_bias,
            "jitter": options.jitter,
            "loss_function": experiment.settings.loss,
            "optimizer": experiment.settings.optimizer,
            "epochs": experiment.epochs,
            "activation": layout.activation,
            "shortcuts": layout.shortcuts,
            "second_head": options.second_head,
            "sample": options.sample,
            "batch": experiment.settings.batch,
            "weight_decay": experiment.settings.weight_decay,
        }


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Row r is network r % runs of group r // runs, and has the seed `seed` + r % runs."""

    targets: list[Target]
    sources: dict[str, Source]
    grid: Grid
    runs: int
    seed: int

    @cached_property
    def groups(self) -> list[Group]:
        return list(self._groups())

    def _groups(self) -> Iterator[Group]:
        for target, (name, source) in product(self.targets, self.sources.items()):
            widened = source.widened(target)
            for options in self.grid.options_for(source):
                yield Group(Experiment.of(widened, source, options), name)
