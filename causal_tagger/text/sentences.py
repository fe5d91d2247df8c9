"""Sentence boundaries."""

import re

# A longer "quotation" is more likely an opener that was never closed.
MAX_QUOTATION = 200

_LANDMARK = re.compile(
    # Skipped whole, so that a full stop inside ends nothing.
    rf"(?P<enclosed>「[^「」\n]{{0,{MAX_QUOTATION}}}」|『[^『』\n]{{0,{MAX_QUOTATION}}}』"
    rf"|[(（][^()（）\n]{{0,{MAX_QUOTATION}}}[)）])"
    # A dot or ! ends a sentence only after Japanese text: not in 3.5, U.S. or Yahoo!
    r"|(?:[。｡\n]|(?<=[ぁ-ヿ一-鿿」』)）])[.．!！?？](?![とのをはがもで.]))[。｡\s]*"
)


def sentence_ends(text: str) -> list[int]:
    """The offset after each sentence. Together the sentences cover the text."""
    ends = [match.end() for match in _LANDMARK.finditer(text) if not match.lastgroup]
    return ends if not text or ends[-1:] == [len(text)] else [*ends, len(text)]
