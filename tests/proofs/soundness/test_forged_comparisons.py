"""The classes are complete, and a comparison needs evidence for each of their representatives."""

import operator
import random
from itertools import permutations, product

import pytest

from cubecut import exact
from cubecut.proofs import Certificate, check
from cubecut.proofs.checker.comparisons.classes import FunctionClass
from cubecut.proofs.checker.comparisons.quantities import Inequality, Range
from cubecut.proofs.checker.cube import Plane, above

from .forging import accepts, frozen


def members(name, n):
    tables, corners = range(1 << (1 << n)), range(1 << n)
    if name == "threshold":
        planes = product(product(range(-3, 4), repeat=n), range(-9, 10))
        return {above(Plane(list(w), b)) for w, b in planes}
    if name == "monotone":
        pairs = [(x, x | 1 << j) for x in corners for j in range(n)]
        return {t for t in tables if all(t >> x & 1 <= t >> y & 1 for x, y in pairs)}
    return set(tables)


def images(n, table, flips):
    on = [x for x in range(1 << n) if table >> x & 1]
    for order, flip in product(permutations(range(n)), range(1 << n if flips else 1)):
        yield sum(1 << (flip ^ sum((x >> j & 1) << order[j] for j in range(n))) for x in on)


@pytest.mark.parametrize("flips", [False, True])
@pytest.mark.parametrize(("name", "n"), [("functions", 3), ("monotone", 4), ("threshold", 4)])
def test_the_representatives_reach_every_member(name, n, flips):
    tables = FunctionClass(name, n).representatives(flips=flips)
    flips &= name != "monotone"
    assert {image for table in tables for image in images(n, table, flips)} == members(name, n)


@pytest.mark.parametrize(
    ("name", "n", "count"), [("functions", 4, 402), ("monotone", 6, 16353), ("threshold", 7, 29375)]
)
def test_the_largest_classes_have_their_known_sizes(name, n, count):
    assert len(FunctionClass(name, n).representatives(flips=True)) == count


def test_a_comparison_is_decided_only_if_all_values_agree():
    rng = random.Random(0)
    names = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">=": "ge", ">": "gt"}
    for _ in range(500):
        a, b, relation = rng.choice([-2, -1, 1]), rng.randint(-1, 2), rng.choice(list(names))
        lowers, number = [rng.randrange(3), rng.randrange(3)], rng.randint(-3, 3)
        ranges = [Range(lower, rng.choice([lower, lower + 1, None])) for lower in lowers]
        values = product(*(range(low, 20 if high is None else high + 1) for low, high in ranges))
        answers = {getattr(operator, names[relation])(a * x + b * y, number) for x, y in values}
        truth = Inequality((a, b), relation, number).truth(ranges)
        assert answers == {truth} or (truth is None and (len(answers) == 2 or "=" in relation))


def reason(document):
    return check(Certificate(document)).reason


def test_the_frozen_example_says_what_it_proves():
    assert check(Certificate(frozen("4-comparison-class"))).statement.startswith(
        "For every Boolean function f of 2 inputs (6 cases, up to symmetries of the inputs), "
        "cut_number(f) <= dimension(f). Here"
    )


def test_a_class_that_is_missing_or_doubled_is_rejected():
    listed = frozen("4-comparison-class")["claims"][0]["members"]
    for i in range(len(listed)):
        before, after = listed[:i], listed[i + 1 :]
        for forged in (before + after, [*listed, listed[i]], [*before, listed[i - 1], *after]):
            document = frozen("4-comparison-class")
            document["claims"][0]["members"] = forged
            assert "representative" in reason(document)


def test_a_class_that_is_altered_is_rejected():
    for i, bit in product(range(6), range(4)):
        document = frozen("4-comparison-class")
        member = document["claims"][0]["members"][i]
        member["table"] = hex(int(member["table"], 16) ^ 1 << bit)
        assert reason(document)


def test_evidence_that_is_missing_or_for_another_function_is_rejected():
    document = frozen("4-comparison-class")
    easy, xor = (document["claims"][0]["members"][i] for i in (1, 3))
    xor["bounds"] = easy["bounds"]
    assert "0x6" in reason(document)
    xor["bounds"] = [[], []]
    assert "do not prove" in reason(document)


def test_the_evidence_proves_no_other_statement():
    document = frozen("4-comparison-class")
    first, second = document["quantities"]
    for change in (
        {"comparisons": [document["comparisons"][0] | {"is": "<"}]},
        {"comparisons": [document["comparisons"][0] | {"number": -1}]},
        {"class": {"name": "functions", "n": 3}},
        {"class": {"name": "threshold", "n": 2}},
        {"quantities": [first, second | {"restriction": {"nonnegative": True}}]},
        {"quantities": [first, second | {"name": "degree"}]},
    ):
        assert not accepts(document | change), change


def test_a_counterexample_must_be_in_the_class_and_must_fail():
    document = exact.verify("width(f) <= 1 for f in functions(2)").certificate.document
    assert "not monotone" in reason(document | {"class": {"name": "monotone", "n": 2}})
    weaker = [document["comparisons"][0] | {"number": 2}]
    assert "do not refute" in reason(document | {"comparisons": weaker})
    document["class"]["name"] = "threshold"
    assert not accepts(document)
    document["claims"][0]["plane"] = {"w": [1, 1], "b": 0}
    assert "does not compute" in reason(document)
