"""Tables as people write them."""

import gzip
import re
from pathlib import Path

import pytest
from support import FAULTS

from cubecut import formats, numeric
from cubecut.runtime import BadInput

REPORTED = Path(__file__).parent / "reported"
BITS = [(0, 0, 0), (0, 1, 0), (1, 0, 1), (1, 1, 0)]


def rows(form, header="", names="01", classes="01"):
    """A and not B, which is 0x2, so that swapped inputs or classes show."""
    lines = [
        form.format(a=names[a], b=names[b], y=classes[y], i=i, j=i + 1, m=3 * i + 2)
        for i, (a, b, y) in enumerate(BITS)
    ]
    return "\n".join([header] * bool(header) + lines) + "\n"


@pytest.fixture
def read(tmp_path):
    def function(text, name="t.txt", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return formats.read_function(tmp_path / name, **options)

    return function


@pytest.mark.parametrize(
    ("name", "options", "table", "words"),
    [
        ("two_outputs.csv", {"output": "p"}, "0b-0-1-110", "inputs A, B, C; target p; not used: q"),
        ("two_outputs.csv", {"columns": "1-4"}, "0b---0-01--1-----1", "inputs A, B, C, p"),
        ("half_adder.csv", {"output": 1}, "0x6", "inputs columns 1, 2; target column 3"),
        ("half_adder.csv", {"output": 4}, "0x8", "target column 4"),
        ("case.csv", {"output": "a"}, "0x6", "inputs A, B; target a"),
        ("counter.csv", {}, "0x6", "labels or remarks: observation"),
        ("bits.csv", {}, "0x6", "bit strings in in"),
        ("markdown.txt", {}, "0x6", "inputs a, b; target y"),
        ("names.csv", {}, "0x6", "odd as 1, even as 0"),
        ("one_two.csv", {}, "0x6", "2 as 1, 1 as 0"),
        ("x_input.csv", {}, "0xb1", "inputs A, B, C"),
        ("target_first.csv", {}, "0x8", "inputs A, B; target F"),
        ("xor.data", {}, "0x6", "target column 3"),
    ],
)
def test_reported_files(name, options, table, words):
    f = formats.read_function(REPORTED / name, **options)
    assert (f.table_text, words in f.reading) == (table, True)


FORMS = {
    "counter without a name": rows("{j},{a},{b},{y}"),
    "counter with exponents": rows("{j}E+00,{a},{b},{y}"),
    "counter from 0": rows("{i} {a} {b} {y}", "m a b y"),
    "counter in the middle": rows("{a},{j},{b},{y}", "a,trial,b,y"),
    "counter at the end": rows("{a},{b},{y},{j}", "a,b,y,trial"),
    "counter with gaps": rows("{m},{a},{b},{y}", "minterm,a,b,f"),
    "numbered lines": rows("{j}. {a} {b} {y}"),
    "row names": rows("case {j},{a},{b},{y}", "what,a,b,f"),
    "as pandas prints it": rows("{i}  {a}  {b}  {y}", "   a  b  y") + "\n[4 rows x 3 columns]\n",
    "bit strings": rows("{a}{b} {y}"),
    "bit strings with a letter each": rows("{a}{b},{y}", "AB,F"),
    "bit strings under single names": rows("{a}{b} {y}", "a b y"),
    "bit strings after a counter": rows("{j},{a}{b},{y}", "n,pattern,y"),
    "bit strings after the target": rows("{y},{a}{b}", "label,pattern"),
    "either": "a,b,y\n0,X,0\n1,0,1\n-,1,0\n",
    "either, in strings": "0- 0\n10 1\n11 0\n",
    "either, with signs": "-1,x,-1\n1,-1,1\n1,1,-1\n",
    "words": rows("{a},{b},{y}", classes=("cat", "dog")),
    "words and letters": rows("{a},{b},{y}", "p,q,r", "FT", ("even", "odd")),
    "letters, and a class that stands once": "T,F,odd\nF,F,even\nF,T,even\nT,T,even\n",
    "noughts and crosses": rows("{a},{b},{y}", classes="ox"),
    "signs": rows("{a},{b},{y}", classes="-+"),
    "levels": rows("{a} {b} {y}", "A B Y", "LH", "LH"),
    "a class under 'name'": rows("{a},{b},{y}", "a,b,name", classes=("setosa", "virginica")),
    "target first": rows("{y},{a},{b}", "result,a,b"),
    **{
        f"{mark!r} before the output": rows("{a} {b}" + mark + "{y}")
        for mark in (" | ", " -> ", ": ", " = ", ";", ",", "\t", " → ")
    },
    "a semicolon after commas": rows("{a},{b};{y}"),
    "a semicolon after commas, and a header": rows("{a},{b};{y}", "a,b;y"),
    "tuples": rows("({a}, {b}) => {y}"),
    "strings and arrows": rows("{a}{b} -> {y}", "a b -> y"),
    "textbook": rows(" {a} {b} | {y}", " A B | F\n-----+--"),
    "textbook with minterms": rows("{i} | {a} {b} | {y}", "m | A B | F\n--|-----|--"),
    "double bar": rows("{a} | {b} || {y}", "carry in | b || a and not b\n==+==++=="),
    "markdown": "```\n"
    + rows("| {a} | {b} | **{y}** |", "| `a` | $\\mathbf{b}$ | y |\n|-|-|-|")
    + "```",
    "markdown without outer bars": rows("{a} | {b} | {y}", "a | b | y\n:-: | --- | --:"),
    "boxes": rows("│ {a} │ {b} ║ {y} │", "┌───┬───╥───┐\n│ a │ b ║ y │\n├───┼───╫───┤")
    + "└───┴───╨───┘",
    "psql": rows("| {a} | {b} | {y} |", "+---+---+---+\n| a | b | y |\n+===+===+===+") + "(4 rows)",
    "restructured text": rows("{a}   {b}   {y}", "=== === ===\na   b   y\n=== === ===")
    + "=== === ===",
    "latex": rows("{a} & {b} & {y} \\\\", "\\begin{tabular}{cc|c}\n$a$ & $b$ & $y$ \\\\ \\hline")
    + "\\end{tabular}",
    "inputs named f1 and f2": rows("{a},{b},{y}", "f1,f2,y"),
    "columns f1 to f3": rows("{a},{b},{y}", "f1,f2,f3"),
    "an input named like an output": rows("{a},{b},{y}", "x0,y0,y"),
    "target first, under a comment": rows("{y} {a} {b}", "# F A B"),
    "two rows of names": rows("{a},{b},{y}", "Input,Input,Output\nA,B,Q"),
    "names under merged cells": rows("{a}\t{b}\t{y}", "Input\tOutput\nA\tB\tQ"),
    "aligned names with blanks": rows("{a}      {b}      {y}", "In A   In B   A and not B"),
    "a formula over the output": rows("{a} {b} | {y}", "p q | p and not q", "FT", "FT"),
    "top and bottom": rows("{a},{b},{y}", "p,q,f", "\u22a5\u22a4", "\u22a5\u22a4"),
    "a class before letters": rows("{y},{a},{b}", "class,v1,v2", "ny", ("dem", "rep")),
    "colons": rows("{a}:{b}:{y}"),
    "a colon without blanks": rows("{a} {b}:{y}"),
    "arff": rows(
        "{a},{b},{y}",
        "% gate\n@RELATION g\n@attribute a {0,1}\n@attribute 'b' numeric\n"
        "@attribute class {no,yes}\n@data",
        classes=("no", "yes"),
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_function(form, read):
    assert read(FORMS[form]).table_text == "0x2"


@pytest.mark.parametrize(
    ("text", "options", "table", "names"),
    [
        (rows("{a},{b},{y}", "a,b,y"), {"columns": ["b", "a"]}, "0x4", "b a"),
        (rows("{y},{a},{b}"), {"columns": ["2-3"]}, "0x2", "x1 x2"),
        (rows("{y},{a},{b}", "q,a,b"), {"output": "Q"}, "0x2", "a b"),
        (rows("{a},{b},{b},{y}", "a,b,s,t"), {"output": "t"}, "0x2", "a b"),
        (rows("{a},{b},{b},{y}", "a,b,copy,y"), {"output": "y"}, "0x2", "a b"),
        (rows("{a},{b},{b},{y}", "a,b,c,y"), {"n": 3}, "0b00----10", "a b c"),
        (rows("{a} {b} | {y} {a}"), {"output": 1}, "0x2", "x1 x2"),
        (rows("{a}{b},{b}{y}"), {"output": 2}, "0x2", "x1 x2"),
        ("0 0 | 0 1\n1 0 | 1 1\n", {"output": 1}, "0b--10", "x1 x2"),
        (rows("{a},{b},{m}", "a,b,kind"), {"positive": 8}, "0x2", "a b"),
        (rows("{a},{b},{y}", classes=("cat", "dog")), {"positive": "Cat"}, "0xd", "x1 x2"),
        ("in,out\n0,0\n1,0\n10,1\n11,0\n", {"n": 2}, "0x2", "x1 x2"),
        ("F,A,B\n0,0,0\n1,1,0\n0,1,1\n", {}, "0b0-10", "A B"),
        ("p,v1,v2\nr,y,n\nd,n,y\nr,y,y\nd,n,n\n", {"output": "p"}, "0xa", "v1 v2"),
        ("a,b,y\n01,10,1\n11,00,0\n", {}, "0b---------1--0---", "a_1 a_2 b_1 b_2"),
        ("a,b,y\n0,0,0\n1,0,1\n0,1,d\n1,1,X\n", {}, "0b--10", "a b"),
    ],
)
def test_roles_and_options(text, options, table, names, read):
    f = read(text, **options)
    assert (f.table_text, " ".join(f.input_names)) == (table, names)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (rows("{a},{b},{b},{y}"), {}, "2 outputs; pick one with `output`"),
        (rows("{a},{b},{b},{y}", "a,b,sum,out"), {}, "2 outputs"),
        (rows("{y},{a},{b}", "Q,A,B"), {}, "may be Q or B; name it with `output`"),
        (rows("{y},{a},{b}", classes=("cat", "dog")), {}, "'cat'.*`columns`"),
        ("1 1:1 2:0\n1 1:0 2:1\n0 1:0 2:0\n", {}, "no rows"),
        ("12:30,0,1,1\n12:31,1,1,0\n12:30,1,0,0\n", {}, "'12:30' is not a number"),
        (rows("{y},{a},{b}"), {}, "line 1 and line 2.*`columns`"),
        (rows("{y},{b},{a},{b}", "s,t,a,b"), {"output": "s"}, "`columns`"),
        (rows("{y},{y},{a},{b}", "s,t,a,b"), {"output": "t"}, "`columns`"),
        (rows("{a},{b},{i}", "a,b,value"), {}, "4 classes.*`positive`"),
        (rows("{a},{b},{y}"), {"positive": "cat"}, "no class 'cat'"),
        (rows("{a},{b},{y}"), {"columns": ["1-3"]}, "leave out the target"),
        (rows("{a},{b},{y}"), {"columns": ["z"]}, "no column 'z'"),
        ("a,b,kind\nabout 0,0,even\n0,1,odd\n1,0,odd\n", {}, "line 2, column 'a'"),
        ("0,0,1\n0,1,oops\n", {}, "line 2, column 3: 'oops'"),
        ("in,out\n0,0\n1,0\n10,1\n11,0\n", {}, "leading zeros.*`n`"),
        ("0,X,1\n1,1,0\nX,1,0\n", {"n": 2}, "line 1 and line 3"),
        ("a,b,y\n0.5,X,1\n1,1,0\n", {}, "line 2, column 'b'"),
        (
            "@relation r\n@attribute a {0,1}\n@attribute y {0,1}\n@data\n?,1\n",
            {},
            "line 5.*missing=.skip",
        ),
        ("@relation r\n@attribute a string\n@data\n", {}, "no rows"),
    ],
)
def test_what_is_ambiguous_names_the_option(text, options, words, read):
    with pytest.raises(BadInput, match=words):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("t,u,v,y\n1,0.5,2,0\n2,0.7,3,1\n3,0.1,2,0\n", [0.5, 2]),
        ("n,x,y,label\nm,-,-,-\n7,0.5,2,0\n3,1,1,1\n", [7, 0.5, 2]),
        ("x,y,label\n1,0.5,0\n2,0.1,1\n3,0.7,0\n", [1, 0.5]),
        ("x1,x2,y\n1,1,0\n2,3,0\n3,2,1\n", [1, 1]),
        ("age,smokes,y\n22,0,0\n35,1,1\n49,0,1\n", [22, 0]),
        ("age,month,y\n35,10,0\n22,11,1\n49,10,1\n", [35, 10]),
        ("x,y\n1,0\n2,0\n3,1\n", [1]),
        ("age,b,y\n31,0.5,0\n45,1,1\n52,0,1\n", [31, 0.5]),
        ("u,v,y\n10,0.5,0\n11,1.5,1\n", [10, 0.5]),
        ("a;y\n0,1;0\n1,1;1\n", [0.1]),
    ],
)
def test_points_keep_their_coordinates_and_lose_their_counter(text, first, tmp_path):
    (tmp_path / "p.csv").write_text(text)
    assert formats.read_target(tmp_path / "p.csv").X[0].tolist() == first


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (rows("{a},{b},{a},{y}", "A,B,C,Y"), {}, "C may be an input or an output.*columns=.1-3."),
        (
            "A,B,C,D,E\n0,0,1,0,0\n0,1,1,1,0\n1,0,0,1,1\n",
            {"output": "E"},
            "C, D may be inputs or outputs",
        ),
        ("0,0,0\n1,0,1\n1,1,0\n0,1,1\n", {"output": 1}, "may mean the first column"),
    ],
)
def test_another_reading_that_the_rows_allow_is_asked_about(text, options, words, read):
    with pytest.raises(BadInput, match=words):
        read(text, **options)


