"""A network held against a target. `inspect_subject` in `sections` is the one way to get that."""
