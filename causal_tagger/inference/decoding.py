"""From token scores (see model/heads.py) to spans and their exact probabilities.

Only well-formed IOB2 sequences within a sentence have any weight. Spans are chosen by their own probability rather
than by the single best path, since that is what maximises expected span F1 (Lipton et al. 2014).
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causal_tagger.arrays import IMPOSSIBLE, Arrays, Doubles, Floats, Indices
from causal_tagger.model.passages import Passages
from causal_tagger.records import Span
from causal_tagger.spans.iob2 import character_span
from causal_tagger.text.tokens import Tokens

Engine = Callable[[str, Arrays], Floats]
"""Runs the network's "tagger" or "screen" on a batch."""

LEAST_PROBABILITY = 0.01


class Overlap(StrEnum):
    """How spans of different labels may overlap, as the training corpus shows."""

    NEVER = "never"
    PARTLY = "partly"
    """They may nest or cross, but one phrase has one label."""
    FREELY = "freely"


class Candidate(NamedTuple):
    probability: float
    label: int
    first: int
    end: int


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: score = sigmoid(slope * logit(probability) + bias)."""

    slope: float = 1.0
    bias: float = 0.0

    def score(self, probability: float) -> float:
        return round(float(_sigmoid(self.slope * logit(probability) + self.bias)), 3)

    def least_probability(self, score: float) -> float:
        """A probability below which nothing reaches this score, even after rounding."""
        return max(LEAST_PROBABILITY, float(_sigmoid((logit(score - 0.001) - self.bias) / self.slope)))


def logit(probability: float | Doubles) -> Doubles:
    clipped = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def _sigmoid(value: Doubles) -> Doubles:
    return 0.5 + 0.5 * np.tanh(value / 2)


def span_chain(scores: Floats, real: NDArray[np.bool_], breaks: NDArray[np.bool_]) -> tuple[Doubles, Doubles]:
    """Forward-backward. For each [step, row, label]: P(a span begins here), and P(a span that is here goes on)."""
    begin, inside, close = scores.transpose(3, 1, 0, 2).astype(np.float64, order="C")
    begin[~real.T] = IMPOSSIBLE
    inside[(breaks | ~real).T] = IMPOSSIBLE
    # odds[t]: the log weight of all that follows when a span holds t, against when none is open after t.
    odds = close.copy()
    for t in reversed(range(1, len(odds))):
        going_on = inside[t] + odds[t] - np.logaddexp(0, begin[t] + odds[t])
        odds[t - 1] = np.logaddexp(close[t - 1], going_on)
    begins, goes_on = _sigmoid(begin + odds), -np.expm1(close - odds)
    still_open = np.zeros_like(odds[0])
    for t in range(len(odds)):
        begins[t] *= 1 - still_open
        still_open = (still_open + begins[t]) * goes_on[t]
    return begins, goes_on


def find_candidates(
    passages: Passages, engine: Engine, *, floor: float, batch_tokens: int, screen: float = 0.0
) -> list[list[Candidate]]:
    """For each article, every span whose probability reaches `floor`, likeliest first. They may overlap."""
    rows = np.arange(len(passages.starts))
    if screen and len(rows):
        groups = passages.similar_lengths(rows, batch_tokens)
        rows = np.concatenate([group[engine("screen", passages.batch(group)) >= logit(screen)] for group in groups])
    found: list[list[Candidate]] = [[] for _ in passages.article_starts]
    for group in passages.similar_lengths(rows, batch_tokens):
        index, real = passages.token_index(group)
        begins, goes_on = span_chain(engine("tagger", passages.batch(group)), real, passages.breaks[index])
        for probability, row, label, step, length in _walk(begins, goes_on, floor):
            first = index[row, step]
            article = passages.article_starts.searchsorted(first, "right") - 1
            first -= passages.article_starts[article]
            columns = (article, probability, label, first, first + length)
            for number, *candidate in zip(*(column.tolist() for column in columns), strict=True):
                found[number].append(Candidate(*candidate))
    return [sorted(candidates, reverse=True) for candidates in found]


def _walk(begins: Doubles, goes_on: Doubles, floor: float) -> Iterable[tuple[Doubles, Indices, Indices, Indices, int]]:
    """Grow all likely spans a token at a time, for as long as they stay likely."""
    step, row, label = np.nonzero(begins >= floor)
    reached, length = begins[step, row, label], 1
    while len(reached):
        further = reached * goes_on[step + length - 1, row, label]
        ending = reached - further >= floor
        yield (reached - further)[ending], row[ending], label[ending], step[ending], length
        alive = further >= floor
        reached, step, row, label, length = further[alive], step[alive], row[alive], label[alive], length + 1


def choose(candidates: Iterable[Candidate], overlap: Overlap) -> list[Candidate]:
    """The likeliest candidates that fit together. Spans of one label never overlap."""
    taken: set[tuple[int, ...]] = set()
    chosen = []
    for candidate in candidates:
        _, label, first, end = candidate
        cells: list[tuple[int, ...]] = [(0 if overlap == Overlap.NEVER else label, i) for i in range(first, end)]
        if overlap == Overlap.PARTLY:
            cells.append((-1, first, end))
        if taken.isdisjoint(cells):
            taken.update(cells)
            chosen.append(candidate)
    return chosen


def to_spans(
    candidates: Iterable[Candidate], tokens: Tokens, text: str, labels: Sequence[str], calibration: Calibration
) -> list[Span]:
    """In reading order, an outer span before those nested in it."""
    return [
        character_span(tokens, text, labels[label], first, end, calibration.score(probability))
        for probability, label, first, end in sorted(candidates, key=lambda c: (c.first, -c.end, c.label))
    ]
