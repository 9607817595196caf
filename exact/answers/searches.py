"""What `search` has found, in words."""

from collections.abc import Iterator

from cubecut.exact.api.search import Search
from cubecut.runtime.errors import counted
from cubecut.runtime.screen import Block, Listing, answer_of


@answer_of.register(Search)
def searched(result: Search) -> Iterator[Block]:
    function, names, start = result.function, result.function.input_names, result.start
    yield function.echo
    if result.restriction:
        yield f"Counting only {result.restriction}."
    if start and start.reading:
        yield f"Started from the planes at line {start.line}. {start.reading}"
    if result.outcome == "impossible":
        yield f"Proved impossible. {result.statement}"
    elif result.network:
        units = counted(result.network.width, "hidden unit")
        corners = function.specified.bit_count()
        yield (
            f"A network with {units} computes it (found with: {result.found_with}):"
            if result.outcome == "reached"
            else f"The best network found is right at {result.corners_right} of {corners} corners:"
        )
        yield Listing(result.network.equations(names))
    else:
        yield (
            f"{result.edges_cut} of {function.edges_required} required edges are cut by "
            f"{counted(len(result.planes), 'plane')} (found with: {result.found_with}):"
        )
        yield Listing([plane.equation(names) for plane in result.planes], "plane")
    most, planes = (
        result.upper_bound,
        counted(result.k, "such plane" if result.restriction else "plane"),
    )
    is_most = most == result.edges_cut
    if most is not None and most < function.edges_required:
        proved = f"Proved: with {planes}, at most {most} can be cut"
        yield proved + (", so this is the most." if is_most else ".")
    if result.stopped and not is_most:
        goal = result.goal
        aim = "a network" if result.network else "a full cut" if goal is None else f"{goal} edges"
        yield f"Stopped short of {aim}: {result.stopped}. That proves nothing."
