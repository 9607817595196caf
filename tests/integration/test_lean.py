import subprocess

import pytest
from support import ROOT

from cubecut import exact
from cubecut.export import export
from cubecut.proofs.export.lean import lean_source


def lean(path, source):
    path.write_text(source, "utf-8")
    return subprocess.run(["lean", path], capture_output=True, text=True, check=False)


def test_lean_accepts_patersons_planes_and_rejects_altered_ones(tmp_path):
    certificate = exact.save_certificate(
        exact.shipped_certificate("paterson-6"), tmp_path / "paterson.json"
    )
    (path,) = export(certificate, "lean").paths
    source = path.read_text("utf-8")
    assert not any(word in source for word in ("import", "sorry", "native_decide", "axiom"))
    result = lean(path, source + "\n#print axioms cut_number_1\n")
    assert result.returncode == 0, result.stdout
    assert "sorry" not in result.stdout
    assert "native" not in result.stdout
    assert "[3, 3, 3, 1, 1, 8]" in source
    assert (
        "is false" in lean(path, source.replace("[3, 3, 3, 1, 1, 8]", "[3, 3, 3, 1, 1, 18]")).stdout
    )


@pytest.mark.parametrize(
    "certificate",
    [
        exact.solve(
            "0x016b", restriction=exact.Restriction(max_weight=2, nonnegative=True)
        ).certificate,
        exact.solve("0b1-0-0110").certificate,
        exact.max_edges_cut(4, 3).certificate,
        exact.verify("cuts([x1 + x2 = 0], P12)").certificate,
        exact.verify("admits_output([x1 + x2 = 1, x1 + x2 = -1], P12)").certificate,
    ],
)
def test_every_kind_of_construction(certificate, tmp_path):
    result = lean(tmp_path / "construction.lean", lean_source(certificate))
    assert (result.returncode, result.stdout) == (0, "")


def test_leans_verified_checker_confirms_that_6_bit_parity_needs_6_units(tmp_path):
    found = exact.search(6, 5, network=True, time_limit=None, workers=1, out=tmp_path / "six.json")
    assert found.statement.endswith("is at least 6.")
    cnf, _, lrat = export(tmp_path / "six.json", "dimacs").paths
    command = ["lean", "--run", ROOT / "examples" / "check_lrat.lean", cnf, lrat]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "unsatisfiable\n"
    lrat.write_text("".join(lrat.read_text().splitlines(keepends=True)[-100:]))
    assert subprocess.run(command, capture_output=True, text=True).stdout == "rejected\n"
