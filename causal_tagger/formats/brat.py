"""Reading brat standoff."""

from causal_tagger.formats.brat_writer import write_published

__all__ = ["write_published"]
