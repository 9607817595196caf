"""Which networks a sweep trains."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import product
from typing import Any

from cubecut.exact import ThresholdNetwork
from cubecut.numeric.data import Dataset
from cubecut.numeric.network import Network
from cubecut.numeric.origins import Origin
from cubecut.numeric.starts import Recipe
from cubecut.numeric.training.run import Run
from cubecut.numeric.training.settings import Settings, default_epochs
from cubecut.numeric.training.storage import data_from_json, data_json
from cubecut.numeric.training.train import in_common_coding
from cubecut.runtime.errors import BadInput, brief

FORMAT = "cubecut-sweep"
VERSION = 1
RANDOM = "random"


@dataclass(frozen=True)
class Group:
    """One cell of the grid. Its networks differ only in their seeds."""

    data: Dataset
    source: str
    origin: Origin
    hidden: int
    settings: Settings
    epochs: int
    start_options: dict[str, Any]

    @property
    def labels(self) -> dict[str, Any]:
        """The settings, as rows and summaries show them."""
        return {
            "target": self.data.name,
            "n": self.data.n,
            "source": self.source,
            "hidden": self.hidden,
            "lr": self.settings.lr,
            **{key: self.start_options.get(key) for key in ("start_scale", "idle_bias", "jitter")},
            "loss_function": self.settings.loss,
            "optimizer": self.settings.optimizer,
            "epochs": self.epochs,
        }

    def starts(self, seeds: Iterable[int]) -> tuple[list[Network], Dataset]:
        """The starting networks, and the data in their coding."""
        recipe = Recipe.of(self.origin.network, self.data.n, self.hidden, **self.start_options)
        base, data = in_common_coding(recipe.base, self.data)
        if recipe.base.inputs is None:  # adopting the data's coding once is cheaper
            recipe = replace(recipe, base=base)
        return [recipe.draw(seed).in_coding(data.inputs) for seed in seeds], data

    def run(self, seed: int) -> Run:
        options = vars(self.settings) | self.start_options
        return self.origin.train(
            self.data, hidden=self.hidden, epochs=self.epochs, rng=seed, **options
        )


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Row r is network r % runs of group r // runs, and has the seed `seed` + r % runs."""

    targets: list[Dataset]
    sources: dict[str, Origin]
    hidden: list[int | None]
    lr: list[float | None]
    start_scale: list[float]
    idle_bias: list[float]
    jitter: list[float]
    beta_hidden: float | None
    beta_output: float | None
    loss: str | None
    optimizer: str | None
    epochs: int | None
    backend: str
    runs: int
    seed: int

    @cached_property
    def groups(self) -> list[Group]:
        return list(self._groups())

    def _groups(self) -> Iterator[Group]:
        for target, (name, origin), hidden, lr in product(
            self.targets, self.sources.items(), self.hidden, self.lr
        ):
            data = origin.widened(target)
            settings = Settings.for_data(data, self.loss, self.optimizer, lr, self.backend)
            hidden = origin.default_hidden(data) if hidden is None else hidden
            epochs = default_epochs(data) if self.epochs is None else self.epochs
            # A start scale means nothing to a given source, nor an idle bias to a random start.
            key = "idle_bias" if origin.network else "start_scale"
            for value, jitter in product(getattr(self, key), self.jitter):
                options = {key: value, "jitter": jitter}
                for beta in ("beta_hidden", "beta_output"):
                    options[beta] = getattr(self, beta) if origin.network else None
                yield Group(data, name, origin, hidden, settings, epochs, options)

    def to_json(self) -> dict[str, Any]:
        plain = {field.name: getattr(self, field.name) for field in fields(self)}
        sources = [
            {
                "name": name,
                "exact": isinstance(origin.network, ThresholdNetwork),
                "n": origin.network and origin.network.n,
                "network": origin.network and origin.network.to_json(),
                "task": origin.task and data_json(origin.task),
            }
            for name, origin in self.sources.items()
        ]
        targets = list(map(data_json, self.targets))
        return {
            "format": FORMAT,
            "version": VERSION,
            **plain,
            "targets": targets,
            "sources": sources,
        }

    @classmethod
    def from_json(cls, document: Any) -> "Plan":
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise BadInput("this is not a sweep's plan")
        if document.get("version") != VERSION:
            raise BadInput(
                f"sweep format {brief(document.get('version'))} is unknown; this cubecut "
                f"reads {VERSION}"
            )

        def origin(entry: dict[str, Any]) -> Origin:
            network = entry["network"]
            if entry["exact"]:
                network = ThresholdNetwork.from_json(network, n=entry["n"])
            elif network:
                network = Network.from_json(network)
            return Origin(network, entry["task"] and data_from_json(entry["task"]))

        values = {field.name: document[field.name] for field in fields(cls)}
        values["targets"] = list(map(data_from_json, document["targets"]))
        values["sources"] = {entry["name"]: origin(entry) for entry in document["sources"]}
        return cls(**values)
