"""From a network's probability to a score: how often such a span is exactly right."""

from dataclasses import dataclass

import numpy as np

from causal_tagger.arrays import Doubles

LEAST_PROBABILITY = 0.01


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: score = sigmoid(slope * logit(probability) + bias)."""

    slope: float = 1.0
    bias: float = 0.0

    def score(self, probability: float) -> float:
        return round(float(sigmoid(self.slope * logit(probability) + self.bias)), 3)

    def least_probability(self, score: float) -> float:
        """A probability below which nothing reaches this score, even after rounding."""
        return max(LEAST_PROBABILITY, float(sigmoid((logit(score - 0.001) - self.bias) / self.slope)))


def logit(probability: float | Doubles) -> Doubles:
    clipped = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def sigmoid(value: Doubles) -> Doubles:
    return 0.5 + 0.5 * np.tanh(value / 2)
