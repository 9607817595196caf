"""Weights without a forward pass. What they cannot say is assumed aloud, or refused."""
