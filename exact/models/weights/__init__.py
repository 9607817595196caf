"""Weights without a forward pass. What they cannot say is asked for, or refused."""
