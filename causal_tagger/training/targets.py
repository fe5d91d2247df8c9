"""What the network should say of each token: the probabilities of B and I for each label."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from causal_tagger.arrays import Doubles, Flags
from causal_tagger.records import Article, Span
from causal_tagger.spans.iob2 import B, I, O, iob2, token_range
from causal_tagger.text.tokens import Tokens

Targets = NDArray[np.float16]
"""[token, label, (B, I)]"""

NOT_ASKED = -1.0
_ONE_HOT = np.eye(3)[:, :O]


def build_targets(
    articles: Sequence[Article], tokens: Sequence[Tokens], breaks: Flags, labels: Sequence[str], kind: str
) -> Targets:
    """`kind` says what is learnt: the gold spans ("agreed"), each worker's ("votes"), or scored spans ("scores")."""
    each = [_article_targets(article, own, labels, kind) for article, own in zip(articles, tokens, strict=True)]
    targets = np.concatenate(each)
    # A span that crosses a sentence end starts again there.
    targets[breaks, :, B] += targets[breaks, :, I]
    targets[breaks, :, I] = 0
    return targets.astype(np.float16)


def _article_targets(article: Article, tokens: Tokens, labels: Sequence[str], kind: str) -> Doubles:
    targets = np.zeros((len(tokens.words), len(labels), 2))
    asked = {vote.label for vote in article.annotations or ()}
    for column, label in enumerate(labels):
        spans = [span for span in article.spans or () if span.label == label]
        if asked and label not in asked and not spans:
            targets[:, column, B] = NOT_ASKED  # nobody looked for it, which is no evidence that it is absent
        elif kind == "votes" and label in asked:
            targets[:, column] = np.mean([_ONE_HOT[iob2(tokens, own)] for own in _ballots(article, label)], axis=0)
        elif kind == "scores":
            targets[:, column] = _expected_tags(tokens, spans)
        elif spans:
            targets[:, column] = _ONE_HOT[iob2(tokens, spans)]
    return targets


def _ballots(article: Article, label: str) -> list[list[Span]]:
    by_worker: dict[str, list[Span]] = defaultdict(list)
    for vote in article.annotations or ():
        if vote.label == label:
            by_worker[vote.worker] += [Span(label, mark.start, mark.end) for mark in vote.spans]
    return list(by_worker.values())


def _expected_tags(tokens: Tokens, spans: list[Span]) -> Doubles:
    """The spans are alternatives, each with its probability."""
    tags = np.zeros((len(tokens.words), 2))
    for span in spans:
        first, end = token_range(tokens, span.start, span.end)
        if first < end:
            probability = 1.0 if span.score is None else span.score
            tags[first, B] += probability
            tags[first + 1 : end, I] += probability
    # Scores that add up to more than 1 are cut, so that the targets stay those of real IOB2 sequences.
    tags[:, B] = tags[:, B].clip(0, 1)
    tags[:, I] = tags[:, I].clip(0, 1 - tags[:, B])
    return tags
