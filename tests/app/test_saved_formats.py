"""A file holds what its suffix says, or is refused before any work."""

import gzip
import json
from pathlib import Path

import pytest

from cubecut import exact, numeric
from cubecut.runtime.errors import BadInput


def test_a_list_is_written_as_latex_or_csv(cubecut):
    cubecut("enumerate", 2, "--out", "all.tex")
    cubecut("enumerate", 2, "--out", "all.csv")
    latex = Path("all.tex").read_text()
    assert latex.startswith(r"\begin{tabular}")
    assert latex.count(r"\\") == len(Path("all.csv").read_text().splitlines()) == 15


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("enumerate 3 --out x.json", "saved as .csv or .tex"),
        ("enumerate P12 --out x.json", "saved as .csv or .tex"),
        ("enumerate 5 --out x.tex", "at most 5000 rows"),
        ("solve P12 --out x.lean", "saved as .json, not as .lean"),
        ("search 3 2 --out x.csv", "saved as .json, not as .csv"),
        ("train P12 --out x.pt", "saved as .json, not as .pt"),
    ],
)
def test_a_suffix_of_another_format_is_refused(cubecut, command, cause):
    assert cause in cubecut(*command.split()).err
    assert not list(Path().iterdir())


def test_a_network_and_a_run_are_packed_if_their_name_says_so(tmp_path):
    run = numeric.train("P12", epochs=2)
    for each in (run, run.final):
        path = each.save(tmp_path / "saved.json.gz")
        assert type(each).load(path).to_json() == each.to_json()
        assert "format" in json.loads(gzip.decompress(path.read_bytes()))
        with pytest.raises(BadInput, match=r"not as \.onnx"):
            each.save(tmp_path / "saved.onnx")


def test_a_search_goes_on_from_a_file(tmp_path):
    path = tmp_path / "planes.txt"
    path.write_text("x1 + x2 + x3 = 0\n")
    assert exact.search(3, 3, start=path, workers=1).start.planes == (exact.Plane([1, 1, 1], 0),)


def test_solve_takes_the_files_that_its_command_takes(tmp_path):
    path = tmp_path / "adder.pla"
    path.write_text(".i 2\n.o 2\n.ob sum carry\n00 00\n01 10\n10 10\n11 01\n.e\n")
    assert exact.solve(path).network.outputs == 2
    assert exact.solve(str(path), output="carry", n=3).function.table_text == "0x88"
    assert exact.all_solutions(path, output="sum").network.planes == 2
