"""A network held against a target. `inspect_request` in `sections` is the one way to get that."""
