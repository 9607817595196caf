"""For which block structures can K planes not cut the N-cube, or K units not compute its parity?

    python examples/ruling_out_blocks.py 7 6 --network --seconds 60

A structure that is ruled out takes all coarser ones with it, so the finest are listed at the end.
Structures that are finer than an undecided one are not tried.
"""

import argparse
from itertools import combinations
from math import prod

from sympy.utilities.iterables import ordered_partitions

from cubecut import exact

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("n", type=int)
parser.add_argument("k", type=int)
parser.add_argument("--network", action="store_true")
parser.add_argument("--seconds", type=float, default=20, help="for each structure")
given = parser.parse_args()


def coarser(blocks):
    """The structures in which two of the blocks are one."""
    for i, j in combinations(range(len(blocks)), 2):
        rest = [size for position, size in enumerate(blocks) if position not in (i, j)]
        yield tuple(sorted([*rest, blocks[i] + blocks[j]], reverse=True))


aim = {"network": True} if given.network else {"goal": given.n << given.n - 1}
structures = [tuple(reversed(blocks)) for blocks in ordered_partitions(given.n)]
ruled_out = set()
for blocks in sorted(structures, key=lambda blocks: prod(size + 1 for size in blocks)):
    if ruled_out.issuperset(coarser(blocks)):
        found = exact.search(
            given.n, given.k, blocks=blocks, time_limit=given.seconds, workers=1, **aim
        )
        print(blocks, found.outcome, found.stopped or "", flush=True)
        if found.outcome == "reached":
            print(found.network or found.planes)
            break
        if found.outcome == "impossible":
            ruled_out.add(blocks)
implied = {structure for blocks in ruled_out for structure in coarser(blocks)}
print(f"Ruled out: {len(ruled_out)} of {len(structures)}. Finest:", *sorted(ruled_out - implied))
