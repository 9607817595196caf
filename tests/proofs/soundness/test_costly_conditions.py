"""A small certificate of a user's own conditions cannot ask for unbounded work."""

import pytest

from cubecut.proofs import Certificate, MalformedCertificate, check
from cubecut.proofs.checker.conditions import conditions

SOLVED = {"claim": "solved", "k": 1, "planes": [{"w": [1], "b": 1}]}


def checked(nodes, claim=SOLVED):
    problem = {"name": "own", "n": 1, "conditions": [{"k": claim["k"], "nodes": nodes}]}
    document = {"format": "cubecut-certificate", "version": 4, "problem": problem}
    return check(Certificate(document | {"claims": [claim]}))


def atoms(count):
    return [{"plane": 0, "form": [1, j], "is": ">"} for j in range(count)]


def test_a_long_atom_is_written_once():
    large = 10**1000
    long_atom = {"plane": 0, "form": [1, large], "is": ">"}
    pairs = [{"at_least": 1, "of": [j, 50]} for j in range(50)]
    verdict = checked([*atoms(50), long_atom, *pairs, {"at_least": 50, "of": [*range(51, 101)]}])
    assert "".join(verdict.conditions).count(str(large)) == 1


def test_deep_conditions_are_written_in_short_lines():
    chain = [{"at_least": 1 + j % 2, "of": [j, 499 + j]} for j in range(500)]
    lines = checked(atoms(500) + chain).conditions
    assert max(map(len, lines)) < 500
    assert all(f"p1.w1 + {j}*p1.b > 0" in "".join(lines) for j in range(2, 500))


def test_joining_one_large_condition_again_and_again_is_refused(monkeypatch):
    monkeypatch.setattr(conditions, "MAX_COPIED_PARTS", 1000)
    nodes = [*atoms(100), {"at_least": 100, "of": [*range(100)]}]
    assert checked(nodes)
    with pytest.raises(MalformedCertificate, match="work of joining"):
        checked(nodes + [{"at_least": 1, "of": [100]}] * 100)


def test_many_forms_for_many_planes_are_refused_at_once():
    forms = [[1, j] for j in range(20_000)]
    evidence = {"kind": "relations", "forms": forms, "steps": []}
    with pytest.raises(MalformedCertificate, match="planes times forms"):
        checked(atoms(1), {"claim": "unsolvable", "k": 32, "evidence": evidence})
