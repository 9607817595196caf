from itertools import permutations, product

from hypothesis import given
from hypothesis import strategies as st
from support import functions, planes

from cubecut import exact
from cubecut.exact import BooleanFunction, Symmetry


def symmetries(n):
    signs = st.tuples(*[st.sampled_from([-1, 1])] * n)
    return st.builds(Symmetry, st.permutations(range(n)).map(tuple), signs, st.booleans())


@given(functions(1, 6), st.data())
def test_the_transformation_replays_and_the_form_is_invariant(f, data):
    form = exact.canonical_form(f)
    assert form.symmetry.apply(f) == form.function
    assert form.symmetry.inverse().apply(form.function) == f
    assert exact.canonical_form(data.draw(symmetries(f.n)).apply(f)).function == form.function


@given(functions(3, 3, partial=False), st.sampled_from(["np", "npn"]))
def test_the_form_is_the_least_table(f, classes):
    group = product(permutations(range(3)), product((-1, 1), repeat=3), [False, classes == "npn"])
    assert exact.canonical_form(f, classes=classes).function.table == min(
        Symmetry(*g).apply(f).table for g in group
    )


@given(planes(4), symmetries(4))
def test_planes_move_with_their_functions(plane, symmetry):
    moved = symmetry.apply(BooleanFunction(4, plane.split))
    assert symmetry.move(plane).split == (moved.zeros if symmetry.negates_output else moved.table)
