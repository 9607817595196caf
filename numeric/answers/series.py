"""A series of checkpoints: when is it right on its rows, when everywhere, and with what circuit?"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from cubecut.numeric.answers.errors import in_a_cell
from cubecut.numeric.answers.verdict_json import verdict_json
from cubecut.numeric.inspection.result import Inspection
from cubecut.runtime.errors import counted, listed
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular


@dataclass(frozen=True, eq=False, repr=False)
class Checkpoints(Printable, Tabular):
    """`audits` has an inspection for each epoch. Only the last one keeps its certificate."""

    audits: Mapping[int, Inspection]

    @staticmethod
    def of(found: Inspection) -> "Checkpoints | None":
        """None if it has no earlier checkpoints."""
        return Checkpoints({**found.earlier, found.request.epoch: found}) if found.earlier else None

    @staticmethod
    def circuit_size(found: Inspection) -> int | None:
        """To stand beside the others. A search that the clock cut short had less effort."""
        circuit = found.right_circuit
        return None if circuit is None or circuit.is_cut_short else len(circuit)

    @property
    def final(self) -> Inspection:
        return self.audits[max(self.audits)]

    @property
    def right_on_rows_from(self) -> int | None:
        """The epoch from which every checkpoint gets all training rows right."""
        return self._from(lambda each: bool(each.scores.on_rows and each.scores.on_rows.is_perfect))

    @property
    def proved_from(self) -> int | None:
        """The epoch from which every checkpoint is proved right on every input."""
        return self._from(lambda each: bool(each.proof))

    def _from(self, holds: Callable[[Inspection], bool]) -> int | None:
        failed = max((e for e, each in self.audits.items() if not holds(each)), default=-1)
        return min((epoch for epoch in self.audits if epoch > failed), default=None)

    @property
    def summary(self) -> Iterator[str]:
        if self.final.scores.on_rows:
            if (since := self.right_on_rows_from) is None:
                yield "The last checkpoint is not right on all its training rows."
            else:
                yield f"The checkpoints are right on all training rows from epoch {since}."
        if self.final.proof is None:
            return
        untried = [epoch for epoch, each in self.audits.items() if not each.was_tried]
        if untried:
            tried = Checkpoints({e: each for e, each in self.audits.items() if each.was_tried})
            yield (
                f"Time ran out before {counted(len(untried), 'checkpoint')} could be tried, at "
                f"{self._spans(untried)}. What follows is about the other {len(tried.audits)}."
            )
            yield from tried._verdicts()
        else:
            yield from self._verdicts()
        yield from self._counts()

    def _counts(self) -> Iterator[str]:
        """From the first exact count to the last, if they differ."""
        counts = {e: each.errors for e, each in self.audits.items() if each.errors}
        exact = {e: each.lower for e, each in counts.items() if each.is_exact and each.lower}
        if len(exact) > 1:
            first, last = min(exact), max(exact)
            noun = "difference" if self.final.request.identity else "error"
            yield (
                f"The exact number of {noun}s goes from {exact[first]:,} at epoch {first} to "
                f"{exact[last]:,} at epoch {last}."
            )

    def _spans(self, epochs: list[int]) -> str:
        """Runs of neighbouring checkpoints, by their first and last epochs."""
        groups = groupby(self.audits, set(epochs).__contains__)
        runs = [list(group) for is_chosen, group in groups if is_chosen]
        spans = [f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs]
        return f"{'epochs' if epochs[1:] else 'epoch'} {listed(spans)}"

    def _verdicts(self) -> Iterator[str]:
        assert self.final.proof is not None
        goal = "to compute that function" if self.final.request.identity else "right"
        everywhere, since = f"{goal} {self.final.target.everywhere}", self.proved_from
        if since is None:
            proved = [epoch for epoch, each in self.audits.items() if each.proof]
            others = f"no checkpoint is proved {everywhere}"
            if proved:
                others = (
                    f"of the others, {len(proved)} {'are' if proved[1:] else 'is'} proved "
                    f"{everywhere}, first at epoch {proved[0]}"
                )
            yield f"The last checkpoint is {self.final.proof.verdict}; {others}."
            return
        before = max((epoch for epoch in self.audits if epoch < since), default=None)
        proof = None if before is None else self.audits[before].proof
        earlier = "" if proof is None else f"; at epoch {before} that is {proof.verdict}"
        yield f"The checkpoints are proved {everywhere} from epoch {since}{earlier}."
        first, last = map(self.circuit_size, (self.audits[since], self.final))
        if first is not None and last is not None and since < max(self.audits):
            size = counted(first, "part" if self.final.attention_heads else "unit")
            yield f"The circuit found has {size} then, and {last} at the end."

    def around_changes(self, most: int) -> "Checkpoints":
        """So many of those that were tried, nearest to a change of verdict or to an end."""
        epochs = [epoch for epoch, each in self.audits.items() if each.was_tried]
        states = [_state(self.audits[epoch]) for epoch in epochs]
        changes = [i - 0.5 for i in range(1, len(epochs)) if states[i - 1] != states[i]]

        def distance(i: int) -> float:
            to_an_end = 3 * min(i, len(epochs) - 1 - i)
            return min([to_an_end, *(abs(i - change) for change in changes)])

        chosen = sorted(sorted(range(len(epochs)), key=distance)[:most])
        return Checkpoints({epochs[i]: self.audits[epochs[i]] for i in chosen})

    def table(self) -> Table:
        every, rows = self.audits.values(), self.final.scores.on_rows
        scores, proofs = [each.scores for each in every], [each.proof for each in every]
        columns: dict[str, list[object]] = {
            "epoch": list(self.audits),
            f"right of {rows.of if rows else 0} training rows": [
                each.on_rows and each.on_rows.correct for each in scores
            ],
            "differs" if self.final.request.identity else "wrong": [
                s.total.of - s.total.correct if s.total.of else None for s in scores
            ],
            "of": list(map(_basis, every)),
            "proved bounds": list(map(_open_bounds, every)),
            "on every input": [None if proof is None else proof.verdict for proof in proofs],
            "margin": [float(p.margin_text) if p and p.margin_text else None for p in proofs],
            "circuit": list(map(self.circuit_size, every)),
        }
        return Table.of_columns(columns, "\n".join(self.summary))

    def to_json(self) -> dict[str, Any]:
        return {
            "checkpoints": [{"epoch": e} | verdict_json(each) for e, each in self.audits.items()],
            "right_on_rows_from": self.right_on_rows_from,
            "proved_from": self.proved_from,
        }

    def __repr__(self) -> str:
        checkpoints = counted(len(self.audits), "checkpoint")
        return f"Checkpoints({checkpoints}, proved from {self.proved_from})"


def _state(found: Inspection) -> tuple[object, ...]:
    rows = found.scores.on_rows
    return None if found.proof is None else found.proof.verdict, rows and rows.is_perfect


def _open_bounds(found: Inspection) -> int | str | None:
    """Of its errors, where the columns before them are those of a sample."""
    errors = found.errors
    is_sampled = found.was_tried and found.scores.basis == "sampled"
    says_nothing = errors is None or (errors.lower <= 1 and errors.upper == errors.of)
    return in_a_cell(errors) if errors and is_sampled and not says_nothing else None


def _basis(found: Inspection) -> str:
    if not found.was_tried:
        return "not tried"
    basis = found.bases["outputs"]
    if basis.how == "proved":
        return "all inputs"
    noun = basis.noun("input" if found.target.is_on_corners else "point")
    return counted(found.scores.total.of, noun)
