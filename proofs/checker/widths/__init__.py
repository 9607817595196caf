"""The fewest hidden units of an architecture."""
