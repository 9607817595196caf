"""What all CNFs share, and their refutation. The numbering of clauses is part of the format."""
