"""The general engine: against brute force, on the published values, and on what users get wrong."""

import random
from functools import cache
from itertools import product

import numpy as np
import pytest
import sympy

from cubecut import exact, proofs
from cubecut.exact.conditions import by_clauses, solve
from cubecut.exact.sat import cadical, splitting
from cubecut.runtime import BadInput, GaveUp

RELATIONS = {">": np.greater, "<": np.less, ">=": np.greater_equal, "<=": np.less_equal}
RELATIONS |= {"==": np.equal, "!=": np.not_equal}
FAMILIES = [[">", "<"], ["==", "!="], list(RELATIONS)]


@cache
def small_planes(n):
    grid = np.array(list(product(*[range(-4, 5)] * n, range(-4 * n - 1, 4 * n + 2))), np.int8)
    return grid[grid[:, :-1].any(axis=1)]


def random_problem(seed):
    """Trees of (m, parts) over (plane, form, relation). Most are given some symmetries."""
    chance = random.Random(seed)
    n, k = chance.randint(2, 4), chance.randint(1, 2)
    pool = [(*x, 1) for x in exact.corners(n)] + list(map(tuple, np.eye(n, n + 1, dtype=int)))
    forms, relations = chance.sample(pool, min(len(pool), 4)), FAMILIES[seed % 3]

    def tree(depth):
        if not depth:
            return chance.randrange(k), chance.choice(forms), chance.choice(relations)
        parts = [tree(chance.randrange(depth)) for _ in range(chance.randint(2, 3))]
        return chance.randint(1, len(parts)), parts

    def image(node, move):
        return move(*node) if len(node) == 3 else (node[0], [image(p, move) for p in node[1]])

    moves = [
        lambda p, f, r: (k - 1 - p, f, r),
        lambda p, f, r: (p, tuple(-x for x in f) if p == 0 else f, r),
        lambda p, f, r: (p, (f[1], f[0], *f[2:]), r),
        lambda p, f, r: (p, (*f[:-2], -f[-2], f[-1]), r),
    ]
    trees = [tree(2) for _ in range(chance.randint(1, 4))]
    for move in chance.sample(moves, chance.randint(0, 3)):
        trees += [image(each, move) for each in trees]
    return n, k, (len(trees), trees)


def forms_in(node):
    return {node[1]} if len(node) == 3 else set().union(*map(forms_in, node[1]))


def holds(node, value):
    if len(node) == 3:
        return RELATIONS[node[2]](value(node[0], node[1]), 0)
    return sum(holds(part, value).astype(np.int8) for part in node[1]) >= node[0]


def in_sympy(node, planes):
    if len(node) == 2:
        return exact.at_least(node[0], [in_sympy(part, planes) for part in node[1]])
    plane = planes[node[0]]
    value = sum(int(a) * s for a, s in zip(node[1], (*plane.w, plane.b), strict=True))
    return sympy.Rel(value, 0, node[2], evaluate=False)


@pytest.mark.parametrize("seed", range(150))
def test_clauses_agree_with_brute_force(seed, monkeypatch):
    monkeypatch.setattr(solve, "_METHODS", (solve._with_clauses,))
    n, k, root = random_problem(seed)
    found = exact.find_planes(n, k, lambda planes: in_sympy(root, planes))
    assert proofs.check(found.certificate).statement == found.statement
    if found:
        planes = [np.array([*plane.w, plane.b], int) for plane in found.planes]
        assert holds(root, lambda p, form: planes[p] @ form) and all(p[:-1].any() for p in planes)
        return
    forms = sorted(forms_in(root))
    signs = np.sign(small_planes(n) @ np.array(forms, np.int8).T)
    signs = signs[np.unique(signs @ 3 ** np.arange(len(forms)), return_index=True)[1]]
    axes = [signs[:, None], signs[None, :]]
    assert not holds(root, lambda p, form: axes[p][..., forms.index(form)]).any()


