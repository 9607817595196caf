"""A hard CNF, case by case on the chunk runner.

Each case gets a fixed number of conflicts, and is split further if it stays open. Its outcome
depends on the CNF and its literals alone, so it can run anywhere, and its file never goes stale.
"""

import gzip
import hashlib
import json
import tempfile
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from cubecut.exact.evidence.certify import Json
from cubecut.exact.sat.cadical import Solver
from cubecut.exact.sat.outcomes import Model, ProofTooLarge, Refuted
from cubecut.exact.sat.traces import packed
from cubecut.proofs.checker.certificate import MAX_BYTES
from cubecut.proofs.checker.cnf.formula import Formula
from cubecut.proofs.checker.cnf.refutation import MAX_CASES
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp
from cubecut.runtime.files import PathLike, reading
from cubecut.runtime.folders import locked
from cubecut.runtime.outputs import require_folder
from cubecut.runtime.parallel.chunks import claim, run_missing
from cubecut.runtime.parallel.workers import Runner, require_workers

CONFLICTS_IN_A_CASE = 100_000
_LITERALS_IN_A_SPLIT = 3
_MOST_BYTES = MAX_BYTES * 9 // 10
_ENTRIES = {"model": int, "split": list, "packed": str}
Case = tuple[int, ...]


@dataclass(frozen=True)
class Workplace:
    """Where the cases of hard proofs run, and where their results are kept."""

    folder: Path
    runner: Runner

    def folder_for(self, cnf: bytes) -> Path:
        return self.folder / f"proof-{hashlib.sha256(cnf).hexdigest()[:16]}"


@contextmanager
def workplace(
    work: PathLike | None, workers: int | None, scheduler: str | None
) -> Iterator[Workplace | None]:
    """None if nothing is asked for. Without the folder `work`, nothing is kept for another call."""
    require_workers(workers, scheduler)
    if (work, workers, scheduler) == (None, None, None):
        yield None
        return
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if work is None else work)
        require_folder(folder)
        yield Workplace(folder, stack.enter_context(Runner(workers, scheduler)))


def flattened(formula: Formula) -> bytes:
    """The clauses, each with a closing 0."""
    numbers = chain.from_iterable([*clause, 0] for clause in formula.clauses)
    return np.fromiter(numbers, "<i4").tobytes()


def by_cases(
    formula: Formula, place: Workplace, deadline: Deadline
) -> Generator[None, None, Model | Refuted | ProofTooLarge]:
    """Yields after each level of the tree of cases."""
    cnf = flattened(formula)
    folder = place.folder_for(cnf)
    run = partial(_run_case, zlib.compress(cnf, 1), list(chain(*formula.units)), deadline)
    closed: dict[Case, list[str]] = {}
    waiting: list[Case] = [()]
    size = 0
    while waiting:
        paths = {folder / _file_name(case): case for case in waiting}
        with locked(folder):
            claim(folder / "proof.json", {"format": "cubecut-cases", "version": 1}, list(paths))
            works = {path: partial(run, case) for path, case in paths.items()}
            run_missing(dict(works), place.runner, deadline)
        waiting = []
        for path, case in deadline.polling(paths.items()):
            outcome = _read_case(path)
            if "model" in outcome:
                return set(outcome["model"])
            waiting += map(tuple, outcome.get("split", ()))
            if "packed" in outcome:
                size += sum(map(len, outcome["packed"]))
                closed[case] = outcome["packed"] if size <= _MOST_BYTES else []
        if len(closed) + len(waiting) > MAX_CASES:
            raise GaveUp(f"the proof needs more than {MAX_CASES} cases")
        yield
    if size > _MOST_BYTES:
        return ProofTooLarge()
    return Refuted({"cases": [{"assume": list(c), "packed": closed[c]} for c in sorted(closed)]})


def _file_name(case: Case) -> str:
    return f"{len(case)}-{hashlib.sha256(repr(case).encode()).hexdigest()[:16]}.json.gz"


def _read_case(path: Path) -> Json:
    with reading(path):
        try:
            ((kind, entries),) = json.loads(gzip.decompress(path.read_bytes())).items()
            if {type(entry) for entry in entries} - {_ENTRIES[kind]}:
                raise ValueError
        except (OSError, EOFError, zlib.error, ValueError, AttributeError, KeyError, TypeError):
            raise BadInput("it is damaged; delete it, and the case runs again") from None
    return {kind: entries}


def _run_case(cnf: bytes, choices: list[int], deadline: Deadline, case: Case) -> bytes:
    numbers = np.frombuffer(zlib.decompress(cnf), "<i4")
    ends = [-1, *np.flatnonzero(numbers == 0).tolist()]
    clauses = (numbers[a + 1 : b].tolist() for a, b in deadline.polling(pairwise(ends)))
    solver = Solver(clauses, case, with_proof=True)
    satisfiable = None
    # The whole CNF has had its turn already.
    while case and satisfiable is None and solver.conflicts < CONFLICTS_IN_A_CASE:
        deadline.poll()
        satisfiable = solver.run()
    outcome: Json
    if satisfiable is None:
        splits = _split(solver, choices, (), deadline)
        outcome = {"split": [case + more for more in splits]}
    elif satisfiable:
        outcome = {"model": sorted(solver.true_variables())}
    else:
        outcome = {"packed": packed(solver.trace().steps(deadline))}
    return gzip.compress(json.dumps(outcome).encode(), 1, mtime=0)


def _split(solver: Solver, choices: Sequence[int], made: Case, deadline: Deadline) -> list[Case]:
    """Branch on the variable that, either way, has the most consequences."""
    known = solver.consequences(made)
    if len(made) == _LITERALS_IN_A_SPLIT or known is None:
        return [made]

    def merit(variable: int) -> int:
        deadline.poll()
        on, off = (solver.consequences([*made, v]) or 0 for v in (variable, -variable))
        return max(on - known, 0) * max(off - known, 0)

    best = max(choices, key=merit)
    return [case for v in (-best, best) for case in _split(solver, choices, (*made, v), deadline)]