def test_a_dataset_names_its_only_target(read):
    assert read("tall,old,rich,class\n0,0,1,0\n1,0,0,1\n").n == 3


@pytest.mark.parametrize("quoted", ['"""{}"""', "'{}'", '"=""{}"""', "'{}"])
def test_quoted_bits_among_columns_of_words(quoted, read):
    text = re.sub('"""([01]+)"""', quoted.format(r"\1"), (FAULTS / "decoder.csv").read_text())
    assert read(text, columns="op,mode", output="write").table == 0x71


def test_rows_that_are_mostly_words(read):
    lines = [f"op{i},unit{i},kind{i},why{i},{i % 2},{i // 2},{int(i == 1)}" for i in range(4)]
    text = "\n".join(["name,unit,kind,why,a,b,y", *lines])
    assert read(text, columns="a,b").table == 0x2


def test_notes_beside_the_rows_are_passed_over(read):
    text = (FAULTS / "side_note.csv").read_text()
    for variant in (text, text.replace(",\n", "\n"), text + ",,,,see over\n"):
        found = read(variant)
        assert found.table == 0x2 and "a note beside the table" in found.reading
    assert read(",door,key,alarm\n,0,0,0\n,0,1,0\ncheck,1,0,1\n,1,1,0\n").table == 0x2
    with pytest.raises(BadInput, match="line 4 has 4 cells"):
        read(text.replace("check wiring", "1"))


