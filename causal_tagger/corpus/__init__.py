"""What counts as gold, when two articles are the same, splits, and what a model has seen."""
