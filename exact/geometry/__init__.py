"""The exact types: corners, functions, planes and networks, and what can be counted on them."""
