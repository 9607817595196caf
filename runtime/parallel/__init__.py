"""Work on several processes or machines, in chunks that survive an interruption."""
