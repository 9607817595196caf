"""Everything about a training but its seed. `train`, `study` and `sweep` all start from here."""

from dataclasses import dataclass, replace
from functools import cached_property

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.targets.alignment import place_of
from cubecut.exact.targets.target import Target
from cubecut.numeric.training.layout import Layout, parameters_of, require_trainable
from cubecut.numeric.training.sampling import require_sample
from cubecut.numeric.training.settings import Settings, choose_backend, default_epochs
from cubecut.numeric.training.source import Source
from cubecut.numeric.training.starts import Recipe
from cubecut.numeric.training.watch import MOST_UNITS_FOLLOWED, can_be_watched
from cubecut.runtime.errors import BadInput, argument, require_integer
from cubecut.runtime.options import Options
from cubecut.runtime.seeds import Rng

MAX_ACTIVATIONS = 1 << 26


@dataclass(frozen=True)
class Experiment:
    """Making one refuses whatever could not be trained. A run adds the seed of its batches."""

    target: Target
    source: Source
    recipe: Recipe
    settings: Settings
    epochs: int
    options: Options

    @classmethod
    def of(cls, target: Target, source: Source, options: Options) -> "Experiment":
        rows = _count_rows(target, options)
        layout = _layout(target, source, options)
        first_head = place_of(target, source.task) if source.task and not options.second_head else 0
        recipe = Recipe.of(source.network, layout, options, first_head)
        require_integer("samples times hidden units", rows * layout.width, 1, MAX_ACTIVATIONS)
        # Rows that the user gave are trained in their own coordinates, and the network follows.
        if not target.rows:
            target = target.in_coding(recipe.layout.inputs)
        settings = _settings(target, layout.activation, options)
        require_integer("the batch", settings.batch or 1, 1, rows)
        epochs = default_epochs(target) if options.epochs is None else options.epochs
        experiment = cls(target, source, recipe, settings, epochs, options)
        if options.second_head and not experiment.old_task:
            raise BadInput("a second head needs a start whose task is known: a function or a run")
        if experiment.is_watched:
            return experiment
        return replace(experiment, settings=replace(settings, backend="numpy"))

    @cached_property
    def layout(self) -> Layout:
        return replace(self.recipe.layout, inputs=self.target.coding)

    @property
    def hidden(self) -> int:
        """The units of all layers."""
        return self.layout.width

    @cached_property
    def rows(self) -> int:
        return _count_rows(self.target, self.options)

    @property
    def has_cuts(self) -> bool:
        """Can its planes be held against the edges or rows of the whole target?"""
        return self.layout.has_steps and self.layout.is_plain and self.options.sample is None

    @property
    def is_watched(self) -> bool:
        """At every epoch. The usual small networks are, however many rows they have."""
        layout = self.layout
        is_usual = layout.is_plain and layout.activation in ("sigmoid", "relu")
        is_small = layout.width <= MOST_UNITS_FOLLOWED and self.options.sample is None
        return (is_usual and is_small) or can_be_watched(layout, self.rows)

    @cached_property
    def old_task(self) -> Target | None:
        """The source's task over these inputs. Points cannot be followed on a cube."""
        old, target = self.source.task, self.target
        if old is None or (target.is_boolean and not old.is_boolean):
            return None
        return old.with_inputs(target.n).in_coding(target.coding)

    def start(self, rng: Rng) -> Floats:
        parameters, own = self.recipe.draw(rng), self.recipe.layout
        if own.inputs in (None, self.target.coding):
            return parameters
        return parameters_of(own.network(parameters).in_coding(self.target.coding))


def _count_rows(target: Target, options: Options) -> int:
    if options.until_proved and not target.is_boolean:
        raise BadInput(f"{target.name} holds points, and a proof is about a function on the cube")
    if options.sample is not None:
        require_sample(target, options.sample)
        return options.sample
    if not target.is_listable:
        raise BadInput(
            f"beyond {cube.MAX_INPUTS} inputs, the cube's rows are too many to train on; draw some "
            f"with {argument('sample', 1000)}"
        )
    if not target.row_count:
        raise BadInput(f"{target.name} specifies no corner, so there is nothing to train on")
    return target.row_count


def _layout(target: Target, source: Source, options: Options) -> Layout:
    own = source.layout
    activation = options.activation or source.activation
    require_trainable(activation)
    kept = own.outputs if own and options.second_head else 0
    return Layout(
        target.n,
        options.widths or source.default_hidden(target),
        kept + len(target.names),
        activation,
        options.shortcuts or bool(own and own.shortcuts),
    )


def _settings(target: Target, activation: str, options: Options) -> Settings:
    """Plain descent is too slow on points, so they get Adam."""
    optimizer = options.optimizer or ("gd" if target.is_boolean else "adam")
    lr = 0.02 if not target.is_boolean and optimizer == "adam" else 0.1
    return Settings(
        loss=options.loss or "bce",
        optimizer=optimizer,
        lr=lr if options.lr is None else options.lr,
        backend=choose_backend(options.backend, [activation]),
        weight_decay=options.weight_decay,
        batch=options.batch,
    )
