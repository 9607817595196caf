"""Counts of errors, against brute force."""

from itertools import product

import numpy as np
import pytest
from layered_support import own_answers, random_network, target_from
from support import TOYS, corners

from cubecut import proofs
from cubecut.exact import BooleanFunction, Layer, Network
from cubecut.exact.domains import Cube
from cubecut.exact.files.for_models import Matching
from cubecut.exact.files.lines import Selection
from cubecut.exact.network_proofs import errors as counting_errors
from cubecut.exact.network_proofs.branch_and_bound import branching, counting, forest
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND
from cubecut.exact.network_proofs.errors import count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.notation import domains
from cubecut.exact.targets.target import Target
from cubecut.numeric.api.networks import reading_of
from cubecut.proofs.checker.networks import counts
from cubecut.proofs.checker.networks.sizes import sizes_of
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import GaveUp
from cubecut.runtime.options import ModelOptions

RATIONAL = ("relu", "leaky_relu", "step")


@pytest.fixture(params=["listing", "bounding"])
def method(request, monkeypatch):
    if request.param == "bounding":
        monkeypatch.setattr(branching, "_LISTED_FOR_BOUNDS", 0)
        monkeypatch.setattr(domains, "MAX_LISTED", 0)
        for module in (counting, forest):
            monkeypatch.setattr(module, "_BEFORE_LISTING", 1e9)


def prover_of(network, target, domain=None):
    reading = reading_of(network, ModelOptions(domain=domain), None)
    wanted = Matching(reading, Selection(n=None if domain else network.n), domain).target(target)
    return Prover(reading.against(wanted).network, wanted, NEVER)


def listed(errors):
    return sorted(tuple(row) for batch in errors.batches() for row in batch.tolist())


def other_answers(seed, network):
    """Of a few inputs alone, so that whole faces are wrong."""
    random = np.random.default_rng(seed)
    if network.readout == "class":
        table = np.eye(network.outputs, dtype=bool)[random.integers(network.outputs, size=4)]
    else:
        table = random.integers(2, size=(4, network.outputs)) > 0
    return [table[i % 4].tolist() for i in range(1 << network.n)]


def require_as_brute_force(errors, network, wanted):
    differs = np.array(own_answers(network)) != np.array(wanted)
    wrong = [x for x, row in zip(corners(network.n), differs, strict=True) if row.any()]
    assert (errors.lower, errors.upper, errors.of) == (len(wrong), len(wrong), 1 << network.n)
    by_output = [len(wrong)] if network.readout == "class" else differs.sum(axis=0).tolist()
    assert [(each.lower, each.upper) for each in errors.by_output] == [(k, k) for k in by_output]
    assert listed(errors) == sorted(wrong)
    assert f"wrong at exactly {len(wrong)} of the 2^" in proofs.check(errors.certificate).statement


@pytest.mark.parametrize("seed", range(30))
def test_counts_agree_with_brute_force(seed, method):
    network = random_network(seed, 6, RATIONAL)
    wanted = other_answers(seed, network)
    errors = count_errors(Prover(network, target_from(wanted), NEVER), NEVER)
    require_as_brute_force(errors, network, wanted)
    assert errors.has_all_faces


@pytest.mark.parametrize("seed", range(12))
def test_errors_that_are_too_many_to_keep_are_found_again(seed, method, monkeypatch):
    monkeypatch.setattr(counts, "MOST_KEPT", 1)
    network = random_network(seed, 6, RATIONAL)
    wanted = other_answers(seed, network)
    errors = count_errors(Prover(network, target_from(wanted), NEVER), NEVER)
    require_as_brute_force(errors, network, wanted)


@pytest.mark.parametrize("seed", range(6))
def test_a_corner_without_a_target_is_not_wrong(seed, method):
    random = np.random.default_rng(seed)
    always_one = Network((Layer(np.zeros((1, 5)), np.ones(1), "linear", (0,)),), 5, "pm1", "logit")
    dont_care = int(random.integers(1, 255))
    function = BooleanFunction(3, 0, dont_care)
    errors = count_errors(Prover(always_one, Target(Cube(5), (0, 1, 2), (function,)), NEVER), NEVER)
    assert errors.lower == errors.upper == errors.of == 4 * (8 - dont_care.bit_count())
    assert proofs.check(errors.certificate)


DOMAINS = {
    "sum <= 4": lambda u: sum(u) <= 4,
    "2 <= sum <= 5, x1 + x2 == 1": lambda u: 2 <= sum(u) <= 5 and u[0] + u[1] == 1,
    "3*x1 - 2*x2 + x5 > 0": lambda u: 3 * u[0] - 2 * u[1] + u[4] > 0,
    "a:3, b:4": lambda u: sum(u[:3]) == sum(u[3:]) == 1,
}


