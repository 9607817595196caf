import csv
import json
import shutil
from collections import deque

import numpy as np
import pytest
from support import FROZEN

from cubecut import exact
from cubecut.exact.atlases import atlas as atlas_module
from cubecut.exact.atlases import classes, rows, settling, storage
from cubecut.exact.atlases.atlas import Atlas
from cubecut.exact.atlases.catalogue import Catalogue
from cubecut.runtime import BadInput


def test_the_4_input_counts_are_the_published_ones(atlas_4):
    counts = {(cell.cut_number, cell.width): cell.classes for cell in atlas_4.cells}
    assert counts == {(0, 0): 1, (1, 1): 14, (2, 2): 128, (2, 3): 32, (3, 3): 46, (4, 4): 1}
    assert atlas_4.checked == 222


def test_each_row_is_canonical_and_its_constructions_hold(atlas_4):
    for table, row in atlas_4.to_pandas().iterrows():
        f = exact.boolean_function(table)
        assert exact.canonical_form(f).function == f
        planes = [exact.Plane(**fields) for fields in json.loads(row["planes"])]
        network = exact.Network.from_json(json.loads(row["network"]), "step", n=4)
        assert (len(planes), network.width) == (row["cut_number"], row["width"])
        assert exact.count_cuts(planes, f).complete
        assert network.computes(f)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_classes_against_canonical_forms(n):
    least = [exact.canonical_form(exact.BooleanFunction(n, t)) for t in range(1 << (1 << n))]
    tables, sizes = np.unique([form.function.table for form in least], return_counts=True)
    found = classes.npn_classes(n)
    assert (found.tables.tolist(), found.sizes.tolist()) == (tables.tolist(), sizes.tolist())


def test_the_catalogue_agrees_with_the_solver_on_neighbouring_5_input_functions():
    neighbours, seen = deque(), set()
    for table in [*range(0x169AE443, 0x169AE460), 0x000116E9, 0x16696996, 0x003F6D60, 0x01000110]:
        f = exact.BooleanFunction(5, table)
        found, solution = settling.settle(f, neighbours), exact.solve(f)
        counts = len(found.planes), found.network.width
        assert counts == (solution.cut_number.lower, solution.width.lower)
        seen.add(counts)
    assert seen >= {(2, 2), (3, 3), (3, 4), (4, 4)}


def test_every_row_is_checked_and_an_interrupted_atlas_resumes(cubecut, monkeypatch):
    monkeypatch.setattr(atlas_module, "_CLASSES_IN_CHUNK", 4)
    whole = cubecut("atlas", 3, "--out", "whole", "--workers", 2, "--json").json
    assert whole["by_width"] == {"0": 1, "1": 5, "2": 7, "3": 1} == whole["by_cut_number"]
    assert whole["lower_bounds"] == {"checked": 14, "solver_only": 0}
    calls = []

    def stopping(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return rows.compute_rows(*arguments)

    monkeypatch.setattr(atlas_module, "compute_rows", stopping)
    assert cubecut("atlas", 3, "--out", "parts", "--workers", 1).status == 130
    with pytest.raises(BadInput, match="unfinished"):
        Atlas.load("parts")
    assert "accepted every bound" in cubecut("atlas", 3, "--out", "parts", "--workers", 1).out
    assert len(calls) == 5
    assert Atlas.load("parts").to_pandas().equals(Atlas.load("whole").to_pandas())
    assert "differs in n" in cubecut("atlas", 2, "--out", "parts").err
    assert "from 1 to 5" in cubecut("atlas", 6, "--out", "large").err


def test_a_wrong_answer_of_the_catalogue_is_caught(monkeypatch):
    monkeypatch.setattr(Catalogue, "cut", lambda *_: (0, 1))
    with pytest.raises(RuntimeError, match="rejected"):
        settling.settle(exact.boolean_function("0x016b"), deque())


def test_what_the_catalogue_misses_is_left_to_the_solver(monkeypatch):
    monkeypatch.setattr(Catalogue, "compute", lambda *_: None)
    planes, network = settling.settle(exact.boolean_function("0x016b"), deque())
    assert (len(planes), network.width) == (2, 3)


def test_the_frozen_atlas_opens_whole_and_a_damaged_one_does_not(tmp_path):
    folder = shutil.copytree(FROZEN / "atlas-1", tmp_path / "copy")
    assert Atlas.load(folder).by_width == {0: 1, 1: 5, 2: 7, 3: 1}
    assert tuple(Atlas.load(folder).to_pandas().columns) == storage.COLUMNS[1:-1]
    lines = list(csv.reader((folder / "classes.csv").read_text().splitlines()))
    for damaged, complaint in ((lines[:-1], "not 256"), ([*lines, ["0x00"]], "line 16")):
        with (folder / "classes.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows(damaged)
        with pytest.raises(BadInput, match=complaint):
            Atlas.load(folder)


def test_an_unfinished_atlas_of_version_1_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(atlas_module, "_CLASSES_IN_CHUNK", 4)
    old = shutil.copytree(FROZEN / "atlas-1", tmp_path / "old")
    lines = (old / "classes.csv").read_text().splitlines(keepends=True)
    (old / "classes.csv").unlink()
    (old / "chunks").mkdir()
    (old / "chunks/4-7.csv").write_text("".join(lines[5:9]).replace("checked", "solver-only"))
    with pytest.raises(BadInput, match="differs in shortcuts"):
        exact.atlas(3, out=old, shortcuts=True)
    resumed, new = (exact.atlas(3, out=out, workers=1) for out in (old, tmp_path / "new"))
    assert (resumed.checked, resumed.by_width) == (10, new.by_width)
    assert resumed.to_pandas().width_at_least.equals(new.to_pandas().width)
    assert json.loads((new.folder / "atlas.json").read_text())["version"] == 2
