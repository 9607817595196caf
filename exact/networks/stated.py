"""A network as a certificate states it."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, lcm
from typing import Any

import numpy as np

from cubecut.exact.networks.layer import Exact, Layer
from cubecut.exact.networks.network import Network
from cubecut.proofs.checker.fields import Json

_NUMBERS_AT_ONCE = 1 << 18


def network_json(network: Network, poll: Callable[[], None] = lambda: None) -> Json:
    """The same weights, as integers over one denominator for each layer."""
    return {
        "inputs": network.coding,
        "readout": network.readout or "logit",
        "layers": [_layer_json(layer, poll) for layer in network.layers],
    }


def _layer_json(layer: Layer, poll: Callable[[], None]) -> Json:
    raw = layer.before_norm
    common = lcm(_denominator(raw.W), _denominator(raw.b))
    fields = {"activation": layer.activation, "from": list(layer.sources), "denominator": common}
    if layer.operation.has_slope:
        fields["slope"] = list(Fraction(layer.slope).as_integer_ratio())
    if layer.is_auxiliary:
        fields["auxiliary"] = True
    if layer.products is not None:
        fields["products"] = layer.products.reshape(layer.width, -1).tolist()
    if layer.groups:
        fields["groups"] = list(layer.groups)
    if layer.grouping and (layer.has_heads or layer.is_tied):
        fields["grouping"] = layer.grouping.to_json()
    if norm := layer.norm:
        own = lcm(_denominator(norm.variances), _denominator(norm.shifts))
        variances, shifts = _numerators(norm.variances, own), _numerators(norm.shifts, own)
        fields["norm"] = {"variances": variances, "shifts": shifts, "denominator": own}
    if folding := raw.folding:
        # These are sums in doubles, which a little more covers.
        sizes = [ceil(Fraction(size * 1.001) * common) for size in folding.constants.tolist()]
        fields["folded"] = {
            "roundings": folding.roundings,
            "span": folding.span,
            "constants": sizes,
        }
    rows: list[Any] = []
    step = max(_NUMBERS_AT_ONCE // max(raw.W.shape[1], 1), 1)
    for first in range(0, raw.width, step):
        poll()
        rows += _numerators(raw.W[first : first + step], common)
    return fields | {"W": rows, "b": _numerators(raw.b, common)}


def _denominator(numbers: Exact) -> int:
    """The least common one."""
    if numbers.dtype == object:
        return lcm(*{number.as_integer_ratio()[1] for number in numbers.flat})
    mantissas, exponents = np.frexp(numbers[numbers != 0].astype(float))
    whole = np.ldexp(mantissas, 53).astype(np.int64)
    lowest_bits = np.frexp(whole & -whole)[1] - 1 + exponents - 53
    return 1 << -int(lowest_bits.min(initial=0))


def _numerators(numbers: Exact, denominator: int) -> Any:
    """As nested lists."""
    if numbers.dtype != object and denominator.bit_count() == 1 and denominator < 1 << 960:
        scaled = numbers * float(denominator)  # only the exponents change
        if abs(scaled).max(initial=0) < 2.0**62:
            return scaled.astype(np.int64).tolist()
        return np.asarray(np.frompyfunc(int, 1, 1)(scaled)).tolist()

    def numerator(number: Any) -> int:
        p, q = number.as_integer_ratio()
        return int(p * (denominator // q))

    return np.frompyfunc(numerator, 1, 1)(numbers).tolist()
