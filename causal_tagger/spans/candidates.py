"""From the probabilities of IOB2 tags to candidate spans, and from candidates to spans that fit together.

Spans are chosen by their own probability rather than by the single best path, since that is what maximises expected
span F1 (Lipton et al. 2014).
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from causal_tagger.arrays import Doubles, Indices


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


def grow(
    begins: Doubles, after_b: Doubles, after_i: Doubles, floor: float
) -> tuple[Doubles, Indices, Indices, Indices]:
    """Every span whose probability reaches `floor`, as the columns of Candidate.

    The arrays are [token, label]: P(B), and P(the next token is I) given that this one is B, or is I.
    """
    first, label = np.nonzero(begins >= floor)
    reached, end, goes_on = begins[first, label], first + 1, after_b
    found = [(reached[:0], label[:0], first[:0], end[:0])]
    while len(reached):
        further = reached * goes_on[end - 1, label]
        ending, alive = reached - further >= floor, further >= floor
        found.append(((reached - further)[ending], label[ending], first[ending], end[ending]))
        reached, label, first, end, goes_on = further[alive], label[alive], first[alive], end[alive] + 1, after_i
    probability, label, first, end = map(np.concatenate, zip(*found, strict=True))
    return probability, label, first, end


def choose(candidates: Iterable[Candidate], overlap: Overlap) -> list[Candidate]:
    """The likeliest candidates that fit together, likeliest first. Spans of one label never overlap."""
    taken: set[tuple[int, ...]] = set()
    chosen = []
    for candidate in sorted(candidates, reverse=True):
        _, label, first, end = candidate
        cells: list[tuple[int, ...]] = [(0 if overlap == Overlap.NEVER else label, i) for i in range(first, end)]
        if overlap == Overlap.PARTLY:
            cells.append((-1, first, end))
        if taken.isdisjoint(cells):
            taken.update(cells)
            chosen.append(candidate)
    return chosen
