"""The verdicts on claims in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cubecut.exact.claims.decision import Decision
from cubecut.runtime.errors import counted, listed
from cubecut.runtime.screen import Aside, Block, Listing, Paragraph, Part, answer_of

_ORDER = ("undecided", "refuted", "proved")


@answer_of.register(Decision)
def decided(decision: Decision) -> Iterator[Block]:
    yield Paragraph(f"{decision.verdict}: {decision.claim}", hanging=4)
    for text in filter(None, (decision.echo, decision.reading, decision.finding)):
        yield Paragraph(text, "  ")
    if construction := decision.construction:
        yield "  counterexample:" if decision.verdict == "refuted" else "  construction:"
        yield Listing([f"  {line}" for line in construction])
    if decision.path:
        yield f"  certificate: {decision.path}"


def verified(decisions: Sequence[Decision]) -> Iterator[Part]:
    if len(decisions) == 1:
        yield from decided(decisions[0])
    else:
        blocks = [block for decision in decisions for block in decided(decision)]
        yield Aside("each claim's function and construction", blocks, list(_in_short(decisions)))


def _in_short(decisions: Sequence[Decision]) -> Iterator[Block]:
    """The open claims come first, so that a shortened list loses proved ones before them."""
    counts = Counter(decision.verdict for decision in decisions)
    tally = listed(f"{counts[verdict]} {verdict}" for verdict in _ORDER if counts[verdict])
    yield f"{counted(len(decisions), 'claim')}: {tally}."
    ordered = sorted(decisions, key=lambda decision: _ORDER.index(decision.verdict))
    yield Listing(list(map(_verdict, ordered)), "claim")
    if paths := [decision.path for decision in decisions if decision.path]:
        yield f"Wrote {counted(len(paths), 'certificate')} into {paths[0].parent}."


def _verdict(decision: Decision) -> str:
    """With all that was assumed, which an echo has after its first line."""
    assumed = [*decision.echo.splitlines()[1:], *decision.reading.splitlines()]
    return "\n  ".join([f"{decision.verdict}: {decision.claim}: {decision.finding}", *assumed])
