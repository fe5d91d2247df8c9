"""Character spans to tokens and their IOB2 tags. inference/decoding.py goes the other way."""

from bisect import bisect
from collections.abc import Iterable

import numpy as np

from causal_tagger.arrays import Indices
from causal_tagger.records import Span
from causal_tagger.text.tokens import Tokens

B, I, O = range(3)  # noqa: E741


def token_range(tokens: Tokens, start: int, end: int) -> tuple[int, int]:
    """The tokens that these characters touch. The range is empty inside a removed parenthesis."""
    return int(tokens.ends.searchsorted(start, "right")), int(tokens.starts.searchsorted(end))


def character_span(tokens: Tokens, text: str, label: str, first: int, end: int, score: float | None = None) -> Span:
    start, stop = int(tokens.starts[first]), int(tokens.ends[end - 1])
    return Span(label, start, stop, text[start:stop], score)


def misfits(tokens: Tokens, spans: Iterable[Span]) -> list[Span]:
    """Spans that no tagger on these tokens can give exactly: off token boundaries, or across a sentence end."""

    def fits(span: Span) -> bool:
        first, end = token_range(tokens, span.start, span.end)
        aligned = first < end and (tokens.starts[first], tokens.ends[end - 1]) == (span.start, span.end)
        return aligned and bisect(tokens.sentence_starts, first) == bisect(tokens.sentence_starts, end - 1)

    return [span for span in spans if not fits(span)]


def iob2(tokens: Tokens, spans: Iterable[Span]) -> Indices:
    """B, I or O for each token, from the spans of one label."""
    tags = np.full(len(tokens.words), O)
    for first, end in sorted(token_range(tokens, span.start, span.end) for span in spans):
        if first < end:
            tags[first], tags[first + 1 : end] = B, I
    return tags


def to_iob2(tokens: Tokens, spans: Iterable[Span], label: str) -> list[str]:
    """Spelt as seqeval and CoNLL files have them."""
    names = {B: f"B-{label}", I: f"I-{label}", O: "O"}
    return [names[tag] for tag in iob2(tokens, (span for span in spans if span.label == label)).tolist()]
