"""Certificates about layered networks, as they are written."""

from contextlib import suppress

import numpy as np

from cubecut.exact.evidence.certify import Json, function_json
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.networks.network import Held, Network
from cubecut.exact.networks.stated import network_json as network_json
from cubecut.exact.targets.target import Target, WhereRight
from cubecut.proofs import Certificate
from cubecut.proofs.checker.certificate import FORMAT, VERSION
from cubecut.runtime.errors import BadInput

HELD_DENOMINATOR = 1 << 64


def held_json(network: Network, held: Held) -> Json:
    """For constants that are whole multiples of 1 / `HELD_DENOMINATOR`."""
    rows = [held[number] * HELD_DENOMINATOR for number in network.owners]
    return {"values": [list(map(int, row)) for row in rows], "denominator": HELD_DENOMINATOR}


def target_json(target: Target) -> Json:
    return {
        "n": target.n,
        "support": [j + 1 for j in target.positions],
        "outputs": list(map(function_json, target.outputs)),
    }


def subject_json(target: Target) -> Json:
    """The `target` of a certificate about a network, and its `domain` unless that is the cube."""
    oracle = target.oracle
    if isinstance(oracle, WhereRight):
        subject = subject_json(oracle.whole.reduced)
        fields = {"n": target.n, "where_right": oracle.given.stated, "of": subject["target"]}
        return subject | {"target": fields}
    stated, rows = target.stated, target.rows
    is_listed = rows is not None and not (target.is_boolean and (not stated or stated.is_cube))
    if oracle:
        fields = {"n": target.n} | oracle.fields
    elif target.rule and (layered := target.rule.circuit.layered):
        fields = {"n": target.n, "steps": network_json(layered)}
    elif target.rule:
        fields = target.rule.circuit.to_json()
    elif is_listed:
        fields = {"n": target.n} | _listed_json(target)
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


def _listed_json(target: Target) -> Json:
    """The arithmetic that gave its rows, unless they were changed since."""
    corners = target.domain.corners(target.domain.whole)
    wanted, origin = target.at(corners), target.origin
    with suppress(BadInput):  # its values may be labels, or -1 and +1
        if origin and origin.domain == target.stated and np.array_equal(origin.at(corners), wanted):
            return origin.fields
    return {"listed": list(map(_column_json, wanted.T))}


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
