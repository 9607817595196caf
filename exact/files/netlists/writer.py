"""A network of steps as BLIF. Each unit becomes the multiplexers of its decision diagram."""

from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate
from math import lcm
from typing import NamedTuple

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.networks.network import Network
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import require_integer

MAX_MULTIPLEXERS, MAX_FAN_IN = 1 << 20, 512


class _Branch(NamedTuple):
    """A signal that is 1 where a sum exceeds t, for any t from `least` to `most`."""

    least: int
    most: int
    signal: str


def blif_text(network: Network, deadline: Deadline) -> str:
    """For steps under logits. An input of the circuit is 1 where the network's is true."""
    signals, count = [list(cube.default_names(network.n))], network.outputs
    outputs = ["y"] if count == 1 else [f"y{k}" for k in range(1, count + 1)]
    lines = [".model network", f".inputs {' '.join(signals[0])}", f".outputs {' '.join(outputs)}"]
    lines += [".names zero", ".names one\n1"]
    for number, layer in enumerate(network.layers, 1):
        read = [signal for source in layer.sources for signal in signals[source]]
        names = [f"h{number}_{unit}" for unit in range(1, layer.width + 1)]
        signals.append(outputs if number == len(network.layers) else names)
        for name, row, bias in zip(signals[-1], layer.W.tolist(), layer.b.tolist(), strict=True):
            weights, constant = dict(zip(read, map(Fraction, row), strict=True)), Fraction(bias)
            for x in signals[0] if 0 in layer.sources and network.coding is Coding.SIGNS else ():
                constant -= weights[x]
                weights[x] *= 2
            lines.append(f".names {_diagram(weights, constant, lines, deadline)} {name}\n1 1")
    return "\n".join([*lines, ".end", ""])


def _diagram(
    weights: dict[str, Fraction], constant: Fraction, lines: list[str], deadline: Deadline
) -> str:
    """The signal that is 1 where the sum is above 0. Its multiplexers are added to the `lines`."""
    common = lcm(constant.denominator, *(weight.denominator for weight in weights.values()))
    terms = [(x, int(weight * common)) for x, weight in weights.items() if weight]
    terms.sort(key=lambda term: -abs(term[1]))
    require_integer("the number of values that a unit reads", len(terms), 0, MAX_FAN_IN)
    lowest = list(accumulate((min(w, 0) for _, w in terms[::-1]), initial=0))[::-1]
    highest = list(accumulate((max(w, 0) for _, w in terms[::-1]), initial=0))[::-1]
    beyond = 2 * (highest[0] - lowest[0]) + 1
    known: list[list[_Branch]] = [[] for _ in terms]

    def branch(level: int, t: int) -> _Branch:
        if t < lowest[level]:
            return _Branch(-beyond, lowest[level] - 1, "one")
        if t >= highest[level]:
            return _Branch(highest[level], beyond, "zero")
        place = bisect_right(known[level], t, key=lambda each: each.least)
        if place and t <= known[level][place - 1].most:
            return known[level][place - 1]
        deadline.poll()
        x, w = terms[level]
        off, on = branch(level + 1, t), branch(level + 1, t - w)
        signal = off.signal
        if on.signal != off.signal:
            signal = f"n{require_integer('the number of gates', len(lines), 0, MAX_MULTIPLEXERS)}"
            lines.append(f".names {x} {off.signal} {on.signal} {signal}\n01- 1\n1-1 1")
        found = _Branch(max(off.least, on.least + w), min(off.most, on.most + w), signal)
        known[level].insert(place, found)
        return found

    return branch(0, -int(constant * common)).signal
