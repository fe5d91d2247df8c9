"""Oyama's experiment: how accurate is each method with only a few workers?"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from causal_tagger.arrays import Indices
from causal_tagger.crowd.em import UNKNOWN, fit
from causal_tagger.crowd.methods import Method, Prior, Settings
from causal_tagger.crowd.votes import Votes
from causal_tagger.records import Record

GROUP_SIZES = (5, 10, 20, 50)
# For each size: this many groups, or fewer if they hold this many answers.
GROUPS, ENOUGH_ANSWERS = 100, 1_000_000
GRADES = 5

CONTROL = "item prior only"
METHODS = {
    "majority": Settings(Method.MAJORITY),
    "dawid-skene": Settings(Method.DAWID_SKENE),
    CONTROL: Settings(Method.DAWID_SKENE, prior=Prior.ITEM),
    "confidence": Settings(Method.CONFIDENCE),
    "worker-confidence": Settings(Method.WORKER_CONFIDENCE),
    f"confidence, {GRADES} levels": Settings(Method.CONFIDENCE, confidence_levels=GRADES),
    f"worker-confidence, {GRADES} levels": Settings(Method.WORKER_CONFIDENCE, confidence_levels=GRADES),
}


def group_figures(votes: Votes, truth: Indices, sizes: Sequence[int], seed: int) -> list[Record]:
    """Mean accuracy for each size that fits in a cohort, and last for all the workers together (size None)."""
    values = np.unique(votes.confidence[~np.isnan(votes.confidence)])
    methods = {
        name: settings
        for name, settings in METHODS.items()
        if not settings.uses_confidence or len(values) > (2 if settings.confidence_levels else 1)
    }
    by_worker, answers = _members(votes.worker), np.bincount(votes.worker)
    cohorts, random = _cohorts(votes), np.random.default_rng(seed)
    rows = []
    for size in [*sorted(set(sizes)), None]:
        groups = list(islice(_groups(cohorts, size, random), GROUPS)) if size else [np.arange(len(by_worker))]
        held = np.cumsum([answers[group].sum() for group in groups])
        groups = groups[: np.searchsorted(held, ENOUGH_ANSWERS) + 1]
        right, judged = dict.fromkeys(methods, 0.0), 0
        for group in groups:
            chosen = np.concatenate([by_worker[worker] for worker in group])
            cast, items = votes.where(chosen), np.unique(votes.item[chosen])
            known = np.flatnonzero(truth[items] != UNKNOWN)
            judged += len(known)
            for name, settings in methods.items():
                posterior = fit(cast, settings).posterior[:, known]
                # A tie earns what breaking it at random would.
                best = np.isclose(posterior, posterior.max(axis=0), rtol=1e-9)
                is_true = np.arange(votes.classes)[:, None] == truth[items][known]
                right[name] += float(((best & is_true).sum(axis=0) / best.sum(axis=0)).sum())
        if judged:
            rows.append({"size": size, "groups": len(groups), "accuracy": {m: right[m] / judged for m in methods}})
    return rows


def _cohorts(votes: Votes) -> list[Indices]:
    """The sets of workers who are linked by tasks in common."""
    workers = int(votes.worker.max()) + 1
    links = coo_array((np.ones(len(votes.item)), (votes.worker, workers + votes.item)), (workers + votes.items,) * 2)
    return _members(connected_components(links, directed=False)[1][:workers])


def _members(owner: Indices) -> list[Indices]:
    """For each owner, the places where it stands."""
    return np.split(np.argsort(owner, kind="stable"), np.bincount(owner).cumsum()[:-1])


def _groups(cohorts: list[Indices], size: int, random: np.random.Generator) -> Iterator[Indices]:
    """Deal each cohort into groups, again and again."""
    cohorts = [cohort for cohort in cohorts if len(cohort) >= size]
    while cohorts:
        dealt = [random.permutation(cohort)[: len(cohort) // size * size].reshape(-1, size) for cohort in cohorts]
        yield from random.permutation(np.concatenate(dealt))
