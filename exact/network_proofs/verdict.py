"""The verdict on a model as it was read: in exact arithmetic, and as it runs."""

from dataclasses import replace
from typing import NamedTuple

from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs import floats
from cubecut.exact.network_proofs.model_runs import LiveRun, live_run, require_no_misreading
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.network_proofs.sharing import SharingProver
from cubecut.exact.targets.oracles import Answers
from cubecut.exact.targets.target import Target
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp
from cubecut.runtime.parallel.workers import Runner


class Verdict(NamedTuple):
    prover: Prover
    """It has the claims so far, and can add more."""
    proof: Proof
    live_run: LiveRun | None
    undecided: tuple[str, ...]
    """The further questions that the time limit left open."""


def verdict_of(
    reading: Reading,
    target: Target,
    deadline: Deadline,
    runner: Runner | None = None,
    *,
    in_floats: bool = True,
) -> Verdict:
    """A model that can be run gets no verdict where it differs from its reading."""
    require_no_misreading(reading, target)
    notes = list(reading.remarks)
    if target.stated or target.rule or target.oracle:  # the checker has no such name for it
        notes.insert(0, f"The target was given as {target.name}.")
    if isinstance(target.oracle, Answers) and target.reading:
        notes.append(f"The target was read as {target.reading}")
    prover = Prover(reading.network, target, deadline, notes)
    if runner is not None:
        prover = SharingProver(reading.network, target, deadline, notes, runner)
    proof = prover.decide(first_sample(reading.network, target))
    if proof.variables and reading.takes_indices and target.domain.tokens:
        proof = replace(proof, input=tuple(proof.variables.values()))
    # Unless all of it was read, the run is part of the verdict and may have all the time.
    time = deadline if reading.unread else deadline.share(0.5)
    as_run = live_run(reading, target, prover, proof, time, is_brief=not in_floats)
    undecided = []
    if as_run and not as_run.is_complete and in_floats and time.is_over:
        undecided.append("whether the model itself gives the same answers at every input")
    if proof and in_floats:
        name, formats = floats.format_of(reading), []
        prover.deadline = deadline.share(0.5)
        try:
            if prover.holds_in(name, floats.last_function(reading)):
                formats.append(name)
        except GaveUp:
            undecided.append(f"whether it is right as it runs in {name}")
        prover.deadline = deadline
        proof = prover.attested(replace(proof, holds_in=tuple(formats)))
    if proof.holds_in and as_run and as_run.differences:
        raise BadInput(
            f"{as_run.sentence(reading, target)} No rounding can do that to our reading of it, so "
            "nothing can be said of this model"
        )
    return Verdict(prover, proof, as_run, tuple(undecided))
