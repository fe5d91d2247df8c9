"""The paper's agreed corpus: the characters that at least n workers marked."""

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


def agreed_spans(article: Article, min_workers: int | None = None) -> list[Span]:
    """Each span's score is its mean share of the votes. By default n is 2, or 1 where only one worker was asked."""
    spans = []
    for label in ordered_labels({annotation.label for annotation in article.annotations or () if annotation.spans}):
        counts, asked = vote_counts(article, label)
        for start, end in runs(counts >= (min_workers or min(DEFAULT_MIN_WORKERS, asked))):
            share = round(float(counts[start:end].mean()) / asked, 4)
            spans.append(Span(label, start, end, article.text[start:end], share))
    return sorted(spans, key=lambda span: (span.start, -span.end))