@pytest.mark.parametrize("text", DOMAINS)
def test_the_size_of_a_face_is_that_of_its_listing(text):
    domain = domains.domain_of(text, 7)._checked
    faces = np.random.default_rng(0).choice([-1, 0, 0, 1], (200, 7)).astype(np.int8)
    inside = np.array([x for x in corners(7) if DOMAINS[text]([v > 0 for v in x])])
    wanted = [((inside == face) | (face == 0)).all(axis=1).sum() for face in faces]
    assert sizes_of(domain, faces).tolist() == wanted


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("text", DOMAINS)
def test_only_the_domain_counts_and_slabs_do_not_overlap(text, seed, method):
    random = np.random.default_rng(seed)
    W, votes = random.integers(-3, 4, (4, 7)), random.integers(-3, 4, (1, 4))
    layers = Layer(W, np.zeros(4), "relu", (0,)), Layer(votes, np.zeros(1), "linear", (1,))
    errors = count_errors(prover_of(Network(layers, 7, "01", "logit"), "sum >= 3", text), NEVER)
    inside = np.array([u for u in product((0, 1), repeat=7) if DOMAINS[text](u)])
    is_wrong = (np.maximum(inside @ W.T, 0) @ votes[0] > 0) != (inside.sum(axis=1) >= 3)
    assert (errors.lower, errors.upper, errors.of) == (is_wrong.sum(), is_wrong.sum(), len(inside))
    assert listed(errors) == sorted(map(tuple, (2 * inside[is_wrong] - 1).tolist()))
    assert proofs.check(errors.certificate)


def test_heads_that_are_wrong_at_very_many_inputs_get_an_exact_total():
    both = Network((Layer(np.eye(2, 60), np.zeros(2), "linear", (0,)),), 60, "pm1", "logit")
    errors = count_errors(prover_of(both, ["x1 & x3", "x2 & x4"]), NEVER)
    assert [each.lower for each in errors.by_output] == [2**58, 2**58]
    assert errors.lower == errors.upper == 7 * 2**56
    assert proofs.check(errors.certificate) and len(next(errors.batches()))


def test_a_nearly_right_network_is_counted_on_a_billion_inputs():
    reading = reading_of(TOYS / "nearly30.npz", ModelOptions(activation="relu"), None)
    errors = count_errors(prover_of(reading.network, "P123"), NEVER)
    assert (errors.lower, errors.upper, errors.of) == (1518, 1518, 2**30)
    X = np.array(listed(errors))
    assert len(np.unique(X, axis=0)) == 1518
    assert ((reading.network(X)[:, 0] > 0) != (X[:, :3].prod(axis=1) < 0)).all()


@pytest.mark.parametrize("kind", ["relu", "gelu"])
@pytest.mark.parametrize("work", [0, SECOND / 200, SECOND / 50])
def test_too_little_work_leaves_true_bounds(kind, work):
    random = np.random.default_rng(0)
    hidden = Layer(random.normal(size=(12, 18)), random.normal(size=12), kind, (0,))
    output = Layer(random.normal(size=(1, 12)), np.zeros(1), "linear", (1,))
    network = Network((hidden, output), 18, "pm1", "logit")
    X = Cube(18).corners(np.zeros(18, np.int8))
    truth = ((network(X)[:, 0] > 0) != (X[:, 0] > 0)).sum()
    errors = count_errors(prover_of(network, "x1"), NEVER, work=work)
    assert errors.lower <= truth <= errors.upper and not errors.is_exact
    assert len(listed(errors)) == errors.lower and proofs.check(errors.certificate)


def test_leaves_that_the_clock_cuts_short_are_open_in_the_certificate(method, monkeypatch):
    with_leaves, calls = counting_errors._with_leaves, iter(range(1000))

    def cut_short_once(*arguments):
        ledger = with_leaves(*arguments)
        if next(calls) == 0:
            raise GaveUp("the time ran out")
        return ledger

    monkeypatch.setattr(counting_errors, "_with_leaves", cut_short_once)
    network = random_network(1, 6, RATIONAL)
    wanted = other_answers(1, network)
    truth = (np.array(own_answers(network)) != np.array(wanted)).any(axis=1).sum()
    errors = count_errors(Prover(network, target_from(wanted), NEVER), NEVER)
    assert errors.lower <= truth <= errors.upper and not errors.is_exact
    assert proofs.check(errors.certificate)
