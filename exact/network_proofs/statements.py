"""Certificates about layered networks, as they are written."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, lcm
from typing import Any

import numpy as np

from cubecut.exact.evidence.certify import Json, function_json
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.networks.layer import Exact, Layer
from cubecut.exact.networks.network import Held, Network
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate
from cubecut.proofs.checker.certificate import FORMAT, VERSION

HELD_DENOMINATOR, _NUMBERS_AT_ONCE = 1 << 64, 1 << 18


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


def held_json(network: Network, held: Held) -> Json:
    """For constants that are whole multiples of 1 / `HELD_DENOMINATOR`."""
    rows = [held[number] * HELD_DENOMINATOR for number in network.hidden_numbers]
    return {"values": [list(map(int, row)) for row in rows], "denominator": HELD_DENOMINATOR}


def target_json(target: Target) -> Json:
    return {
        "n": target.n,
        "support": [j + 1 for j in target.positions],
        "outputs": list(map(function_json, target.outputs)),
    }


def subject_json(target: Target) -> Json:
    """The `target` of a certificate about a network, and its `domain` unless that is the cube."""
    stated, rows = target.stated, target.rows
    is_listed = rows is not None and not (target.is_boolean and (not stated or stated.is_cube))
    if target.rule and (layered := target.rule.circuit.layered):
        fields = {"n": target.n, "steps": network_json(layered)}
    elif target.rule:
        fields = target.rule.circuit.to_json()
    elif is_listed:
        wanted = target.at(target.domain.corners(target.domain.whole))
        fields = {"n": target.n, "listed": list(map(_column_json, wanted.T))}
    else:
        fields = target_json(target)
    if not (stated or is_listed):
        return {"target": fields}
    has_rows = rows is not None and is_listed and not rows.is_all_stated
    example = target.domain.sample(1, np.random.default_rng(0))
    corners = target.domain.corners(target.domain.whole) if has_rows else example
    domain = {
        "variables": [
            {"name": each.name, "kind": each.kind, "size": each.size}
            for each in target.domain.variables
        ],
        "conditions": [
            {"w": list(w), "least": least, "most": most}
            for w, least, most in (stated.conditions if stated else ())
        ],
        "is_listed": has_rows,
        "corners": [in_hex(corner > 0) for corner in corners],
    }
    return {"target": fields, "domain": domain}


def _column_json(wanted: Signs) -> Json:
    specified = {} if wanted.all() else {"specified": in_hex(wanted != 0)}
    return {"table": in_hex(wanted > 0)} | specified


def in_hex(flags: cube.Flags) -> str:
    return f"0x{cube.to_mask(flags):0{-(-len(flags) // 4)}x}"


def layered_certificate(target: Target, subject: Json, claims: list[Json]) -> Certificate:
    """The `subject` may state the target in another way."""
    stated = subject.get("target") or target_json(target)
    head = {"format": FORMAT, "version": VERSION, "target": stated}
    return Certificate(head | {"claims": claims} | subject)
