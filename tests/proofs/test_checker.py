"""However a certificate is altered, the checker accepts no false statement."""

import copy
import gzip
import json
import re
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    FROZEN,
    RESTRICTIONS,
    ROOT,
    brute_cut_number,
    brute_cuts_in_blocks,
    brute_most_edges,
    brute_width,
    corners,
    functions,
    required_edges,
)

from cubecut import exact
from cubecut.exact import BooleanFunction, Restriction
from cubecut.proofs import Certificate, MalformedCertificate, check

SMALL = sorted([*FROZEN.glob("certificate-1-*.json"), *FROZEN.glob("certificate-2-planes-*.json")])


def document(function, *claims, **more):
    return {
        "format": "cubecut-certificate",
        "version": 1,
        "function": function,
        "claims": list(claims),
        **more,
    }


def accepted(fields):
    try:
        return check(Certificate(fields)).valid
    except MalformedCertificate:
        return False


def is_true(fields):
    """By brute force, for a certificate of up to 3 inputs that the checker has accepted."""
    n, table = fields["function"]["n"], fields["function"]["table"]
    table = exact.boolean_function(f"parity:{n}").table if table == "parity" else int(table, 16)
    everywhere = (1 << (1 << n)) - 1
    f = BooleanFunction(
        n, table, everywhere - int(fields["function"].get("specified", hex(everywhere)), 16)
    )
    restriction = Restriction(**fields.get("restriction", {}))

    def value(w, b, x):
        return sum(a * c for a, c in zip(w, x, strict=True)) + b

    def holds(claim):
        kind, given_planes = claim["claim"], [(p["w"], p["b"]) for p in claim.get("planes", [])]
        if kind == "planes_cut":
            ends = [(corners(n)[x], corners(n)[y]) for x, y in required_edges(f)]
            return claim["edges"] == sum(
                any(value(*p, x) * value(*p, y) < 0 for p in given_planes) for x, y in ends
            )
        if kind == "network_right":
            net = claim["network"]
            codes = [
                [value(w, b, x) > 0 for w, b in zip(net["W1"], net["b1"], strict=True)]
                for x in corners(n)
            ]
            answers = [int(value(net["w2"], net["b2"], code) > 0) for code in codes]
            return claim["corners"] == sum(
                f(*x) == y for x, y in zip(corners(n), answers, strict=True)
            )
        if kind == "no_output_unit":
            return not exact.output_unit([exact.Plane(*plane) for plane in given_planes], f)
        if kind == "too_few_in_blocks":
            too_few_anyway = claim["for"] == "width" and brute_width(f) > claim["k"]
            return too_few_anyway or not brute_cuts_in_blocks(f, claim["k"], claim["blocks"])
        if kind == "max_edges_cut":
            truth = brute_most_edges(f, min(claim["k"], n), restriction)
        else:
            truth = (brute_width if kind == "width" else brute_cut_number)(f, restriction)
        unbounded = kind == "width" and truth == 4
        return (unbounded or claim.get("at_least", 0) <= truth) and truth <= claim.get(
            "at_most", truth
        )

    return all(map(holds, fields["claims"]))


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def altered(fields, path, *replacement):
    """With the entry at `path` replaced or, without a replacement, dropped."""
    fields = copy.deepcopy(fields)
    parent = reduce(getitem, path[:-1], fields)
    if replacement:
        (parent[path[-1]],) = replacement
    else:
        del parent[path[-1]]
    return fields


def near_misses(value):
    if type(value) is int:
        return [value + 1, value - 1, -value]
    if isinstance(value, str) and value.startswith("0x"):
        return [
            f"0x{int(value, 16) ^ 1 << bit:0{len(value) - 2}x}" for bit in range(4 * len(value) - 8)
        ]
    if isinstance(value, str):
        return [
            "parity",
            "width",
            "cut_number",
            "chains",
            "cover",
            "extension",
            "corners",
            "not_constant",
            "through_origin",
            "nonnegative",
        ]
    return [type(value)()]


