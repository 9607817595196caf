"""The general engine: planes that meet any conditions, or a proof that there are none."""
