"""A chain over the true IOB2 tags t, after Simpson and Gurevych (2019). For unit i and worker j's tags y:

    p(t, y, text) ∝ Π_i p(t_i | t_i-1) p(text_i | t_i)^TEXT
                    Π_j p(y_ij | t_i, y_i-1,j)^IN_SEQUENCE p(y_ij | t_i, …)^ALONE

Conditioning on the worker's previous tag makes one wrong span one mistake, not one for each of its words. With that
alone, though, a worker who is outside a span says next to nothing about where it ends, and long spans sprawl.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causal_tagger.arrays import Doubles, Indices
from causal_tagger.crowd.chain import Chain
from causal_tagger.crowd.confusion import Confusion
from causal_tagger.crowd.decoding import best_expected_f1, unit_by_unit
from causal_tagger.crowd.em import fit, has_converged
from causal_tagger.crowd.methods import Method, Settings
from causal_tagger.crowd.units import Units
from causal_tagger.crowd.votes import Votes, sums
from causal_tagger.spans.candidates import Candidate

# Tempered, because workers make the same mistakes and the clues repeat each other.
IN_SEQUENCE, ALONE, TEXT = 0.75, 0.25, 0.7
# Pseudo-counts, as in `Confusion`.
FLAT, FLAT_IN_ALL, POOLED, TRUST = 3, 27, 20, 20
TEXT_SMOOTHING = 3.0
FIRST_GUESS = Settings(Method.DAWID_SKENE, iterations=5)


@dataclass(frozen=True, slots=True)
class SequenceFit:
    spans: list[Candidate]
    transition: Doubles
    objective: list[float]
    """The log likelihood plus the log prior, up to a constant, at each iteration."""


def fit_sequence(votes: Votes, units: Units, settings: Settings) -> SequenceFit:
    """Dawid-Skene's spans are the prior: they count as a second, labelled copy of the corpus in every M-step.

    Without them EM settles on "someone marked something near here", which is likelier than the truth.
    """
    most_run_on = votes.shares()[2::2].sum(axis=0) > 0.5
    units = replace(units, opens_sentence=units.opens_sentence & ~most_run_on)
    guess = _first_guess(votes, units)
    confusions = _confusions(votes, units, guess)
    text = TEXT * _text_evidence(units, guess)
    chain, allowed = Chain(units.opens_sentence), _allowed(votes.classes)
    follows = np.flatnonzero(~units.opens_sentence)
    moves = np.vstack([guess[:, follows - 1] @ guess[:, follows].T, guess[:, units.opens_sentence].sum(axis=1)])
    prior_moves = moves + 2
    objective: list[float] = []
    while True:
        transition = (moves + prior_moves) * allowed
        transition /= transition.sum(axis=1, keepdims=True)
        evidence = sum((weight * confusion.log_likelihood() for weight, confusion in confusions), text)
        posterior, moves, log_likelihood = chain.forward_backward(evidence, transition)
        log_prior = np.vdot(guess, evidence) + prior_moves[allowed] @ np.log(transition[allowed])
        objective.append(float(log_likelihood + log_prior + sum(weight * c.log_prior for weight, c in confusions)))
        if len(objective) >= settings.iterations or has_converged(objective, settings.tolerance, votes):
            tags = np.arange(1, votes.classes)
            spans = best_expected_f1(posterior, chain.step_probability(tags, tags + tags % 2))
            return SequenceFit(spans, transition, objective)
        for _, confusion in confusions:
            confusion.m_step(posterior + guess)


def _first_guess(votes: Votes, units: Units) -> Doubles:
    tags = np.zeros(votes.items, dtype=np.int64)
    for _, label, first, end in unit_by_unit(fit(votes, FIRST_GUESS).posterior, units):
        tags[first:end], tags[first] = 2 * label + 2, 2 * label + 1
    return (np.arange(votes.classes)[:, None] == tags).astype(float)


def _confusions(votes: Votes, units: Units, guess: Doubles) -> list[tuple[float, Confusion]]:
    """Each with its weight. The second knows only which label the worker last used in the article."""
    previous = np.roll(votes.label, 1)
    starts_article = (np.diff(votes.worker, prepend=-1) != 0) | (np.diff(units.article[votes.item], prepend=-1) != 0)
    previous[starts_article] = 0
    latest = np.maximum.accumulate(np.where(starts_article | (previous > 0), np.arange(len(previous)), 0))
    last_label = (previous[latest] + 1) // 2
    previous[units.opens_sentence[votes.item]] = 0
    flat = min(FLAT, FLAT_IN_ALL / votes.classes)
    confusion = partial(Confusion, responses=votes.classes, start=2 * guess, flat=flat, pooled=POOLED, trust=TRUST)
    return [
        (weight, confusion(votes.item, votes.worker, condition, votes.label))
        for weight, condition in ((IN_SEQUENCE, previous), (ALONE, last_label))
    ]


def _allowed(tags: int) -> NDArray[np.bool_]:
    """I follows only its own B or I. The last row is the start of a sentence."""
    before, after = np.ogrid[: tags + 1, :tags]
    return (after == 0) | (after % 2 == 1) | (before == after) | (before == after - 1)


def _text_evidence(units: Units, tags: Doubles) -> Doubles:
    """What the tags of the same word elsewhere, above all in this article, and of like words in like company, suggest.

    It is counted only once. Re-estimated within EM, it drifts to tagging word classes instead.
    """
    edge = int(units.kind.max()) + 1
    before = np.where(units.opens_sentence, edge, np.roll(units.kind, 1))
    after = np.roll(np.where(units.opens_sentence, edge, units.kind), -1)
    company = (before * (edge + 1) + units.kind) * (edge + 1) + after
    in_article = units.word * len(units.origins) + units.article
    return 0.7 * _log_lift(company, tags) + 0.3 * _log_lift(units.word, tags) + _log_lift(in_article, tags)


def _log_lift(clue: Indices, tags: Doubles) -> Doubles:
    """log p(tag | clue) / p(tag), from the other units that have the clue."""
    group, clues = pd.factorize(clue)
    base = (tags.sum(axis=1, keepdims=True) + 1) / (len(clue) + len(tags))
    others = sums(group, tags, len(clues))[:, group] - tags + TEXT_SMOOTHING * base
    return np.log(others / others.sum(axis=0) / base)
