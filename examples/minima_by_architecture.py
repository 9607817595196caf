"""The table of minima by architecture in docs/results.md. Every bound in it is checked.

Usage: python examples/minima_by_architecture.py [SECONDS_FOR_EACH]
"""

import sys

from cubecut import exact

TARGETS = {f"{n}-bit parity": f"parity:{n}" for n in range(2, 10)} | {
    "half adder": ["a ^ b", "a & b"],
    "full adder": ["xor:3", "majority:3"],
    "2-bit adder": ["x1 ^ x3", "x2 ^ x4 ^ (x1 & x3)", "x2 & x4 | x1 & x3 & (x2 | x4)"],
    "2-bit multiplier": [
        "x1 & x3",
        "(x1 & x4) ^ (x2 & x3)",
        "x2 & x4 & ~(x1 & x3)",
        "x1 & x2 & x3 & x4",
    ],
    "P12, P23": ["P12", "P23"],
    "P12, P123": ["P12", "P123"],
    "P12, P23, P123": ["P12", "P23", "P123"],
    "P12, P13, P23": ["P12", "P13", "P23"],
}

seconds = float(sys.argv[1]) if sys.argv[1:] else 60
for name, target in TARGETS.items():
    widths = [
        exact.solve(target, activation=activation, shortcuts=shortcuts, time_limit=seconds).width
        for activation in ("step", "relu", "sigmoid")
        for shortcuts in (False, True)
    ]
    print("|", " | ".join([name, *map(str, widths)]), "|", flush=True)
