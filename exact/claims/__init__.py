"""Geometric claims in one line of text: reading them, and deciding them."""
