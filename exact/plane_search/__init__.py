"""Local search for planes and networks. It proposes; every result is recounted exactly."""
