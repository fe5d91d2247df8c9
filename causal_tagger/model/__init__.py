"""Word vectors, token features and the torch modules."""
