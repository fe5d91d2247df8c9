"""Character-level F between workers' marks: the paper's measure of agreement."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from causal_tagger.crowd.agreement import vote_counts
from causal_tagger.records import Article, Mark, Span


def character_f(marks_a: Iterable[Mark | Span], marks_b: Iterable[Mark | Span]) -> float:
    """2|A ∩ B| / (|A| + |B|) over the marked characters. Two people who both mark nothing agree fully."""
    a, b = ({offset for mark in marks for offset in range(mark.start, mark.end)} for marks in (marks_a, marks_b))
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


def pair_totals(counts: NDArray[np.int64], asked: int) -> tuple[int, int]:
    """The numerator and denominator of F, summed over all pairs of the workers who cast these votes."""
    return int(counts @ (counts - 1)), int(counts.sum()) * (asked - 1)


def pairwise_agreement(articles: Iterable[Article], label: str) -> float | None:
    """Character F, micro-averaged over every pair of workers in every article. None if no pair marked anything."""
    totals = [pair_totals(*vote_counts(article, label)) for article in articles]
    marked = sum(marked for _, marked in totals)
    return sum(shared for shared, _ in totals) / marked if marked else None
