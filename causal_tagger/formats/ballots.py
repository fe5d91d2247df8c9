"""Merging the work of annotators, whom annotation tools export one by one, into one record for each text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from causal_tagger.errors import InputError, log
from causal_tagger.formats.entries import Entry, failure
from causal_tagger.records import Annotation, Article, Mark, Span, ordered_labels

# The label of a vote that only lists its worker. doccano lists every member for every text, whether or not they saw it.
LISTED = "\0"
# Marks a vote whose record has a real task id, so that a second one by its worker is a later version.
VERSIONED = "versioned"


def ballot(worker: str, marks: Iterable[tuple[str, Mark]]) -> list[Annotation]:
    """An annotator's labelled marks. The unlabelled vote records that they saw the text at all."""
    return [Annotation(worker, ""), *(Annotation(worker, label, [mark]) for label, mark in marks)]


def merge_ballots(entries: Iterable[Entry]) -> Iterator[Entry]:
    for are_ballots, run in groupby(entries, key=lambda entry: entry.is_ballot):
        yield from _merged(run) if are_ballots else run  # noqa: B031


def _merged(entries: Iterable[Entry]) -> Iterator[Entry]:
    articles: dict[tuple[str, str, int], tuple[Entry, Article]] = {}
    repeats = Counter[tuple[object, ...]]()  # otherwise a text that they saw twice is two records
    for entry in entries:
        try:
            article = entry.read()
        except InputError as error:
            yield failure(error)
            continue
        if article:
            seen = (article.id, article.text, frozenset(vote.worker for vote in article.annotations or ()))
            repeats[seen] = (
                1 if any(vote.extra.get(VERSIONED) for vote in article.annotations or ()) else repeats[seen] + 1
            )
            _, first = articles.setdefault((article.id, article.text, repeats[seen]), (entry, article))
            if first is not article and article.annotations:
                # Of one annotator's versions, the later counts.
                first.annotations = [
                    v for v in first.annotations or () if v.worker not in seen[2]
                ] + article.annotations
    votes = [vote for _, article in articles.values() for vote in article.annotations or ()]
    labels = ordered_labels({vote.label for vote in votes} - {"", LISTED})
    active = {vote.worker for vote in votes if vote.label != LISTED}
    if idle := sorted({vote.worker for vote in votes} - active) if active else []:
        log.warning("Left out the members who marked nothing in any text: %s", ", ".join(idle))
    for entry, article in articles.values():
        if idle:
            article.annotations = [vote for vote in article.annotations or () if vote.worker in active] or None
        if article.annotations:
            _complete(article, labels)
        yield Entry(entry.place, article, len(article.text), entry.progress)


def _complete(article: Article, labels: list[str]) -> None:
    """An annotator had every label to choose from. A lone annotator's marks are also the gold spans."""
    workers = dict.fromkeys(vote.worker for vote in article.annotations or ())
    votes = {(worker, label): Annotation(worker, label) for worker in workers for label in labels}
    for vote in article.annotations or ():
        if vote.spans:
            votes[vote.worker, vote.label].spans += vote.spans
    article.annotations = list(votes.values())
    if len(workers) == 1 and article.spans is None:
        places = {(mark.start, mark.end, vote.label) for vote in votes.values() for mark in vote.spans}
        article.spans = [Span(label, start, end, article.text[start:end]) for start, end, label in sorted(places)]
