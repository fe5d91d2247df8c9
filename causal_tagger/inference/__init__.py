"""Checkpoints, decoding, the Tagger and long tagging jobs."""
