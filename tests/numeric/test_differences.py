"""The counts of `diff` against brute force, and the two runs of the retraining text."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RETRAINING

from cubecut import exact, numeric
from cubecut.exact import BooleanFunction, Network, Target
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.errors import Count
from cubecut.numeric.differences import counts
from cubecut.numeric.differences.detours import with_detour
from cubecut.numeric.differences.ledger import Ledger
from cubecut.proofs import check
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import BadInput

DOMAINS = {
    None: lambda bits: True,
    "sum <= 2": lambda bits: sum(bits) <= 2,
    "x1 + x2 == 1": lambda bits: bits[0] + bits[1] == 1,
}


def bits_of(n):
    return np.array([[i >> j & 1 for j in range(n)] for i in range(1 << n)])


def random_network(random, n, outputs, readout):
    """Small whole weights make ties, and keep doubles exact."""
    widths = [n, *random.integers(1, 5, random.integers(0, 3)), outputs]
    arrays = [
        (random.integers(-3, 4, (rows, columns)) * 1.0, random.integers(-2, 3, rows) * 1.0)
        for columns, rows in pairwise(widths)
    ]
    chain = Network.chain(arrays, random.choice(["relu", "step"]), random.choice(["pm1", "01"]))
    return Network(chain.layers, n, chain.inputs, readout)


def plain_answers(network, bits):
    values = bits if network.inputs == "01" else 2 * bits - 1
    for layer in network.layers:
        z = values @ layer.weights.T + layer.biases
        values = {"relu": np.maximum(z, 0), "step": z > 0, "linear": z}[layer.activation]
    if network.readout == "class":
        return values.argmax(axis=1)[:, None]
    return 1 * (values > (0.5 if network.readout == "value" else 0))


def function_of(n, is_one, is_open):
    table, dont_care = (sum(1 << int(i) for i in np.flatnonzero(f)) for f in (is_one, is_open))
    return BooleanFunction(n, table & ~dont_care, dont_care)


def random_target(random, n, outputs, readout, start):
    """With a column of answers for each head, or one of classes; -1 where there is none."""
    wanted = random.integers(0, outputs if readout == "class" else 2, start.shape)
    wanted = np.where(random.random(start.shape) < random.choice([0, 0.5, 1]), start, wanted)
    is_open = random.random(start.shape) < random.choice([0, 0, 0.3])
    is_open[1] = False  # this corner is in every domain
    if readout == "class":
        classes = range(outputs) if outputs > 2 else [1]
        functions = [function_of(n, wanted[:, 0] == k, is_open[:, 0]) for k in classes]
    else:
        functions = [function_of(n, wanted[:, k], is_open[:, k]) for k in range(outputs)]
    return functions, np.where(is_open, -1, wanted)


def bounds(count):
    return count.lower, count.upper


@settings(max_examples=30)
@given(
    st.integers(0, 10**6),
    st.sampled_from(
        [(1, "logit"), (1, "value"), (2, "logit"), (3, "logit"), (2, "class"), (3, "class")]
    ),
    st.sampled_from(list(DOMAINS)),
)
def test_counts_are_those_of_brute_force(seed, ending, domain):
    random = np.random.default_rng(seed)
    n = int(random.integers(3, 7))
    a, b = (random_network(random, n, *ending) for _ in "ab")
    bits = bits_of(n)
    of_a, of_b = plain_answers(a, bits), plain_answers(b, bits)
    old, new = (random_target(random, n, *ending, start) for start in (of_a, of_b))
    is_inside = np.array([DOMAINS[domain](row) for row in bits])
    found = numeric.diff(a, b, old[0], new[0], domain=domain)
    differs = (of_a != of_b).any(axis=1) & is_inside
    assert (*bounds(found.differ), found.differ.of) == (
        differs.sum(),
        differs.sum(),
        is_inside.sum(),
    )
    listed = [tuple(row > 0) for batch in found.differ.batches() for row in batch]
    assert sorted(listed) == sorted(map(tuple, bits[differs] > 0))
    assert check(found.certificate)
    for effect, (_, wanted) in zip(found.targets, (old, new), strict=True):
        was, now = (
            ((each != wanted) & (wanted >= 0)).any(axis=1) & is_inside for each in (of_a, of_b)
        )
        true = [int(flags.sum()) for flags in (was, now, was & ~now, now & ~was)]
        assert list(map(bounds, effect.counts.values())) == [(each, each) for each in true]
    assert [found.fixed, found.broken] == true[2:]
    assert str(found) and found.to_json()["fixed"] == found.fixed


@given(st.integers(0, 10**6), st.booleans(), st.integers(2, 3))
def test_derived_bounds_hold_the_true_counts(seed, is_complete, answers):
    random = np.random.default_rng(seed)
    a, b, wanted = random.integers(0, answers, (3, 12))
    has_target = np.ones(12, bool) if is_complete else random.random(12) < 0.7
    was, now = (a != wanted) & has_target, (b != wanted) & has_target
    true = {"errors_a": was, "errors_b": now, "fixed": was & ~now, "broken": now & ~was}

    def loosely(flags):
        below, above = random.integers(0, 3, 2) * random.integers(0, 2)
        return Count(max(int(flags.sum() - below), 0), int(flags.sum() + above), 12)

    ledger = Ledger(loosely(a != b), 12, is_complete=is_complete, is_binary=answers == 2)
    for name in ("errors_a", "errors_b", "broken"):
        ledger.enter(name, loosely(true[name]))
        assert all(ledger[k].lower <= true[k].sum() <= ledger[k].upper for k in true)


def test_with_two_answers_fixed_and_broken_need_no_count():
    ledger = Ledger(Count(10, 10, 64), 64, is_complete=True, is_binary=True)
    ledger.enter("errors_a", Count(9, 9, 64))
    ledger.enter("errors_b", Count(5, 5, 64))
    assert (bounds(ledger["fixed"]), bounds(ledger["broken"])) == ((7, 7), (3, 3))


def test_the_summary_of_the_retraining_on_p23():
    run = numeric.train("P23", init=RETRAINING["start"], old_task="P12")
    found = numeric.diff(run)
    assert [(p.a, p.b, p.change) for p in found.units] == [
        (1, 1, "turned"),
        (2, 2, "turned"),
        (3, 3, "kept"),
    ]
    assert [pair.angle_degrees for pair in found.units[:2]] == pytest.approx([60, 60], abs=1)
    training = found.to_json()["training"]
    assert (training["cut_number"]["upper"], training["solved_at"]["threshold"]) == (2, 525)
    assert (len(training["event_epochs"]), training["event_epochs"][::3]) == (4, [390, 525])
    assert "Units 1 and 2 turned together, by 59 to 60 degrees." in " ".join(str(found).split())


def test_the_summary_of_the_retraining_on_p123(p123_run):
    found = numeric.diff(p123_run.start, p123_run)
    assert [(p.a, p.b, p.change) for p in found.units] == [
        (1, 1, "turned"),
        (2, 2, "turned"),
        (3, 3, "recruited"),
    ]
    training = found.to_json()["training"]
    assert (training["cut_number"]["lower"], training["solved_at"]["threshold"]) == (3, 9000)
    assert sorted(set(training["event_epochs"])) == [492, 746, 8997, 8998, 9000]
    assert training["turning"] == "opposite"
    assert [plane["edges"] for plane in training["cuts"]["per_plane"]] == [6, 6, 4]
    assert [(each.fixed.lower, each.broken.lower) for each in found.targets] == [(0, 4), (4, 0)]
    own = [(unit.change, unit.turned_degrees) for unit in numeric.inspect(p123_run).units]
    assert own == [(pair.change, pair.angle_degrees) for pair in found.units]


def test_classes_on_tokens():
    random = np.random.default_rng(0)
    a, b = (Network.chain([(random.normal(size=(3, 6)), np.zeros(3))], "relu") for _ in "ab")
    found = numeric.diff(a, b, "(a + b) % 3", domain="a:3, b:3")
    pairs = list(product(range(3), repeat=2))
    X = np.array([np.r_[np.eye(3)[i], np.eye(3)[j]] for i, j in pairs])
    of_a, of_b, wanted = a(X).argmax(axis=1), b(X).argmax(axis=1), np.sum(pairs, axis=1) % 3
    assert found.differ.lower == numeric.diff(a, b, domain="a:3, b:3").differ.upper
    assert (found.differ.lower, found.fixed, found.broken) == (
        (of_a != of_b).sum(),
        ((of_a != wanted) & (of_b == wanted)).sum(),
        ((of_a == wanted) & (of_b != wanted)).sum(),
    )


def test_one_logit_is_compared_with_two_classes():
    logit = Network.chain([(np.array([[1.0, 1, 1]]), np.zeros(1))], "relu")
    classes = Network.chain([(np.array([[0.0, 0, 0], [1, 0, 0]]), np.zeros(2))], "relu")
    for first, second, effect in ((logit, classes, (0, 2)), (classes, logit, (2, 0))):
        found = numeric.diff(first, second, "majority:3")
        assert (found.differ.lower, found.fixed, found.broken) == (2, *effect)
        assert bounds(numeric.diff(first, second).differ) == (2, 2)


def test_on_points_only_those_points_count():
    X, y = np.array([[0.5, 2.0], [1.5, 2.0], [2.5, 0.1]]), [0, 1, 0]
    a, b = (Network.of_weights([[9, 0]], [-9 * edge], [4], -2) for edge in (2, 1))
    found = numeric.diff(a, b, (X, y))
    assert (found.differ.lower, found.differ.of, found.points) == (1, 3, ((1.5, 2.0),))
    assert (found.fixed, found.broken, found.certificate) == (1, 0, None)
    assert "says nothing of other points" in " ".join(str(found).split())


def test_a_coding_that_would_make_them_agree_is_asked_for():
    a = {"0.weight": [[1, 1]], "0.bias": [-1], "2.weight": [[1]], "2.bias": [-0.5]}
    b = {"0.weight": [[-1, -1]], "0.bias": [2], "2.weight": [[-1]], "2.bias": [0.5]}
    c = {"0.weight": [[1, -1], [-1, 1]], "2.weight": [[1, 1]], "2.bias": [-0.5]}
    d = {"0.weight": [[1, 1], [1, 1]], "0.bias": [0, -1], "2.weight": [[1, -2]], "2.bias": [-0.5]}
    assert numeric.diff(a, b, activation="relu").agree
    with pytest.raises(BadInput, match=r"agree everywhere with inputs='(pm1/)?01'"):
        numeric.diff(c, d, activation="relu")
    assert numeric.diff(c, d, activation="relu", inputs="01").agree
    assert numeric.diff(c, d, activation="relu", inputs="pm1").agree is False


def test_what_is_broken_depends_on_the_target():
    a, b = (exact.solve(name).network for name in ("x1 & x2", "x1 | x2"))
    assert [numeric.diff(a, b, target).broken for target in ("x1 & x2", "x1 | x2")] == [2, 0]


@pytest.mark.parametrize(
    ("other", "targets", "message"),
    [
        (Network.of_weights([[1, 1, 1]], [0], [1], 0), [], "A has 2 inputs, and B has 3"),
        (
            Network.chain([(np.ones((3, 2)), np.zeros(3))], "relu"),
            [],
            "A has 1 output, and B has 3",
        ),
        (Network.of_weights([[1, 1]], [0], [1], 0), ["P12"] * 3, "an old and a new one"),
        (None, [], "give two networks"),
    ],
)
def test_what_cannot_be_compared_is_refused(other, targets, message):
    with pytest.raises(BadInput, match=message):
        numeric.diff(Network.of_weights([[1, 1]], [0], [1], 0), other, *targets)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([(1, "logit"), (3, "logit"), (3, "class")]))
def test_the_errors_on_a_target_give_the_same_differences(seed, ending):
    random = np.random.default_rng(seed)
    a, b, teacher = (random_network(random, 5, *ending) for _ in range(3))
    direct = numeric.diff(a, b)
    target = Target.answers_of(a if seed % 4 == 0 else teacher)
    unknown = replace(direct, differ=replace(direct.differ, lower=0, upper=32))
    of_a, of_b = (counts._errors_of(each, target, NEVER) for each in (a, b))
    found = with_detour(unknown, target, of_a, of_b, NEVER).differ
    assert (bounds(found), found.by_output) == (bounds(direct.differ), direct.differ.by_output)
    assert sorted(map(tuple, found)) == sorted(map(tuple, direct.differ))
    hidden = replace(of_b, lower=0, faces=of_b.faces[:0], sizes=())  # none of them was found
    loose = with_detour(unknown, target, of_a, hidden, NEVER).differ
    assert loose.lower <= found.lower <= loose.upper


def relus(rows, votes, bias):
    rows = np.array(rows, float)
    return Network.of_weights(rows[:, :-1], rows[:, -1], votes, bias, activation="relu")


def test_two_solutions_are_the_same_up_to_a_symmetry_of_the_target():
    across = relus([[1.02, -0.97, 0], [-2.1, 2, 0.03]], [1, 0.5], -1)
    along = relus([[0.5, 0.5, 0], [-1, -1.03, 0]], [-2, -1], 1)
    ramps = relus([[1, 1, 2], [1, 1, 0]], [1, -2], -1)
    same = numeric.diff(across, along).same_solution
    assert same.verdict == "same" and sorted(same.symmetry.signs) == [-1, 1]
    assert numeric.diff(across, ramps).same_solution.verdict == "different"
    assert numeric.diff(across, relus([[1, 1, 0]], [1], -1)).same_solution is None


@pytest.mark.parametrize(("vote", "verdict"), [(0.4, "same"), (0.001, "different")])
def test_a_second_circuit_counts_only_if_its_units_are_strong(vote, verdict):
    rows = [[1, -1, 0], [-1, 1, 0], [1, 1, 2], [1, 1, 0]]
    wide, ramps = relus(rows, [1, 1, vote, -2 * vote], -1), relus(rows[2:], [1, -2], -1)
    found = numeric.diff(wide, ramps).same_solution
    assert (found.verdict, found.rounded_in) == (verdict, "A" if verdict == "same" else None)


def first_and_not_second(inputs="01", **names):
    network = Network.chain([(np.array([[1.0, -1.0]]), np.array([-0.5]))], "relu", inputs)
    return Reading(network, **names)


@pytest.mark.parametrize("other", [{"classes": (0, 1)}, {"input_names": ("x1", "x2")}])
def test_a_target_is_matched_with_the_names_of_either_model(other):
    named, nameless = first_and_not_second(input_names=("b", "a")), first_and_not_second(**other)
    for pair in ((nameless, named), (named, nameless)):
        (effect,) = numeric.diff(*pair, "~a & b").targets
        assert (effect.errors_a.upper, effect.errors_b.upper) == (0, 0)


def test_a_target_cannot_deny_the_names_of_the_second_model():
    a, b = (first_and_not_second(input_names=names) for names in (("p", "q"), ("b", "a")))
    with pytest.raises(BadInput, match="different orders"):
        numeric.diff(a, b, "~a & b")


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"input_names": ("sex", "years")}, "age with sex and kind with years"),
        ({"classes": (3, 7)}, "3 and 7"),
        ({"inputs": "pm1"}, "-1/+1 inputs"),
    ],
)
def test_what_is_matched_by_its_place_alone_is_said(other, words):
    a, b = first_and_not_second(input_names=("age", "kind")), first_and_not_second(**other)
    assert words in " ".join(numeric.diff(a, b).to_json()["notes"])
    assert words in numeric.inspect(a, b).target.reading


def test_a_network_without_a_coding_gets_that_of_the_one_it_is_held_against():
    on_bits = Network.chain([(np.array([[1.0, 1.0]]), np.array([-0.5]))], "relu", "01")
    open_one = Network.chain([(np.array([[1.0, 0.0]]), np.array([0.5]))], "relu")
    # On 0/1 it is always on, so only (0, 0) differs. On -1/+1 it would be x1, wrong at (0, 1).
    assert numeric.inspect(open_one, on_bits).errors.array().tolist() == [[0, 0]]
    assert numeric.diff(open_one, on_bits).differ.array().tolist() == [[0, 0]]