@pytest.mark.parametrize("seed", range(12))
def test_breaking_symmetries_changes_no_value(seed, monkeypatch):
    """On functions that have many, as they depend on the number of true inputs alone."""
    chance = random.Random(seed)
    by_count = [chance.random() < 0.6 for _ in range(4)]
    table = exact.boolean_function(lambda x: by_count[x.count(1)], n=3).table_text
    quantity = chance.choice(["dimension({})", "cover({})", "cover({}, times=2)"]).format(table)
    monkeypatch.setattr(solve, "_METHODS", (solve._with_clauses,))
    with_them = exact.solve_quantity(quantity).bounds
    monkeypatch.setattr(by_clauses, "symmetries_of", lambda *_: [])
    assert exact.solve_quantity(quantity).bounds == with_them and with_them.settled


@pytest.mark.parametrize(
    ("quantity", "value"),
    [
        ("cover(3, skew=true)", 3),
        ("cover(4, skew=true)", 4),
        ("cover(5, skew=true)", 4),
        ("cover(4, essential=true)", 3),
        ("cover(5, essential=true)", 4),
        ("cover(0xfffe)", 4),
        ("cover(0xfe, times=2)", 4),
        ("cover(4)", 2),
        ("cover(0x00)", 0),
        ("cover(3, through_origin=true, nonnegative=true)", None),
        ("S(3, faces=2)", 1),
        ("S(5, faces=2)", 2),
        ("dimension(P123)", 4),
        ("dimension(0xff)", 0),
        ("dimension(0x00)", 1),
        ("degree(parity:4)", 4),
        ("degree(majority:5)", 1),
        ("degree(0xff)", 0),
        ("degree(x1 & x2 | x3 & x4)", 2),
        ("width(P123)", 3),
        ("max_edges_cut(3, 2)", 10),
        ("edges_cut([x1 + x2 = 1], P12)", 2),
    ],
)
def test_known_values(quantity, value):
    if value is None:  # no such plane holds (1, 1, 1)
        assert exact.verify(f"{quantity} > 4")
        return
    found = exact.solve_quantity(quantity)
    assert (found.claim, found.verdict) == (f"{quantity} == {value}", "proved")
    assert f"exactly {value}" in proofs.check(found.certificate).statement


def skew_cover(planes):
    for x in exact.corners(3):
        yield sympy.Or(*(sympy.Eq(p.value(x), 0) for p in planes))
    for p in planes:
        yield from (sympy.Ne(weight, 0) for weight in p.w)


def test_an_own_problem_reaches_its_certificate(cubecut):
    found = exact.fewest_planes(3, skew_cover)
    assert (str(found.bounds), len(found.planes)) == ("3", 3)
    assert all(any(plane.value(x) == 0 for plane in found.planes) for x in exact.corners(3))
    exact.save_certificate(found.certificate, "own.json")
    shown = cubecut("check", "own.json", "--full").out
    assert "is exactly 3" in " ".join(shown.split()) and "p3.w2 != 0" in shown
    assert cubecut("export", "own.json", "--to", "lean", "--out", "x").status == 2


def test_more_planes_need_not_be_easier():
    def only_two(planes):
        yield exact.at_least(0 if len(planes) == 2 else 1, [])

    assert not exact.find_planes(2, 3, only_two)
    assert str(exact.fewest_planes(2, only_two).bounds) == "2"
    assert "at least" not in exact.find_planes(2, 3, only_two).statement


def test_a_plane_has_a_weight():
    assert not exact.find_planes(2, 1, lambda planes: [sympy.Eq(w, 0) for w in planes[0].w])


