"""What several layers need and is no mathematics: errors, files and deadlines."""

from cubecut.runtime.errors import BadInput, CubecutError, GaveUp

__all__ = ["BadInput", "CubecutError", "GaveUp"]
