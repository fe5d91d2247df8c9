"""Predicted spans against gold ones. A span is right when its label and both edges are."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from causal_tagger.arrays import Doubles
from causal_tagger.records import Span

BINS = 10


def place(span: Span) -> tuple[str, int, int]:
    return span.label, span.start, span.end


def places(spans: Iterable[Span]) -> set[tuple[str, int, int]]:
    return set(map(place, spans))


def measures(counts: Doubles) -> Doubles:
    """(correct, predicted, gold) to (precision, recall, F1) along the last axis. 0 of 0 is 0, as in seqeval."""
    correct, predicted, gold = np.moveaxis(counts, -1, 0)
    totals = np.stack([predicted, gold, (predicted + gold) / 2], axis=-1)
    return np.divide(correct[..., None], totals, out=np.zeros(totals.shape), where=totals > 0)


class Outcomes(NamedTuple):
    """Each predicted span's score, whether it is right, and its weight; and the gold spans' total weight."""

    scores: Doubles
    correct: Doubles
    weights: Doubles
    gold: float

    @classmethod
    def of(
        cls, gold: Iterable[Sequence[Span]], predicted: Iterable[Sequence[Span]], weights: Iterable[float] = repeat(1)
    ) -> "Outcomes":
        """From an entry for each article."""
        rows, total = [], 0.0
        for truth, spans, weight in zip(map(places, gold), predicted, weights, strict=False):
            total += weight * len(truth)
            rows += [(span.score or 0, place(span) in truth, weight) for span in spans]
        scores, correct, weighted = np.array(rows, dtype=float).reshape(-1, 3).T
        return cls(scores, correct, weighted, total)

    def curve(self) -> Doubles:
        """Precision, recall and F1 with each distinct score as the lowest to keep, from the highest down."""
        order = np.argsort(-self.scores)
        kept = self.weights[order]
        counts = np.column_stack([(self.correct[order] * kept).cumsum(), kept.cumsum(), np.full(len(kept), self.gold)])
        return measures(counts[np.diff(self.scores[order], append=-1) != 0])

    def best_f1(self) -> float:
        return float(self.curve()[:, 2].max(initial=0))

    def recall_at(self, precision: float) -> float:
        """The most that any threshold finds while keeping this precision."""
        precisions, recalls, _ = self.curve().T
        return float(recalls[precisions >= precision].max(initial=0))

    def bins(self) -> tuple[Doubles, Doubles, Doubles]:
        """The mean score, the precision and the size of each bin of equal width that holds a span."""
        which = np.minimum((self.scores * BINS).astype(int), BINS - 1)
        sizes, scores, correct = (np.bincount(which, self.weights * of) for of in (1, self.scores, self.correct))
        used = sizes > 0
        return scores[used] / sizes[used], correct[used] / sizes[used], sizes[used].astype(float)

    def expected_calibration_error(self) -> float:
        """The mean gap between score and precision, each bin weighted by its size."""
        scores, precisions, sizes = self.bins()
        return float(np.average(np.abs(scores - precisions), weights=sizes))


def outcomes(
    gold: Sequence[Sequence[Span]], predicted: Sequence[Sequence[Span]], label: str | None = None
) -> Outcomes | None:
    """For one label, or for all. None unless there are spans and each has a score from 0 to 1."""
    if not all(span.score is not None and 0 <= span.score <= 1 for spans in predicted for span in spans):
        return None
    truth, guess = ([[s for s in spans if label in (None, s.label)] for spans in side] for side in (gold, predicted))
    found = Outcomes.of(truth, guess)
    return found if len(found.scores) else None
