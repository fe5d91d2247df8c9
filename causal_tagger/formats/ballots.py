"""Merging the work of annotators, whom annotation tools export one by one, into one record for each text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from causal_tagger.errors import InputError
from causal_tagger.formats.entries import Entry, failure
from causal_tagger.records import Annotation, Article, Mark, Span, ordered_labels


def ballot(worker: str, marks: Iterable[tuple[str, Mark]]) -> list[Annotation]:
    """An annotator's labelled marks. The unlabelled vote records that they saw the text at all."""
    return [Annotation(worker, ""), *(Annotation(worker, label, [mark]) for label, mark in marks)]


def merge_ballots(entries: Iterable[Entry]) -> Iterator[Entry]:
    for are_ballots, run in groupby(entries, key=lambda entry: entry.is_ballot):
        yield from _merged(run) if are_ballots else run  # noqa: B031


def _merged(entries: Iterable[Entry]) -> Iterator[Entry]:
    articles: dict[tuple[str, str, int], tuple[Entry, Article]] = {}
    repeats = Counter[tuple[object, ...]]()  # a text that the same annotators saw twice is two records
    for entry in entries:
        try:
            article = entry.read()
        except InputError as error:
            yield failure(error)
            continue
        if article:
            seen = (article.id, article.text, frozenset(vote.worker for vote in article.annotations or ()))
            repeats[seen] += 1
            _, first = articles.setdefault((article.id, article.text, repeats[seen]), (entry, article))
            if first is not article and article.annotations:
                first.annotations = (first.annotations or []) + article.annotations
    labels = ordered_labels({vote.label for _, a in articles.values() for vote in a.annotations or () if vote.label})
    for entry, article in articles.values():
        if article.annotations:
            _complete(article, labels)
        yield Entry(entry.place, article, len(article.text), entry.progress)


def _complete(article: Article, labels: list[str]) -> None:
    """An annotator had every label to choose from. A lone annotator's marks are also the gold spans."""
    workers = dict.fromkeys(vote.worker for vote in article.annotations or ())
    votes = {(worker, label): Annotation(worker, label) for worker in workers for label in labels}
    for vote in article.annotations or ():
        if vote.label:
            votes[vote.worker, vote.label].spans += vote.spans
    article.annotations = list(votes.values())
    if len(workers) == 1 and article.spans is None:
        places = {(mark.start, mark.end, vote.label) for vote in votes.values() for mark in vote.spans}
        article.spans = [Span(label, start, end, article.text[start:end]) for start, end, label in sorted(places)]
