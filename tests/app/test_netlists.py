"""Netlists as targets, and networks of steps as BLIF."""

from pathlib import Path

import numpy as np
import pytest
from support import FAULTS

from cubecut import exact, formats
from cubecut.exact.files.any_target import target_in
from cubecut.exact.files.lines import Selection
from cubecut.runtime import BadInput

MUX = 0xD8  # b if a, and otherwise c
NETLISTS = {
    "m.blif": ".model m\n.inputs a b c\n.outputs y\n.names a b c y\n11- 1\n0-1 1\n.end\n",
    "off.blif": ".inputs a b \\\n c\n.outputs y\n.names a b c y # its zeros\n10- 0\n0-0 0\n",
    "m.bench": "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\ny = OR(p, q)\np = AND(a, b)\n"
    "n = NOT(c)\nq = NOR(a, n)\n",
    "m.cnf": "c a multiplexer\np cnf 3 2\n-1 2 0\n1\n3 0\n",
    "m.aag": "aag 6 3 0 1 3\n2\n4\n6\n13\n8 2 4\n10 3 6\n12 9 11\n",
    "m.v": "module m(a, b, c, y); input a, b, c; output y; assign y = a & b | ~a & c; endmodule",
    "gates.v": "module m(input a, input b, input c, output y); wire p, q, n; not (n, a);\n"
    "and g1(p, a, b); and g2(q, n, c); or (y, p, q); endmodule",
}
WITH_LATCHES = {
    "l.blif": ".model m\n.inputs a\n.outputs y\n.latch a y 0\n.end\n",
    "l.bench": "INPUT(a)\nOUTPUT(y)\ny = DFF(a)\n",
    "l.aag": "aag 2 1 1 1 0\n2\n4 2\n4\n",
}


@pytest.mark.parametrize("name", NETLISTS)
def test_every_format_gives_the_same_function(name, cubecut):
    Path(name).write_text(NETLISTS[name])
    assert formats.read_function(name).table == MUX


@pytest.mark.parametrize("name", WITH_LATCHES)
def test_latches_are_refused(name, cubecut):
    Path(name).write_text(WITH_LATCHES[name])
    outcome = cubecut("solve", name)
    assert outcome.status == 2 and "latch" in outcome.err


@pytest.mark.parametrize("target", ["0x016b", "parity:5", "[7: 5, 3, 2, 1]"])
def test_an_exported_network_reads_back(target, cubecut):
    cubecut("solve", target, "--out", "c.json")
    (path,) = cubecut("export", "c.json", "--to", "blif", "--json").json["paths"]
    assert formats.read_function(path) == exact.boolean_function(target)


@pytest.mark.parametrize(
    ("name", "output", "table"),
    [
        ("at_least.cnf", None, 0xE8),
        ("wide_wire.v", None, 0xCC),
        ("timing.blif", None, 0x8),
        ("through.aig", "a", 0xA),
        ("through.aig", "y", 0x8),
    ],
)
def test_files_that_other_tools_write(name, output, table):
    assert formats.read_function(FAULTS / name, output=output).table == table


def test_an_adder_as_yosys_writes_it():
    for place in range(5):
        table = sum((i % 16 + i // 16 >> place & 1) << i for i in range(256))
        assert formats.read_function(FAULTS / "yosys.v", output=f"s[{place}]").table == table


@pytest.mark.parametrize("name", NETLISTS)
def test_without_a_suffix_the_content_decides(name, cubecut):
    Path("circuit.txt").write_text(NETLISTS[name])
    assert formats.read_function("circuit.txt").table == MUX


def test_a_format_that_is_not_read_is_named(cubecut):
    Path("gate.txt").write_text((FAULTS / "gate.vhd").read_text())
    for path in (FAULTS / "gate.vhd", "gate.txt"):
        assert "VHDL is not read" in cubecut("solve", path).err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("assign y = a & 1'bx;", "depends on an x or z"),
        ("wire [1:0] w; assign w[0] = a; assign y = ^w;", r"'w\[1\]' is neither"),
        ("assign y = a[1];", r"not declared with the bits \[1\]"),
        ("wire [1:0] a; assign y = a;", "declared in two ways"),
        ("wire signed [1:0] w; assign y = a;", "unsigned"),
        ("assign y = a & (0 - 1 < 0);", "signed"),
        ("AND g(y, a, a);", "is a module"),
        ("and g(y, a, {a, a});", "one bit wide"),
    ],
)
def test_verilog_that_is_refused(body, message, cubecut):
    Path("m.v").write_text(f"module m(a, y); input a; output y; {body} endmodule")
    with pytest.raises(BadInput, match=message):
        formats.read_function("m.v")


