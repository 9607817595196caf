"""The edges that a file's planes cut, in words."""

from collections.abc import Iterator, Sequence

from cubecut.exact.api.recount import Recount
from cubecut.exact.geometry import cube
from cubecut.runtime.errors import counted
from cubecut.runtime.screen import Aside, Block, Part, answer_of
from cubecut.runtime.table import Table

_MOST_EDGES = 4


@answer_of.register(Recount)
def _alone(result: Recount) -> Iterator[Part]:
    return recounted([result])


def recounted(results: Sequence[Recount]) -> Iterator[Part]:
    if function := results[0].function:
        yield function.echo
    readings = dict.fromkeys(result.source.reading for result in results)
    if len(readings) == 1:
        yield from readings
    if results[0].inputs == "01":
        yield "The planes are read over 0/1 inputs, and shown over -1/+1."
    blocks = [block for each in results for block in _arrangement(each, len(readings) > 1)]
    if len(results) == 1:
        yield from blocks
    else:
        yield Aside("each arrangement's planes", blocks, list(_in_short(results, list(readings))))


def _in_short(results: Sequence[Recount], readings: Sequence[str]) -> Iterator[Block]:
    """A row for each arrangement, with those first that are undecided or have a note."""

    def row(result: Recount) -> list[object]:
        cuts, source = result.cuts, result.source
        unit = "undecided" if result.undecided else "yes" if result.output.network else "no"
        counts = [cuts.function.n, len(source.planes), cuts.edges_cut, cuts.edges_required]
        reading = readings.index(source.reading) + 1 if source.reading and readings[1:] else None
        return [source.line, *counts, unit, reading, " ".join(result.notes) or None]

    for number, reading in enumerate(readings, 1):
        if reading and readings[1:]:
            yield f"Reading {number}: {reading}"
    ordered = sorted(results, key=lambda result: (not result.undecided, not result.notes))
    names = ["line", "dimension", "planes", "edges cut", "of", "output unit", "reading", "note"]
    yield ""
    yield Table.of_columns(dict(zip(names, zip(*map(row, ordered), strict=True), strict=True)))
    label = results[0].function.label if results[0].function else "parity"
    yield f'"Output unit" says whether one computes {label} from those planes.'
    if undecided := sum(bool(result.undecided) for result in results):
        yield f"For {counted(undecided, 'arrangement')}, the output unit is undecided."
    if noted := sum(bool(result.notes) for result in results):
        yield f"For {counted(noted, 'arrangement')}, the header disagrees with the count."


def _arrangement(result: Recount, tells_reading: bool) -> Iterator[Block]:
    cuts, source = result.cuts, result.source
    names, label = source.input_names, cuts.function.label
    order = "" if names == cube.default_names(len(names)) else f", inputs {' '.join(names)}"
    planes = counted(len(source.planes), "plane")
    yield from ("", f"Line {source.line}: {planes} in dimension {len(names)}{order}")
    if tells_reading and source.reading:
        yield source.reading
    yield from (f"First plane: {source.planes[0].equation(names)}", cuts.table())
    if cuts.uncut:
        more = " .." if len(cuts.uncut) > _MOST_EDGES else ""
        yield "Uncut: " + " ".join(map(cube.edge_text, cuts.uncut[:_MOST_EDGES])) + more
    if any(share.ties for share in cuts.per_plane):
        yield (
            "A tie is a corner exactly on a plane. It is off, and that plane cuts none of its "
            "edges, so the rule subtracts those that lead to it."
        )
    if network := result.output.network:
        yield f"An output unit computes {label}: {network.equations()[-1]}"
    elif result.undecided:
        yield f"Whether an output unit computes {label} is undecided: {result.undecided}."
    else:
        witness = result.output.witness
        yield f"No output unit computes {label}: the codes have equal sums over {witness}."
    yield from (f"Note: {note}" for note in result.notes)
