"""Layered networks: their values at corners, and bounds over faces of the cube.

Read `network`, `domain` and `target` for the statement, and `evaluation` for values. `faces`,
`multipliers` and `squares` give bounds, and `judge` says how these settle a claim. All compute with
the enclosures of `arithmetic`.
"""
