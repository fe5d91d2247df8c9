"""Spans and votes drawn over text, for the terminal and for HTML."""
