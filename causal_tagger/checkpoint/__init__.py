"""The saved format of a model: reading, writing and migrations."""