@pytest.mark.parametrize(
    "connective",
    [sympy.Xor, sympy.Equivalent, sympy.ITE, sympy.Nand, lambda a, b, c: (a >> b) & ~(b | c)],
)
def test_connectives_mean_what_they_do_in_sympy(connective):
    for values in product([True, False], repeat=3):

        def conditions(planes, values=values):
            atoms = [weight > 0 for weight in planes[0].w[:3]]
            yield from (atom if on else ~atom for atom, on in zip(atoms, values, strict=True))
            yield connective(*atoms)

        expected = connective(*map(sympy.sympify, values))
        assert bool(exact.find_planes(4, 1, conditions)) == bool(expected)


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        (lambda p, q: p.w[0] * p.w[1] > 0, "not linear"),
        (lambda p, q: abs(p.b) > p.w[0], "not linear"),
        (lambda p, q: sympy.sqrt(2) * p.b > p.w[0], "rational"),
        (lambda p, q: p.b > 1, "constant term"),
        (lambda p, q: p.b > q.b, "mixes two planes"),
        (lambda p, q: p.b > sympy.Symbol("t"), "belongs to no plane"),
        (lambda p, q: 0.1 * p.b > p.w[0], "rounded"),
        (lambda p, q: p.b == 0, "sympy.Eq"),
        (lambda p, q: sympy.Or(p.b != 0, q.b != 0), "sympy.Eq"),
        (lambda p, q: exact.at_least(1, [p.b == 0]), "sympy.Eq"),
        (lambda p, q: sympy.Or(p.b == 0, p.w[0] > 0), "sympy.Eq"),
        (lambda p, q: sympy.And(p.w[0] - p.w[1] != 0, q.b >= 0), "sympy.Eq"),
        (lambda p, q: sympy.And(p.value((1, 1)) == 0, q.w[0] > 0) | (q.b > 0), "sympy.Eq"),
        (lambda p, q: exact.at_least(1, [sympy.Or(p.w[0] == p.w[1], q.b > 0)]), "sympy.Eq"),
        (lambda p, q: p.b, "no SymPy relation"),
        (lambda p, q: p.value((1, 1, 1)) > 0, "3 coordinates"),
    ],
)
def test_what_is_no_condition_is_refused(condition, cause):
    with pytest.raises(BadInput, match=cause):
        exact.find_planes(2, 2, lambda planes: [condition(*planes)])


def test_an_undecided_search_is_not_false():
    found = exact.find_planes(3, 2, skew_cover, time_limit=1e-9)
    assert (found.verdict, found.certificate) == ("undecided", None)
    with pytest.raises(GaveUp):
        bool(found)


def test_a_headline_can_be_quoted_alone(cubecut):
    shown = cubecut("verify", "S(3) == 3", "--nonnegative").out
    assert shown.startswith("proved: S(3, nonnegative=true) == 3")
    shown = cubecut("verify", "width(P123) <= 2", "--shortcuts").out
    assert shown.startswith("proved: width(P123, shortcuts=true) <= 2")


def test_solve_takes_a_quantity(cubecut):
    found = cubecut("solve", "cover(3, skew=true)", "--out", "c.json", "--json").json
    assert found["bounds"] == {"lower": 3, "upper": 3}
    assert "skew cover" in cubecut("check", "c.json").words


def test_a_hard_question_is_split_into_cases(monkeypatch, tmp_path):
    monkeypatch.setattr(solve, "_METHODS", (solve._with_clauses,))
    monkeypatch.setattr(cadical, "_CONFLICTS_IN_A_SLICE", range(5, 6))
    monkeypatch.setattr(splitting, "CONFLICTS_IN_A_CASE", 40)
    found = exact.solve_quantity("cover(4, skew=true)", work=tmp_path, workers=1)
    assert "exactly 4" in proofs.check(found.certificate).statement
    evidence = found.certificate.document["claims"][3]["evidence"]
    assert len(evidence["cases"]) > 1


@pytest.mark.parametrize("claim", ["degree(P12) == 2", "S(30) <= 24", "cover(2) > 1"])
def test_cut_says_that_a_certificate_has_no_planes(claim, cubecut):
    exact.save_certificate(exact.verify(claim).certificate, "c.json")
    assert "holds no list of planes" in cubecut("cut", "c.json").err
