"""Self-reported confidence as levels."""

import numpy as np
import pandas as pd

from causal_tagger.arrays import Doubles, Indices

MISSING = -1


def confidence_levels(worker: Indices, confidence: Doubles, levels: int = 2) -> Indices:
    """Cut each worker's confidences at their own quantiles, into 0 to `levels` - 1.

    Equal values stay together, at their middle rank. For two levels that is Oyama's rule: values at the median
    go to the side that balances the counts. Data with no more than `levels` values is taken as it stands.
    Otherwise a worker who always gives the same value has told us nothing, and gets MISSING.
    """
    level, values = pd.factorize(confidence, sort=True)
    if len(values) <= levels:
        return level
    by_worker = pd.Series(confidence).groupby(worker)
    quantile = (by_worker.rank() - 0.5) / by_worker.transform("count")
    varied = by_worker.transform("max") > by_worker.transform("min")
    return np.floor(quantile * levels).where(varied).fillna(MISSING).to_numpy(np.int64)
