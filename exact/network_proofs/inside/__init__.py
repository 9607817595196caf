"""Claims about the inside of a network. Each is a network and a target for the one prover."""
