from pathlib import Path

import pytest
from hypothesis import given
from support import corners, functions

from cubecut.exact.files import pla, truth
from cubecut.exact.files.lines import Selection
from cubecut.exact.files.pla import is_pla
from cubecut.exact.files.truth import is_truth
from cubecut.runtime import BadInput

TWO = ".i 2\n.o 1\n"
BOTH = ".i 2\n.o 2\n.ob p q\n#.phase 10\n11 11\n00 --\n"


def read_pla(text, name, output):
    (function,) = pla.read_pla(text, name, Selection(output=output))
    return function


def read_truth(text, name, output):
    (function,) = truth.read_truth(text, name, Selection(output=output))
    return function


@pytest.mark.parametrize(
    ("text", "output", "table", "remark"),
    [
        (".i 3\n.o 1\n#.phase 0\n000 1\n.e\n", None, "0xfe", ", complemented as #.phase says"),
        ("#.phase 0\r\n.i 2\r\n.o 1\r\n00 1", None, "0xe", ", complemented as #.phase says"),
        (TWO + "#.phase 1\n00 1", None, "0x1", ""),
        (TWO + ".phase 0\n00 1", None, "0x1", ", not complemented by .phase"),
        (TWO + "# .phase 0\n#.phase is unused\n00 1\n.e\n#.phase 0", None, "0x1", ""),
        (BOTH, "p", "0b100-", ", output p"),
        (BOTH, "q", "0b011-", ", output q, complemented as #.phase says"),
        (TWO + ".type fr\n#.phase 0\n11 1\n00 0", 1, "0b0--1", ", complemented as #.phase says"),
        (TWO + "01\n1\n10\n1\n.e\n", None, "0x6", ", rows joined across lines"),
        (TWO + ".p 2\n0\n\n1|\n# why\n1\n10 1\n", None, "0x6", ", rows joined across lines"),
        (TWO + ".ilb a\n  b\n.ob\nf\n11 1\n", "f", "0x8", ""),
        (TWO + ".type fr\n11 1\n00 3\n01 3\n10 3\n", None, "0x8", ", 3 read as 0"),
        (TWO + ".type fr\n11 4\n00 ~\n", None, "0b1---", ""),
        (TWO + "11 1\n00 3\n", None, "0x8", ""),
        (TWO + ".type r\n00 0\n01 -\n0- 1", None, "0xe", ", unlisted rows 1 as .type r says"),
        (TWO + ".type dr\n0- 0\n01 2\n", None, "0b1-10", ", unlisted rows 1 as .type dr says"),
    ],
)
def test_pla_readings_and_their_echo(text, output, table, remark):
    function = read_pla(text, "f.pla", output)
    assert (function.table_text, function.name) == (table, "f.pla" + remark)
    assert is_pla(text) and not is_truth(text)


@given(functions())
def test_every_type_and_phase_gives_the_function_back(function):
    for kind in ("fd", "fr", "dr", "fdr"):
        for phase, symbols in ((1, {1: "1", 0: "0"}), (0, {1: "0", 0: "1"})):
            rows = [
                "".join("01"[value > 0] for value in x) + "\n" + symbols.get(function(*x), "-")
                for x in corners(function.n)
            ]
            head = [f".type {kind}", f".i {function.n}", ".o 1", f"#.phase {phase}"]
            assert read_pla("\n".join(head + rows), "f", None) == function


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("01\n10 1\n", "line 4: the row that begins on line 3 has 5 entries"),
        ("01 1\n10\n.e\n", "line 5: the row that begins on line 4 has 2 entries"),
        ("01 1\n10", "begins on line 4 has 2 entries"),
        (".p 3\n0\n1\n1\n.e", "join into 1 row, and .p promises 3"),
        ("#.phase 01\n11 1", "one digit for each of .o 1"),
        ("#.phase 0\n#.phase 0\n11 1", "line 4: #.phase is given twice"),
        ("31 1", "line 3: '3' has no meaning"),
        (".ilb a\n11 1", ".ilb has 1 names"),
        (".type fr\n11 1\n1- 3", "line 4 makes a corner 1 that line 5 makes 0"),
    ],
)
def test_bad_plas(rows, message):
    with pytest.raises(BadInput, match=message):
        read_pla(TWO + rows, "f.pla", None)


@pytest.mark.parametrize(
    ("text", "output", "n", "table", "remark"),
    [
        ("0x6996\n", None, 4, 0x6996, ""),
        ("0xAAAA\r\n0x0001\r\n", 2, 4, 1, ", output 2"),
        ("E8", None, 3, 0xE8, ", read as hexadecimal"),
        ("8", None, 2, 8, ", read as hexadecimal"),
        ("0B10", None, 4, 0x0B10, ", read as hexadecimal"),
        ("0110", None, 2, 6, ""),
        ("0b0110", None, 2, 6, ""),
        ("0x0110", None, 4, 0x110, ""),
    ],
)
def test_truth_files(text, output, n, table, remark):
    function = read_truth(text, "f", output)
    assert (function.n, function.table, function.name) == (n, table, "f" + remark)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("6996\n0001", "line 2: it has 4 binary digits.*with 0x"),
        ("0x69\n0x6996", "line 2: it has 4 hexadecimal digits, and line 1 has 2"),
        ("0x699", "this has 3"),
        ("0x", "this has 0"),
        ("0x6-", "'-' is no digit"),
        ("0b10", "write 10 or 0x0b10"),
    ],
)
def test_bad_truth_files(text, message):
    with pytest.raises(BadInput, match=message):
        read_truth(text, "f", 1)


@pytest.mark.parametrize(
    "text", ["0x6996", "0xE8\n0x96\n", "6996", "0110\n", ("01" * 16 + "\n") * 3]
)
def test_truth_files_are_told_by_content(text):
    assert is_truth(text) and not is_pla(text)


@pytest.mark.parametrize(
    "text",
    ["", "0 1 1 0", "0,1,1,0", "011 0\n101 1", "0000\n0011\n", "00\n11", "12\n34", "face", "a\n1"],
)
def test_tables_are_no_logic_files(text):
    assert not is_truth(text) and not is_pla(text)


def test_the_answer_echoes_the_phase(cubecut):
    Path("phase.pla").write_text(".i 3\n.o 1\n#.phase 0\n000 1\n.e\n")
    page = cubecut("solve", "phase.pla").words
    assert "phase.pla, complemented as #.phase says" in page and "0xfe" in page
