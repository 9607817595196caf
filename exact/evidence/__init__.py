"""Bounds with evidence: their quantities, writing certificates, and known constructions."""
