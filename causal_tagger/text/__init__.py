"""From an abstract to tokens that remember where they stood, and from spans to IOB2."""
