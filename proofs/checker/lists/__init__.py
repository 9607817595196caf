"""Evidence from a complete list of the planes that count. Begin with `evidence`."""
