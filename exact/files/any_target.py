"""A TARGET: a name, an expression, a truth table, a point set, a model, or a file."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cubecut.exact.domains import Cube
from cubecut.exact.files.answers import is_network, tabled, target_of_model
from cubecut.exact.files.lines import Selection
from cubecut.exact.files.netlists.aiger import read_aiger
from cubecut.exact.files.netlists.cnf import cnf_target
from cubecut.exact.files.netlists.listings import read_bench, read_blif
from cubecut.exact.files.netlists.outputs import netlist_target
from cubecut.exact.files.netlists.verilog import read_verilog
from cubecut.exact.files.pla import is_pla, read_pla
from cubecut.exact.files.tables.arff import is_arff, read_arff
from cubecut.exact.files.tables.sheet import read_sheet
from cubecut.exact.files.tables.table import read_table
from cubecut.exact.files.truth import is_truth, read_truth
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.models.files.kinds import REFUSED
from cubecut.exact.notation.functions import boolean_function
from cubecut.exact.notation.games import is_game
from cubecut.exact.notation.outputs import target_of, wide_game
from cubecut.exact.notation.samples import as_target, is_point_set
from cubecut.exact.targets.alignment import joined
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, argument, brief
from cubecut.runtime.files import PathLike, as_text, read_bytes, read_text, reading, suffix_of

_SIGNATURES = {
    ".blif": r"\.(inputs|names)\s",
    ".bench": r"INPUT\s*\(",
    ".cnf": r"p\s+cnf\s",
    ".aag": r"aag( [0-9]+){5}",
    ".v": r"module\s+[^\s(]+\s*\(",
    ".vhd": r"(?i:entity\s+\w+\s+is\b)",
}
"""What some line of each format begins with, and none of a table."""
_BY_CONTENT = {".pla": is_pla, ".arff": is_arff, ".truth": is_truth}
_LOGIC_READERS = {".pla": read_pla, ".truth": read_truth}
_NETLISTS = {".blif": read_blif, ".bench": read_bench, ".v": read_verilog, ".sv": read_verilog}
_AIGER, _CNF = (".aig", ".aag"), (".cnf", ".dimacs")
_CIRCUITS = (*_NETLISTS, *_AIGER, *_CNF)
_CONVERT = "is not read; convert it to BLIF or AIGER"
_NOT_READ = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "save the spreadsheet as CSV"),
    **dict.fromkeys((".parquet", ".feather"), "save the table as CSV"),
    **dict.fromkeys((".vhd", ".vhdl"), f"VHDL {_CONVERT}, as Yosys with GHDL does"),
    **dict.fromkeys((".edif", ".edf"), f"EDIF {_CONVERT}"),
    **dict.fromkeys((".il", ".rtlil"), f"RTLIL {_CONVERT}, as Yosys does"),
    **dict.fromkeys((".btor", ".btor2"), f"BTOR {_CONVERT}"),
    ".eqn": f"a file of equations {_CONVERT}, as ABC does",
    ".smt2": f"SMT-LIB {_CONVERT}",
    ".circ": f"a circuit of Logisim {_CONVERT}, or export its truth table",
    ".qdimacs": "QDIMACS is not read, only plain DIMACS CNF",
    ".wcnf": "weighted CNF is not read, only plain DIMACS CNF",
}
_PATH = re.compile(r"\.[A-Za-z]{2}\w*$|\w\w\.v$|(?<!\\)/[\w.][^\]]*$|^(?:[A-Za-z]:|\.\.?)\\")


def is_file_name(source: PathLike, folder: Path = Path()) -> bool:
    """It looks like one, or a file of that name exists and the name states no function."""
    if isinstance(source, os.PathLike) or (_PATH.search(source) and not is_game(source)):
        return True
    if not os.path.isfile(folder / source) or is_point_set(source):
        return False
    with suppress(BadInput):
        return not boolean_function(source) or "." in source
    return True


def target_in(source: Any, selection: Selection) -> Target:
    """From a file or from whatever else states it, with as many outputs as the selection takes."""
    return as_target(read_if_file(source, selection), selection.n)


def target_to_train(sources: Any, selection: Selection) -> Target:
    """All their outputs, each a head. One column of several classes needs a `positive` one."""
    return joined([_all_outputs(source, selection) for source in parts_of(sources)])


def parts_of(sources: Any) -> list[Any]:
    """A list has one for each output. A tuple `(X, y)` is one."""
    is_pair = isinstance(sources, tuple) and len(sources) == 2 and not isinstance(sources[0], str)
    return (
        list(sources)
        if isinstance(sources, list | tuple) and sources and not is_pair
        else [sources]
    )


def _all_outputs(source: Any, selection: Selection) -> Target:
    found = target_in(source, replace(selection, takes_all=True))
    if found.oracle and found.domain == Cube(found.n) and found.n > cube.MAX_INPUTS:
        return replace(found, classes_of=None)
    return tabled(target_in(source, selection) if found.has_classes else found)


def function_in(source: Any, selection: Selection) -> BooleanFunction:
    found = read_if_file(source, selection)
    if isinstance(found, Target) or (isinstance(found, str) and is_point_set(found)):
        found = _boolean(as_target(found)).functions[0]
    return boolean_function(found, n=selection.n)


def functions_in(sources: Sequence[Any], selection: Selection) -> Target:
    """All of them, with all outputs of each file unless the selection picks one."""

    def functions(source: Any) -> Target:
        if isinstance(source, str | os.PathLike) or is_network(source):
            return _boolean(_all_outputs(source, selection))
        return tabled(target_of(read_if_file(source, selection), selection.n))

    return joined(list(map(functions, sources)))


def wide_game_in(sources: Sequence[Any]) -> Target | None:
    """If they are one voting game that is too wide for a table."""
    source, *others = sources
    if others:
        return None
    if isinstance(source, Target):
        return source if source.game else None
    return wide_game(source) if isinstance(source, str) and not is_file_name(source) else None


def _boolean(target: Target) -> Target:
    target = tabled(target)
    if target.is_boolean:
        return target
    if target.rule:
        raise BadInput(
            f"{target.name} reads {target.n} inputs, and a truth table has at most 20; inspect and "
            "verify hold a network against it"
            + (", and alone it has a cut_number, a width and a dimension" if target.game else "")
        )
    message = (
        f"{target.name} holds points that are not corners of a cube (0/1 or -1/+1, up to 20 "
        "inputs), so exact plane counts do not apply; train, inspect and study take it"
    )
    if target.reading:
        message += f", and {argument('columns')} picks inputs"
    raise BadInput(message)


def read_if_file(source: Any, selection: Selection) -> Any:
    """A model gives its exact answers. Whatever else names no file is left as it is."""
    if is_network(source):
        refuse_table_options(selection, "a network")
        return _picked(target_of_model(source, selection.read_as), selection)
    if selection.read_as is not None:
        raise BadInput(f"{argument('read_as')} is for a network that is the target")
    if not (isinstance(source, str | os.PathLike) and is_file_name(source)):
        what = brief(source) if isinstance(source, str) else "this"
        if selection.output is not None:
            raise BadInput(
                f"{argument('output')} picks among a file's outputs, and {what} is no file"
            )
        refuse_table_options(selection, what)
        return source
    with reading(source) as path:
        kind, name = suffix_of(path), as_text(path.name)
        if kind in REFUSED:
            raise BadInput(f"it is {REFUSED[kind]}")
        text = "" if kind in (*_NOT_READ, *_AIGER) else read_text(path)
        if kind not in (".csv", ".tsv", *_BY_CONTENT, *_CIRCUITS, *_NOT_READ):
            kind = _kind_of(text)
        if kind in _NOT_READ:
            raise BadInput(_NOT_READ[kind])
        if kind in _CIRCUITS:
            refuse_table_options(selection, "this")
            if kind in _AIGER:
                return netlist_target(read_aiger(read_bytes(path)), name, selection)
            if not text.strip():
                raise BadInput("it is empty")
            if kind in _CNF:
                return cnf_target(text, name, selection)
            return netlist_target(_NETLISTS[kind](text), name, selection)
        if kind in _LOGIC_READERS:
            refuse_table_options(selection, "this")
            return target_of(_LOGIC_READERS[kind](text, name, selection))
        return read_table(read_arff(text) if kind == ".arff" else read_sheet(text), name, selection)


def _picked(target: Target, selection: Selection) -> Target:
    """Those of a model's outputs that the selection takes. Its classes are one output each."""
    count, output = len(target.names), str(selection.output)
    if selection.output is None and (selection.takes_all or count == 1):
        return replace(target, classes_of=None)
    if not (output.isdecimal() and len(output) < 9 and 1 <= int(output) <= count):
        raise BadInput(f"pick one of the network's outputs, 1 to {count}, by {argument('output')}")
    return target.only(slice(int(output) - 1, int(output)))


def _kind_of(text: str) -> str:
    """The suffix that it should have had."""
    for suffix, start in _SIGNATURES.items():
        if re.search(rf"(?m)^[ \t]*{start}", text):
            return suffix
    return next((suffix for suffix, fits in _BY_CONTENT.items() if fits(text)), ".csv")


def refuse_table_options(selection: Selection, subject: str) -> None:
    if selection.columns is not None or selection.positive is not None:
        raise BadInput(
            f"{argument('columns')} and {argument('positive')} are for tables, and {subject} is "
            "none"
        )
