"""ABC confirms what cubecut exports, and cubecut reads netlists as ABC and Yosys do."""

import re
import subprocess
from pathlib import Path
from random import Random

import numpy as np
import pytest

from cubecut import formats
from cubecut.exact.files.any_target import target_in
from cubecut.exact.files.lines import Selection

TABLE = 0x1BE4_6996


def abc(script):
    return subprocess.run(["berkeley-abc", "-c", script], capture_output=True, text=True).stdout


@pytest.mark.parametrize("options", [[], ["--shortcuts"]])
def test_cec_confirms_an_exported_network(options, cubecut):
    cubecut("solve", hex(TABLE), *options, "--out", "c.json")
    (path,) = cubecut("export", "c.json", "--to", "blif", "--json").json["paths"]
    for table, verdict in ((TABLE, "are equivalent"), (TABLE ^ 1, "NOT EQUIVALENT")):
        abc(f"read_truth {table:08X}; strash; write_blif wanted.blif")
        assert verdict in abc(f"cec -n wanted.blif {path}")


@pytest.mark.parametrize(
    "writer",
    ["write_aiger f.aig", "write_blif f.blif", "write_bench -l f.bench", "write_verilog f.v"],
)
def test_what_abc_writes(writer, cubecut):
    abc(f"read_truth {TABLE:08X}; strash; dc2; {writer}")
    assert formats.read_function(Path(writer.split()[-1])).table == TABLE


def yosys(script):
    return subprocess.run(
        ["yosys", "-p", script], capture_output=True, text=True, check=True
    ).stdout


def random_value(random, wires, depth):
    """Often without brackets, so that precedence counts too."""

    def part():
        return random_value(random, wires, depth - 1)

    if depth == 0 or random.random() < 0.1:
        size = random.randint(1, 5)
        constants = [f"{size}'d{random.randrange(20)}", f"{size}'h{random.randrange(16):x}"]
        return random.choice([*wires, *wires, *constants, f"({random.randrange(4)} + c)"])
    sign = random.choice(["&", "|", "^", "~^", "^~", "&&", "||", "+", "-", "==", "!=", "<", ">="])
    unary = random.choice(["~", "~", "~", "!", "-", "&", "|", "^", "~&", "~|", "~^"])
    forms = [
        *[lambda: f"{part()} {sign} {part()}", lambda: f"({part()} {sign} {part()})"] * 2,
        *[lambda: f"{unary}({part()})"] * 2,
        lambda: f"({part()} ? {part()} : {part()})",
        lambda: f"({part()} {random.choice(['<<', '>>'])} {random.choice([*wires, '1', '2'])})",
        lambda: f"({part()} {random.choice(['>', '<=', '&', '|'])} {random.randrange(4)})",
        lambda: f"{{{random.choice(wires)}, {{2{{~{random.choice(wires)}}}}}}}",
    ]
    return random.choice(forms)()


def random_module(random):
    wires, lines = ["a", "b", "c", "a[1]", "a[2:1]", "b[2:3]", "b[1]"], []
    for k in range(6):
        lines.append(f"wire [{random.randrange(4)}:0] w{k} = {random_value(random, wires, 2)};")
        wires.append(f"w{k}")
    lines += [f"assign y[{k + 2}:{k}] = {random_value(random, wires, 3)};" for k in range(0, 24, 3)]
    lines.append(f"assign {{y[24], y[26:25]}} = {random_value(random, wires, 2)};")
    ports = "input [2:0] a, input [1:3] b, input c, output [26:0] y"
    return "\n".join([f"module m({ports});", *lines, "endmodule"])


def tables_in(path):
    """The inputs, and a row for each corner with a column for each output."""
    target = target_in(path, Selection(takes_all=True))
    return target.input_names, target.signs > 0


@pytest.mark.parametrize("seed", range(20))
def test_verilog_means_what_it_means_to_yosys(seed, cubecut):
    Path("m.v").write_text(random_module(Random(seed)))
    printed = yosys(
        "read_verilog m.v; eval -table a,b,c -show y; synth; write_verilog gates.v; "
        "write_blif -attr -cname gates.blif; abc -lut 3; opt_clean; write_verilog -noattr luts.v"
    )
    wanted = np.zeros((128, 27), bool)
    rows = re.findall(r"3'([01]+) +3'([01]+) +1'([01]) \| +27'([01]+)", printed)
    for a, b, c, y in rows:
        wanted[int(c + b[::-1] + a, 2)] = [bit == "1" for bit in y[::-1]]
    assert len(rows) == 128
    for path in ("m.v", "gates.v", "luts.v", "gates.blif"):
        names, found = tables_in(path)
        places = [sorted(names).index(name) for name in names]
        corners = (np.arange(128)[:, None] >> np.arange(7) & 1) @ (1 << np.array(places))
        assert np.array_equal(found, wanted[corners]), path


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_circuit_is_the_same_in_each_format_of_abc(seed, cubecut):
    random, n = Random(seed), 30
    lines = [f"INPUT(s{j})" for j in range(n)]
    lines += [f"OUTPUT(s{j})" for j in (3, *range(n + 280, n + 300))]
    for end in range(n, n + 300):
        kind = random.choice(["AND", "OR", "NAND", "NOR", "XOR", "XOR", "XNOR"])
        lines.append(
            f"s{end} = {kind}(s{end - random.randint(1, 6)}, s{random.randrange(end - 7)})"
        )
    Path("c.bench").write_text("\n".join([*lines, ""]))
    X = np.random.default_rng(seed).random((64, n)) < 0.5
    abc(
        "read c.bench; strash; dc2; write_aiger -s c.aig; write_blif c.blif; "
        "if -K 4; write_blif luts.blif; write_bench luts.bench"
    )
    answers = yosys(
        "read_blif -sop c.blif; techmap; "
        + "; ".join(
            "eval "
            + " ".join(f"-set s{j} {int(x)}" for j, x in enumerate(row))
            + "".join(f" -show s{j}" for j in (3, *range(n + 280, n + 300)))
            for row in X
        )
    )
    wanted = np.array(re.findall(r"Eval result: \S+ = 1'([01])", answers)).reshape(64, 21) == "1"
    for path in ("c.bench", "c.aig", "c.blif", "luts.blif", "luts.bench"):
        assert np.array_equal(target_in(path, Selection(takes_all=True)).at(X) > 0, wanted), path
