"""How a trained network relates to the exact answers."""