def test_the_frozen_certificates_hold_every_kind_of_claim_and_evidence():
    layered = (ROOT / "tests/frozen").glob("certificate-[23]-*.json")
    names = (
        "planes-sum",
        "problem-listed",
        "right-same",
        "right-parts",
        "errors-where-right",
        "inside-values",
    )
    newer = [FROZEN / f"certificate-4-{name}.json" for name in names]
    text = "".join(path.read_text() for path in [*SMALL, *layered, *newer])
    specified = (ROOT / "docs/certificates.md").read_text("utf-8")
    kinds = {
        *re.findall(r"^### `(\w+)`", specified, re.MULTILINE),
        "planes",
        "network",
        "corners",
        "middle_layer",
        "sum",
        "output",
        "plain",
        "margin",
        "subsets",
        "token",
        "each",
        "units",
        "heads",
    }
    assert set(re.findall(r'"kind": "(\w+)"', text)) == kinds - {"right_in", "needs"}
    assert len(set(re.findall(r'"claim": "(\w+)"', text))) == 17
    assert '"impossible"' in text


@pytest.mark.parametrize("path", SMALL, ids=lambda path: path.stem)
def test_no_alteration_proves_a_false_statement(path):
    original = Certificate.load(path).document
    assert accepted(original)
    assert is_true(original)
    refused = 0
    for place in list(places(original))[1:]:
        if "steps" in place and place[place.index("steps") + 1 :][:1] not in ((), (0,), (3,)):
            continue
        value = reduce(getitem, place, original)
        for fields in [
            altered(original, place),
            *(altered(original, place, new) for new in near_misses(value)),
        ]:
            if accepted(fields):
                assert is_true(fields), (place, fields)
            else:
                refused += 1
        if type(value) is int:
            for impostor in (float(value), bool(value), str(value), None):
                assert not accepted(altered(original, place, impostor)), place
    assert refused > 20


def test_every_step_of_a_trimmed_proof_is_needed():
    original = exact.solve("P123").certificate.document
    path = ("claims", 0, "evidence", "steps")
    steps = reduce(getitem, path, original)
    assert not any(accepted(altered(original, (*path, i))) for i in range(len(steps)))
    assert not accepted(altered(original, path, [[[], []]]))
    assert not accepted(altered(original, (*path, 0, 1), [steps[1][1][0] + 10_000]))


@settings(max_examples=150)
@given(functions(), st.sampled_from(RESTRICTIONS), st.sampled_from(["cut_number", "width"]))
def test_evidence_without_data_never_overshoots(f, restriction, quantity):
    truth = (brute_width if quantity == "width" else brute_cut_number)(f, restriction)
    stated = {
        "n": f.n,
        "table": f"0x{f.table:0{max(1, 2**f.n // 4)}x}",
        "specified": f"0x{f.specified:0{max(1, 2**f.n // 4)}x}",
    }

    def proves(side, bound, kind):
        claim = {"claim": quantity, side: bound, "evidence": {"kind": kind}}
        return accepted(document(stated, claim, restriction=restriction.to_json()))

    if truth < 4:
        assert not any(
            proves("at_least", truth + 1, kind)
            for kind in ("chains", "cover", "not_constant", "cut_number")
        )
    assert not proves("at_most", truth - 1, "corners")
    assert quantity == "width" or proves("at_least", truth, "cover")


def test_width_does_not_follow_from_cuts_through_the_origin():
    found = exact.solve("x1 & (x2 | x3)", restriction=Restriction(through_origin=True))
    assert (str(found.cut_number), str(found.width)) == ("2", "1")
    for kind in ("cut_number", "cover"):
        fields = copy.deepcopy(found.certificate.document)
        fields["claims"].append({"claim": "width", "at_least": 2, "evidence": {"kind": kind}})
        assert not accepted(fields)


def test_a_step_may_not_invent_variables():
    original = exact.solve("P123").certificate.document
    fields = altered(original, ("claims", 0, "evidence", "steps", 0, 0), [35, 10**30])
    assert "variable that the CNF does not" in check(Certificate(fields)).reason


