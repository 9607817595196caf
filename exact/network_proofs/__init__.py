"""Proofs that a layered network is right on every input, and its circuit."""
