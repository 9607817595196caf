import json
from pathlib import Path

import numpy as np
import pytest

from cubecut.formats import read_planes
from cubecut.runtime import BadInput

ROWS = [(1, 1, 1), (1, 1, -1)]


@pytest.fixture
def read(tmp_path):
    """Each arrangement as rows a1 .. an c, for a.x = c."""

    def call(text, **options):
        (path := tmp_path / "planes.txt").write_text(text, "utf-8")
        sets = read_planes(path, **{"bias": "rhs"} | options)
        return [[(*p.w, -p.b) for p in found.planes] for found in sets]

    return call


@pytest.mark.parametrize(
    "planes", [("x+y=1", "x+y=-1"), ("1 1 1", "1 1 -1"), ("[1,1,1]", "(1, 1, -1)")]
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "label",
    [
        *("N. ", "N) ", "N)", "N.) ", "(N) ", "[N] ", "N: ", "plane N: ", "Plane N. ", "H_N: "),
        *("$H_{N}$: ", "(HN) ", "* ", "• ", "- HN: ", "**Plane N:** ", "N. HN: ", "plane N:\n"),
        *("a) ", "(ii) ", "the next plane: ", "Plane #N: ", "- N) ", "* N. "),
    ],
)
def test_labels(label, gap, planes, read):
    lines = [label.replace("N", str(k)) + plane for k, plane in enumerate(planes, 1)]
    assert read(gap.join(lines)) == [ROWS]


@pytest.mark.parametrize(
    "text",
    [
        "- 1 1 1\n- 1 1 -1",
        "h1,1,1,1\nh2,1,1,-1",
        "x+y=1  (1)\n1x+y=-1  (2)",
        "1. x+y=1.\n2. x+y=-1.",
        'Results (2024)\n"1,0","1,0",1\n1,1,"-1,0"',
        "```python\n[[1, 1, 1], [1, 1, -1]]\n```",
        "Edges: 4\n1 1 1\n1 1 -1",
        "1. 1. 1.\n1. 1. -1.",
        "1. x + 1. y = 1.\n1. x + 1. y = -1.",
        "1.*x+y=1\n1.0x+y=-1",
        "[[1,1,1],[1,1,-1]]",
        "[1,1,1],[1,1,-1]",
        "((1, 1, 1), (1, 1, -1))",
        "{{1, 1, 1}, {1, 1, -1}}",
        "[1 1 1; 1 1 -1]",
        "[1,1,1;1,1,-1]",
        "[1 1 1\n 1 1 -1]",
        "[\n1 1 1\n1 1 -1\n]",
        "[([1, 1], 1), ([1, 1], -1)]",
        "([1, 1], 1)\n([1, 1], -1)",
        "My planes\nplanes = np.array([\n  [1, 1, 1],  # first\n\n  [1, 1, -1],\n])",
        "[[np.float64(1.0), np.int64(1), Fraction(2, 2)], ['1', \"1/1\", -1]]",
        "Parameter containing:\ntensor([[ 1.,  1.,  1.],\n  [ 1.,  1., -1.]], requires_grad=True)",
        "tensor([[1, 1, 1], [1, 1, -1]], device='cuda:0',\n   grad_fn=<AddBackward0>)",
        "[array([1, 1, 1]), array([ 1,  1, -1], dtype=int8)]",
        json.dumps(ROWS, indent=2),
        "2 2 4\n[[1,1,1],[1,1,-1]]",
        "2 2 4\n1) 1 1 1\n2) 1 1 -1",
        "n=2 k=2 edges=4\n1 1 1\n1 1 -1",
        "2 2 4\n1 1 1\n1 1 -1",
        "n = 2\nx+y=1\nx+y=-1",
        ",w1,w2,b\n0,1,1,1\n1,1,1,-1",
        "   w1  w2  bias\n0   1   1  1\n1   1   1 -1",
        "id,a1,a2,c\n7,1,1,1\n3,1,1,-1",
        "x y\n1 1 1\n1 1 -1",
        "$x_{1} + x_{2} = 1$\n$x_1 + x_2 = -1$",
    ],
)
def test_ways_to_write_two_planes(text, read):
    assert read(text) == [ROWS]


