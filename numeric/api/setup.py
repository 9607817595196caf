"""From the arguments that `train`, `study` and `sweep` share, to a target and a start."""

from dataclasses import dataclass, fields, replace

from cubecut.exact import Network, Target
from cubecut.exact.files.any_target import target_to_train
from cubecut.exact.files.lines import Selection
from cubecut.exact.models.files.networks import is_network_file
from cubecut.exact.models.reading import Reading, assumptions
from cubecut.exact.notation.samples import TaskLike
from cubecut.exact.targets.alignment import ordered_like, same_samples
from cubecut.numeric.api.networks import reading_of, run_behind
from cubecut.numeric.runs.run import Run
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.layout import as_trainable, require_inputs
from cubecut.numeric.training.sampling import held_out
from cubecut.numeric.training.settings import default_epochs
from cubecut.numeric.training.source import Source
from cubecut.numeric.training.starts import widths_kept
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, argument, typed_command
from cubecut.runtime.options import ModelOptions, Options, TableOptions, checked_hidden
from cubecut.runtime.seeds import Rng

SourceLike = Run | Network | Reading | TaskLike | None
_FREE_WHEN_RESUMING = ("epochs", "until_proved")


def start_in(model: object, model_options: ModelOptions) -> Reading:
    """Training asks for all that a model leaves open."""
    reading = reading_of(model, model_options).without_target()
    reading.require_activation(str(model))
    return reading


@dataclass(frozen=True)
class Start:
    """What training begins from: a network's `reading`, a `task` to solve first, or neither."""

    reading: Reading | None = None
    run: Run | None = None
    task: Target | None = None

    @classmethod
    def of_network(
        cls, model: object, model_options: ModelOptions, activation: str | None
    ) -> "Start":
        """The `activation` of training says how to read weights, unless they are exact steps."""
        is_exact = isinstance(model, Network) and model.has_only_steps
        reading = start_in(
            model, replace(model_options, activation=None if is_exact else activation)
        )
        run = run_behind(model, reading)
        if run is None:
            return cls(reading)
        return cls(
            reading, run, run.all_heads if run.watch.kept_heads else run.sampled_from or run.data
        )

    @classmethod
    def of(cls, source: SourceLike, model_options: ModelOptions, activation: str | None) -> "Start":
        if not (isinstance(source, Run | Network | Reading) or is_network_file(source)):
            for name in (name for name, value in vars(model_options).items() if value is not None):
                raise BadInput(f"{argument(name)} describes a network's file, and none is given")
            return cls(task=None if source is None else target_to_train(source, Selection()))
        start = cls.of_network(source, model_options, activation)
        if isinstance(source, Network) and source.has_only_steps and source.has_short_form:
            return replace(start, task=Target.of(source.function))
        return start

    @property
    def is_trained(self) -> bool:
        """Then it has an activation of its own."""
        return self.reading is not None and not self.reading.network.has_only_steps

    def source(
        self, outputs: int, activation: str | None, shortcuts: bool, deadline: Deadline
    ) -> Source:
        """A task is solved for that architecture, and its exact network taken."""
        if self.reading:
            return Source(as_trainable(self.reading.network, outputs)[0], self.task)
        return Source.solving(self.task, activation, shortcuts, deadline) if self.task else Source()


@dataclass(frozen=True)
class Setup:
    options: Options
    target: Target
    test: Target | None
    start: Start

    @classmethod
    def of(
        cls,
        target: TaskLike,
        start: Start,
        options: Options,
        table: TableOptions,
        *,
        n: int | None,
        test: TaskLike | None,
        holdout: float | None,
        rng: Rng,
        must_fit: bool = False,
    ) -> "Setup":
        """The larger n of target and start holds, unless the start `must_fit` as it stands."""
        network = start.reading.network if start.reading else None

        def read(source: TaskLike, expected_inputs: int | None = None) -> Target:
            selection = replace(Selection.of(table, n), expected_inputs=expected_inputs)
            found = target_to_train(source, selection)
            found = ordered_like(found, start.task.input_names) if start.task else found
            begun = None if must_fit else network or start.task
            return found.with_inputs(max(found.n, begun.n)) if begun else found

        ways = {"test": test, "holdout": holdout, "sample": options.sample}
        given = [argument(name) for name, value in ways.items() if value is not None]
        if len(given) > 1:
            raise BadInput(f"give {given[0]} or {given[1]}, not both")
        rows = read(target)
        unseen = None if test is None else read(test, rows.n)
        if holdout is not None:
            parts = held_out(rows, holdout, rng)
            rows, unseen = parts.train, parts.test
        if start.is_trained:
            options = replace(options, activation=None)  # it has said how to read the start
        if network and must_fit and start.is_trained:
            require_inputs(network, rows)
        if network and must_fit and options.hidden is None:
            options = replace(
                options, hidden=widths_kept(as_trainable(network, len(rows.names))[0])
            )
        return cls(options, rows, unseen, start)

    def experiment(self, deadline: Deadline, old_task: Target | None = None) -> Experiment:
        """The deadline is for solving the start's task."""
        options, outputs = self.options, len(self.target.names)
        source = self.start.source(outputs, options.activation, options.shortcuts, deadline)
        return Experiment.of(self.target, replace(source, task=old_task or source.task), options)

    def finished(self, run: Run) -> Run:
        """With its test, its command line, and what was assumed about its start."""
        notes: list[str] = []
        if reading := self.start.reading:
            assumed = dict(reading.assumed)
            if self.target.coding and not reading.network.inputs:
                assumed["inputs"] = self.target.coding
            notes += assumptions(assumed)
            notes += as_trainable(reading.network, len(self.target.names))[1]
        run = replace(run, command=typed_command(), notes=tuple(notes) or run.notes)
        return run.with_test(self.test)

    def resumed(self) -> Run:
        run, options = self.start.run, self.options
        if run is None or run.settings is None:
            raise BadInput(
                f"this is no run that could be resumed; start from it with {argument('init')}"
            )
        if not same_samples(run.sampled_from or run.data, self.target):
            raise BadInput(
                f"the run was trained on other rows ({run.data.name}); repeat its target, holdout "
                f"and {argument('rng')}, or start anew with {argument('source')}"
            )
        kept = vars(run.settings) | {
            "hidden": checked_hidden(run.layout.hidden),
            "shortcuts": run.layout.shortcuts,
            "second_head": run.watch.kept_heads > 0,
            "sample": run.sampled_from and run.data.row_count,
        }
        if run.settings.batch and (options.optimizer, run.settings.optimizer) == ("sgd", "gd"):
            kept["optimizer"] = "sgd"
        for field in fields(options):
            allowed = field.default, kept.get(field.name, field.default)
            if (
                field.name not in _FREE_WHEN_RESUMING
                and getattr(options, field.name) not in allowed
            ):
                raise BadInput(
                    f"a resumed run keeps its settings; to change {argument(field.name)}, use "
                    + argument("init")
                )
        epochs = default_epochs(run.target) if options.epochs is None else options.epochs
        return run.resume(epochs, until_proved=options.until_proved)
