"""A study from its target to its result: solve, train, and inspect."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cubecut.exact import Bounds, Solution, Target
from cubecut.exact.notation.samples import TaskLike
from cubecut.numeric import Inspection, Run, dataset
from cubecut.numeric.api.setup import Setup, SourceLike, Start
from cubecut.numeric.inspection.minima import exact_answer
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.sections import inspect_request
from cubecut.numeric.runs.launch import run_experiment, untrained
from cubecut.numeric.runs.run import require_run
from cubecut.numeric.training.experiment import Experiment
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.files import PathLike
from cubecut.runtime.options import (
    ModelOptions,
    Options,
    TableOptions,
    takes_options,
    takes_start_options,
    takes_table_options,
)
from cubecut.runtime.screen import Part, Printable, answer_of
from cubecut.runtime.seeds import Rng, generator
from cubecut.runtime.table import Table, Tabular
from cubecut.study.folder import save_inspection


@dataclass(frozen=True, eq=False, repr=False)
class Study(Printable, Tabular):
    """A run, the inspection of its last network, and for a function its exact `solution`."""

    run: Run
    inspection: Inspection
    solution: Solution | None

    @property
    def finding(self) -> list[str]:
        """What happened, in a few sentences."""
        return self.inspection.finding

    def save(self, folder: PathLike) -> tuple[Path, ...]:
        """Write the run, the certificates, the figures and ``report.html`` into a folder.

        They replace an earlier study's, all at once. Any other file of those names is refused.
        """
        return save_inspection(self.inspection, folder, command="study")

    def table(self) -> Table:
        return self.inspection.table()

    def to_json(self) -> dict[str, Any]:
        """The keys of an inspection, with the `planes` and the `network` of the solution."""
        fields = self.inspection.to_json()
        return fields | (fields["solution"] or {"planes": None, "network": None})

    def __repr__(self) -> str:
        return f"Study({self.run!r})"


@answer_of.register(Study)
def _of_its_inspection(result: Study) -> Iterable[Part]:
    return answer_of(result.inspection)


@takes_options
@takes_table_options
@takes_start_options
def study(
    target: TaskLike,
    *,
    source: SourceLike = None,
    test: TaskLike | None = None,
    holdout: float | None = None,
    probe: Sequence[float] | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    n: int | None = None,
    rng: Rng = 0,
    model_options: ModelOptions,
    table: TableOptions,
    options: Options,
) -> Study:
    """Solve `target`, train on it, and compare. All exact work shares `time_limit`.

    Training starts from an exact solution of `source`, or from `source` itself if that is a run or
    a network, or else at random. It is padded with idle units up to `hidden`: by default the larger
    of n and the target's width. The other options are those of `numeric.train`.

    >>> study("P23", source="P12", epochs=600).run.solved_at.threshold
    525
    """
    generator(rng)  # a bad seed is refused before the long part
    start = Start.of(source, model_options, options.activation)
    setup = Setup.of(target, start, options, table, n=n, test=test, holdout=holdout, rng=rng)
    deadline = Deadline(time_limit)
    # A source that has to be solved leaves half of the time for the rest.
    experiment = setup.experiment(deadline.share(0.5))
    # The exact answer comes first, since the number of hidden units may follow from it.
    begun = Request.of(untrained(experiment, 0).with_test(setup.test))
    solved = exact_answer(replace(begun, probe=probe), deadline)
    if solved and options.hidden is None and not experiment.layout.is_deep:
        hidden = max(experiment.hidden, _width_to_train(solved.width, experiment.target))
        wider = replace(experiment.options, hidden=hidden)
        experiment = Experiment.of(experiment.target, experiment.source, wider)
    with deadline.paused():
        run = setup.finished(run_experiment(experiment, rng))
    return _compared(run, replace(Request.of(run), probe=probe, solved=solved), deadline)


def study_run(
    run: Run,
    *,
    solution: Solution | None = None,
    solve: bool = False,
    test: TaskLike | None = None,
    probe: Sequence[float] | None = None,
    time_limit: float | None = OPTIONAL_TIME_LIMIT,
) -> Study:
    """Compare a run that exists. A `solution` is shown beside it, or with `solve` is sought."""
    require_run(run)
    run = run.with_test(None if test is None else dataset(test))
    request = replace(Request.of(run), probe=probe, solved=solution, wants_exact_answer=solve)
    return _compared(run, request, Deadline(time_limit))


def _compared(run: Run, request: Request, deadline: Deadline) -> Study:
    found = inspect_request(request.with_earlier_snapshots(), deadline)
    return Study(run, found, found.solved)


def _width_to_train(width: Bounds, target: Target) -> int:
    """While the width is undecided, the upper bound, unless that is a crude one."""
    is_near = width.upper is not None and width.upper <= 2 * target.n * len(target.names)
    return width.upper if width.upper and is_near else width.lower
