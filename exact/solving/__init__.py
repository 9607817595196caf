"""Minimal plane counts. Searches propose bounds, and a bound counts once the checker accepts it."""
