"""How workers respond to each true class: the one building block of all the models."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from causal_tagger.arrays import Doubles, Indices
from causal_tagger.crowd.votes import check_size, sums


class Confusion:
    """p(response | true class, worker, condition), with a Dirichlet prior.

    The prior gives each response `flat` pseudo-counts, and spreads `pooled` more as the whole crowd responds
    under `start`, so a worker who is rarely seen counts as an average one. It stays fixed, which keeps EM
    monotonic. The crowd is credited with `trust` right answers for each class: without that, a label that one
    worker used once would become a class of its own, and win its item.

    Only the cells that occur are stored: workers × classes² may be far more than the votes.
    """

    def __init__(
        self,
        item: Indices,
        worker: Indices,
        condition: Indices,
        response: Indices,
        *,
        responses: int,
        start: Doubles,
        flat: float,
        pooled: float,
        trust: float = 0,
    ) -> None:
        classes, items = start.shape
        kinds = (int(condition.max()) + 1) * responses
        cell, keys = pd.factorize(worker * kinds + condition * responses + response)
        check_size(max(len(keys), kinds), classes)
        self._occurs = csr_array(
            (np.ones(len(item)), (item.astype(np.int32), cell.astype(np.int32))), (items, len(keys))
        )
        self._context, contexts = pd.factorize(keys // responses)
        self._contexts = len(contexts)
        crowd = sums(keys % kinds, self._counts(start), kinds).reshape(classes, -1, responses) + 1e-3
        if trust:
            crowd += trust * np.eye(classes)[:, None]
        crowd /= crowd.sum(axis=2, keepdims=True)
        self._prior = flat + pooled * crowd.reshape(classes, kinds)[:, keys % kinds]
        self._prior_total = flat * responses + pooled
        self.m_step(start)

    def _counts(self, posterior: Doubles) -> Doubles:
        by_cell = self._occurs.T
        return np.stack([by_cell @ row for row in posterior])

    def m_step(self, posterior: Doubles) -> None:
        counts = self._counts(posterior)
        log_counts = np.log(counts + self._prior)
        log_totals = np.log(sums(self._context, counts, self._contexts) + self._prior_total)
        self._log_probability = log_counts - log_totals[:, self._context]
        # Up to a constant, and with the cells that never occur.
        self.log_prior = float((self._prior * log_counts).sum() - self._prior_total * log_totals.sum())

    def log_likelihood(self) -> Doubles:
        """Of each item's responses, under each true class."""
        return np.stack([self._occurs @ row for row in self._log_probability])
