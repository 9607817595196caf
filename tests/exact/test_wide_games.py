"""Games of over 20 voters: their bounds, and the checker's part in them."""

import copy
import random
from fractions import Fraction

import numpy as np
import pytest
from support import ROOT

from cubecut import exact
from cubecut.exact.geometry.game import JoinedGame, WeightedGame, table_of
from cubecut.exact.solving.games import bound_game
from cubecut.proofs import Certificate, MalformedCertificate, check
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import BadInput

ONES = ", ".join("1" * 21)
COUNCIL = f"[55%; {ONES}] and [65%; {', '.join(str(j * j) for j in range(1, 22))}]"
FROZEN = Certificate.load(ROOT / "tests/frozen/certificate-4-game.json").document


def test_a_weighted_game_is_settled_with_its_indices():
    solution = exact.solve(f"[50; 49, {ONES}]")
    assert (str(solution.cut_number), str(solution.width)) == ("1", "1")
    swings = 2**21 - 1  # the large voter needs any other, who then swings only alone
    assert solution.banzhaf == (Fraction(swings, swings + 21), *[Fraction(1, swings + 21)] * 21)
    assert "22-voter game [50; 49, 1," in check(solution.certificate).statement
    assert solution.to_json()["banzhaf"][1] == f"1/{swings + 21}"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (f"dimension({COUNCIL}) == 2", "proved"),
        (f"width({COUNCIL}) == 1", "refuted"),
        (f"cut_number({COUNCIL}) == 2", "proved"),
        (f"dimension({COUNCIL} or [19; {ONES}]) >= 2", "proved"),
        (f"dimension({COUNCIL} or [19; {ONES}]) <= 3", "undecided"),
        (f"dimension([5; {ONES}] and [9; {ONES}]) == 2", "undecided"),
        (f"width([22; {ONES}]) == 0", "proved"),
        (f"dimension([22; {ONES}]) == 1", "proved"),
        ("dimension(majority:51) == 1", "proved"),
    ],
)
def test_verdicts(claim, verdict):
    decision = exact.verify(claim)
    assert decision.verdict == verdict
    assert check(decision.certificate)


def test_the_network_answers_as_the_game_does():
    solution = exact.solve(f"({COUNCIL}) or [14; {ONES}]")
    X = solution.target.sample(500, np.random.default_rng(0))
    assert np.array_equal(solution.network.answers(X.astype(float)), solution.target.at(X) > 0)


@pytest.mark.parametrize("option", ["max_weight=1", "activation=relu", "shortcuts=true"])
def test_other_planes_and_units_are_refused(option):
    with pytest.raises(BadInput, match="unrestricted steps"):
        exact.verify(f"width({COUNCIL}, {option}) == 2")


def test_the_bounds_hold_the_true_values_of_small_games():
    rng = random.Random(0)

    def rule():
        return WeightedGame(tuple(rng.randint(-2, 3) for _ in range(3)), rng.randint(-2, 5))

    for _ in range(20):
        inner = JoinedGame(rng.random() < 0.5, (rule(), rule()))
        game = rng.choice([rule(), inner, JoinedGame(rng.random() < 0.5, (inner, rule()))])
        table = exact.BooleanFunction(3, table_of(game)).table_text
        found = bound_game(game, ["cut_number", "width", "dimension"], NEVER)
        for quantity, bounds in found.bounds.items():
            value = exact.solve_quantity(f"{quantity}({table})").bounds.lower
            assert min(value, 2) == bounds.lower
            assert bounds.upper is None or value <= bounds.upper


def accepts(change):
    document = copy.deepcopy(FROZEN)
    change(document)
    try:
        return check(Certificate(document)).valid
    except MalformedCertificate:
        return False


def evidence(document, number):
    return document["claims"][number]["evidence"]


CHANGES = {
    "a higher lower bound": lambda d: d["claims"][0].update(at_least=3),
    "a lower upper bound": lambda d: d["claims"][1].update(at_most=1),
    "no trade": lambda d: evidence(d, 0).update(losing=[[0] * 4] * 2),
    "more losers than winners": lambda d: evidence(d, 0)["losing"].append([0] * 4),
    "no coalitions": lambda d: evidence(d, 0).update(winning=[], losing=[]),
    "winners that lose": lambda d: evidence(d, 0).update(winning=evidence(d, 0)["losing"]),
    "a double vote": lambda d: evidence(d, 0).update(winning=[[2, 0, 1, 0], [0, 2, 0, 1]]),
    "a wrong output unit": lambda d: evidence(d, 3).update(b=5),
    "no constant": lambda d: d["claims"][1].update(evidence={"kind": "constant"}),
    "an OR": lambda d: d.update(game={"any": d["game"]["all"]}, claims=d["claims"][5:]),
    "a short rule": lambda d: d["game"]["all"][1]["weights"].pop(),
    "a restriction": lambda d: d.update(restriction={"max_weight": 1}),
}


@pytest.mark.parametrize("name", CHANGES)
def test_an_altered_certificate_fails(name):
    assert accepts(lambda document: None)
    assert not accepts(CHANGES[name])


@pytest.mark.parametrize("quota", [10**400, -(10**400)], ids=["never", "always"])
def test_a_quota_far_out_of_reach_is_a_constant_rule(quota):
    ones = ", ".join(["1"] * 22)
    join = "or" if quota > 0 else "and"
    assert exact.verify(f"width([{quota}; {ones}] {join} [3; {ones}]) >= 1").verdict == "proved"
