"""A given network, held against a target. Begin with `claims`.

`network`, `domain` and `target` read the statement. `evaluation` gives values at corners, and
`faces`, `multipliers` and `squares` give bounds over faces, all as enclosures of `arithmetic`.
`rulings` says when these settle a margin. `effort` decides only how fast that goes.
"""
