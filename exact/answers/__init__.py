"""The exact results in words, for commands, `print` and notebooks alike."""

from cubecut.exact.answers import atlases, claims, problems, recounts, searches, solutions

__all__ = ["atlases", "claims", "problems", "recounts", "searches", "solutions"]
