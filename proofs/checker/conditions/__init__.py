"""Any conditions on unknown planes, and the named problems made of them. Begin with `claims`."""
