"""A netlist as a circuit of threshold gates, for outputs that read too many inputs for a table.

A step can do the work of many gates. So each tree of ANDs, of ORs or of XORs becomes one. A small
netlist is also made shallow, at the price of more weights: on a long path a gate takes in the one
before it, with weights that outvote it, and a wide XOR counts its ones at once.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from cubecut.exact.files.netlists.netlist import Gate, Pin, Signal
from cubecut.exact.targets.gates import Gates, Sum, ThresholdCircuit
from cubecut.runtime.errors import require_integer

MAX_MERGED = 1 << 17
_MOST_WEIGHTS_IF_SHALLOW, _CHAIN, _FEW_TERMS = 1 << 20, 64, 4
_SHALLOW, _MOST_TERMS, _LARGEST_SUM = 16, 256, 1 << 48
_Pair = frozenset[Signal]
_FIRST, _SECOND, _ALL = 0b1010, 0b1100, 0b1111


def as_steps(
    inputs: Sequence[str], gates: dict[Signal, Gate], outputs: Sequence[Pin]
) -> ThresholdCircuit:
    """The `gates` are those of `Netlist.needed_by`."""
    merged = _merged(_with_xors(gates), outputs)
    require_integer("after merging, the number of gates", len(merged), 0, MAX_MERGED)
    weights = sum(map(_weights_if_shallow, merged.values()))
    steps = _Steps(inputs, is_made_shallow=weights <= _MOST_WEIGHTS_IF_SHALLOW)
    for signal, gate in merged.items():
        steps.add(signal, gate)
    return steps.gates.circuit(list(map(steps.sum_of, outputs)))


def _weights_if_shallow(gate: Gate) -> int:
    """About so many."""
    count = len(gate.operands)
    return count * min(count, _MOST_TERMS) if gate.kind == "xor" else count + _CHAIN


def _with_xors(gates: dict[Signal, Gate]) -> dict[Signal, Gate]:
    """Most formats spell an XOR with several gates. Its table over two signals gives it away."""
    tables: dict[Signal, dict[_Pair, int]] = {}
    found = dict(gates)
    for signal, gate in gates.items():
        if len(gate.operands) != 2:
            continue
        tables[signal] = own = dict(_tables_over_pairs(gate, tables))
        for pair, table in own.items():
            if table in (_FIRST ^ _SECOND, _FIRST ^ _SECOND ^ _ALL):
                first, second = sorted(pair, key=repr)
                found[signal] = Gate("xor", [Pin(first, table & 1 == 1), Pin(second)])
    return found


def _tables_over_pairs(
    gate: Gate, tables: dict[Signal, dict[_Pair, int]]
) -> Iterator[tuple[_Pair, int]]:
    """For a gate of two operands: the nearest pairs of signals of which it is a function."""
    signals = [pin.signal for pin in gate.operands]
    below = [pair for signal in signals for pair in islice(tables.get(signal, ()), 2)]
    for pair in (frozenset(signals), *below):
        leaves = dict(zip(sorted(pair, key=repr), (_FIRST, _SECOND), strict=False))
        values = [leaves.get(signal, tables.get(signal, {}).get(pair)) for signal in signals]
        known = {
            signal: value
            for signal, value in zip(signals, values, strict=True)
            if value is not None
        }
        if len(pair) == 2 and known.keys() == set(signals):
            yield pair, gate.table(known, _ALL)


def _merged(gates: dict[Signal, Gate], outputs: Sequence[Pin]) -> dict[Signal, Gate]:
    """Each gate takes over the operands of the like gates that only it needs."""
    roots = _roots(gates, outputs)
    leaves: dict[Signal, list[Pin]] = {
        signal: [] for signal in gates if roots.get(signal) == signal
    }
    is_negated = dict.fromkeys(leaves, False)
    for signal, root in roots.items():
        for pin in gates[signal].operands:
            if roots.get(pin.signal, pin.signal) == pin.signal:
                leaves[root].append(pin)
            else:  # only an XOR takes over a negated gate
                is_negated[root] ^= pin.is_negated
    merged = {}
    for signal, pins in leaves.items():
        if gates[signal].kind == "and":
            merged[signal] = Gate("and", list(dict.fromkeys(pins)))
        else:
            merged[signal] = Gate("xor", [pins[0].negated(is_negated[signal]), *pins[1:]])
    return merged


def _roots(gates: dict[Signal, Gate], outputs: Sequence[Pin]) -> dict[Signal, Signal]:
    """For each gate that is needed, the one that takes it over, or else itself."""
    offers = {pin.signal: pin.signal for pin in outputs}
    roots = {}
    for signal, (kind, operands) in reversed(gates.items()):
        if signal not in offers:
            continue
        roots[signal] = root = offers[signal]
        for pin in (pin for pin in operands if pin.signal in gates):
            if kind == "and":
                fits = not pin.is_negated and offers.get(pin.signal, root) == root
            else:  # read twice, it would cancel
                fits = pin.signal not in offers
            offers[pin.signal] = root if fits and gates[pin.signal].kind == kind else pin.signal
    return roots


class _Steps:
    """Each signal has a sum that is above 0 just where it is 1. It gets a step only on demand."""

    def __init__(self, inputs: Sequence[str], *, is_made_shallow: bool) -> None:
        self._is_made_shallow = is_made_shallow
        self.gates = Gates(len(inputs))
        self._bits: dict[Signal, Sum] = dict(zip(inputs, self.gates.inputs, strict=True))
        self._sums = dict(self._bits)
        self._depths: dict[Signal, int] = dict.fromkeys(inputs, 0)

    def sum_of(self, pin: Pin) -> Sum:
        z = self._sums[pin.signal]
        return Sum.of([(-1, z)], 1) if pin.is_negated else z

    def add(self, signal: Signal, gate: Gate) -> None:
        z = self._odd(gate.operands) if gate.kind == "xor" else self._all(gate.operands)
        self._sums[signal] = z
        self._depths[signal] = max((layer for layer, _ in z.weights), default=0)

    def _bit(self, pin: Pin) -> Sum:
        if pin.signal not in self._bits:
            self._bits[pin.signal] = self.gates.step(self._sums[pin.signal])
        return self._bits[pin.signal].negation if pin.is_negated else self._bits[pin.signal]

    def _odd(self, operands: Sequence[Pin]) -> Sum:
        bits = list(map(self._bit, operands))
        most = _MOST_TERMS if self._is_made_shallow else _FEW_TERMS
        while len(bits) > 1:
            starts = range(0, len(bits), most)
            bits = [self.gates.odd(bits[start : start + most]) for start in starts]
        return bits[0] if bits else Sum({})

    def _all(self, operands: Sequence[Pin]) -> Sum:
        if not operands:
            return Sum({}, 1)
        *others, deepest = sorted(operands, key=lambda pin: self._depths[pin.signal])
        missing = Sum.of((1, self._bit(pin.negated())) for pin in others)
        is_taken_in = self._is_made_shallow and self._depths[deepest.signal] > _SHALLOW
        z = self.sum_of(deepest) if is_taken_in else None
        if z is None or not _has_room(z, len(others)):
            z = self._bit(deepest)
        return Sum.of([(1, z), (-max(z.most, 1), missing)])


def _has_room(z: Sum, others: int) -> bool:
    """May so many more operands outvote it?"""
    return len(z.weights) < _MOST_TERMS and max(-z.least, z.most) * (others + 1) < _LARGEST_SUM
