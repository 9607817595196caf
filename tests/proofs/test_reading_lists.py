"""The reading lists in docs/certificates.md are complete, and as short as they say."""

import ast
import json
import re
import sys
from pathlib import Path

import pytest
from support import ROOT

from cubecut.proofs import Certificate, check

CHECKER = ROOT / "proofs/checker"
FILES = {
    path.relative_to(CHECKER).with_suffix("").as_posix(): path
    for path in CHECKER.rglob("*.py")
    if path.stem != "__init__"
}
TABLES = {
    "core": {
        "comparisons/claims",
        "conditions/claims",
        "games",
        "planes/claims",
        "widths/claims",
        "networks/claims",
    },
    "planes/claims": {"planes/clausal", "planes/sums"},
    "conditions/claims": {"conditions/listed"},
    "planes/lower_bounds": {"planes/slicing", "planes/clausal", "planes/cover", "planes/extension"},
    "widths/claims": {"widths/construction"},
    "widths/lower_bounds": {
        "planes/lower_bounds",
        "widths/shared_encoding",
        "widths/rising_encoding",
    },
}
"""The imports that only hand over a subject or a kind of evidence, and so may leave a list."""


def read_lists():
    page = (ROOT / "docs/certificates.md").read_text("utf-8")
    table = page.partition("### Reading lists")[2].partition("\n## ")[0]
    modules, lines, kinds = {}, {}, {}
    for row in re.findall(r"^\| (.*) \|$", table, re.MULTILINE)[1:]:
        name, purpose, bases, patterns, count = (cell.strip() for cell in row.split("|"))
        modules[name] = set().union(*(modules[base] for base in re.findall(r"\w+", bases)))
        for pattern in re.findall("`(.*?)`", patterns):
            found = {each for each in FILES if re.fullmatch(pattern.replace("*", ".*"), each)}
            assert found, pattern
            modules[name] |= found
        lines[name] = int(count)
        kinds[name] = set(re.findall("`(.*?)`", purpose))
    return modules, lines, kinds


LISTS, LINES, KINDS = read_lists()


def imported_by(module):
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cubecut."):
            source = node.module.split(".")[3:]
            for alias in node.names:
                whole = "/".join([*source, alias.name])
                yield whole if whole in FILES else "/".join(source)


def test_every_module_is_on_a_list():
    assert set().union(*LISTS.values()) == set(FILES)


@pytest.mark.parametrize("name", LISTS)
def test_a_list_holds_all_that_its_modules_import(name):
    for module in LISTS[name]:
        assert set(imported_by(module)) - TABLES.get(module, set()) <= LISTS[name], module


@pytest.mark.parametrize("name", LISTS)
def test_a_list_is_as_long_as_it_says(name):
    lines = sum(len(FILES[module].read_text("utf-8").splitlines()) for module in LISTS[name])
    assert lines == pytest.approx(LINES[name], rel=0.03)


def lists_for(document):
    used = set(re.findall(r'"kind": "(\w+)"', json.dumps(document["claims"])))
    if "network" in document:
        return {"networks"}
    if "game" in document:
        return {"games"}
    if "comparisons" in document:
        names, used = {"comparisons"}, used - {"network"}
    elif "function" in document:
        names, used = {"planes"}, used - {"network"}
    else:
        names = {"widths", "planes"} if "plain" in used else {"widths"}
    return names | {name for name, kinds in KINDS.items() if kinds & used}


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/frozen").glob("certificate-*.json")), ids=lambda path: path.stem
)
def test_a_check_runs_no_code_outside_its_lists(path):
    certificate, files = Certificate.load(path), set()
    earlier = sys.getprofile()
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        assert check(certificate)
    finally:
        sys.setprofile(earlier)
    ends = (Path(file).with_suffix("").as_posix().partition("/proofs/checker/") for file in files)
    run = {module for _, _, module in ends if module}
    assert "core" in run
    assert run <= set().union(*(LISTS[name] for name in lists_for(certificate.document)))
