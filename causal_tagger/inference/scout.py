"""The default tagger as an encoder's helper: it reads first, chooses the passages, and may share in the verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from causal_tagger.records import Article, Span
from causal_tagger.spans.candidates import Candidate
from causal_tagger.spans.iob2 import token_range
from causal_tagger.text.tokens import Tokens


@dataclass(frozen=True)
class Scout:
    alternatives: Callable[[Sequence[Article]], list[list[Span]]]
    """For each article, the spans that the fast tagger finds possible."""
    labels: Sequence[str]
    share: float
    """Its weight in a span's probability. Two networks this unlike make different mistakes."""

    def candidates(self, articles: Sequence[Article], tokens: Sequence[Tokens]) -> list[list[Candidate]]:
        """In the encoder's own tokens and labels."""
        return [
            [
                Candidate(span.score or 0, self.labels.index(span.label), first, end)
                for span in spans
                for first, end in [token_range(own, span.start, span.end)]
                if span.label in self.labels and first < end
            ]
            for spans, own in zip(self.alternatives(articles), tokens, strict=True)
        ]

    def blended(self, encoders: Iterable[Candidate], own: Iterable[Candidate], floor: float) -> list[Candidate]:
        totals: dict[tuple[int, int, int], float] = defaultdict(float)
        for weight, candidates in ((1 - self.share, encoders), (self.share, own)):
            for probability, label, first, end in candidates:
                totals[label, first, end] += weight * probability
        return [Candidate(probability, *where) for where, probability in totals.items() if probability >= floor]
