"""What the dev articles decide: the best epoch, the calibration of scores, and the threshold."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from causal_tagger.arrays import Doubles
from causal_tagger.config import Config
from causal_tagger.evaluation.scores import place, places
from causal_tagger.inference.decoding import Calibration, Engine, choose, find_candidates, logit, to_spans
from causal_tagger.model.features import Encoder
from causal_tagger.training.corpora import Corpora
from causal_tagger.training.examples import tokenize_all

# Calibration should be best for the spans that users see, not for the mass of hopeless ones.
_FLOOR = 0.05
_LEAST_THRESHOLD = 0.1
_BATCH_TOKENS = 4_000


@dataclass
class Outcomes:
    """Each predicted span's probability, whether it was right, and its weight, likeliest first."""

    probability: Doubles
    correct: Doubles
    weight: Doubles
    gold: float

    def best_f1(self) -> float:
        """Pooled exact F1 at the best threshold."""
        f1 = 2 * (self.correct * self.weight).cumsum() / (self.weight.cumsum() + self.gold)
        return float(f1.max(initial=0))

    def threshold(self) -> float:
        """For calibrated scores, half the best F1 is optimal (Lipton et al. 2014), and steadier than the argmax."""
        return round(max(_LEAST_THRESHOLD, self.best_f1() / 2), 2)

    def calibration(self) -> Calibration:
        """Logistic regression, drawn toward changing nothing so that a handful of spans cannot upset it."""
        logits = logit(self.probability)

        def loss(parameters: Doubles) -> float:
            slope, bias = parameters
            scaled = slope * logits + bias
            return (self.weight * (np.logaddexp(0, scaled) - self.correct * scaled)).sum() + (slope - 1) ** 2 + bias**2

        slope, bias = minimize(loss, [1.0, 0.0], bounds=[(0.1, 10), (-10, 10)]).x
        return Calibration(round(float(slope), 4), round(float(bias), 4))


class DevSet:
    def __init__(self, corpora: Corpora, encoder: Encoder, config: Config) -> None:
        self._articles, self._labels = corpora.part("dev"), corpora.labels
        self._weights = [source.repeat for source in corpora.sources for _ in source.parts["dev"]]
        self._tokens = tokenize_all(self._articles, config)
        self._passages = encoder.encode(self._tokens)
        self.overlap = corpora.overlap()

    def outcomes(self, engine: Engine) -> Outcomes:
        found = find_candidates(self._passages, engine, floor=_FLOOR, batch_tokens=_BATCH_TOKENS)
        rows, gold_weight = [], 0
        for article, tokens, candidates, weight in zip(self._articles, self._tokens, found, self._weights, strict=True):
            gold = places(article.spans or ())
            gold_weight += weight * len(gold)
            chosen = choose(candidates, self.overlap)
            for span in to_spans(chosen, tokens, article.text, self._labels, Calibration()):
                rows.append((span.score or 0.0, place(span) in gold, weight))
        rows.sort(key=lambda row: -row[0])
        probability, correct, weights = np.array(rows, dtype=np.float64).reshape(-1, 3).T
        return Outcomes(probability, correct, weights, gold_weight)
