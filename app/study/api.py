"""`study` and `study_run`, which convert their input once."""

import os
from collections.abc import Sequence

from cubecut.exact.files.any_target import target_to_train
from cubecut.exact.files.lines import Selection
from cubecut.exact.notation.samples import TaskLike, as_target
from cubecut.exact.targets.target import Target
from cubecut.formats import read_source
from cubecut.numeric.api.training import SourceLike, source_of
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.views.runs import RunLike
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.files import PathLike
from cubecut.runtime.options import Options, takes_options
from cubecut.runtime.seeds import Rng
from cubecut.study.job import conduct
from cubecut.study.views import Exact, LayeredStudy, Study, study_view


@takes_options
def study(
    target: TaskLike | PathLike,
    *,
    source: SourceLike | PathLike = None,
    test: TaskLike | PathLike | None = None,
    probe: Sequence[float] | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    n: int | None = None,
    rng: Rng = 0,
    options: Options,
) -> Study | LayeredStudy:
    """Solve `target`, train on it, and compare. All exact work shares `time_limit`.

    Training starts from an exact solution of `source`, or from `source` itself if that is a run or
    a network, or else at random. It is padded with idle units up to `hidden`: by default the larger
    of n and the target's width. The other options are those of `numeric.train`.

    >>> study("P23", source="P12", epochs=600).run.solved_at.threshold
    525
    """
    task, unseen = _read(target, n), None if test is None else _read(test, n)
    given = read_source(source) if isinstance(source, str | os.PathLike) else source
    deadline = Deadline(time_limit)
    # A source that has to be solved leaves half of the time for the rest.
    begun = source_of(given, options.activation, options.shortcuts, deadline.share(0.5))
    experiment = Experiment.of(begun.widened(task), begun, options)
    return study_view(conduct(experiment, rng, deadline, unseen and begun.widened(unseen), probe))


def study_run(
    run: RunLike,
    *,
    solution: Exact | None = None,
    test: TaskLike | None = None,
    probe: Sequence[float] | None = None,
    time_limit: float | None = OPTIONAL_TIME_LIMIT,
) -> Study | LayeredStudy:
    """Compare a run that exists. `solution` is shown beside it, if there is one."""
    return Study.of(run, solution, Deadline(time_limit), test, probe)


def _read(target: TaskLike | PathLike, n: int | None) -> Target:
    if isinstance(target, str | os.PathLike):
        return target_to_train([target], Selection(n=n))
    return as_target(target, n)
