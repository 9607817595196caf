"""Builds layers from the operations of a forward pass, whichever library recorded them.

No number is rounded on the way. `signals` are affine maps of earlier layers, and a `graph` turns
them into `drafts` of layers. `tensors` gives them shapes, `blocks` makes norms and attention, and
`convolutions` unrolls windows. A library's table of `operations` says what is read, and `passes`
goes from a forward pass, by way of its `endings`, to a reading.
"""
