"""Were all required edges cut at any epoch, and did they stay so? Replays every row of a sweep.

A row tells only how a run ends. Its events tell every code that each corner had on the way.

Usage: python examples/ever_cut.py SWEEP_FOLDER
"""

import sys
from itertools import groupby

from cubecut import exact, numeric


def uncut_over_time(run):
    """The number of uncut edges at the start, and after each epoch with a crossing."""
    function = run.data.function
    corners = [tuple(x) for x in exact.corners(function.n).tolist()]
    neighbours = {x: [] for x in corners}
    for a, b in function.required_edges():
        neighbours[corners[a]].append(corners[b])
        neighbours[corners[b]].append(corners[a])
    start = run.start.threshold_reading()
    codes = {x: start.code(x) for x in corners}
    uncut = sum(codes[x] == codes[y] for x in corners for y in neighbours[x]) // 2
    yield uncut
    for _, events in groupby(run.events, lambda event: event.epoch):
        for event in events:
            around = [codes[y] for y in neighbours[event.corner]]
            uncut += around.count(event.after) - around.count(event.before)
            codes[event.corner] = event.after
        yield uncut


sweep = numeric.Sweep.load(sys.argv[1])
for number, group in enumerate(sweep.groups):
    histories, capped = [], 0
    for run in map(sweep.replay, range(number * group.runs, (number + 1) * group.runs)):
        histories.append(list(uncut_over_time(run)))
        capped += run.events_capped_at is not None
    print(
        {key: group.settings[key] for key in sweep.varying},
        f"of {group.runs} runs, {sum(min(h) == 0 for h in histories)} ever cut all edges and",
        f"{sum(max(h) == 0 for h in histories)} always did; the fewest uncut were",
        f"{min(map(min, histories))}; {capped} runs had too many events to follow to the end",
    )
