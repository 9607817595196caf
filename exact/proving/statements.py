"""Certificates of version 2, as they are written."""

from fractions import Fraction
from math import lcm
from typing import Any

from cubecut.exact.bounds.certify import Json, function_json
from cubecut.exact.networks.layered import Layer, LayeredNetwork
from cubecut.exact.networks.targets import Target
from cubecut.proofs import Certificate
from cubecut.proofs.checker.certificate import FORMAT, LAYERED


def network_json(network: LayeredNetwork) -> Json:
    """The same weights, as integers over one denominator for each layer."""
    return {
        "inputs": network.coding,
        "readout": network.readout or "logit",
        "layers": list(map(_layer_json, network.layers)),
    }


def _layer_json(layer: Layer) -> Json:
    rows: list[list[Any]] = [*layer.W.tolist(), layer.b.tolist()]
    ratios = [[number.as_integer_ratio() for number in row] for row in rows]
    denominators = {q for row in ratios for _, q in row}
    common = lcm(*denominators)
    factors = {q: common // q for q in denominators}
    *W, b = ([p * factors[q] for p, q in row] for row in ratios)
    fields = {"activation": layer.activation, "from": list(layer.sources), "denominator": common}
    if layer.operation.has_slope:
        fields["slope"] = list(Fraction(layer.slope).as_integer_ratio())
    return fields | {"W": W, "b": b}


def target_json(target: Target) -> Json:
    return {
        "n": target.n,
        "support": [j + 1 for j in target.positions],
        "outputs": list(map(function_json, target.outputs)),
    }


def layered_certificate(target: Target, subject: Json, claims: list[Json]) -> Certificate:
    head = {"format": FORMAT, "version": LAYERED, "target": target_json(target)}
    return Certificate(head | {"claims": claims} | subject)
