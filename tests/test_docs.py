"""The examples, and the programs on every page of the manual, really run."""

import re
import runpy
import sys

import pytest
from pages import (
    PAGES,
    Block,
    blocks_of,
    calls_in,
    parse_flags,
    quick_blocks,
    run_blocks,
    runnable_blocks,
)
from support import ROOT

from cubecut import exact, formats, numeric, plot, proofs


def run_example(name, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_path(str(ROOT / "examples" / name))


def test_the_geometric_statements(monkeypatch, capsys):
    with pytest.raises(SystemExit) as caught:
        run_example("retraining_geometry.py", monkeypatch)
    assert (caught.value.code, capsys.readouterr().out.count("refuted:")) == (0, 2)


@pytest.mark.integration
def test_the_gallery_is_what_the_examples_draw(monkeypatch, tmp_path):
    for name in ("retraining_figures", "hidden_representations", "larger_cubes", "glossary_figure"):
        run_example(f"{name}.py", monkeypatch, tmp_path)
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn == {path.name for path in (ROOT / "docs/gallery").iterdir()}
    assert drawn == set(
        re.findall(r"\(gallery/(.*?)\)", (ROOT / "docs/gallery.md").read_text("utf-8"))
    )


def for_each_page(is_chosen):
    pages = list(filter(is_chosen, PAGES))
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@for_each_page(quick_blocks)
def test_python_and_sessions_print_what_the_page_shows(page, cubecut, capsys):
    run_blocks(quick_blocks(page), cubecut, capsys)


@pytest.mark.integration
@for_each_page(lambda page: runnable_blocks(page) != quick_blocks(page))
def test_the_whole_page_runs(page, cubecut, capsys):
    run_blocks(runnable_blocks(page), cubecut, capsys)


@for_each_page(lambda page: any(block.language == "sh" for block in blocks_of(page)))
def test_the_flags_of_every_script_parse(page):
    for block in blocks_of(page):
        if block.language == "sh":
            for arguments in calls_in(block.code):
                parse_flags(arguments)


@pytest.mark.parametrize(
    "block",
    [
        Block("python", "print(1 + 1)  # 3\n"),
        Block("console", "$ cubecut solve P12\nWidth 2 ...\n\nWidth 7\n"),
        Block("console", "$ cubecut check missing.json\n"),
        Block("sh", "cubecut check missing.json\n"),
    ],
)
def test_a_wrong_block_is_noticed(block, cubecut, capsys):
    with pytest.raises(AssertionError):
        run_blocks([block], cubecut, capsys)


def test_a_script_for_a_cluster_is_never_run():
    assert Block("sh", "cubecut sweep P12 --scheduler ADDRESS\n").is_only_parsed
    assert not Block("sh", "cubecut sweep P12\n").is_only_parsed


def test_a_wrong_flag_is_noticed_in_a_loop():
    calls = calls_in('for n in 3 4; do cubecut solve "parity:$n" --quickly; done; make clean')
    assert calls == [["solve", "parity:3", "--quickly"], ["solve", "parity:4", "--quickly"]]
    with pytest.raises(Exception, match="No such option"):
        parse_flags(calls[0])


def test_the_reference_page_lists_the_public_names():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    names = [name for module in (exact, numeric, plot, proofs, formats) for name in module.__all__]
    assert [name for name in names if not re.search(rf"`{name}\b", page)] == []


def test_the_table_of_records_is_what_the_certificates_prove():
    page = (ROOT / "docs/results.md").read_text("utf-8")
    cells = re.findall(r"\[(\d+)\]\(\.\./(proofs/records/(\d+)-(\d+)\.json)\)", page)
    assert len(cells) == len(list((ROOT / "proofs/records").iterdir())) == 26
    for edges, path, n, k in cells:
        assert proofs.check(exact.load_certificate(ROOT / path))
        (found,) = formats.read_planes(ROOT / path)
        assert (found.planes[0].n, len(found.planes)) == (int(n), int(k))
        assert exact.count_cuts(found.planes).edges_cut == int(edges)


@pytest.mark.integration
def test_the_extreme_functions_of_the_atlas_are_as_the_page_says():
    page = (ROOT / "docs/results.md").read_text("utf-8")
    tables = re.findall(r"0x[0-9a-f]{8}", page.split("width 4 are")[1].split("```")[1])
    assert len(set(tables)) == 37
    assert {(str(s.cut_number), str(s.width)) for s in map(exact.solve, tables)} == {("2", "4")}


def test_ruling_out_blocks(monkeypatch, capsys):
    run_example("ruling_out_blocks.py", monkeypatch, 4, 3, "--network")
    assert "Ruled out: 5 of 5. Finest: (1, 1, 1, 1)" in capsys.readouterr().out


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*PAGES, *ROOT.glob("examples/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / file if file else page
            assert path.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in anchors, (page.name, file, anchor)
