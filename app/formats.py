"""Users' files: functions, data, planes and trained networks. docs/inputs.md describes them."""

from cubecut.exact.claims.files import read_claims
from cubecut.exact.files.any_target import read_function, read_outputs, read_source, read_target
from cubecut.exact.files.planes import read_planes
from cubecut.exact.models.files.networks import read_checkpoints, read_network

__all__ = [
    "read_checkpoints",
    "read_claims",
    "read_function",
    "read_network",
    "read_outputs",
    "read_planes",
    "read_source",
    "read_target",
]
