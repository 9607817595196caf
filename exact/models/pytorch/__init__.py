"""PyTorch modules: the table of what is read, and the walk over an exported program."""
