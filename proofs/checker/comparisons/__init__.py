"""Comparisons of quantities, for given functions or for every function of a class."""
