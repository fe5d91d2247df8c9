"""How well the scores of predicted spans foretell which of them are exactly right."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from causal_tagger.arrays import Doubles
from causal_tagger.evaluation.scores import measures, place, places
from causal_tagger.records import Span

BINS = 10


class Outcomes(NamedTuple):
    """An entry for each predicted span."""

    scores: Doubles
    correct: Doubles

    def bins(self) -> tuple[Doubles, Doubles, Doubles]:
        """The mean score, the precision and the size of each bin of equal width that holds a span."""
        which = np.minimum((self.scores * BINS).astype(int), BINS - 1)
        sizes, scores, correct = (np.bincount(which, weights) for weights in (None, self.scores, self.correct))
        used = sizes > 0
        return scores[used] / sizes[used], correct[used] / sizes[used], sizes[used].astype(float)

    def expected_calibration_error(self) -> float:
        """The mean gap between score and precision, each bin weighted by its size."""
        scores, precisions, sizes = self.bins()
        return float(np.average(np.abs(scores - precisions), weights=sizes))

    def curve(self, gold: int) -> Doubles:
        """A row of MEASURES for each distinct score taken as the lowest to keep, from the highest down."""
        order = np.argsort(-self.scores)
        counts = np.column_stack([self.correct[order].cumsum(), np.arange(len(order)) + 1, np.full(len(order), gold)])
        return measures(counts[np.diff(self.scores[order], append=-1) != 0])


def outcomes(
    gold: Iterable[Sequence[Span]], predicted: Iterable[Sequence[Span]], label: str | None = None
) -> Outcomes | None:
    """For one label, or for all. None unless there are spans and each has a score from 0 to 1."""
    rows = []
    for truth, spans in zip(map(places, gold), predicted, strict=True):
        for span in spans:
            if span.score is None or not 0 <= span.score <= 1:
                return None
            if label in (None, span.label):
                rows.append((span.score, place(span) in truth))
    return Outcomes(*np.array(rows, dtype=float).T) if rows else None
