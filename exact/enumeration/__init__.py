"""Complete lists: of threshold functions, and of a function's minimal solutions."""
