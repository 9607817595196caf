"""Planes that cut edges, and networks of steps with one output. Begin with `claims`.

Each kind of evidence has a function that returns if it is convinced, and otherwise raises.
"""
