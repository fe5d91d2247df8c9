"""What the network should say of each token: the probabilities of B and I for each label."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from causal_tagger.records import Article
from causal_tagger.spans.iob2 import token_range
from causal_tagger.text.tokens import Tokens

Targets = NDArray[np.float16]
"""[token, label, 2]"""

NOT_ASKED = -1.0


def _weighted_spans(article: Article, kind: str) -> list[tuple[str, int, int, float]]:
    if kind == "votes" and article.annotations:
        workers = defaultdict(set)
        for annotation in article.annotations:
            workers[annotation.label].add(annotation.worker)
        marks = {(a.label, a.worker, mark.start, mark.end) for a in article.annotations for mark in a.spans}
        return [(label, start, end, 1 / len(workers[label])) for label, _, start, end in sorted(marks)]
    return [
        (span.label, span.start, span.end, span.score if kind == "scores" and span.score is not None else 1.0)
        for span in article.spans or ()
    ]


def build_targets(
    articles: Sequence[Article], tokens: Sequence[Tokens], breaks: NDArray[np.bool_], labels: Sequence[str], kind: str
) -> Targets:
    """`kind` says what a span weighs: 1 ("agreed"), its share of the workers ("votes"), or its score ("scores")."""
    columns = {label: column for column, label in enumerate(labels)}
    begins, ends = np.zeros((2, len(breaks) + 1, len(labels)))
    asked = np.ones((len(breaks), len(labels)), dtype=bool)
    at = 0
    for article, own in zip(articles, tokens, strict=True):
        for label, start, stop, weight in _weighted_spans(article, kind):
            first, end = token_range(own, start, stop)
            if first < end and label in columns:
                begins[at + first, columns[label]] += weight
                ends[at + end, columns[label]] += weight
        if article.annotations:
            # Nobody looked for the other labels here, which is no evidence that they are absent.
            seen = {a.label for a in article.annotations} | {span.label for span in article.spans or ()}
            asked[at : at + len(own.words)] = [label in seen for label in labels]
        at += len(own.words)
    covering = (begins - ends).cumsum(axis=0)[:-1]
    # Spans that share a token or cross a sentence end are cut, so that the targets are those of real IOB2 sequences.
    covered = covering.clip(0, 1)
    continued = (covering - begins[:-1]).clip(0, np.maximum(0, covered - begins[:-1])) * ~breaks[:, None]
    return np.stack([np.where(asked, covered - continued, NOT_ASKED), continued], axis=-1).astype(np.float16)
