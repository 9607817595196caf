"""The verdict on a model as it was read: in exact arithmetic, and as it runs."""

from contextlib import suppress
from dataclasses import replace

from cubecut.exact.networks.reading import Reading
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.prover import Proof, Prover
from cubecut.exact.proving.scores import first_sample
from cubecut.exact.proving.sharing import SharingProver
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp
from cubecut.runtime.parallel.workers import Runner

USUAL_FORMAT = "float32"
_LAST_FUNCTIONS = {"linear": None, "argmax": None, "log_softmax": "softmax"}


def verdict_of(
    reading: Reading,
    target: Target,
    deadline: Deadline,
    runner: Runner | None = None,
    *,
    in_floats: bool = True,
) -> tuple[Prover, Proof]:
    """The prover has the claims so far, and can add more."""
    notes = list(reading.remarks)
    if target.stated or target.rule:  # the checker's sentence has no such name for it
        notes.insert(0, f"The target was given as {target.name}.")
    prover = Prover(reading.network, target, deadline, notes)
    if runner is not None:
        prover = SharingProver(reading.network, target, deadline, notes, runner)
    proof = prover.decide(first_sample(reading.network, target))
    if proof.variables and reading.takes_indices and target.domain.tokens:
        proof = replace(proof, input=tuple(proof.variables.values()))
    if not (proof and in_floats):
        return prover, proof
    last, formats = _LAST_FUNCTIONS.get(reading.ending, reading.ending), []
    prover.deadline = deadline.share(0.5)
    with suppress(GaveUp):
        for name in formats_asked(reading):
            if prover.holds_in(name, last):
                formats.append(name)
    prover.deadline = deadline
    return prover, prover.attested(replace(proof, holds_in=tuple(formats)))


def formats_asked(reading: Reading) -> list[str]:
    return list(dict.fromkeys([USUAL_FORMAT, reading.number_format or USUAL_FORMAT]))
