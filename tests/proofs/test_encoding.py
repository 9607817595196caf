from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Glucose4
from support import RESTRICTIONS, brute_cut_number, brute_width, functions

from cubecut import exact
from cubecut.proofs.checker.planes.encoding import Encoding
from cubecut.proofs.checker.statement import Function, Problem
from cubecut.proofs.export.dimacs import refutations


@settings(max_examples=200)
@given(
    functions(),
    st.sampled_from(RESTRICTIONS),
    st.sampled_from(["cut_number", "width"]),
    st.integers(0, 3),
)
def test_the_cnf_is_satisfiable_whenever_there_is_a_solution(f, restriction, quantity, k):
    problem = Problem(Function(f.n, (f.table, f.zeros)), restriction, lambda: None)
    satisfiable = Glucose4(Encoding(problem, quantity, k).clauses).solve()
    exists = (brute_width if quantity == "width" else brute_cut_number)(f, restriction) <= k
    assert satisfiable >= exists
    if restriction.max_weight or not restriction.through_origin:
        assert satisfiable == exists


def test_exported_proofs_follow_by_unit_propagation_without_hints():
    def parse(text):
        return [
            list(map(int, line.split()))[:-1] for line in text.splitlines() if line[0] not in "cp"
        ]

    def propagates(clauses, false):
        while True:
            rests = [set(clause) - false for clause in clauses]
            forced = {-literal for rest in rests if len(rest) == 1 for literal in rest} - false
            if set() in rests or not forced:
                return set() in rests
            false |= forced

    (found,) = refutations(exact.solve("P123").certificate)
    clauses, lemmas = parse(found.cnf), parse(found.drat)
    assert f"p cnf {max(map(max, clauses))} {len(clauses)}" in found.cnf
    assert lemmas[-1] == []
    assert not propagates(clauses, set())
    assert all(propagates(clauses + lemmas[:i], set(lemma)) for i, lemma in enumerate(lemmas))
