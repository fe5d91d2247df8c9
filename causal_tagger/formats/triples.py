"""A row for each span: the cause, the effect and the sentence that says so."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from causal_tagger.records import RELATIONS, Article
from causal_tagger.text.sentences import sentence_ends
from causal_tagger.text.subject import defined_term

# Text with no full stops would otherwise be repeated whole for each of its spans.
MAX_CONTEXT = 500


class Triple(NamedTuple):
    id: str
    title: str
    label: str
    cause: str | None
    effect: str | None
    polarity: str | None
    score: float | None
    start: int
    end: int
    span: str
    sentence: str


def triples(articles: Iterable[Article]) -> Iterator[Triple]:
    """Cause, effect and polarity are None for a label other than the four relations."""
    for article in articles:
        if not article.spans:
            continue
        text, edges = article.text, [0, *sentence_ends(article.text)]
        subject = article.title or defined_term(text)
        for span in article.spans:
            phrase = text[span.start : span.end]
            cause = effect = polarity = None
            if span.label in RELATIONS:
                cause, effect = (phrase, subject) if span.label.endswith("_BY") else (subject, phrase)
                polarity = "promote" if span.label.startswith("PRO") else "suppress"
            start = max(edges[bisect_right(edges, span.start) - 1], span.start - MAX_CONTEXT)
            end = min(edges[bisect_left(edges, span.end)], span.end + MAX_CONTEXT)
            yield Triple(
                article.id, article.title, span.label, cause, effect, polarity, span.score,
                span.start, span.end, phrase, text[start:end].strip(),
            )  # fmt: skip