def test_helper_variables_are_projected_out(cubecut):
    random = np.random.default_rng(0)
    every = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(bool)
    for _ in range(150):
        shape = random.integers(1, 30), random.integers(2, 5)
        clauses = random.integers(1, 10, shape) * random.choice([-1, 1], shape)
        shown = np.sort(random.choice(9, random.integers(1, 6), replace=False))
        lines = [" ".join(map(str, [*clause, 0])) for clause in clauses]
        comments = [f"c {random.choice(['ind', 'p show'])} {j + 1} 0" for j in shown]
        Path("f.cnf").write_text("\n".join([f"p cnf 9 {len(lines)}", *comments, *lines]))
        holds = (every[:, abs(clauses) - 1] == (clauses > 0)).any(axis=2).all(axis=1)
        corners = set((every[holds][:, shown] @ (1 << np.arange(len(shown)))).tolist())
        assert formats.read_function("f.cnf").table == sum(1 << corner for corner in corners)


def holds_for_gates(n, gates, outputs, X):
    """Write the gates as BENCH, and hold the target against a plain simulation."""
    operations = {"AND": np.logical_and, "OR": np.logical_or, "XOR": np.logical_xor}
    values, lines = list(X.T), [f"INPUT(s{j})" for j in range(n)]
    for kind, operands in gates:
        lines.append(f"s{len(values)} = {kind}({', '.join(f's{j}' for j in operands)})")
        value = operations[kind.lstrip("N")].reduce([values[j] for j in operands])
        values.append(value ^ kind.startswith("N"))
    Path("c.bench").write_text("\n".join([*lines, *(f"OUTPUT(s{j})" for j in outputs)]))
    target = target_in("c.bench", Selection(takes_all=True))
    assert np.array_equal(target.at(X) > 0, np.array([values[j] for j in outputs]).T)
    return target


@pytest.mark.parametrize(
    ("n", "count", "window"), [(20, 12000, 12000), (40, 200, 60), (40, 300, 3), (60, 6000, 6000)]
)
def test_random_circuits_against_simulation(n, count, window, cubecut):
    random = np.random.default_rng(count)
    for _ in range(10 if count < 1000 else 1):
        gates = []
        for end in range(n, n + count):
            recent = random.integers(max(end - window, 0), end, random.integers(1, 3))
            kind = ("AND", "OR", "NAND", "NOR", "XOR")[random.integers(5)]
            gates.append((kind, [*recent, random.integers(end if window > 3 else n)]))
        outputs = range(n + count - (count // 20 if n > 20 else 4), n + count)
        holds_for_gates(n, gates, outputs, random.random((64, n)) < 0.5)


@pytest.mark.parametrize("kinds", [["OR"], ["XOR"], ["AND", "OR"], ["NAND"]])
def test_a_chain_of_6000_gates(kinds, cubecut):
    n, random = 300, np.random.default_rng(0)
    gates = [(kinds[i % len(kinds)], [n - 1 + i, i % (n - 7)]) for i in range(6001)]
    X = random.random((64, n)) < np.linspace(0, 1, 64)[:, None]
    holds_for_gates(n, gates, [n + 6000], X)


def test_a_wide_or_is_proved(cubecut):
    claim = f"computes({FAULTS / 'wide.json'}, {FAULTS / 'wide.blif'})"
    assert cubecut("verify", claim).status == 0


def test_a_chain_of_xors_that_are_spelt_with_nands(cubecut):
    n, gates = 1500, []
    for j in range(1, n):
        last, both = n + len(gates) - 1 if gates else 0, n + len(gates)
        gates += [("NAND", pair) for pair in ([last, j], [last, both], [j, both])]
        gates.append(("NAND", [both + 1, both + 2]))
    X = np.random.default_rng(0).random((16, n)) < 0.5
    assert len(holds_for_gates(n, gates, [n + len(gates) - 1], X).rule.circuit.levels) < 7
