"""Covers the demands of some conditions with planes from the checker's complete list."""
