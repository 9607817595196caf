"""The fewest hidden units of an architecture. Begin with `claims`."""
