"""The usual mistakes in handing a network over: its activation, its coding, its readout."""

from collections.abc import Iterator

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.models.reading import Reading
from cubecut.exact.networks import readouts
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.runtime.errors import argument

_MOST_WORK = 1 << 27


def better_readings(reading: Reading, X: Floats, wanted: Signs, is_all: bool) -> Iterator[str]:
    """One sentence, if another reading gets 90% of these rows right, and halves the mistakes."""
    size = sum(layer.W.size + 16 * layer.width for layer in reading.network.layers)
    if len(X) > (most := max(_MOST_WORK // size, 256)):
        X, wanted, is_all = X[:: len(X) // most + 1], wanted[:: len(X) // most + 1], False
    (own, _), *others = _scores(reading, X, wanted)
    # Of equally good readings, the one with the fewest changes, and the commoner activation.
    best, changes = max(others, key=lambda pair: (pair[0], -len(pair[1])), default=(0, []))
    if best > own and best >= 0.9 * len(X) and 2 * (len(X) - best) <= len(X) - own:
        yield (
            f"The network fits better {' '.join(changes)}: {best} of {len(X)}"
            f"{'' if is_all else ' sampled rows'} right, against {own}."
        )


def _scores(reading: Reading, X: Floats, wanted: Signs) -> Iterator[tuple[int, list[str]]]:
    """For each reading, in words. The present one comes first."""
    network = reading.network
    networks, codings = [(network, list[str]())], [(X, list[str]())]
    if assumed := reading.assumed.get("activation"):
        networks += [
            (network.with_activation(name), [f"with {name} units ({argument('activation', name)})"])
            for name, activation in ACTIVATIONS.items()
            if activation.solved_as and name != assumed
        ]
    if network.inputs:
        other = network.coding.other
        codings.append(
            (other.rows(X), [f"with {other.words} inputs ({argument('inputs', other)})"])
        )
    for candidate, units in networks:
        for rows, coding in codings:
            for values, readout, outputs in _readouts(candidate(rows), reading, wanted):
                for signs, against in (
                    (wanted, []),
                    (-wanted, ["against the target's complement"]),
                ):
                    right = readouts.are_right(values, readout, signs).all(axis=1).sum()
                    yield int(right), [*against, *units, *coding, *outputs]


def _readouts(
    values: Floats, reading: Reading, wanted: Signs
) -> Iterator[tuple[Floats, str | None, list[str]]]:
    yield values, (readout := reading.network.readout), []
    if reading.ending != "linear":  # it settles the readout
        return
    count = values.shape[1]
    if count == wanted.shape[1]:
        words = {"logit": "as logits", "value": "as values near 0 and 1", "class": "as classes"}
        for other, how in words.items():
            if other != readout and (other != "class" or count > 1):
                yield values, other, [f"with its outputs read {how} ({argument('readout', other)})"]
    else:
        for head in range(count):
            words = {"logit": "", "value": f" {argument('readout', 'value')}"}
            for other, option in words.items():
                chosen = argument("head", head + 1) + option
                how = f"with output {head + 1} as a head of its own ({chosen})"
                yield values[:, head : head + 1], other, [how]
