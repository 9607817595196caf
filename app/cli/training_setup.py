"""From the flags that study and train share, to a target and a start."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

from cubecut import formats
from cubecut.cli.options import Data, TableFlags, command_line, probe_point
from cubecut.exact.files.any_target import is_network_file, target_to_train
from cubecut.exact.models.files.networks import NetworkFile
from cubecut.exact.models.reading import assumptions
from cubecut.exact.targets.alignment import ordered_like, same_samples
from cubecut.exact.targets.target import Target
from cubecut.numeric.api.networks import start_of
from cubecut.numeric.api.training import source_of
from cubecut.numeric.inspection.request import shown_as
from cubecut.numeric.runs.run import TrainingRun
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.layout import require_inputs
from cubecut.numeric.training.sampling import held_out
from cubecut.numeric.training.settings import default_epochs
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, argument
from cubecut.runtime.options import Options

_FREE_WHEN_RESUMING = ("epochs", "until_proved")
_OF_A_FILE = ("inputs", "slope", "layers", "layout", "epsilon")


@dataclass(frozen=True)
class Setup:
    """`file` is that of the network to start from, and `old_task` a function to solve instead."""

    options: Options
    target: Target
    test: Target | None
    probe: list[float] | None
    file: NetworkFile | None
    old_task: Target | None

    @classmethod
    def of(
        cls,
        targets: list[str],
        data: Data,
        options: Options,
        init: Path | None = None,
        resume: Path | None = None,
    ) -> "Setup":
        path: Path | str | None = init or resume
        if data.source and is_network_file(data.source):
            path = data.source
        file, old = None, None
        of_file = {name: getattr(data, name) for name in _OF_A_FILE}
        given = [name for name, value in of_file.items() if value is not None]
        if path:
            file = formats.read_network(path, activation=options.activation, **of_file)
            file.require_activation()
            old = file.run.model.target if file.run else None
            options = replace(options, activation=None)  # it has said how to read the file
        elif given:
            raise BadInput(f"{argument(given[0])} describes a network's file, and none is given")
        elif data.source:  # --columns names the inputs, which a source in the same file shares
            columns = data.columns if data.source in targets else None
            chosen = TableFlags(
                output=data.from_output,
                columns=columns,
                positive=data.from_positive,
                missing=data.missing,
            ).selection()
            old = target_to_train([data.source], chosen)

        def read(sources: list[str], expected_inputs: int | None = None) -> Target:
            selection = replace(data.selection(data.n), expected_inputs=expected_inputs)
            target = target_to_train(sources, selection)
            target = ordered_like(target, old.input_names) if old else target
            # With a source the larger n holds, but --init takes the network as it is.
            start = file.network if file else old
            return target.with_inputs(max(target.n, start.n)) if start and not init else target

        whole = read(targets)
        unseen = read([data.test], whole.n) if data.test else None
        target, test = _parts(whole, unseen, data, options)
        if file and (init or resume):
            network = file.imported.network
            require_inputs(network, target)
            if options.hidden is None:
                options = replace(options, hidden=network.widths[1])
        probe = probe_point(data.probe, target.n)
        return cls(options, target, test, probe, file, None if file else old)

    @property
    def is_sampled(self) -> bool:
        return bool(
            self.options.sample or (self.file and self.file.run and self.file.run.sampled_from)
        )

    def experiment(self, deadline: Deadline) -> Experiment:
        """The deadline is for solving the old task."""
        options, file = self.options, self.file
        given = (file.run or start_of(file.imported, len(self.target.names))) if file else None
        source = source_of(given or self.old_task, options.activation, options.shortcuts, deadline)
        return Experiment.of(self.target, source, options)

    def stamped(self, run: TrainingRun) -> TrainingRun:
        """With the command line, and with what was assumed about the network's file."""
        notes: list[str] = []
        if self.file:
            network, assumed = self.file.imported.network, dict(self.file.imported.assumed)
            if self.target.coding and not network.inputs:
                assumed["inputs"] = self.target.coding
            notes += assumptions(assumed)
            if not network.has_only_steps and network.activations != run.start.activations:
                notes.append(shown_as(network, run.start))
        return replace(run, command=command_line(), notes=tuple(notes) or run.notes)

    def resumed(self, path: Path) -> TrainingRun:
        run = self.file.run.model if self.file and self.file.run else None
        if run is None or run.settings is None:
            raise BadInput(f"{path} is no run that could be resumed; start from it with --init")
        if not same_samples(run.sampled_from or run.data, self.target):
            raise BadInput(
                f"{path} was trained on other rows ({run.data.name}); repeat its TARGET, "
                "--holdout and --seed, or start anew with --from"
            )
        kept = vars(run.settings) | {
            "hidden": run.layout.width,
            "shortcuts": run.layout.shortcuts,
            "second_head": run.watch.kept_heads > 0,
            "sample": run.sampled_from and run.data.row_count,
        }
        options = self.options
        if run.settings.batch and (options.optimizer, run.settings.optimizer) == ("sgd", "gd"):
            kept["optimizer"] = "sgd"
        for field in fields(options):
            allowed = field.default, kept.get(field.name, field.default)
            if (
                field.name not in _FREE_WHEN_RESUMING
                and getattr(options, field.name) not in allowed
            ):
                flag = argument(field.name)
                raise BadInput(f"a resumed run keeps its settings; to change {flag}, use --init")
        epochs = default_epochs(run.target) if options.epochs is None else options.epochs
        return run.resume(epochs, until_proved=options.until_proved)


def _parts(
    target: Target, test: Target | None, data: Data, options: Options
) -> tuple[Target, Target | None]:
    """What is trained on, and what is only scored."""
    ways = {"--test": data.test, "--holdout": data.holdout, "--sample": options.sample}
    given = [flag for flag, value in ways.items() if value is not None]
    if len(given) > 1:
        raise BadInput(f"give {given[0]} or {given[1]}, not both")
    if data.holdout is None:
        return target, test
    parts = held_out(target, data.holdout, data.seed)
    return parts.train, parts.test
