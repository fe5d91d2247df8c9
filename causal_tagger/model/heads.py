"""An IOB2 head for each label, and its two losses.

Every network scores a token three ways for each label, relative to O: B, I, and closing a span there. A span weighs
exp(B[first] + I[first + 1] + ... + I[last] + close[last]), which is a CRF whose transitions depend on the token.
Targets are the probabilities of B and I, so hard labels, vote shares and a teacher's beliefs are all alike.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from causal_tagger.arrays import IMPOSSIBLE


class Heads(nn.Module):
    """[row, step, size] to [row, step, label, 3]."""

    def __init__(self, *, size: int, labels: int, crf: bool) -> None:
        super().__init__()
        self.linear = nn.Linear(size, labels * 3)
        self.labels, self.crf = labels, crf

    def forward(self, states: Tensor) -> Tensor:
        logits = self.linear(states).float().reshape(states.shape[0], states.shape[1], self.labels, 3)
        if self.crf:
            return logits
        # The logits are B, I and O: a plain softmax, where closing is free.
        return logits - logits[..., 2:]


def softmax_loss(scores: Tensor, targets: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy over B, I and O, summed over the [row, step, label] that are `known`."""
    return ((scores.logsumexp(-1) - (scores[..., :2] * targets).sum(-1)) * known).sum()


def crf_loss(scores: Tensor, targets: Tensor, known: Tensor, breaks: Tensor) -> Tensor:
    """log Z less the expected score under the targets (Lafferty et al. 2001), summed over rows and labels."""
    targets = targets * known[..., None]
    closing = targets.sum(-1) - pad(targets[:, 1:, :, 1], (0, 0, 0, 1))
    expected = (scores[..., :2] * targets).sum() + (scores[..., 2] * closing).sum()
    begin, inside, close = scores.unbind(-1)
    begin = begin.masked_fill(~known, IMPOSSIBLE)
    inside = inside.masked_fill(breaks[..., None] | ~known, IMPOSSIBLE)
    return log_partition(begin, inside, close).sum() - expected


def log_partition(begin: Tensor, inside: Tensor, close: Tensor) -> Tensor:
    """Each token is a 2 x 2 matrix between "no span open" and "a span continues".

    Multiplying neighbours pairwise takes log(steps) kernel launches, where the forward algorithm takes one a step.
    """
    matrices = torch.stack([nn.functional.softplus(begin + close), begin, inside + close, inside], -1)
    matrices = matrices.unflatten(-1, (2, 2))
    steps = matrices.shape[1]
    matrices = pad(matrices, (0, 0, 0, 0, 0, 0, 0, (1 << (steps - 1).bit_length()) - steps))
    matrices[:, steps:, :, 0, 1] = IMPOSSIBLE
    matrices[:, steps:, :, 1] = IMPOSSIBLE
    while matrices.shape[1] > 1:
        left, right = matrices.unflatten(1, (-1, 2)).unbind(2)
        matrices = torch.logaddexp(*(left[..., None] + right[..., None, :, :]).unbind(-2))
    return matrices[:, 0, :, 0, 0]
