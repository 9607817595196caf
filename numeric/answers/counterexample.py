"""What a network answers at its counterexample, and what it should."""

from dataclasses import dataclass

import numpy as np

from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.networks import readouts
from cubecut.numeric.inspection.result import Inspection
from cubecut.runtime.table import Table

_RULES = {"class": "the largest wins", "value": "1 above 1/2", "logit": "1 above 0"}
_MOST_OUTPUTS = 16

Bits = list[int | None]


@dataclass(frozen=True)
class Counterexample:
    """`answered` and `wanted` are a class, a bit, or a list of bits with None for a don't-care."""

    input: str
    """A line of Python, after a comment with the values of any variables."""
    answered: int | Bits | None
    wanted: int | Bits | None
    outputs: Table

    @staticmethod
    @np.errstate(all="ignore")
    def of(found: Inspection) -> "Counterexample | None":
        network, target, proof = found.network, found.target, found.proof
        if proof is None or not (proof.counterexample and proof.input):
            return None
        corner, failing = np.array([proof.counterexample]), np.array(proof.failing) - 1
        values = network(network.coding.rows(corner))
        signs = readouts.per_output(target.at(corner), network.outputs)[0]
        targets: Bits = [int(sign > 0) if sign else None for sign in signs]
        names = target.names if len(target.names) == network.outputs else ["class 0", "class 1"]
        rows = list(zip(names, targets, values[0].tolist(), strict=True))
        if len(rows) > _MOST_OUTPUTS:
            chosen = [*failing, signs.argmax()] if network.readout == "class" else failing
            rows = [rows[output] for output in sorted(chosen)]
        rule = _RULES[network.readout or "logit"]
        table = Table(["output", "target", f"value in doubles ({rule})"], rows)
        if network.readout == "class":
            answered = int(failing[values[0, failing].argmax()])
            return Counterexample(_input(found, proof), answered, int(signs.argmax()), table)
        # The checker has decided the outputs that have a target, where doubles could err.
        is_one = np.where(signs == 0, readouts.answers(values, network.readout)[0], signs > 0)
        is_one[failing] ^= True
        bits: Bits = is_one.astype(int).tolist()
        if network.outputs == 1:
            return Counterexample(_input(found, proof), bits[0], targets[0], table)
        return Counterexample(_input(found, proof), bits, targets, table)

    @property
    def as_python(self) -> str:
        return f"{self.input}\nanswered = {self.answered}\nwanted = {self.wanted}"


def _input(found: Inspection, proof: Proof) -> str:
    """One-hot digits are too many to read, so only the places of the ones are written."""
    assert proof.input
    line = f"x = {list(proof.input)}"
    if found.target.domain.tokens and not found.request.reading.takes_indices:
        ones = [j for j, value in enumerate(proof.input) if value > 0]
        low, n = found.network.coding.low, found.network.n
        line = f"x = [1 if j in {ones} else {low} for j in range({n})]"
    return f"# {proof.place(found.network)}\n{line}" if proof.variables else line
