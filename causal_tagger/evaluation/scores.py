"""Precision, recall and F1, from counts that can be summed over articles."""

from collections.abc import Iterable, Sequence

from causal_tagger.records import Span


def places(spans: Iterable[Span]) -> set[tuple[str, int, int]]:
    return {(span.label, span.start, span.end) for span in spans}


def exact_f1(gold: Sequence[Sequence[Span]], predicted: Sequence[Sequence[Span]]) -> float:
    """Pooled over the labels, from one entry for each article."""
    pairs = [(places(truth), places(guess)) for truth, guess in zip(gold, predicted, strict=True)]
    return 2 * sum(len(truth & guess) for truth, guess in pairs) / max(1, sum(len(t) + len(g) for t, g in pairs))
