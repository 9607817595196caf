"""The released classes, as thin views of the one network, target, run and inspection.

The public functions make them, and turn them back. Nothing behind those asks for one.
"""
