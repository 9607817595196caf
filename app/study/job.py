"""A study from its target to its findings: solve, train, and inspect."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cubecut.exact import Bounds
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection.minima import exact_answer
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Findings
from cubecut.numeric.inspection.sections import inspect_request
from cubecut.numeric.runs.launch import run_experiment, untrained
from cubecut.numeric.runs.run import TrainingRun
from cubecut.numeric.training.experiment import Experiment
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.seeds import Rng, generator


def conduct(
    experiment: Experiment,
    rng: Rng,
    deadline: Deadline,
    test: Target | None,
    probe: Sequence[float] | None,
    stamp: Callable[[TrainingRun], TrainingRun] = lambda run: run,
) -> Findings:
    """The exact answer comes first, since the number of hidden units may follow from it."""
    generator(rng)  # a bad seed is refused before the long part
    solved = exact_answer(Request.of(untrained(experiment, 0).with_test(test)), deadline)
    target, options = experiment.target, experiment.options
    if solved and options.hidden is None:
        hidden = max(experiment.hidden, _width_to_train(solved.width, target))
        experiment = Experiment.of(target, experiment.source, replace(options, hidden=hidden))
    with deadline.paused():
        run = stamp(run_experiment(experiment, rng)).with_test(test)
    subject = replace(Request.of(run), probe=probe, solved=solved)
    return inspect_request(subject.with_earlier_snapshots(), deadline)


def _width_to_train(width: Bounds, target: Target) -> int:
    """While the width is undecided, the upper bound, unless that is a crude one."""
    is_near = width.upper is not None and width.upper <= 2 * target.n * len(target.names)
    return width.upper if width.upper and is_near else width.lower
