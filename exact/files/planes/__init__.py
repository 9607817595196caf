"""Files of planes: rows of numbers, equations, nested lists, or our JSON."""

from cubecut.exact.files.planes.arrangements import PlaneSet, read_planes

__all__ = ["PlaneSet", "read_planes"]
