"""Aggregation of a span corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from causal_tagger.crowd.decoding import unit_by_unit
from causal_tagger.crowd.em import fit
from causal_tagger.crowd.methods import Method, Prior, Settings
from causal_tagger.crowd.sequence import fit_sequence
from causal_tagger.crowd.units import Units, cut_units, tag_votes
from causal_tagger.crowd.votes import Votes
from causal_tagger.errors import InputError, log
from causal_tagger.records import Article, Span, ordered_labels
from causal_tagger.spans.candidates import Candidate

# Up to this share of the marks, overlaps are slips; up to this share of the workers may have skipped a label.
SLIPS = 0.01


def modelled_spans(articles: Sequence[Article], settings: Settings) -> list[list[Span]]:
    """Each article's spans by any method but agreement."""
    annotations = [annotation for article in articles for annotation in article.annotations or ()]
    labels = ordered_labels({annotation.label for annotation in annotations if annotation.spans})
    if settings.uses_confidence and all(mark.confidence is None for a in annotations for mark in a.spans):
        raise InputError(f'no mark has a "confidence", which {settings.method} needs; use --method sequence')
    if settings.uses_confidence:
        # Nearly all units are O. An item's own prior forgets that, and lets single votes through.
        settings = replace(settings, prior=settings.prior or Prior.SHARED)
    overlap = labels_overlap(articles, labels) if settings.overlap is None else settings.overlap
    if len(labels) > 1:
        log.info("Labels %s.", "may overlap: each is aggregated alone" if overlap else "exclude each other")
    units = cut_units(articles)
    spans: list[list[Span]] = [[] for _ in articles]
    if not labels or not len(units.starts):
        return spans
    for group in [[label] for label in labels] if overlap else [labels]:
        for part, found in _unit_spans(tag_votes(articles, units, group), units, settings):
            for score, label, first, last in found:
                number = part.article[first]
                start, end = (int(at - units.origins[number]) for at in (part.starts[first], part.ends[last - 1]))
                spans[number].append(Span(group[label], start, end, articles[number].text[start:end], round(score, 4)))
    return [sorted(found, key=lambda span: (span.start, -span.end)) for found in spans]


def labels_overlap(articles: Sequence[Article], labels: Sequence[str]) -> bool:
    """False only if workers chose among all the labels and kept their own marks of different labels apart."""
    passes = partial = marks = overlaps = 0
    for article in articles:
        by_worker: dict[str, dict[str, list[tuple[int, int, str]]]] = {}
        for annotation in article.annotations or ():
            own = by_worker.setdefault(annotation.worker, {}).setdefault(annotation.label, [])
            own += [(mark.start, mark.end, annotation.label) for mark in annotation.spans]
        for by_label in by_worker.values():
            passes += 1
            partial += not by_label.keys() >= set(labels)
            reach, reached_by = 0, ""
            for start, end, label in sorted(chain.from_iterable(by_label.values())):
                marks += 1
                overlaps += start < reach and label != reached_by
                reach, reached_by = max((reach, reached_by), (end, label))
    return partial > SLIPS * passes or overlaps > SLIPS * marks


def _unit_spans(votes: Votes, units: Units, settings: Settings) -> Iterator[tuple[Units, list[Candidate]]]:
    """Where only one worker was asked there is nothing to weigh, and their marks stand."""
    asked = np.bincount(votes.item, minlength=votes.items)
    for chosen, method in ((asked == 1, Settings(Method.MAJORITY)), (asked > 1, settings)):
        if chosen.any():
            cast, part = votes.where(chosen[votes.item]), units.where(chosen)
            if method.method == Method.SEQUENCE:
                yield part, fit_sequence(cast, part, method).spans
            else:
                yield part, unit_by_unit(fit(cast, method).posterior, part)
