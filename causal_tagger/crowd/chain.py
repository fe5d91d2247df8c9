"""Forward-backward over all the sentences of a corpus at once."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from causal_tagger.arrays import Doubles, Indices


class Chain:
    """Units are reordered by their position in the sentence, longest sentence first, so each step is one slice."""

    def __init__(self, opens_sentence: NDArray[np.bool_]) -> None:
        firsts = np.flatnonzero(opens_sentence)
        lengths = np.diff(firsts, append=len(opens_sentence))
        position = np.arange(len(opens_sentence)) - np.repeat(firsts, lengths)
        self._order = np.lexsort((-np.repeat(lengths, lengths), position))
        self._back = np.argsort(self._order)
        edges = [0, *np.bincount(position).cumsum().tolist()]
        self._first = slice(0, edges[1])
        self._steps = [
            (slice(before, before + end - start), slice(start, end))
            for before, (start, end) in zip(edges, pairwise(edges[1:]), strict=False)
        ]

    def forward_backward(self, log_emission: Doubles, transition: Doubles) -> tuple[Doubles, Doubles, float]:
        """The posterior, the expected transitions, and the log likelihood.

        `transition[a, b]` is p(b | a); its last row is for the start of a sentence.
        """
        peak = log_emission.max(axis=0)
        # The floor leaves a path open when the only likely tag cannot follow the one before.
        emission = np.exp(np.maximum(log_emission - peak, -200)).take(self._order, axis=1)
        moves = transition[:-1]
        forward, scale = np.empty_like(emission), np.empty(len(peak))
        for before, here in [(None, self._first), *self._steps]:
            reached = (transition[-1:].T if before is None else moves.T @ forward[:, before]) * emission[:, here]
            scale[here] = reached.sum(axis=0)
            forward[:, here] = reached / scale[here]
        emission /= scale
        backward, flow = np.ones_like(emission), np.zeros_like(moves)
        for before, here in reversed(self._steps):
            ahead = emission[:, here] * backward[:, here]
            backward[:, before] = moves @ ahead
            flow += forward[:, before] @ ahead.T
        self._last = emission, backward, moves
        forward *= backward
        expected = np.vstack([flow * moves, forward[:, self._first].sum(axis=1)])
        return forward.take(self._back, axis=1), expected, float(np.log(scale).sum() + peak.sum())

    def step_probability(self, origin: Indices, target: Indices) -> Doubles:
        """After `forward_backward`: p(next unit has tag target[k] | this one has origin[k]). 0 at a sentence's end."""
        emission, backward, moves = self._last
        onward = np.zeros((len(origin), emission.shape[1]))
        for before, here in self._steps:
            ahead = emission[target, here] * backward[target, here]
            onward[:, before] = moves[origin, target, None] * ahead / backward[origin, before]
        return onward.take(self._back, axis=1)
