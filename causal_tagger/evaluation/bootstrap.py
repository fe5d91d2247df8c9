"""The percentile bootstrap over articles. Spans of one article are not independent, so whole articles are drawn."""

import numpy as np

from causal_tagger.arrays import Doubles
from causal_tagger.spans.matching import measures

RESAMPLES = 2000


def resampled_measures(counts: Doubles) -> Doubles:
    """From counts shaped (articles, ..., COUNTS) to measures shaped (RESAMPLES, ..., MEASURES).

    The draws depend only on the number of articles, so the resamples of two systems are paired.
    """
    generator = np.random.default_rng(0)
    size = len(counts)
    rows = counts.reshape(size, -1)
    totals = [np.bincount(generator.integers(size, size=size), minlength=size) @ rows for _ in range(RESAMPLES)]
    return measures(np.reshape(totals, (RESAMPLES, *counts.shape[1:])))


def interval(samples: Doubles) -> list[float]:
    """The middle 95%."""
    return np.percentile(samples, [2.5, 97.5]).tolist()


def p_value(differences: Doubles) -> float:
    """Two-sided: twice the share of the resamples that fall on the rarer side of zero, or on it."""
    rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(differences) + 1))
