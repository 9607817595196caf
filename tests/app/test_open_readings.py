"""What a user's text leaves open is asked about, and what it settles is not."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import FAULTS

from cubecut import exact, formats
from cubecut.exact.domains import Cube
from cubecut.exact.domains.base import in_face
from cubecut.exact.notation.domains import domain_of
from cubecut.exact.notation.outputs import target_of
from cubecut.recount import recount
from cubecut.runtime import BadInput


def test_bare_rows_need_a_bias_or_a_dimension(cubecut):
    rows = FAULTS / "bare_rows.txt"
    asked = cubecut("cut", rows)
    assert asked.status == 2 and "--bias none" in asked.err
    with pytest.raises(BadInput, match="bias='none'"):
        formats.read_planes(rows)
    for options in (["--bias", "none"], ["--function", "parity:6"]):
        (found,) = cubecut("cut", rows, *options, "--json").json["arrangements"]
        assert (found["n"], found["edges_cut"]) == (6, 192)
    started = cubecut("search", 6, 5, "--start", rows, "--workers", 1, "--json").json
    assert (started["edges_cut"], started["found_with"]) == (192, "the start")


@pytest.mark.parametrize(
    ("heading", "plane"),
    [
        ("w1,w2,w3", ([2, 2], 3, None)),
        ("w1,w2,bias", ([2, 2], None, 3)),
        ("w1,w2,threshold", ([2, 2], None, -3)),
        ("# planes in the form  a.x = c : each row is [a_1 ... a_n  c]", ([2, 2], None, -3)),
        ("# w·x + b = 0", ([2, 2], None, 3)),
    ],
)
def test_a_heading_settles_the_bias(heading, plane, cubecut):
    Path("p.txt").write_text(f"{heading}\n2,2,3\n", "utf-8")
    w, third, b = plane
    wanted = exact.Plane([*w, third]) if third else exact.Plane(w, b)
    assert formats.read_planes("p.txt")[0].planes == (wanted,)


@pytest.mark.parametrize("heading", ["", "w1,w2,b", "a,b,c", "n=2", "# a.x = c or a.x + c = 0"])
def test_the_side_is_asked_for_where_it_changes_the_answer(heading, cubecut):
    Path("p.txt").write_text(f"{heading}\n1,1,1\n")
    for command in (
        ["cut", "p.txt", "--function", "x1 & x2"],
        ["search", 2, 1, "--function", "x1 & x2", "--start", "p.txt"],
    ):
        asked = cubecut(*command)
        assert asked.status == 2 and "--bias rhs for a.x = c, or --bias lhs" in asked.err
    with pytest.raises(BadInput, match="bias='lhs'"):
        formats.read_planes("p.txt")
    Path("claims.txt").write_text("cuts(p.txt, x1 & x2)")
    with pytest.raises(BadInput, match="bias='lhs'"):
        formats.read_claims("claims.txt")
    assert recount("p.txt", "x1 ^ x2")[0].cuts.edges_cut == 2


def test_where_the_side_is_not_asked_for_both_sides_answer_alike(cubecut):
    def answer(*arguments, **options):
        (found,) = recount("p.txt", *arguments, **options)
        return found.cuts.edges_cut, found.output.network is None

    random, unasked = np.random.default_rng(0), 0
    for _ in range(300):
        rows = random.integers(-2, 3, (random.integers(1, 3), 3)).tolist()
        Path("p.txt").write_text("n=2\n" + json.dumps(rows))
        function = exact.BooleanFunction(2, int(random.integers(16)))
        inputs = str(random.choice(["pm1", "01"]))
        try:
            found = answer(function, inputs=inputs)
        except BadInput:
            continue
        unasked += 1
        assert found == answer(function, inputs=inputs, bias="lhs")
    assert unasked > 30


def test_verify_reads_a_file_of_planes_in_the_coding_that_it_is_given(cubecut):
    Path("p.txt").write_text("x1 + x2 = 1/2")
    assert cubecut("verify", "cuts(p.txt, x1 | x2)", "--inputs", "01").status == 0
    assert cubecut("verify", "cuts(p.txt, x1 | x2)").status == 1


@pytest.mark.parametrize(
    ("game", "table"),
    [
        ("[75%; 12,8,8,5,3]", 0xA8808080),
        ("{200/3 %: 1 1 1}", 0xE8),
        ("[51%; 49%, 48%, 3%]", 0xE8),
        ("[50%; 30%, 15%, 10%]", 0x80),
        ("[0.51; 0.49, 0.48, 0.03]", 0xE8),
        ("[1/2; 1, -1]", 0x2),
    ],
)
def test_shares(game, table):
    assert exact.boolean_function(game).table == table


@pytest.mark.parametrize("weights", ["12,8,8,5,3", ",".join(["2"] * 30)])
def test_a_quota_below_1_is_asked_about(weights):
    with pytest.raises(BadInput, match="write 75%"):
        target_of(f"[3/4; {weights}]")


def test_a_share_of_many_players():
    target = target_of(f"[75%; {','.join(['2'] * 40)}]")
    assert target.at(np.tri(41, 40, -1)[29:31]).tolist() == [[-1], [1]]


@pytest.mark.parametrize(
    "text", ["-1 <= x1 <= 1", "0 <= x1 <= 1", "-1 < x1 < 1", "x1 >= -1, x2 == 1", "sum <= 3"]
)
def test_a_domain_holds_no_real_ranges(text):
    with pytest.raises(BadInput, match="corners only"):
        domain_of(text, 3)


def test_a_network_is_not_proved_on_an_interval(cubecut):
    asked = cubecut("inspect", FAULTS / "interval.json", "0b00", "--domain", "-1 <= x1 <= 1")
    assert asked.status == 2 and "corners only" in asked.err


@pytest.mark.parametrize(
    "text",
    ["0 <= sum <= 2", "-1 <= x1 - x2 <= 0", "a:3, b:3, c:2, a + b == 2 * c", "a:3bits, b:5, a < b"],
)
def test_a_domain_lists_just_its_corners(text):
    domain = domain_of(text, 8)
    every = Cube(8).corners(domain.whole)
    inside = every[domain.contains(every)]
    assert np.array_equal(domain.corners(domain.whole), inside)
    for face in np.random.default_rng(0).choice(np.array([-1, 0, 0, 0, 1], np.int8), (40, 8)):
        listed = [tuple(row) for part in domain._checked.corners(face) for row in part]
        assert sorted(listed) == sorted(map(tuple, in_face(inside, face)))


@pytest.mark.integration
def test_a_token_that_is_fixed_costs_no_search(cubecut):
    claim = f"computes({FAULTS / 'separator.onnx'}, a > b)"
    assert cubecut("verify", claim, "--domain", "a:150, b:150, s:151, s == 150").status == 0


def test_verify_asks_for_the_side_of_the_bias(cubecut):
    Path("p.txt").write_text("1 1 1")
    assert "--bias lhs" in cubecut("verify", "cuts(p.txt, x1 & x2)").err
    assert cubecut("verify", f"cuts({FAULTS / 'bare_rows.txt'}, parity:6)").status == 0


def test_a_circuit_gives_the_answers_of_the_network_or_is_refused(cubecut):
    xor = {"W1": [[1, 1], [1, 1]], "b1": [1, -1], "w2": [2, -2], "b2": -1}  # as steps only
    xor["inputs"] = "pm1"
    Path("n.json").write_text(json.dumps(xor))
    assert "not proved to give the same" in cubecut("export", "n.json", "--to", "blif").err
    Path("n.json").write_text(json.dumps(xor | {"W1": [[9, 9], [9, 9]], "b1": [9, -9]}))
    assert cubecut("export", "n.json", "--to", "blif").status == 0
    assert formats.read_function("n.blif").table == 0x6
    np.savez("and.npz", **{"0.weight": [[1, 1]], "0.bias": [-1.5], "2.weight": [[1]]})
    assert "--inputs 01" in cubecut("export", "and.npz", "--to", "blif", "--activation", "step").err


def test_a_certificate_with_other_white_space_is_one(cubecut):
    exported = cubecut("export", FAULTS / "resaved.json", "--to", "blif", "--out", ".", "--json")
    assert formats.read_function(exported.json["paths"][0]).table == 0x6


def test_a_claim_does_not_take_sigmoids_for_steps(cubecut):
    xor = {"W1": [[1, 1], [1, 1]], "b1": [1, -1], "w2": [2, -2], "b2": -1}  # as steps only
    claim = "computes(n.json, x1 ^ x2)"
    Path("n.json").write_text(json.dumps(xor))
    assert "--activation step or --activation sigmoid" in cubecut("verify", claim).err
    assert cubecut("verify", claim, "--activation", "step").status == 0
    Path("n.json").write_text(json.dumps(xor | {"activation": "sigmoid"}))
    assert cubecut("verify", claim).status == 1
    Path("n.json").write_text(json.dumps(xor | {"W1": [[9, 9], [9, 9]], "b1": [9, -9]}))
    assert cubecut("verify", claim).status == 0


def test_a_start_without_an_activation_is_asked_about(cubecut):
    np.savez("n.npz", W1=[[1, 2, 3]], b1=[0], w2=[1], b2=0)
    with pytest.raises(BadInput, match="`activation`"):
        formats.read_source("n.npz")
    assert formats.read_source("n.npz", activation="sigmoid").network.W1.tolist() == [[1, 2, 3]]
