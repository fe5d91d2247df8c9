"""One EM for Dawid and Skene (1979) and both confidence models of Oyama, Baba, Sakurai and Kashima (2013).

p(t, y, c) = Π_i p(t_i) Π_j p(y_ij | t_i, j) p(c_ij | t_i, y_ij [, j])
"""

from dataclasses import dataclass

import numpy as np

from causal_tagger.arrays import Doubles, Indices
from causal_tagger.crowd.confidence import MISSING, confidence_levels
from causal_tagger.crowd.confusion import Confusion
from causal_tagger.crowd.methods import Method, Prior, Settings
from causal_tagger.crowd.votes import Votes

UNKNOWN = -1
# Pseudo-counts. A worker's own answers soon outweigh them.
LABEL_PRIOR = {"flat": 0.01, "pooled": 2.0, "trust": 5.0}
CONFIDENCE_PRIOR = {"flat": 0.5, "pooled": 10.0}
# Added to an item's votes, so that a unanimous item is not certain before the workers have been weighed.
ITEM_SMOOTHING = 0.2


@dataclass(frozen=True, slots=True)
class Fit:
    posterior: Doubles
    objective: list[float]
    """The log likelihood plus the log prior, up to a constant, at each iteration."""


def has_converged(objective: list[float], tolerance: float, votes: Votes) -> bool:
    return len(objective) > 1 and objective[-1] - objective[-2] < tolerance * len(votes.item)


def fit(votes: Votes, settings: Settings, known: Indices | None = None) -> Fit:
    """`known` has each item's true class, or UNKNOWN."""
    posterior = votes.shares()
    pinned = np.flatnonzero(known != UNKNOWN) if known is not None else np.zeros(0, dtype=np.int64)
    if known is not None:
        posterior[:, pinned] = np.arange(votes.classes)[:, None] == known[pinned]
    if settings.method == Method.MAJORITY or not (votes.are_repeated() or len(pinned)):
        return Fit(posterior, [])
    ruled_out = np.where(posterior[:, pinned], 0, -np.inf)
    item_prior = np.log(votes.shares(ITEM_SMOOTHING)) if settings.class_prior == Prior.ITEM else None
    confusions = _confusions(votes, settings, posterior)
    objective: list[float] = []
    while True:
        log_prior = sum(confusion.log_prior for confusion in confusions)
        if item_prior is None:
            class_prior = np.log((posterior.sum(axis=1, keepdims=True) + 1) / (votes.items + votes.classes))
            log_prior += float(class_prior.sum())
        joint = sum((c.log_likelihood() for c in confusions), class_prior if item_prior is None else item_prior)
        joint[:, pinned] += ruled_out
        posterior, log_likelihood = _e_step(joint)
        objective.append(log_likelihood + log_prior)
        if len(objective) >= settings.iterations or has_converged(objective, settings.tolerance, votes):
            return Fit(posterior, objective)
        for confusion in confusions:
            confusion.m_step(posterior)


def _e_step(joint: Doubles) -> tuple[Doubles, float]:
    """Turn the log joint, in place, into the posterior. Also returns the log likelihood."""
    peak = joint.max(axis=0)
    joint -= peak
    total = np.exp(joint, out=joint).sum(axis=0)
    joint /= total
    return joint, float(peak.sum() + np.log(total).sum())


def _confusions(votes: Votes, settings: Settings, start: Doubles) -> list[Confusion]:
    same = np.zeros_like(votes.item)
    labels = Confusion(votes.item, votes.worker, same, votes.label, responses=votes.classes, start=start, **LABEL_PRIOR)
    if not settings.uses_confidence:
        return [labels]
    owner = votes.worker if settings.method == Method.WORKER_CONFIDENCE else same
    # Graded levels with shared parameters are cut on one scale for everyone, which measures better.
    level = confidence_levels(owner if settings.confidence_levels else votes.worker, votes.confidence, settings.levels)
    given = level != MISSING
    if not level[given].any():
        return [labels]
    item, owner, label, level = (column[given] for column in (votes.item, owner, votes.label, level))
    levels = int(level.max()) + 1
    return [labels, Confusion(item, owner, label, level, responses=levels, start=start, **CONFIDENCE_PRIOR)]
