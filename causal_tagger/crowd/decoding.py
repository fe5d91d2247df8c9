"""From probabilities of IOB2 tags to spans."""

import numpy as np

from causal_tagger.arrays import Doubles
from causal_tagger.crowd.units import Units
from causal_tagger.spans.candidates import Candidate, Overlap, choose, grow

# Less likely spans are not considered, which keeps the search linear.
LEAST_PROBABILITY = 0.05


def unit_by_unit(posterior: Doubles, units: Units) -> list[Candidate]:
    """Give each unit its likeliest label. A span's score is the mean probability of that label over its units.

    B and I are added up to choose the label, so that doubt about a boundary does not lose the span.
    """
    begins, continues = posterior[1::2], posterior[2::2]
    inside = begins + continues
    label = np.vstack([posterior[0], inside]).argmax(axis=0) - 1
    chosen = label, np.arange(len(label))
    changes = (label != np.roll(label, 1)) | (np.diff(units.article, prepend=-1) > 0)
    firsts = np.flatnonzero(changes | (begins[chosen] > continues[chosen]))
    ends = np.append(firsts[1:], len(label))
    scores = np.add.reduceat(inside[chosen], firsts) / (ends - firsts)
    kept = label[firsts] >= 0
    return list(map(Candidate, *(column[kept].tolist() for column in (scores, label[firsts], firsts, ends))))


def best_expected_f1(posterior: Doubles, goes_on: Doubles) -> list[Candidate]:
    """The likeliest spans, as many as maximise the expected F1. A score is the probability of that exact span.

    `goes_on[tag - 1, i]` is the probability that unit i + 1 continues the span, given the tag of unit i.
    """
    columns = grow(posterior[1::2].T, goes_on[0::2].T, goes_on[1::2].T, LEAST_PROBABILITY)
    spans = choose(map(Candidate, *(column.tolist() for column in columns)), Overlap.NEVER)
    right = np.cumsum([span.probability for span in spans])
    expected_f1 = 2 * right / (np.arange(1, len(spans) + 1) + posterior[1::2].sum())
    return spans[: expected_f1.argmax() + 1] if spans else []
