"""Counts and searches over planes agree with brute force."""

import random
from functools import cache, reduce
from itertools import combinations, product
from operator import or_

import numpy as np
import pytest

from cubecut.proofs import Restriction
from cubecut.proofs.checker.planes import cover, cuts, extension, reduction
from cubecut.proofs.checker.statement import Function, Problem

from . import truth
from .forging import (
    about_planes,
    accepts,
    at_least,
    at_most,
    evidence,
    farkas,
    function,
    no_heartbeat,
    parity,
    planes,
    steps,
)

FUNCTIONS = [
    function(1, 0b10),
    *(function(2, table) for table in (0b0000, 0b1111, 0b1000, 0b0010, 0b0110)),
    *(function(3, table) for table in (0x69, 0xA8, 0xE8, 0x01, 0x18, 0x2D)),
    function(2, 0b0001, 0b1001),
    function(3, 0x86, 0xAF),
]
# The most edges of the n-cube that k planes cut.
MOST_EDGES = {(2, 1): 2, (2, 2): 4, (3, 1): 6, (3, 2): 10, (4, 1): 12, (4, 2): 24, (4, 3): 30}
CHAINS, COVER = evidence("chains"), evidence("cover")


def random_rows(chance, count, n):
    most = chance.choice([1, 2, 9])
    return [[chance.randint(-most, most) for _ in range(n + 1)] for _ in range(count)]


def problem(f, restriction):
    return Problem(Function.read(f), Restriction(**restriction), no_heartbeat)


def test_given_planes_cut_just_the_edges_that_are_counted():
    chance = random.Random(0)
    for f in FUNCTIONS * 3:
        rows, points = random_rows(chance, 2, f["n"]), truth.corners(f["n"])
        count = sum(
            any(truth.value(row, points[x]) * truth.value(row, points[y]) < 0 for row in rows)
            for x, y in truth.required_edges(f)
        )
        for claimed in (count - 1, count, count + 1):
            claim = {"claim": "planes_cut", "planes": planes(*rows), "edges": claimed}
            assert accepts(about_planes(f, claim)) == (claimed == count), (f, claim)


def test_a_given_network_is_right_at_just_the_corners_that_are_counted():
    chance = random.Random(0)
    for f in FUNCTIONS * 3:
        hidden, (output,) = random_rows(chance, 3, f["n"]), random_rows(chance, 1, 3)
        count = sum(
            (truth.value(output, [truth.value(row, x) > 0 for row in hidden]) > 0) == wanted
            for x, wanted in zip(truth.corners(f["n"]), truth.targets(f), strict=True)
        )
        for claimed in (count - 1, count, count + 1):
            claim = {"claim": "network_right", "network": steps(hidden, output), "corners": claimed}
            assert accepts(about_planes(f, claim)) == (claimed == count), (f, claim)


def test_parity_by_name_is_parity_by_table():
    for n, table in ((1, 0b01), (2, 0b0110), (3, 0x69)):
        named, listed = Function.read(parity(n)), Function.read(function(n, table))
        for quality in ("ones", "zeros", "required", "required_count", "specified_count"):
            assert getattr(named, quality) == getattr(listed, quality), (n, quality)


def test_two_corners_rule_out_an_output_unit_just_if_they_share_their_code():
    for row in product((-1, 0, 1), repeat=3):
        claim = {"claim": "no_output_unit", "planes": planes(row)}
        claim["evidence"] = farkas({3: 1}, {1: 1})
        shared = (truth.value(row, (1, 1)) > 0) == (truth.value(row, (1, -1)) > 0)
        assert accepts(about_planes(function(2, 0b1000), claim)) == shared, row


@cache
def bounds_that_are_off_by_one():
    """With all evidence that holds no data."""
    documents = []
    for f, restriction in product(FUNCTIONS, truth.RESTRICTIONS[:5]):
        n, claims = f["n"], []
        on_face = evidence("face", COVER, face=[0] * (n - 1) + [1])
        relaxed = evidence("relaxed", COVER, drop=["max_weight"])
        searches = [CHAINS, COVER, on_face, relaxed, evidence("not_constant")]
        claims += [
            at_least("cut_number", truth.cut_number(f, restriction) + 1, proof)
            for proof in searches
        ]
        if (width := truth.width(f, restriction)) is not None:
            claims += [at_least("width", width + 1, proof) for proof in searches]
        claims.append(at_most("width", 2 if width is None else width - 1, evidence("corners")))
        for k in (1, 2):
            most = truth.most_edges(f, k, restriction)
            claims.append(at_least("max_edges_cut", most + 1, evidence("middle_layer"), k=k))
            for proof in (CHAINS, relaxed, evidence("extension"), evidence("uncut", COVER)):
                claims.append(at_most("max_edges_cut", most - 1, proof, k=k))
        documents += [about_planes(f, claim, **restriction) for claim in claims]
    return documents


