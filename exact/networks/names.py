"""What a network is called: by its sizes if it is a few plain layers, and otherwise by its kind.

A kind is named only where the model states it, or where the layers show it beyond doubt.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cubecut.exact.networks.layer import Layer
from cubecut.runtime.errors import counted, listed

_MOST_LAYERS_LISTED = 4
_SPOKEN_WITH_A_VOWEL = re.compile(r"LSTM|RNN|MLP|8|1[18](\d{3})*\b")


class RecurrentLayer(NamedTuple):
    kind: str
    """``LSTM``, ``GRU`` or ``RNN``."""
    units: int
    is_bidirectional: bool = False


@dataclass(frozen=True)
class Origin:
    """What a model says of itself, and its unrolled layers no longer show."""

    tokens: int = 0
    """How many indices it takes."""
    recurrent: tuple[RecurrentLayer, ...] = ()
    is_convolutional: bool = False


class NetworkNames(NamedTuple):
    short: str
    """As ``3-4-1 ReLU`` or ``LSTM``."""
    full: str
    """As ``3-4-1 ReLU network`` or ``LSTM of 6 units over 10 tokens``."""
    has_sizes: bool = False


def names_of(
    layers: Sequence[Layer], shape: Sequence[int], kind: str, origin: Origin
) -> NetworkNames:
    """`shape` and `kind` are those of the network that has these layers."""
    inputs = counted(origin.tokens, "token") if origin.tokens else counted(shape[0], "input")
    widths, depth = shape[1:-1], _attention_depth(layers)
    unit = f"{kind} unit".strip()
    if len({(each.kind, each.is_bidirectional) for each in origin.recurrent}) == 1:
        short = origin.recurrent[0].kind
        direction = "bidirectional " if origin.recurrent[0].is_bidirectional else ""
        units = _in_layers([each.units for each in origin.recurrent], "unit")
        attention = " with attention" if depth else ""
        return NetworkNames(short, f"{direction}{short} of {units}{attention} over {inputs}")
    may_be_recurrent = any(layer.activation in ("sigmoid", "tanh") for layer in layers)
    if depth and not may_be_recurrent and not origin.recurrent:
        attention = counted(depth, "attention layer")
        return NetworkNames("transformer", f"transformer of {attention} over {inputs}")
    others = ["attention"] if depth else _other_operations(layers)
    is_chain = not others and _is_chain(layers)
    noun = "convolutional network" if origin.is_convolutional else "network"
    if origin.tokens and widths and is_chain and not origin.is_convolutional:
        return NetworkNames("MLP", f"MLP of {_in_layers(widths, unit)} over {inputs}")
    if len(widths) <= _MOST_LAYERS_LISTED and not others:
        short = f"{'-'.join(map(str, shape))} {kind}".strip()
        return NetworkNames(short, f"{short} {noun}", has_sizes=True)
    units = _in_layers(widths, unit) if is_chain else counted(sum(widths), unit)
    parts = [units, *others] if widths else others
    short = f"{sum(widths)}-unit {kind}" if widths else f"{shape[0]}-input"
    return NetworkNames(short, f"{noun} of {listed(parts)} over {inputs}")


def with_article(name: str) -> str:
    """
    >>> with_article("LSTM"), with_article("11-4-1 network"), with_article("110-4-1 network")
    ('an LSTM', 'an 11-4-1 network', 'a 110-4-1 network')
    """
    return f"{'an' if _SPOKEN_WITH_A_VOWEL.match(name) else 'a'} {name}"


def _in_layers(widths: Sequence[int], unit: str) -> str:
    if len(widths) == 1:
        return counted(widths[0], unit)
    if len(set(widths)) == 1:
        return f"{len(widths)} layers of {counted(widths[0], unit)}"
    if len(widths) <= _MOST_LAYERS_LISTED:
        return f"{listed(widths)} {unit}s"
    return f"{sum(widths)} {unit}s in {len(widths)} layers"


def _sources(layers: Sequence[Layer], layer: Layer) -> list[Layer]:
    return [layers[source - 1] for source in layer.sources if source]


def _attention_depth(layers: Sequence[Layer]) -> int:
    """The most softmaxes of dot products that lie on one path."""
    depths = [0]
    for layer in layers:
        products = (each.products for each in _sources(layers, layer))
        reads_dot_products = any(pairs is not None and pairs.shape[1] > 1 for pairs in products)
        is_attention = layer.activation == "softmax" and reads_dot_products
        depths.append(max(depths[source] for source in layer.sources) + is_attention)
    return depths[-1]


def _other_operations(layers: Sequence[Layer]) -> list[str]:
    """Those that a list of sizes would hide. A norm's products do not count."""
    found = ["a softmax"] if any(layer.activation == "softmax" for layer in layers) else []
    for layer in layers:
        is_norm = any(each.activation == "inverse_root" for each in _sources(layers, layer))
        if layer.products is not None and not is_norm:
            return [*found, "products"]
    return found


def _is_chain(layers: Sequence[Layer]) -> bool:
    """Does each layer of units read only the one before it, through any auxiliary layers?"""
    stands_for, latest = [{0}], 0
    for number, layer in enumerate(layers, 1):
        read = set().union(*(stands_for[source] for source in layer.sources))
        if layer.is_auxiliary:
            stands_for.append(read)
        elif read == {latest}:
            stands_for.append({number})
            latest = number
        else:
            return False
    return True