def test_packed_files_and_those_without_a_suffix(cubecut):
    text = rows("{a},{b},{y}")
    Path("t.csv.gz").write_bytes(gzip.compress(text.encode()))
    for name in ("gate", "P12", "gate.1"):
        Path(name).write_text(text)
    tables = {
        name: cubecut("solve", name, "--json").json["function"]["table"]
        for name in ("t.csv.gz", "gate", "gate.1", "P12", "./P12", "A.B")
    }
    assert list(tables.values()) == ["0x2", "0x2", "0x2", "0x6", "0x2", "0x8"]
    assert cubecut("train", "P12", "--from", "gate", "--epochs", 0).status == 0
    Path("cut.csv.gz").write_bytes(Path("t.csv.gz").read_bytes()[:-9])
    Path("huge.csv.gz").write_bytes(gzip.compress(b"0," * 10**6) * 120)
    for name, words in (
        ("cut.csv.gz", "cut-off gzip"),
        ("huge.csv.gz", "32 MiB"),
        ("t.xlsx", "CSV"),
    ):
        assert words in cubecut("solve", name).err


@pytest.mark.parametrize(
    "command",
    [
        "solve t.csv",
        "enumerate t.csv",
        "train t.csv --epochs 1 --holdout 0.25 --out run.json",
        "inspect net.json t.csv",
        "search 3 2 --function t.csv",
        "cut planes.txt --function t.csv",
        "verify width(t.csv)==1",
        "sweep t.csv --runs 1 --epochs 1 --workers 1 --out s",
    ],
)
def test_every_answer_echoes_the_reading(command, cubecut):
    Path("t.csv").write_text(rows("{j},{a},{b},{y}", "n,a,b,kind", classes=("cat", "dog")))
    Path("planes.txt").write_text("a = b\n")
    numeric.starting_network(n=2).save("net.json")
    arguments = *command.split(), "--columns", "b,a", "--positive", "cat"
    reading = "inputs b, a; target kind (cat as 1, dog as 0)"
    assert f"Read as: {reading}" in cubecut(*arguments).words
    assert reading in cubecut(*arguments, "--json").out
    if "run.json" in command:
        assert reading in Path(cubecut("report", "run.json", "--json").json["path"]).read_text(
            "utf-8"
        )


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("nosuffix", "0x6"),
        ("wrapped.pla", "0x6"),
        ("phase.pla", "0xfe"),
        ("three.pla", "0x8"),
        ("hex.truth", "0x6996"),
    ],
)
def test_the_content_decides_the_format(name, table, read):
    text = (REPORTED / name).read_text()
    assert {read(text, other).table_text for other in (name, "f", "f.txt", "f.out")} == {table}