def test_a_rejection_names_the_edge():
    claim = {
        "claim": "cut_number",
        "at_most": 1,
        "evidence": {"kind": "planes", "planes": [{"w": [1, 0], "b": 0}]},
    }
    verdict = check(Certificate(document({"n": 2, "table": "0x6"}, claim)))
    assert (verdict.valid, verdict.statement) == (False, None)
    assert "edge (-1,-1)-(-1,+1) is required, and no plane cuts it" in verdict.reason


def test_the_examples_in_the_specification_are_valid():
    text = (ROOT / "docs/certificates.md").read_text("utf-8")
    plain, *layered = (
        check(Certificate.from_bytes(example.encode())).statement
        for example in re.findall("```json\n(.*?)```", text, re.DOTALL)
    )
    assert plain.count("is exactly 2") == 2
    assert "right on all 2^3 inputs" in layered[0] and all(layered)


def test_a_three_input_certificate_is_short():
    assert len(exact.solve("P123").certificate.to_bytes().splitlines()) < 70


def lower(n, bound, evidence, table="parity", **more):
    claim = {"claim": "cut_number", "at_least": bound, "evidence": evidence}
    return json.dumps(document({"n": n, "table": table}, claim, **more)).encode()


NESTED = reduce(
    lambda inner, _: {"kind": "relaxed", "drop": [], "evidence": inner},
    range(50),
    {"kind": "chains"},
)
PAST_LIMITS = {
    "n must be at most": lambda: lower(1000, 2, {"kind": "chains"}),
    "inputs is 30": lambda: lower(30, 2, {"kind": "chains"}, "0x0"),
    "inputs is 100": lambda: lower(
        100, 2, {"kind": "face", "face": [0] * 100, "evidence": {"kind": "chains"}}
    ),
    "cover search is 6": lambda: lower(6, 5, {"kind": "cover"}),
    "size of the cover search": lambda: lower(5, 5, {"kind": "cover"}, "0x96696997"),
    "clausal proof is 9": lambda: lower(9, 2, {"kind": "clausal", "steps": []}),
    "planes for a clausal": lambda: lower(3, 10**9, {"kind": "clausal", "steps": []}),
    "number of clauses": lambda: lower(
        3, 2, {"kind": "clausal", "steps": []}, restriction={"max_weight": 10**6}
    ),
    "nesting of evidence": lambda: lower(3, 2, NESTED),
    "number of bits": lambda: lower(3, 1 << 5000, {"kind": "chains"}),
    "nested too deeply": lambda: b"[" * 100_000,
    "lists and objects": lambda: gzip.compress(b"[" + b"[]," * 5_000_000 + b"0]", 1),
    "unpacks to more than": lambda: gzip.compress(b" " * (1 << 24), 1) * 64,
    "repeated": lambda: b'{"version": 1, "version": 1}',
    "cut-off gzip": lambda: gzip.compress(lower(3, 2, {"kind": "chains"}))[:-9],
    "version 5": lambda: lower(3, 2, {"kind": "chains"}, version=5),
}


@pytest.mark.parametrize("message", PAST_LIMITS)
def test_limits(message):
    with pytest.raises(MalformedCertificate, match=message):
        check(Certificate.from_bytes(PAST_LIMITS[message]()))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["kind", "w", "b", "n", "on"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.sampled_from(SMALL), st.data())
def test_fuzzed_fields_never_crash_or_mislead(path, data):
    original = Certificate.load(path).document
    place = data.draw(st.sampled_from([p for p in places(original) if 0 < len(p) < 8]))
    fields = altered(original, place, data.draw(JSON))
    if (
        accepted(fields)
        and fields["function"]["n"] <= 3
        and fields.get("restriction", {}).get("max_weight", 0) < 5
    ):
        assert is_true(fields)


@given(st.integers(0, 700), st.binary(max_size=3), st.integers(0, 5))
def test_fuzzed_bytes_never_crash_or_mislead(position, inserted, removed):
    data = SMALL[0].read_bytes()
    try:
        fields = Certificate.from_bytes(
            data[:position] + inserted + data[position + removed :]
        ).document
    except MalformedCertificate:
        return
    assert not accepted(fields) or is_true(fields)
