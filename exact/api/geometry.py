"""Given planes and single functions: cuts, canonical forms and threshold units."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrangement import Arrangement, arrangement_of
from cubecut.exact.geometry.cuts import Cuts, cuts_of, graph_of
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.numbers import NumberLike
from cubecut.exact.geometry.plane import Plane, same_dimension
from cubecut.exact.geometry.symmetry import CLASSES, CanonicalForm, least_in_class
from cubecut.exact.linear.units import Identification, Witness, fit_output, identify_unit
from cubecut.exact.networks.network import Network
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.notation.planes import planes_of, read_equation, symbolic_equation
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, require_choice, require_integer


@dataclass(frozen=True)
class OutputUnit:
    """Either the `network` that an output unit completes, or a `witness` against any."""

    network: Network | None
    witness: Witness | None

    def __bool__(self) -> bool:
        return self.network is not None


def function_for(planes: Sequence[Plane], function: FunctionLike | None) -> BooleanFunction:
    """The function that the planes are held against: by default parity, which needs every edge."""
    if function is None:
        n = same_dimension(planes)
        return parity(require_integer("the number of inputs", n, 1, cube.MAX_COUNTED_INPUTS))
    target = boolean_function(function)
    same_dimension(planes, target.n)
    return target


def planes_from(equations: Any, names: Iterable[Any] | None = None) -> list[Plane]:
    """The planes of one linear equation or several, from SymPy or as text. It undoes `equation`.

    `names` gives the inputs in order, as symbols or text. Without it, x1, x2, .. keep their
    numbers, x y z u v w go in that order, and other names alphabetically. A unit is on where the
    left side is larger, or where an inequality holds. A Float is taken as it prints.

    >>> from sympy import Eq, symbols
    >>> x, y, z = symbols("x y z")
    >>> planes_from([Eq(x + y / 2, 1), z < x])
    [Plane([1, '1/2', 0], -1), Plane([1, 0, -1], 0)]
    """
    is_one = isinstance(equations, str) or not isinstance(equations, Iterable)
    read = [
        read_equation(each) if isinstance(each, str) else symbolic_equation(each)
        for each in ([equations] if is_one else equations)
    ]
    if names is None:
        return planes_of(read)[0]
    order = names.replace(",", " ").split() if isinstance(names, str) else list(map(str, names))
    if len(set(order)) < len(order):
        raise BadInput(f"the names {', '.join(order)} are not all different")
    if strangers := {name for equation in read for name in equation.terms} - set(order):
        raise BadInput(f"{min(strangers)} is none of the names {', '.join(order)}")
    return [Plane([each.terms.get(name, 0) for name in order], each.constant) for each in read]


def count_cuts(planes: Plane | Sequence[Plane], function: FunctionLike | None = None) -> Cuts:
    """Count the cut edges directly, for up to 24 inputs. Without a function, all are required.

    >>> count_cuts(Plane([1, 1, 1], 0)).per_plane[0].rule
    '3*4 - 2*3 = 6'
    >>> count_cuts([Plane([1, 1, 1], 0), Plane([1, 1, -1], 0)], "P123")
    Cuts(10 of 12 edges, 2 planes)
    """
    planes = [planes] if isinstance(planes, Plane) else list(planes)
    return cuts_of(planes, function_for(planes, function))


def cube_graph(planes: Sequence[Plane] = (), function: FunctionLike | None = None) -> Any:
    """The cube as a NetworkX graph, for up to 14 inputs. Its nodes are -1/+1 tuples.

    Nodes have `number`, `target` and `sides` (-1, 0 or +1 for each plane). Edges have `input` (from
    1), `required` and `cut_by` (indices into `planes`). It shares no counting with `count_cuts`.

    >>> graph = cube_graph([Plane([1, 1, 1], 0)])
    >>> sum(bool(cut_by) for _, _, cut_by in graph.edges(data="cut_by"))
    6
    """
    return graph_of(planes, function_for(planes, function))


def canonical_form(function: FunctionLike, *, classes: str = "npn") -> CanonicalForm:
    """The member of a function's class with the least truth table, for up to 10 inputs.

    ``np`` permutes and negates inputs; ``npn`` may also negate the output.

    >>> canonical_form("majority:3").function.table_text
    '0x17'
    """
    require_choice("classes", classes, CLASSES)
    return least_in_class(boolean_function(function), classes)


def identify(function: FunctionLike) -> Identification:
    """Is the function one threshold unit? Its simplest plane, or corners that prove it is not.

    The simplest plane has integer w and b, no ties, the least sum of |w|, then the least |b|, and
    then comes first in lexicographic order. For many inputs with large weights the proof of that
    can be out of reach; the plane is then right and small, and `least` is False. From 8 inputs on,
    or with don't-cares, other weights can have the same sum: see `unique` and `rival`.

    >>> identify("x1 & (x2 | x3)").plane
    Plane([2, 1, 1], -1)
    >>> print(identify("[51; 49, 48, 3]"))
    Plane([1, 1, 1], 0), or [2; 1, 1, 1] as quota and weights; the only least weights
    >>> print(identify("x1 ^ x2").witness)
    (+1,-1) + (-1,+1) with target 1, against (-1,-1) + (+1,+1) with target 0
    """
    return identify_unit(boolean_function(function))


def output_unit(
    planes: Sequence[Plane],
    function: FunctionLike | None = None,
    *,
    time_limit: float | None = None,
) -> OutputUnit:
    """Does some output unit compute the function (by default parity) from these hidden units?

    It raises `GaveUp` after `time_limit` seconds, and for thousands of planes on a large cube.

    >>> print(output_unit([Plane([1, 1], 1), Plane([1, 1], -1)]).network.output)
    2x1 - 2x2 - 1 = 0
    >>> bool(output_unit([Plane([1, 0], 0), Plane([0, 1], 0)]))
    False
    """
    return output_unit_for(list(planes), function_for(planes, function), Deadline(time_limit))


def output_unit_for(
    planes: Sequence[Plane], function: BooleanFunction, deadline: Deadline
) -> OutputUnit:
    found = fit_output(planes, function, deadline)
    if isinstance(found, Witness):
        return OutputUnit(None, found)
    return OutputUnit(Network.of_planes(planes, found, function.n), None)


def arrangement(network: Network, window: Sequence[NumberLike] | None = None) -> Arrangement:
    """The cells of up to 64 lines, in fractions.

    `window` is (left, right, bottom, top). By default it is large enough to meet every cell, and
    then a cell is clipped exactly if it is unbounded.

    >>> from cubecut.exact import solve
    >>> [(cell.code, cell.output) for cell in arrangement(solve("P12").network).cells]
    [('00', 0), ('10', 1), ('11', 0)]
    """
    if network.n != 2:
        raise BadInput(f"cells are worked out for 2 inputs, and the network has {network.n}")
    return arrangement_of(network.planes, network.output, window)