@pytest.mark.parametrize("show", [str, repr, lambda a: str(a.tolist())])
@pytest.mark.parametrize("dtype", [int, np.float32, float])
@pytest.mark.parametrize("shape", [(3,), (23,), (1, 3), (4, 3), (3, 24), (2, 1, 4), (3, 2, 20)])
def test_what_numpy_prints(shape, dtype, show, read):
    array = (np.random.default_rng(0).integers(-999, 999, shape) / 4).astype(dtype)
    assert np.array_equal(read(show(array)), np.array(array, ndmin=3))


@pytest.mark.parametrize(
    ("text", "as_label", "as_number"),
    [
        ("2.x+y=1", (1, 1, 1), (2, 1, 1)),
        ("0\tx+y=1\n1\tx+y=0", (1, 1, 1), (0, 1, 1)),
        ("1 - x+y=1\n2 - x+y=0", (1, 1, 1), (-1, 1, 0)),
        ("1. 1 1 1\n2. 1. 1 1", (1, 1, 1), (1, 1, 1, 1)),
        ("2. 3 1 1", (3, 1, 1), (2, 3, 1, 1)),
        ("2. -x+y=1", (-1, 1, 1), (-1, 1, -1)),
        ("- x+y=1\n- x+y=-1", (1, 1, 1), (-1, 1, 1)),
        ("1. 0.5 1.5\n2. 0.5 2.5", (0.5, 1.5), (1, 0.5, 1.5)),
    ],
)
def test_a_doubtful_label_is_asked_about(text, as_label, as_number, read):
    with pytest.raises(BadInput, match=r"line 1: .* labels=True or labels=False"):
        read(text)
    assert read(text, labels=True)[0][0] == as_label
    assert read(text, labels=False)[0][0] == as_number


def test_the_other_lines_tell_a_sign_from_a_bullet(read):
    assert read("- x + y = 1\nx + y = 1") == [[(-1, 1, 1), (1, 1, 1)]]
    assert read("- x + y = 1\n- -x + y = 1") == [[(1, 1, 1), (-1, 1, 1)]]


def test_spaced_coefficients_are_no_counters(read):
    assert read("1 x + 2 y = 1\n2 x + 1 y = 0") == [[(1, 2, 1), (2, 1, 0)]]


