"""The inputs that count. A domain can split, list, sample, and bound a linear form.

The prover works on *faces*: -1 or +1 for each input that is fixed, and 0 for each that is free.
Corners are -1/+1 there, whatever the `coding` in which a network takes them.
"""

from cubecut.exact.domains.base import Cube, Domain, Variable, corner_numbers
from cubecut.exact.domains.conditions import Condition, Conditions
from cubecut.exact.domains.rows import Rows

__all__ = [
    "Condition",
    "Conditions",
    "Cube",
    "Domain",
    "Rows",
    "Variable",
    "corner_numbers",
]
