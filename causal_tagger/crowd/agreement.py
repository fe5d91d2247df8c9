"""The paper's agreed corpus: the characters that at least n workers marked."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from causal_tagger.records import Article, Span, ordered_labels

DEFAULT_MIN_WORKERS = 2


def marked_characters(article: Article, label: str) -> dict[str, NDArray[np.bool_]]:
    """For each worker who was asked about `label`, the characters that they marked."""
    marked: dict[str, NDArray[np.bool_]] = {}
    for annotation in article.annotations or ():
        if annotation.label == label:
            characters = marked.setdefault(annotation.worker, np.zeros(len(article.text), dtype=bool))
            for mark in annotation.spans:
                characters[mark.start : mark.end] = True
    return marked


def vote_counts(article: Article, label: str) -> tuple[NDArray[np.int64], int]:
    """How many workers marked each character with `label`, and how many were asked."""
    marked = marked_characters(article, label)
    counts = np.zeros(len(article.text), dtype=np.int64)
    for characters in marked.values():
        counts += characters
    return counts, len(marked)


def runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and end of each stretch of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _seams(article: Article, label: str, counts: NDArray[np.int64]) -> list[int]:
    """Where most of those who marked the text ended one span and began the next, as between 東京 and 大阪."""
    abutting: set[tuple[str, int]] = set()
    for vote in article.annotations or ():
        if vote.label == label:
            abutting |= {(vote.worker, at) for at in {m.start for m in vote.spans} & {m.end for m in vote.spans}}
    workers = Counter(at for _, at in abutting)
    return sorted(at for at, count in workers.items() if 2 * count > min(counts[at - 1], counts[at]))


def _cut(stretches: list[tuple[int, int]], seams: list[int]) -> Iterator[tuple[int, int]]:
    for start, end in stretches:
        yield from pairwise([start, *seams[bisect_right(seams, start) : bisect_left(seams, end)], end])


def agreed_spans(article: Article, min_workers: int | None = None) -> list[Span]:
    """Each span's score is its mean share of the votes. By default n is 2, or 1 where only one worker was asked."""
    spans = []
    for label in ordered_labels({annotation.label for annotation in article.annotations or () if annotation.spans}):
        counts, asked = vote_counts(article, label)
        stretches = runs(counts >= (min_workers or min(DEFAULT_MIN_WORKERS, asked)))
        for start, end in _cut(stretches, _seams(article, label, counts)):
            share = round(float(counts[start:end].mean()) / asked, 4)
            spans.append(Span(label, start, end, article.text[start:end], share))
    return sorted(spans, key=lambda span: (span.start, -span.end))