def test_headings_and_lists_part_arrangements(read):
    assert read("Solution 1:\n1. 1 1 1\n2. 1 1 -1\nSolution 2:\n1. 1 1 1\n2. 1 1 -1") == [ROWS] * 2
    assert read(f"{ROWS}\n{ROWS}") == [ROWS] * 2
    assert read("1 -1 0\n3 1 1\n\n1 1 1 0") == [[(1, -1, 0), (3, 1, 1)], [(1, 1, 1, 0)]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[1,1,1],\n[1,1]]", "line 2: it has 2 numbers"),
        ("[[1,1,1],\n[1,1,1]", "line 1: a bracket opens here"),
        ("[[1,1,1]]]", "line 1: ']' closes no bracket"),
        ("[[1,1,1],\n# why\n[1,nan,1]]", "line 3: 'nan' is not a number"),
        ("[[1, ..., 1]]", "tolist"),
        ("[[[[1, 1]]]]", "three levels"),
        ("[" * 3000 + "1" + "]" * 3000, "too deeply"),
        ("[[[1,1],[1,2]],[0,0]]", "unevenly"),
        ("[[1,1],[1,2]]\n[0,0]", "line 2: .* holds the biases"),
        ("w: 1 1\nb: 0 0", "line 2: 'b:' lists biases"),
        ("plane 1: x+y\nplane 2: x-y=0", "line 1: 'x.y' is no row or equation"),
        ("x+y=1\ny =", "line 2: a side is empty"),
        ("c,w1,w2\n1,2,3", "line 1: this header puts the bias first"),
        ("w2,w1,c\n1,2,3", "line 1: this header has the weights out of order"),
        ("Note: k = 2\nx+y=1", "line 1: this may be a remark"),
        (str(np.full(12, 1e-9 / 3))[:-1].rsplit("\n", 1)[0] + "]", "one wrapped row or 2 rows"),
        ("3 2 4\n\n1 1 1\n1 1 -1", "n=3 k=2 edges=4"),
        ("w1,w2,w3\n1,2,1\n2,1,1", "line 1 names no bias column; use bias='none'"),
        ("id,b,w1,w2\n1,1,2,3", "line 1: this header puts the bias first"),
        ("H = x + y - 1", "'H' may be an input or the plane's name"),
        ("x + y - 1\nx - y = 0", "line 1: 'x . y - 1' is not a number"),
        ("n=3 k=2 edges=12", "no planes follow"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(text, message, read):
    with pytest.raises(BadInput, match=message):
        read(text)


@pytest.mark.parametrize("header", ["3 2 12", "n=3", "n: 3", "Dimension 3", "n=3, k=2"])
def test_a_header_for_three_inputs_without_a_bias(header, read):
    assert read(f"{header}\n1 1 1\n1 1 -1\n" * 2) == [[(1, 1, 1, 0), (1, 1, -1, 0)]] * 2


def test_a_header_without_a_count_holds_for_all_that_follow(read):
    found = read("n = 2\nMy planes\n1 1\n1 -1\n\n2 1\n1 2")
    assert found == [[(1, 1, 0), (1, -1, 0)], [(2, 1, 0), (1, 2, 0)]]


def test_a_first_line_with_a_typeset_relation_is_a_plane(read):
    assert read("x + y ≥ 0\nx ≤ y") == read("x + y >= 0\nx <= y")


def test_a_header_decides_whether_there_is_a_bias(cubecut):
    Path("p.txt").write_text("2 2 4\n2 1\n1 2\n\n3 1 6\n1 1 1 0.5\n")
    found = cubecut("cut", "p.txt", "--bias", "lhs", "--json").json["arrangements"]
    assert [(a["n"], a["bias"], a["notes"]) for a in found] == [(2, "none", []), (3, "lhs", [])]
    page = cubecut("cut", "p.txt").words
    assert "n = 2 leaves no bias column" in page and "a.x + c = 0 counts the same" in page
    assert "use --bias rhs or lhs" in cubecut("cut", "p.txt", "--bias", "none").err
    search = cubecut("search", 2, 2, "--start", "p.txt", "--workers", 1, "--json").json
    assert (search["edges_cut"], search["start"]["bias"]) == (4, "none")


@pytest.mark.parametrize(
    ("text", "edges", "echo"),
    [
        ("1. x+y=1\n2. x+y=-1\n", (4, 4), "Labels such as '1.'"),
        ("plane 1: x+y+z-3u-3v-6w=0\n", (52, 192), "Labels such as 'plane 1:'"),
        ("# a.x = c\n[[1,1,1],[1,1,-1]]\n", (4, 4), "--bias rhs"),
        ("2 2 4\n2 1\n1 2\n", (4, 4), "no bias column"),
    ],
)
def test_cut_counts_and_echoes(text, edges, echo, cubecut):
    Path("p.txt").write_text(text)
    (found,) = cubecut("cut", "p.txt", "--json").json["arrangements"]
    assert (found["edges_cut"], found["edges_required"]) == edges
    assert echo in found["reading"] and echo in cubecut("cut", "p.txt").words


def test_the_options_for_labels_and_a_bare_counter(cubecut):
    cut = ("cut", "p.txt", "--bias", "rhs")
    Path("p.txt").write_text("2. 3 1 1\n")
    assert cubecut(*cut).status == 2
    assert "dimension 2" in cubecut(*cut, "--labels").out
    assert "dimension 3" in cubecut(*cut, "--no-labels").out
    Path("p.txt").write_text("1 1 1 -1\n2 1 1 1\n3 1 0 0\n")
    assert "the first column counts 1, 2, 3; give --labels" in cubecut(*cut).err
    assert "dimension 2" in cubecut(*cut, "--labels").out
    assert "dimension 3" in cubecut(*cut, "--no-labels").out
    assert "dimension 3" in cubecut(*cut, "--function", "P123").out


def test_verify_takes_the_options_of_cut_and_echoes_the_reading(cubecut):
    Path("p.txt").write_text("1 1 1 1\n2 1 1 -1\n")
    page = cubecut("verify", "cuts(p.txt, P12)", "--labels", "--bias", "lhs")
    assert (page.status, "a.x + c = 0" in page.words) == (0, True)
