"""Two networks against each other: where their answers differ, and which units correspond."""
