"""Precision, recall and F1, from counts that can be summed over articles."""

from collections.abc import Sequence

import numpy as np
from seqeval.scheme import IOB2, Entities

from causal_tagger.arrays import Doubles
from causal_tagger.records import Span
from causal_tagger.spans.iob2 import to_iob2
from causal_tagger.spans.matching import places
from causal_tagger.text.tokens import Tokens

METRICS = ("exact", "token", "character")
MEASURES = ("precision", "recall", "f1")
COUNTS = ("correct", "predicted", "gold")

Counts = tuple[int, int, int]


def article_counts(gold: Sequence[Span], predicted: Sequence[Span], tokens: Tokens, labels: Sequence[str]) -> Doubles:
    """Shaped (labels and then their sum, METRICS, COUNTS)."""
    counts = np.zeros((len(labels) + 1, len(METRICS), len(COUNTS)))
    for label in {span.label for span in (*gold, *predicted)}:
        truth, guess = ([span for span in spans if span.label == label] for spans in (gold, predicted))
        counts[labels.index(label)] = (
            _set_counts(places(truth), places(guess)),
            _token_counts(to_iob2(tokens, truth, label), to_iob2(tokens, guess, label)),
            _character_counts(truth, guess),
        )
    counts[-1] = counts.sum(axis=0)
    return counts


def _set_counts(gold: set, predicted: set) -> Counts:
    return len(gold & predicted), len(predicted), len(gold)


def _token_counts(gold: list[str], predicted: list[str]) -> Counts:
    """What seqeval counts with mode="strict", scheme=IOB2."""
    # Most tokens are O on both sides. Every span opens with B, so leaving those out joins none and saves the time.
    tagged = [pair for pair in zip(gold, predicted, strict=True) if pair != ("O", "O")]
    truth, guess = Entities([[tag for tag, _ in tagged], [tag for _, tag in tagged]], IOB2).entities
    return _set_counts({(e.start, e.end) for e in truth}, {(e.start, e.end) for e in guess})


def _character_counts(gold: list[Span], predicted: list[Span]) -> Counts:
    truth, guess = _characters(gold), _characters(predicted)
    return truth + guess - _characters(gold + predicted), guess, truth


def _characters(spans: list[Span]) -> int:
    """How many characters lie in at least one span."""
    total = reached = 0
    for start, end in sorted((span.start, span.end) for span in spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total