@pytest.mark.parametrize("quantity", ["cut_number", "width", "max_edges_cut"])
def test_evidence_without_data_proves_no_bound_that_is_off_by_one(quantity):
    for document in bounds_that_are_off_by_one():
        if document["claims"][0]["claim"] == quantity:
            assert not accepts(document), document


def test_a_face_keeps_the_targets_of_its_corners():
    for f in (function(2, 0b0010), function(3, 0x86, 0xAF), function(4, 0x1A86, 0x7BAF)):
        for face in product((-1, 0, 1), repeat=f["n"]):
            if 0 in face:
                proof = evidence("face", CHAINS, face=list(face))
                found = reduction.on_face(problem(f, {}), proof).function
                kept = [
                    wanted
                    for x, wanted in zip(truth.corners(f["n"]), truth.targets(f), strict=True)
                    if all(fixed in (0, entry) for fixed, entry in zip(face, x, strict=True))
                ]
                ones, zeros = (sum(1 << x for x, y in enumerate(kept) if y == t) for t in (1, 0))
                assert (2**found.n, found.ones, found.zeros) == (len(kept), ones, zeros)


@cache
def most_edges_of_small_functions():
    larger = [function(4, table) for table in (0x6996, 0x6997, 0x6186)]
    questions = [
        *product(FUNCTIONS[3:], (1, 2), truth.RESTRICTIONS),
        *product(larger, (2, 3), truth.RESTRICTIONS[1:]),
    ]
    return [(*question, truth.most_edges(*question)) for question in questions]


def assert_tight(f, k, most, proof, **restriction):
    for claimed in (most - 1, most):
        document = about_planes(f, at_most("max_edges_cut", claimed, proof, k=k), **restriction)
        assert accepts(document) == (claimed == most), document


@pytest.mark.parametrize("n", [2, 3, 4])
def test_the_cover_search_finds_the_most_edges(n):
    for f, k, restriction, most in most_edges_of_small_functions():
        if f["n"] == n:
            assert_tight(f, k, most, COVER, **restriction)


def test_the_extension_search_finds_the_most_edges():
    for (n, k), most in MOST_EDGES.items():
        if k < n:
            assert_tight(parity(n), k, most, evidence("extension"))


def test_chains_and_the_middle_layer_meet_for_one_plane():
    for n, most in {1: 1, 2: 2, 3: 6, 4: 12, 5: 30, 6: 60, 7: 140}.items():
        assert_tight(parity(n), 1, most, CHAINS)
        for claimed in (most, most + 1):
            claim = at_least("max_edges_cut", claimed, evidence("middle_layer"), k=1)
            assert accepts(about_planes(parity(n), claim)) == (claimed == most)


def test_averaging_over_faces_never_undercuts_the_truth():
    for (n, k), most in MOST_EDGES.items():
        for inputs in range(1, n):
            on_face = MOST_EDGES.get((inputs, k), inputs * 2 ** (inputs - 1))
            for claimed in (on_face - 1, on_face):
                proof = evidence("facets", COVER, inputs=inputs, at_most=claimed)
                claim = at_most("max_edges_cut", most - 1, proof, k=k)
                assert not accepts(about_planes(parity(n), claim)), claim
    assert_tight(parity(4), 2, 26, evidence("facets", COVER, inputs=3, at_most=10))
    assert_tight(parity(5), 1, 40, evidence("facets", COVER, inputs=2, at_most=2))


def columns(sets):
    """Integers as columns of two 64-bit words."""
    return np.array([[bits % 2**64 for bits in sets], [bits >> 64 for bits in sets]], np.uint64)


def random_sets(chance, count):
    """Of edges on both sides of the border between two words."""
    edges = [0, 1, *range(58, 70), 127]
    return [sum(1 << e for e in chance.sample(edges, chance.randint(1, 5))) for _ in range(count)]


