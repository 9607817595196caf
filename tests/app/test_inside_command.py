"""inspect --inside, as a user runs it."""

from support import TOYS

BEFORE = TOYS / "before.npz"
READ = "--activation", "relu"


def test_a_direction_comes_with_a_certificate_about_the_file(cubecut):
    found = cubecut(
        "inspect", BEFORE, "x3 & x4", *READ, "--inside", 1, "--certificate", "c.json", "--json"
    )
    assert (found.status, found.json["proof"]["verdict"]) == (0, "proved")
    assert len(found.json["direction"]["w"]) == 32
    assert cubecut("check", "c.json", "--model", BEFORE, *READ).status == 0
    assert cubecut("check", "c.json", "--model", TOYS / "after.npz", *READ).status == 1
    refused = cubecut("export", "c.json", "--to", "lean", "--out", "lean")
    assert refused.status == 2 and "inside of a network" in refused.err


def test_a_refuted_claim_has_status_1(cubecut):
    unit = cubecut("inspect", BEFORE, "~x1 & ~x2", *READ, "--inside", "1.13", "--json")
    assert (unit.status, unit.json["errors"]) == (1, {"lower": 11929, "upper": 11929, "of": 65536})
    layer = cubecut("inspect", BEFORE, "x5 ^ x6", *READ, "--inside", 1, "--json")
    assert (layer.status, layer.json["direction"]) == (1, None)
    assert layer.json["separability"]["witness"]["ones"]


def test_a_report_is_refused_before_any_work(cubecut, tmp_path):
    refused = cubecut("inspect", BEFORE, "x1", *READ, "--inside", 1, "--out", "page")
    assert refused.status == 2 and not (tmp_path / "page").exists()
