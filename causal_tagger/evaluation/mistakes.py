"""Errors by kind. A wrong prediction is paired with the missed gold span that it overlaps best, if there is one."""

from collections.abc import Sequence
from typing import NamedTuple

from causal_tagger.records import Span
from causal_tagger.spans.matching import place, places
from causal_tagger.spans.overlap import overlapping

KINDS = {
    "boundary": "the right label, with other edges",
    "direction": "PRO for PRO_BY or SUP for SUP_BY, or the reverse",
    "polarity": "PRO for SUP or PRO_BY for SUP_BY, or the reverse",
    "label": "any other wrong label",
    "missed": "a gold span with no prediction",
    "spurious": "a prediction with no gold span",
}
_CONFUSIONS = {
    frozenset({"PRO", "PRO_BY"}): "direction",
    frozenset({"SUP", "SUP_BY"}): "direction",
    frozenset({"PRO", "SUP"}): "polarity",
    frozenset({"PRO_BY", "SUP_BY"}): "polarity",
}


class Mistake(NamedTuple):
    kind: str
    gold: Span | None
    predicted: Span | None

    @property
    def span(self) -> Span:
        """The one that the mistake is counted under: the gold span where there is one."""
        span = self.gold or self.predicted
        assert span is not None
        return span


def find_mistakes(gold: Sequence[Span], predicted: Sequence[Span]) -> list[Mistake]:
    """In the order of the text. Every span that is not exactly right stands in exactly one mistake."""
    right = places(gold) & places(predicted)
    missed, wrong = ({span for span in spans if place(span) not in right} for spans in (gold, predicted))
    mistakes = []
    truths = list(missed)
    pairs = [(truths[i], guess) for i, guess in overlapping(truths, list(wrong))]
    for truth, guess in sorted(pairs, key=_closeness, reverse=True):
        if truth in missed and guess in wrong:
            missed.remove(truth)
            wrong.remove(guess)
            mistakes.append(Mistake(_kind(truth.label, guess.label), truth, guess))
    mistakes += [Mistake("missed", span, None) for span in missed] + [Mistake("spurious", None, span) for span in wrong]
    return sorted(mistakes, key=lambda mistake: (mistake.span.start, -mistake.span.end, mistake.span.label))


def _kind(gold: str, predicted: str) -> str:
    return "boundary" if gold == predicted else _CONFUSIONS.get(frozenset({gold, predicted}), "label")


def _closeness(pair: tuple[Span, Span]) -> tuple:
    """Intersection over union, then the same label. The places only make ties fall the same way every time."""
    a, b = pair
    overlap = (min(a.end, b.end) - max(a.start, b.start)) / (max(a.end, b.end) - min(a.start, b.start))
    return overlap, a.label == b.label, place(a), place(b)
