"""No tree, however it is made, gets a false count of errors accepted."""

import random

import pytest

from .forging import FALSE, about_network, accepts, evidence, function, layer, network, target
from .test_laws_of_networks import CORNERS, KINKED, SMOOTH, N, networks_and_answers

BOUND, LIST, OPEN = 0, -1, -2
ANY = [0, 1 << N]


def counted(wanted, net, proof, in_all, by_output, **more):
    claim = {"claim": "errors", "in_all": in_all, "by_output": by_output, "evidence": proof}
    return about_network(wanted, net, claim | more) | {"version": 4}


def random_tree(chance, leaves, free=(1, 2, 3)):
    if not free or chance.random() < 0.25:
        return [chance.choice(leaves)]
    j = chance.choice(free)
    others = [k for k in free if k != j]
    return [j, *random_tree(chance, leaves, others), *random_tree(chance, leaves, others)]


def random_evidence(chance, leaves, outputs):
    def trees():
        count = chance.choice([1, outputs])
        return evidence("branching", trees=[random_tree(chance, leaves) for _ in range(count)])

    if chance.random() < 0.6:
        return trees()
    cuts = sorted(chance.choices(range(-2, 4), k=2))
    w = [chance.randint(-1, 2) for _ in range(N)]
    return evidence("slabs", w=w, cuts=cuts, parts=[trees() for _ in range(3)])


def random_case(chance, net, rows):
    """A target that is constant on some faces, with don't-cares, and its true counts."""
    outputs, has_classes = len(rows[0]), net["readout"] == "class"
    reads = chance.choice([1, 3, 7])
    if has_classes:
        classes = [chance.randrange(outputs) for _ in CORNERS]
        wanted = [[classes[x & reads] == k for x in range(8)] for k in range(outputs)]
        given = [chance.choice([255, chance.randrange(1, 256)])] * outputs
    else:
        bits = [[chance.random() < 0.5 for _ in CORNERS] for _ in range(outputs)]
        wanted = [[column[x & reads] for x in range(8)] for column in bits]
        given = [chance.choice([255, chance.randrange(1, 256)]) for _ in range(outputs)]
    tables = [sum(on << x for x, on in enumerate(column)) for column in wanted]
    functions = [function(N, table & mask, mask) for table, mask in zip(tables, given, strict=True)]
    wrong = [
        {x for x in range(8) if given[k] >> x & 1 and rows[x][k] != wanted[k][x]}
        for k in range(outputs)
    ]
    in_all = len(set().union(*wrong))
    return target(*functions), [in_all, *([in_all] if has_classes else map(len, wrong))]


@pytest.mark.parametrize("activations", [KINKED, KINKED + SMOOTH * 2], ids=["kinked", "smooth"])
def test_accepted_bounds_hold_the_true_count(activations):
    chance = random.Random(1)
    for net, units, rows, _ in networks_and_answers(activations):
        wanted, truths = random_case(chance, net, rows)
        proof = random_evidence(chance, [BOUND, BOUND, LIST, OPEN], len(rows[0]))
        loose = [ANY] * len(truths)
        assert accepts(counted(wanted, net, proof, ANY, loose[1:], **units))
        for place, truth in enumerate(truths):
            for false in ([0, truth - 1], [truth + 1, 1 << N]):
                in_all, *by_output = [*loose[:place], false, *loose[place + 1 :]]
                forged = counted(wanted, net, proof, in_all, by_output, **units)
                assert not accepts(forged), forged


def test_a_listing_proves_the_true_count():
    chance = random.Random(2)
    for net, units, rows, _ in networks_and_answers(KINKED):
        wanted, truths = random_case(chance, net, rows)
        in_all, *by_output = ([truth, truth] for truth in truths)
        proof = random_evidence(chance, [LIST], len(rows[0]))
        assert accepts(counted(wanted, net, proof, in_all, by_output, **units)), (net, proof)


def always_wrong(proof, count):
    """It is wrong at all four inputs."""
    net = network(layer("linear", [0], (0, 0, 1)))
    return counted(target(FALSE), net, proof, [count, count], [[count, count]])


def test_no_input_is_left_out_or_counted_twice():
    whole = evidence("branching", trees=[[BOUND]])
    assert accepts(always_wrong(whole, 4))
    overlapping = evidence("slabs", w=[1, 1], cuts=[1, 0], parts=[whole] * 3)
    for proof in (
        overlapping,
        evidence("branching", trees=[[1, BOUND]]),
        evidence("branching", trees=[[1, BOUND, OPEN]]),
        evidence("branching", trees=[[BOUND, BOUND]]),
        evidence("branching", trees=[[BOUND], [BOUND]]),
        evidence("branching", trees=[[1, BOUND, 1, BOUND, BOUND]]),
    ):
        assert not any(accepts(always_wrong(proof, count)) for count in range(9)), proof


def test_an_open_leaf_proves_no_network_right():
    net = network(layer("linear", [0], (0, 0, 1)))
    claim = {"claim": "right", "evidence": evidence("branching", trees=[[OPEN]])}
    assert not accepts(about_network(target(FALSE), net, claim) | {"version": 4})
