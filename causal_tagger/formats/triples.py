"""A row for each span: the cause, the effect and the sentence that says so."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson

from causal_tagger.errors import log
from causal_tagger.formats.columns import column_key
from causal_tagger.records import RELATIONS, TAGGED_BY, Article
from causal_tagger.text.sentences import sentence_ends
from causal_tagger.text.subject import subject_of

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


def ends_of(label: str, subject: str, phrase: str) -> tuple[str | None, str | None, str | None]:
    """Cause, effect and polarity. They are None for a label other than the four relations."""
    if label not in RELATIONS:
        return None, None, None
    cause, effect = (phrase, subject) if label.endswith("_BY") else (subject, phrase)
    return cause, effect, "promote" if label.startswith("PRO") else "suppress"


def triples(articles: Iterable[Article]) -> Iterator[Triple]:
    """A relation with no subject is no triple, and is left out."""
    for article in articles:
        if not article.spans:
            continue
        text, edges, subject = article.text, [0, *sentence_ends(article.text)], subject_of(article)
        for span in article.spans:
            if not subject and span.label in RELATIONS:
                continue
            phrase = text[span.start : span.end]
            start = max(edges[bisect_right(edges, span.start) - 1], span.start - MAX_CONTEXT)
            end = min(edges[bisect_left(edges, span.end)], span.end + MAX_CONTEXT)
            title = subject if span.label in RELATIONS else article.title
            yield Triple(
                article.id, title, span.label, *ends_of(span.label, subject, phrase), span.score,
                span.start, span.end, phrase, text[start:end].strip(),
            )  # fmt: skip


def other_columns(articles: Iterable[Article]) -> dict[str, str]:
    """Each key that the articles pass through, with its header in a table of triples."""
    keys = dict.fromkeys(key for article in articles for key in article.extra if key not in ("id", TAGGED_BY))
    return {key: f"original_{key}" if column_key(key) in Triple._fields else key for key in keys}


def rows_with(articles: Iterable[Article], keys: Iterable[str]) -> Iterator[tuple[object, ...]]:
    for article in articles:
        if article.spans and not subject_of(article) and any(span.label in RELATIONS for span in article.spans):
            log.warning("Article %s has no subject, so its relations make no triples; give it a title", article.id)
        others = [_cell(article.extra.get(key)) for key in keys]
        yield from ((*triple, *others) for triple in triples([article]))


def _cell(value: object) -> str | None:
    return (
        None
        if value is None
        else orjson.dumps(value, default=str).decode()
        if isinstance(value, list | dict)
        else str(value)
    )
