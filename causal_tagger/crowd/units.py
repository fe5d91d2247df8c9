"""A span corpus as one row of units, and each worker's marks as IOB2 tags on them.

A unit is a token. A token is cut where more marks end than run on, though never within a word of Latin letters or
digits; any other mark that ends inside a token takes it whole. Tag 0 is O; label k has B at 2k + 1 and I at 2k + 2.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causal_tagger.arrays import Indices
from causal_tagger.crowd.votes import Votes
from causal_tagger.records import Article, Mark
from causal_tagger.text.tokens import AS_WRITTEN, Tokens, tokenize

_JAPANESE = re.compile("[ぁ-ヿ一-鿿ｦ-ﾟ]")
_WITHIN_WORD = re.compile("(?<=[A-Za-z0-9])[-./]?[A-Za-z0-9]|(?<=[A-Za-z0-9][-./])[A-Za-z0-9]")
_SPACED_TOKEN = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class Units:
    """Offsets run on through the corpus: article a begins at `origins[a]`."""

    origins: Indices
    starts: Indices
    ends: Indices
    article: Indices
    word: Indices
    kind: Indices
    """A Japanese word's part of speech, or another's shape (Xx, X, 0-0)."""
    opens_sentence: NDArray[np.bool_]

    def where(self, chosen: NDArray[np.bool_]) -> "Units":
        columns = self.starts[chosen], self.ends[chosen], self.article[chosen], self.word[chosen], self.kind[chosen]
        return Units(self.origins, *columns, self.opens_sentence[chosen])


def cut_units(articles: Sequence[Article]) -> Units:
    origins = np.cumsum([0, *(len(article.text) for article in articles)])
    shape = cache(_shape)
    spans, words, openers = [], [], []
    kinds: list[int | str] = []
    for origin, article in zip(origins, articles, strict=False):
        tokens = _tokens(article.text)
        spans.append(np.stack([tokens.starts, tokens.ends]) + origin)
        words += tokens.surfaces
        kinds += tokens.pos or map(shape, tokens.surfaces)
        openers += (tokens.starts[tokens.sentence_starts] + origin).tolist()
    token_starts, token_ends = np.concatenate(spans, axis=1)
    marks = np.array(
        [
            (origin + mark.start, origin + mark.end)
            for origin, article in zip(origins.tolist(), articles, strict=False)
            for annotation in article.annotations or ()
            for mark in annotation.spans
        ],
        dtype=np.int64,
    ).reshape(-1, 2)
    size = origins[-1] + 1
    is_edge = np.bincount(marks.ravel(), minlength=size) > _depth(marks[:, 0] + 1, marks[:, 1], size)
    text = "".join(article.text for article in articles)
    is_edge[[at for at in np.flatnonzero(is_edge).tolist() if _WITHIN_WORD.match(text, at)]] = False
    is_edge[token_starts] = is_edge[token_ends] = True
    edges = np.flatnonzero(is_edge)
    in_token = _depth(token_starts, token_ends, size)[edges[:-1]] > 0
    starts, ends = edges[:-1][in_token], edges[1:][in_token]
    token = np.searchsorted(token_starts, starts, side="right") - 1
    word, kind = (pd.factorize(np.array(column, dtype=object))[0][token] for column in (words, kinds))
    article_of = np.searchsorted(origins, starts, side="right") - 1
    return Units(origins, starts, ends, article_of, word, kind, np.isin(starts, openers))


def _tokens(text: str) -> Tokens:
    """The tagger's tokens for Japanese. Other text is cut at spaces, a line is a sentence, and `pos` is empty."""
    if _JAPANESE.search(text):
        return tokenize(text, rules=AS_WRITTEN)
    matches = list(_SPACED_TOKEN.finditer(text))
    words = [match[0] for match in matches]
    starts, ends = np.array([match.span() for match in matches], dtype=np.int64).reshape(-1, 2).T
    lines = [i for i in range(len(words)) if not i or "\n" in text[ends[i - 1] : starts[i]]]
    return Tokens(words, words, [], starts, ends, lines, "")


def _shape(word: str) -> str:
    classes = ("X" if c.isupper() else "x" if c.islower() else "0" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", "".join(classes))


def _depth(starts: Indices, ends: Indices, size: int) -> Indices:
    """How many of the stretches cover each offset."""
    return (np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)).cumsum()


def tag_votes(articles: Sequence[Article], units: Units, labels: Sequence[str]) -> Votes:
    """A vote on every unit of an article, in order, from each worker who was asked about one of `labels` there."""
    bounds = np.searchsorted(units.starts, units.origins).tolist()
    workers: dict[str, int] = {}
    passes: list[tuple[int, int, int]] = []  # worker, number of units, first unit less first vote
    marks: list[tuple[int, int, int, int]] = []  # start, end, B tag, the pass's offset
    given: list[Mark] = []
    size = 0
    for number, (origin, article) in enumerate(zip(units.origins.tolist(), articles, strict=False)):
        offsets: dict[str, int] = {}
        for annotation in article.annotations or ():
            if annotation.label not in labels:
                continue
            if annotation.worker not in offsets:
                length = bounds[number + 1] - bounds[number]
                offsets[annotation.worker] = bounds[number] - size
                passes.append((workers.setdefault(annotation.worker, len(workers)), length, bounds[number] - size))
                size += length
            begin, offset = 2 * labels.index(annotation.label) + 1, offsets[annotation.worker]
            marks += [(origin + mark.start, origin + mark.end, begin, offset) for mark in annotation.spans]
            given += annotation.spans
    start, end, begins, shift = np.array(marks, dtype=np.int64).reshape(-1, 4).T
    first, last = np.searchsorted(units.ends, start, side="right") - shift, np.searchsorted(units.starts, end) - shift
    tag, confidence = np.zeros(size, dtype=np.int64), np.full(size, np.nan)
    # Of a worker's marks that overlap, the longest stands.
    for i in np.argsort(first - last, kind="stable").tolist():
        stretch = slice(first[i], last[i])
        if first[i] < last[i] and not tag[stretch].any():
            tag[stretch], tag[first[i]] = begins[i] + 1, begins[i]
            confidence[stretch] = np.nan if given[i].confidence is None else given[i].confidence
    worker, lengths, shift = np.array(passes, dtype=np.int64).T
    item = np.arange(size) + np.repeat(shift, lengths)
    return Votes(item, np.repeat(worker, lengths), tag, confidence, len(units.starts), 2 * len(labels) + 1)
