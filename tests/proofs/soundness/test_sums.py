"""A sum of parts is accepted just where its planes, written out, cut every edge."""

import random
from itertools import product

import pytest

from cubecut import exact
from cubecut.proofs import Certificate, MalformedCertificate, check

from .forging import FORMAT, accepted, accepts, at_least, at_most, evidence, frozen, parity, planes

AXIS = planes((1, 0))
SQUARE = planes((1, 1, 1), (1, 1, -1))


def part(given, copies=1, inputs=None):
    return {"inputs": inputs or len(given[0]["w"]), "copies": copies, "planes": given}


def about(n, claim, restriction=None):
    head = {"format": FORMAT, "version": 4, "function": parity(n)}
    return head | {"restriction": restriction or {}, "claims": [claim]}


def summed(n, k, *parts, **restriction):
    return about(n, at_most("cut_number", k, evidence("sum", parts=list(parts))), restriction)


def test_the_frozen_sum_says_what_it_proves():
    verdict = check(Certificate(frozen("4-planes-sum")))
    assert verdict.statement.endswith("cut all of the 80 required edges) is at most 5.")


def test_no_forged_sum_is_accepted():
    whole = evidence("sum", parts=[part(SQUARE, 50)])
    assert accepts(summed(100, 100, part(SQUARE, 50)))
    forged = {
        "a plane too few": summed(100, 99, part(SQUARE, 50)),
        "inputs left over": summed(101, 100, part(SQUARE, 50)),
        "inputs too many": summed(99, 100, part(SQUARE, 50)),
        "no parts": summed(1, 1),
        "an uncut edge": summed(100, 50, part(SQUARE[:1], 50)),
        "an uncut edge in a later part": summed(3, 2, part(AXIS), part(SQUARE[:1])),
        "a part without planes": summed(3, 1, part(AXIS), part([], inputs=2)),
        "corners on the plane": summed(2, 2, part(planes((1, 1)), 2)),
        "more inputs than weights": summed(2, 1, part(AXIS, inputs=2)),
        "negative copies": summed(1, 0, part(AXIS, 3), part([*SQUARE, SQUARE[0]], -1)),
        "a bias": summed(2, 2, part(SQUARE), through_origin=True),
        "a negative weight": summed(2, 2, part(planes((-1, 0)), 2), nonnegative=True),
        "a large weight": summed(2, 2, part(planes((2, 0)), 2), max_weight=1),
        "for a width": about(100, at_most("width", 100, whole)),
        "for a lower bound": about(100, at_least("cut_number", 100, whole)),
    }
    assert accepted(forged) == []


def test_a_rejection_names_the_part_and_the_edge():
    verdict = check(Certificate(summed(3, 2, part(AXIS), part(SQUARE[:1]))))
    assert "in part 2, edge (" in verdict.reason


@pytest.mark.parametrize("parts", [[part(AXIS)] * 25, [part(planes((1,) * 26))]])
def test_a_sum_past_the_limits_is_refused(parts):
    with pytest.raises(MalformedCertificate, match="24"):
        check(Certificate(summed(25, 25, *parts)))


def cuts_every_edge(n, rows):
    def value(row, x):
        return sum(w * side for w, side in zip(row["w"], x, strict=True)) + row["b"]

    return all(
        any(value(row, x) * value(row, (*x[:j], -x[j], *x[j + 1 :])) < 0 for row in rows)
        for x in product((-1, 1), repeat=n)
        for j in range(n)
    )


def test_random_sums_agree_with_a_look_at_every_edge():
    rng, verdicts = random.Random(0), set()
    for _ in range(150):
        parts = []
        for inputs in rng.choices((1, 2), k=2):
            rows = [[rng.randint(-2, 2) for _ in range(inputs + 1)] for _ in range(4)]
            parts.append(part(planes(*rows), rng.randint(1, 3 - inputs)))
        n = sum(each["inputs"] * each["copies"] for each in parts)
        rows, start = [], 0
        for each in parts:
            for _ in range(each["copies"]):
                after = n - start - each["inputs"]
                rows += [p | {"w": [0] * start + p["w"] + [0] * after} for p in each["planes"]]
                start += each["inputs"]
        verdict = accepts(summed(n, len(rows), *parts))
        assert verdict == cuts_every_edge(n, rows)
        verdicts.add(verdict)
    assert verdicts == {True, False}


def test_the_parts_are_the_best_split():
    for n in (*range(1, 45), 512):
        splits = product(range(n // 10 + 1), range(5))
        saved = max(2 * tens + sixes for tens, sixes in splits if 10 * tens + 6 * sixes <= n)
        assert len(exact.slicing_planes(n)) == n - saved