def size_of_union(sets):
    return reduce(or_, sets).bit_count()


@pytest.mark.parametrize("k", [2, 3, 4])
def test_the_cover_search_lists_every_best_choice(k, monkeypatch):
    chance, no_symmetries = random.Random(k), np.zeros((1, 0), np.intp)
    for at_once in (1, 7, 1 << 16) * 8:
        monkeypatch.setattr(cover, "_PAIRS_AT_ONCE", at_once)
        sets = random_sets(chance, 9)
        sizes = {c: size_of_union(sets[i] for i in c) for c in combinations(range(len(sets)), k)}
        need = max(sizes.values())
        found = list(cover.choices(columns(sets), no_symmetries, k, need, no_heartbeat))
        assert found
        if all(len(choice) == k for choice in found):
            best = {choice for choice, size in sizes.items() if size == need}
            assert {tuple(sorted(choice)) for choice in found} == best, sets


def test_sets_of_edges_survive_packing():
    sets = random_sets(random.Random(0), 20)
    flags = np.array([[bits >> edge & 1 for bits in sets] for edge in range(128)], np.uint64)
    assert cuts.pack(flags).tolist() == columns(sets).tolist()
    assert cuts.members(columns(sets), 128).tolist() == flags.tolist()


def test_symmetries_turn_allowed_cuts_into_allowed_cuts():
    for f, restriction in product(FUNCTIONS[5:], truth.RESTRICTIONS[:2]):
        question = problem(f, restriction)
        maps = cuts.symmetries(question)
        allowed = cuts.members(cuts.allowed(question), maps.shape[1]).T
        for image in maps:
            assert set(map(bytes, allowed[:, image])) == set(map(bytes, allowed)), (f, restriction)


@pytest.mark.parametrize("k", [3, 4, 5])
def test_the_cover_search_keeps_a_choice_from_every_class(k):
    """Each cut is one edge of the 3-cube, so that any k of them are a best choice.

    The edges get the numbers 58 to 69, which take two words.
    """
    maps = cuts.symmetries(problem(parity(3), {}))
    renumbered = np.array([[*range(58), *(image + 58)] for image in maps])
    single_edges = columns([1 << edge for edge in range(58, 70)])
    found = cover.choices(single_edges, renumbered, k, k, no_heartbeat)
    images = {frozenset(image) for choice in found for image in maps[:, choice].tolist()}
    assert images == set(map(frozenset, combinations(range(12), k)))


def test_the_extension_search_tries_every_combination(monkeypatch):
    chance, nothing = random.Random(0), columns([0])
    for at_once, count in product((1, 20, 1 << 16) * 4, (1, 2, 3, 4)):
        monkeypatch.setattr(extension, "_PAIRS_AT_ONCE", at_once)
        lists = [random_sets(chance, 4) for _ in range(count)]
        most = max(map(size_of_union, product(*lists)))
        for need in (most, most + 1):
            found = extension._can_reach(
                problem(parity(1), {}), nothing, [*map(columns, lists)], need
            )
            assert found == (need == most), lists


def test_every_plane_is_among_the_extensions_of_its_facet():
    chance = random.Random(0)
    for n in (2, 3, 5):
        edges = truth.required_edges(function(n, 0x69969669 % 2**2**n))
        # With 5 inputs, the edges along x5 are in the second word, and so is the last corner's.
        for row in random_rows(chance, 12, n + 1) if n < 5 else [[1, 1, 0, 0, -2, 1, 0]]:
            on = [truth.value(row, x) > 0 for x in truth.corners(n + 1)]
            lower, upper = on[: 2**n], on[2**n :]
            opposite = sum(1 << i for i, (x, y) in enumerate(edges) if upper[x] != upper[y])
            between = sum(1 << x for x in range(2**n) if lower[x] != upper[x])
            listed = extension._extensions(n, sum(1 << x for x in range(2**n) if lower[x]))
            assert (listed == columns([opposite | between << 96])).all(axis=0).any(), row


def test_the_list_of_splits_is_that_of_all_planes():
    for n in (1, 2, 3, 4):
        on_sets = (truth.sides(n) > 0) @ (1 << np.arange(2**n))
        assert set(cuts.splits(n).tolist()) == set(on_sets.tolist())
