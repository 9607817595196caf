"""Builds layers from the operations of a forward pass, whichever library recorded them.

No number is rounded on the way. `signals` are affine maps of earlier layers, and a `graph` turns
them into `drafts` of layers. `tensors` gives them shapes, and `blocks` makes norms and attention.
"""
