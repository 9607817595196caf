"""Too few units for the many different answers that the outputs must give."""

from collections.abc import Callable
from math import comb

from cubecut.proofs.checker.fields import Json, Rejected, array, integer, record, within_limit
from cubecut.proofs.checker.statement import Function

MAX_ANSWERS = 4096


def too_many(
    outputs: list[Function], dimension: int, evidence: Json, heartbeat: Callable[[], None]
) -> None:
    """The outputs are planes in the space of what they read, and each answer takes a cell."""
    record(evidence, "this evidence", ["kind", "corners"])
    corners = array(evidence["corners"], "corners")
    within_limit(len(corners), MAX_ANSWERS, "the number of corners")
    answers = set()
    for entry in corners:
        heartbeat()
        corner = integer(entry, "a corner", 0, (1 << outputs[0].n) - 1)
        if not all((output.ones | output.zeros) >> corner & 1 for output in outputs):
            raise Rejected(f"corner {corner} lacks a target")
        answers.add(tuple(output.ones >> corner & 1 for output in outputs))
    # m planes divide a space of d dimensions into at most C(m,0) + .. + C(m,d) cells.
    cells = sum(comb(len(outputs), i) for i in range(min(dimension, len(outputs)) + 1))
    if len(answers) <= cells:
        raise Rejected(f"{len(answers)} different answers fit into {cells} cells")
