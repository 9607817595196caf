"""Clausal lower bounds as DIMACS CNF with a refutation in DRAT and in LRAT."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cubecut.proofs.checker.certificate import Certificate
from cubecut.proofs.checker.cnf.formula import Formula
from cubecut.proofs.checker.cnf.refutation import Step, are_twins, cases_of
from cubecut.proofs.checker.core import read_problem
from cubecut.proofs.checker.fields import Json
from cubecut.proofs.checker.planes import clausal, reduction
from cubecut.proofs.checker.planes.grid_encoding import GridEncoding


@dataclass(frozen=True)
class Refutation:
    name: str
    comment: str
    encoding: Formula
    evidence: Json

    @property
    def cnf(self) -> str:
        sizes = f"{self.encoding.variables} {len(self.encoding.clauses)}"
        return f"c {self.comment}\np cnf {sizes}\n" + "".join(map(_line, self.encoding.clauses))

    @property
    def drat(self) -> str:
        return "".join(_line(clause) for clause, _ in _joined(self.encoding, self.evidence))

    @property
    def lrat(self) -> str:
        return "".join(lrat_lines(self.encoding, self.evidence))


def refutations(certificate: Certificate) -> Iterator[Refutation]:
    """One for each claim of a checked certificate that rests on a clausal proof."""
    for claim in certificate.document["claims"]:
        problem, evidence = read_problem(certificate), claim.get("evidence", {})
        while evidence.get("kind") in ("face", "relaxed", "uncut"):
            if evidence["kind"] != "uncut":
                problem = reduction.reduce(problem, evidence)
            evidence = evidence["evidence"]
        if evidence.get("kind") not in ("clausal", "grid"):
            continue
        scope = str(problem.restriction)
        encoding: Formula
        if claim["claim"] == "too_few_in_blocks":
            quantity, k, blocks = claim["for"], claim["k"], claim["blocks"]
            encoding = GridEncoding(problem, quantity, k, blocks)
            name = f"{quantity}-at-least-{k + 1}-in-blocks-" + "-".join(map(str, blocks))
            scope += f" with equal weights in blocks of the sizes {blocks}"
        else:
            quantity = "width" if claim["claim"] == "width" else "cut_number"
            k = claim["k"] if "k" in claim else claim["at_least"] - 1
            encoding = clausal.formula(problem, quantity, k, evidence)
            name = f"{quantity}-at-least-{k + 1}"
        comment = f"satisfiable if {quantity} <= {k} for {problem.function}, over {scope}"
        yield Refutation(name, comment, encoding, evidence)


def lrat_lines(encoding: Formula, evidence: Json) -> Iterator[str]:
    """The refutation of checked evidence as LRAT text."""
    for number, (clause, hints) in enumerate(
        _joined(encoding, evidence), len(encoding.clauses) + 1
    ):
        yield _line([number, *clause, 0, *hints])


def _joined(encoding: Formula, evidence: Json) -> Iterator[Step]:
    """All cases as one proof. Each step of a case gains "or the case does not hold"."""
    given = last = len(encoding.clauses)
    closed: list[tuple[list[int], int]] = []
    for assumed, steps in cases_of(evidence):
        denial, units = [-literal for literal in assumed], given + len(assumed)
        shift = last - units
        for clause, hints in steps:
            if assumed:
                clause = list(dict.fromkeys([*clause, *denial]))
                hints = [h if h <= given else h + shift for h in hints if not given < h <= units]
            last += 1
            yield clause, hints
        while closed and are_twins(closed[-1][0], assumed):
            assumed = assumed[:-1]
            yield [-literal for literal in assumed], [closed.pop()[1], last]
            last += 1
        closed.append((assumed, last))


def _line(numbers: Iterable[int]) -> str:
    return " ".join(map(str, [*numbers, 0])) + "\n"
