"""Where a network is wrong, for a page: the conditions, and some of the inputs themselves."""

from dataclasses import dataclass

from cubecut.numeric.describing.where import Where
from cubecut.numeric.inspection.result import Inspection
from cubecut.runtime.table import Table


@dataclass(frozen=True)
class Places:
    """`csv` has the wrong inputs that were kept, and `about_csv` says which those are."""

    title: str
    sentences: list[str]
    conditions: Table
    csv: bytes
    about_csv: str

    @staticmethod
    def of(found: Inspection) -> "Places | None":
        where, is_a_guess = found.where, bool(found.request.identity)
        if where is None:
            return None
        noun = "difference" if is_a_guess else "error"
        kept = len(where.examples)
        part = "" if kept == where.seen else f"{kept:,} of "
        return Places(
            title="Where it differs from the guess" if is_a_guess else "Where it is wrong",
            sentences=where.sentences(noun),
            conditions=where.table(noun),
            csv=_examples(where).to_csv().encode(),
            about_csv=f"has {part}the {where.subject(noun)}, one in each row.",
        )


def _examples(where: Where) -> Table:
    """By variable, or else in the network's coding."""
    if where.variables:
        return Table.of_columns({v.name: v.at(where.examples).tolist() for v in where.variables})
    return Table(list(where.names), where.coding.rows(where.examples).astype(int).tolist())
