"""The exact results in words, for commands, `print` and notebooks alike."""
