"""What an evaluation found."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from causal_tagger.arrays import Doubles
from causal_tagger.evaluation.bootstrap import interval, p_value, resampled_measures
from causal_tagger.evaluation.mistakes import KINDS, Mistake, find_mistakes
from causal_tagger.evaluation.scores import COUNTS, MEASURES, METRICS
from causal_tagger.evaluation.selection import Selection
from causal_tagger.evaluation.sources import Predictions, ScoredModel
from causal_tagger.evaluation.table import as_text
from causal_tagger.records import Article, Record, Span
from causal_tagger.spans.matching import measures, outcomes


class Misfit(NamedTuple):
    """A gold span whose edges are not those of tokens."""

    article: Article
    span: Span

    def to_record(self) -> Record:
        start, end = self.span.start, self.span.end
        place = {"label": self.span.label, "start": start, "end": end, "text": self.article.text[start:end]}
        return {"id": self.article.id, "title": self.article.title} | place


@dataclass(eq=False, repr=False)
class Scored:
    """One system's predictions beside the gold, with an entry for each article."""

    system: ScoredModel | Predictions
    labels: list[str]
    gold: list[list[Span]]
    predicted: list[list[Span]]
    counts: Doubles
    """Shaped (articles, labels and then their sum, METRICS, COUNTS)."""

    @cached_property
    def resamples(self) -> Doubles:
        return resampled_measures(self.counts)

    @cached_property
    def mistakes(self) -> list[list[Mistake]]:
        return list(map(find_mistakes, self.gold, self.predicted))

    def to_dict(self) -> Record:
        totals = self.counts.sum(axis=0)
        rows = [
            {metric: _score(totals[i, j], self.resamples[:, i, j]) for j, metric in enumerate(METRICS)}
            for i in range(len(totals))
        ]
        tagged = [bool(guess) for truth, guess in zip(self.gold, self.predicted, strict=True) if not truth]
        judged = outcomes(self.gold, self.predicted)
        kinds = Counter(mistake.kind for mistakes in self.mistakes for mistake in mistakes)
        return {
            "system": self.system.name,
            **_by_label(self.labels, rows),
            "spurious": sum(tagged) / max(1, len(tagged)),
            "relation_free": {"articles": len(tagged), "tagged": sum(tagged)},
            "ece": judged.expected_calibration_error() if judged else None,
            "errors": {kind: kinds[kind] for kind in KINDS},
        }

    def minus(self, other: "Scored") -> Record:
        """The lead in F1 over `other`, by the paired bootstrap."""
        leads = (measures(self.counts.sum(axis=0)) - measures(other.counts.sum(axis=0)))[..., -1]
        resampled = (self.resamples - other.resamples)[..., -1]
        rows = [
            {metric: _lead(leads[i, j], resampled[:, i, j]) for j, metric in enumerate(METRICS)}
            for i in range(len(leads))
        ]
        return _by_label(self.labels, rows)


@dataclass(eq=False, repr=False)
class Evaluation:
    """Print it for the table, or take `to_dict()` for the figures."""

    selection: Selection
    scored: list[Scored]
    """The system that was evaluated, and then the one that it was compared with, if any."""
    misfits: list[Misfit]
    min_score: float | None

    def to_dict(self) -> Record:
        first, *others = self.scored
        figures = {
            "corpus": self.selection.corpus,
            "split": self.selection.split,
            "held_out": self.selection.held_out,
            "articles": len(self.selection.articles),
            "min_score": self.min_score,
            "notes": self.selection.notes,
            **first.to_dict(),
            "misfits": len(self.misfits),
        }
        if others:
            figures |= {"against": others[0].to_dict(), "difference": first.minus(others[0])}
        return figures

    def __repr__(self) -> str:
        return as_text(self.to_dict())


def _score(counts: Doubles, resamples: Doubles) -> Record:
    return {
        **dict(zip(MEASURES, measures(counts).tolist(), strict=True)),
        **dict(zip(COUNTS, map(int, counts), strict=True)),
        "intervals": dict(zip(MEASURES, map(interval, resamples.T), strict=True)),
    }


def _lead(lead: float, resamples: Doubles) -> Record:
    return {"f1": float(lead), "interval": interval(resamples), "p": p_value(resamples)}


def _by_label(labels: list[str], rows: list[Record]) -> Record:
    return {"labels": dict(zip(labels, rows[:-1], strict=True)), "all": rows[-1]}
