"""Netlists as targets, and networks of steps as BLIF."""

from pathlib import Path

import pytest

from cubecut import exact, formats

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
