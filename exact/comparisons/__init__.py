"""Deciding comparisons of quantities, for given functions or over a class."""
