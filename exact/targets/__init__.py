"""What each output of a network should be, on a domain."""
