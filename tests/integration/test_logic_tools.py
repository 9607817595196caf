"""ABC confirms what cubecut exports, and cubecut reads what ABC writes."""

import subprocess
from pathlib import Path

import pytest

from cubecut import formats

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
