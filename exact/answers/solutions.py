"""What `solve` and `enumerate` find, in words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cubecut.exact.enumeration.solutions import AllSolutions
from cubecut.exact.enumeration.threshold import ThresholdCount, ThresholdFunction
from cubecut.exact.solving.solution import Solution
from cubecut.runtime.errors import counted
from cubecut.runtime.screen import Block, Listing, answer_of
from cubecut.runtime.table import Table


def bounds(solution: Solution) -> Iterator[Block]:
    """Each with the construction that reaches it."""
    if solution.restriction:
        yield f"Counting only {solution.restriction}."
    if solution.cut_number:
        names = solution.subject.input_names
        yield f"Cut number {solution.cut_number} (fewest planes that cut every required edge)"
        yield Listing([plane.equation(names) for plane in solution.planes], "plane")
    yield f"Width {solution.width} ({solution.meaning})"
    if solution.network:
        yield Listing(solution.equations())
    elif solution.width.upper:
        yield "  one unit for each corner with the rarer target"


def _power(solution: Solution) -> Iterator[Block]:
    """Voters of equal power stand together, the strongest first."""
    if solution.banzhaf is None:
        if solution.target.game:
            yield from ("The Banzhaf indices are open: counting ran past its limits.", "")
        return
    voters = defaultdict(list)
    for name, index in zip(solution.target.input_names, solution.banzhaf, strict=True):
        voters[index].append(name)
    lines = [
        f"{float(index):.6f} = {index}: {', '.join(voters[index])}"
        for index in sorted(voters, reverse=True)
    ]
    yield "Banzhaf indices (shares of all swings; counted exactly, and no part of the certificate)"
    yield from (Listing(lines, "value"), "")


@answer_of.register(Solution)
def solved(solution: Solution) -> Iterator[Block]:
    yield from (solution.subject.echo, "", *bounds(solution), "")
    yield from _power(solution)
    if solution.settled:
        accepted = "both bounds of each" if solution.cut_number else "both bounds"
        yield f"Proved: the checker has accepted {accepted}."
    else:
        yield f"Undecided: {solution.stopped}. The checker has accepted the bounds above."


@answer_of.register(AllSolutions)
def listed_solutions(listed: AllSolutions) -> Iterator[Block]:
    kinds = {"cut every required edge": listed.cut, "admit an output unit": listed.network}
    for what, found in kinds.items():
        sets = f"{counted(found.count, 'set')} of {counted(found.planes, 'split')}"
        title = f"Minimal sets that {what}: {sets}, in {counted(len(found.classes), 'class')}"
        yield from ("", replace(found.table(), title=title))


def enumerated(
    n: int,
    counts: ThresholdCount,
    members: Sequence[ThresholdFunction],
    filters: Mapping[str, int | None],
) -> Iterator[Block]:
    phrases = {"max_weight": " with weights up to {}", "edges": " that cut {} edges"}
    which = "".join(
        phrases[key].format(value) for key, value in filters.items() if value is not None
    )
    yield f"{counts.functions} threshold functions of at most {counted(n, 'input')}{which}"
    yield (
        f"{counts.np_classes} np classes (inputs permuted and negated), {counts.npn_classes} "
        "npn (output too)"
    )
    if members:
        rows = [(f.plane.expression(), f.plane.quota, f.k, f.e, f.edges, f.size) for f in members]
        yield ""
        yield Table(["simplest plane (= 0)", "quota", "k", "e", "edges", "class size"], rows)
        yield (
            "k corners are on, e edges join two of them, and n*k - 2e edges are cut. The "
            "quota is for 0/1 inputs."
        )
