"""Other libraries' files of weights, opened without running anything that they hold."""
