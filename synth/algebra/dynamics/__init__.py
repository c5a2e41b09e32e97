"""What the network of a solved model does: on a string, and on strings of any length."""
