"""A two-input threshold network in the whole plane: its cells and its decision region."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from cubecut.exact.geometry.numbers import Exact, NumberLike, exact_number, exact_numbers
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.geometry.sections import Point
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.table import Table, Tabular

MAX_LINES = 64
Polygon = tuple[Point, ...]


@dataclass(frozen=True)
class Cell:
    """The points with one code. `clipped` says that the window cuts it off."""

    code: str
    output: int
    vertices: Polygon
    clipped: bool


@dataclass(frozen=True, repr=False)
class Arrangement(Tabular):
    """`polygons` run anticlockwise around the region with output 1, and clockwise around holes."""

    window: tuple[Exact, ...]
    cells: tuple[Cell, ...]
    polygons: tuple[Polygon, ...]

    def table(self) -> Table:
        rows = [(cell.code, cell.output, len(cell.vertices), cell.clipped) for cell in self.cells]
        return Table(["code", "output", "vertices", "clipped"], rows)

    def __repr__(self) -> str:
        return f"Arrangement({len(self.cells)} cells, {len(self.polygons)} polygons)"


def arrangement_of(
    planes: Sequence[Plane], output: Plane, window: Sequence[NumberLike] | None
) -> Arrangement:
    require_integer("the number of lines", len(planes), 0, MAX_LINES)
    lines = [plane.with_integers() for plane in planes]
    window = _enclosing(lines) if window is None else exact_numbers(window, "the window")
    if len(window) != 4 or not (window[0] < window[1] and window[2] < window[3]):
        raise BadInput(
            "the window is (left, right, bottom, top), with left < right and bottom < top"
        )
    left, right, bottom, top = window
    pieces: dict[str, Polygon] = {"": ((left, bottom), (right, bottom), (right, top), (left, top))}
    for line in lines:
        pieces = {
            code + bit: part for code, piece in pieces.items() for bit, part in _split(piece, line)
        }
    cells = tuple(
        Cell(
            code,
            int(output.is_on(map(int, code))),
            piece,
            any(x in (left, right) or y in (bottom, top) for x, y in piece),
        )
        for code, piece in sorted(pieces.items())
    )
    return Arrangement(
        window, cells, tuple(_outlines([cell.vertices for cell in cells if cell.output]))
    )


def _enclosing(lines: list[Plane]) -> tuple[int, ...]:
    """A square around all crossings, those with the axes included."""
    reach = 1
    for first, second in combinations([*lines, Plane([1, 0]), Plane([0, 1])], 2):
        a, b, p, c, d, q = map(int, (*first.w, first.b, *second.w, second.b))
        if determinant := abs(a * d - b * c):
            sizes = abs(b * q - d * p), abs(c * p - a * q)
            reach = max(reach, max(sizes) // determinant + 1)
    return -reach - 1, reach + 1, -reach - 1, reach + 1


def _sides(polygon: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    return zip(polygon, [*polygon[1:], polygon[0]], strict=True)


def _split(polygon: Polygon, line: Plane) -> list[tuple[str, Polygon]]:
    value = {point: line.value(point) for point in polygon}
    if max(value.values()) <= 0 or min(value.values()) >= 0:
        return [("1" if max(value.values()) > 0 else "0", polygon)]
    off: list[Point] = []
    on: list[Point] = []
    for p, q in _sides(polygon):
        if value[p] <= 0:
            off.append(p)
        if value[p] >= 0:
            on.append(p)
        if value[p] * value[q] < 0:
            share = Fraction(value[p], value[p] - value[q])
            crossing = tuple(exact_number(a + share * (b - a)) for a, b in zip(p, q, strict=True))
            off.append(crossing)
            on.append(crossing)
    return [("0", tuple(off)), ("1", tuple(on))]


def _outlines(polygons: list[Polygon]) -> Iterator[Polygon]:
    """Sides that two cells share run both ways and cancel. What is left closes into loops."""
    sides = {side for polygon in polygons for side in _sides(polygon)}
    onward = defaultdict(list)
    for p, q in sorted(sides):
        if (q, p) not in sides:
            onward[p].append(q)
    for start in list(onward):
        while onward[start]:
            loop = [start]
            while (following := _sharpest_left(loop, onward[loop[-1]])) != start:
                loop.append(following)
            corners = zip([loop[-1], *loop], loop, [*loop[1:], start], strict=False)
            yield tuple(q for p, q, r in corners if _turn(p, q, r))


def _sharpest_left(loop: list[Point], options: list[Point]) -> Point:
    """Take the next vertex out of `options`. Regions that touch in a point then stay apart."""

    def leftness(r: Point) -> tuple[bool, Fraction]:
        p, q = loop[max(len(loop) - 2, 0)], loop[-1]
        ahead = (q[0] - p[0]) * (r[0] - q[0]) + (q[1] - p[1]) * (r[1] - q[1])
        turn = _turn(p, q, r)
        cosine_like = Fraction(ahead, max(ahead, -ahead) + max(turn, -turn) or 1)
        return turn >= 0, -cosine_like if turn >= 0 else cosine_like

    options.remove(best := max(options, key=leftness))
    return best


def _turn(p: Point, q: Point, r: Point) -> Exact:
    return (q[0] - p[0]) * (r[1] - q[1]) - (q[1] - p[1]) * (r[0] - q[0])
