"""From tagged articles to a causal graph that can be asked and exported."""
