"""Many networks at once. docs/sweeps.md describes the grid, the rows and the files."""
