"""From token scores (see model/heads.py) to spans and their exact probabilities.

Only well-formed IOB2 sequences within a sentence have any weight.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from causal_tagger.arrays import IMPOSSIBLE, Doubles, Floats, Indices
from causal_tagger.inference.engine import Engine
from causal_tagger.model.passages import Passages
from causal_tagger.records import Span
from causal_tagger.spans.calibration import Calibration, sigmoid
from causal_tagger.spans.candidates import Candidate, grow
from causal_tagger.spans.iob2 import character_span
from causal_tagger.text.tokens import Tokens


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
    begins, goes_on = sigmoid(begin + odds), -np.expm1(close - odds)
    still_open = np.zeros_like(odds[0])
    for t in range(len(odds)):
        begins[t] *= 1 - still_open
        still_open = (still_open + begins[t]) * goes_on[t]
    return begins, goes_on


def find_candidates(passages: Passages, rows: Indices, engine: Engine, *, floor: float) -> list[list[Candidate]]:
    """For each article, every span in these passages whose probability reaches `floor`. They may overlap."""
    found: list[list[Candidate]] = [[] for _ in passages.article_starts]
    for group in passages.similar_lengths(rows, engine.batch_tokens):
        index, real = passages.token_index(group)
        begins, goes_on = span_chain(engine.run("tagger", passages.batch(group)), real, passages.breaks[index])
        begins, goes_on = (values.transpose(1, 0, 2)[real] for values in (begins, goes_on))
        probability, label, first, end = grow(begins, goes_on, goes_on, floor)
        token = index[real][first]
        article = passages.article_starts.searchsorted(token, "right") - 1
        token -= passages.article_starts[article]
        columns = (article, probability, label, token, token + end - first)
        for number, *candidate in zip(*(column.tolist() for column in columns), strict=True):
            found[number].append(Candidate(*candidate))
    return found


def to_spans(
    candidates: Iterable[Candidate], tokens: Tokens, text: str, labels: Sequence[str], calibration: Calibration
) -> list[Span]:
    """In reading order, an outer span before those nested in it."""
    return [
        character_span(tokens, text, labels[label], first, end, calibration.score(probability))
        for probability, label, first, end in sorted(candidates, key=lambda c: (c.first, -c.end, c.label))
    ]
