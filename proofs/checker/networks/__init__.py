"""Layered networks: their values at corners, and bounds over faces of the cube.

Read `network` and `target` for the statement, `evaluation` for values, `faces` and `squares` for
bounds, and `judge` for how these settle a claim. All compute with the enclosures of `arithmetic`.
"""
