"""What the dev articles decide: the best epoch, the calibration of scores, and the threshold."""

import numpy as np
from scipy.optimize import minimize

from causal_tagger.arrays import Doubles
from causal_tagger.config import Config
from causal_tagger.inference.decoding import Engine, find_candidates, to_spans
from causal_tagger.model.features import Featuriser
from causal_tagger.spans.calibration import Calibration, logit
from causal_tagger.spans.candidates import choose
from causal_tagger.spans.matching import Outcomes
from causal_tagger.training.corpora import Corpora
from causal_tagger.training.examples import tokenize_all

# Calibration should be best for the spans that users see, not for the mass of hopeless ones.
_FLOOR = 0.05
_LEAST_THRESHOLD = 0.1
_BATCH_TOKENS = 4_000


def best_threshold(outcomes: Outcomes) -> float:
    """For calibrated scores, half the best F1 is optimal (Lipton et al. 2014), and steadier than the argmax."""
    return round(max(_LEAST_THRESHOLD, outcomes.best_f1() / 2), 2)


def calibrate(outcomes: Outcomes) -> Calibration:
    """Logistic regression, drawn toward changing nothing so that a handful of spans cannot upset it."""
    logits = logit(outcomes.scores)

    def loss(parameters: Doubles) -> float:
        slope, bias = parameters
        scaled = slope * logits + bias
        return outcomes.weights @ (np.logaddexp(0, scaled) - outcomes.correct * scaled) + (slope - 1) ** 2 + bias**2

    slope, bias = minimize(loss, [1.0, 0.0], bounds=[(0.1, 10), (-10, 10)]).x
    return Calibration(round(float(slope), 4), round(float(bias), 4))


class DevSet:
    def __init__(self, corpora: Corpora, featuriser: Featuriser, config: Config) -> None:
        self._articles, self._labels = corpora.part("dev"), corpora.labels
        self._weights = [source.dev_weight for source in corpora.sources for _ in source.parts["dev"]]
        self._tokens = tokenize_all(self._articles, config)
        self._passages = featuriser.encode(self._tokens)
        self.overlap = corpora.overlap()

    def outcomes(self, engine: Engine) -> Outcomes:
        found = find_candidates(self._passages, engine, floor=_FLOOR, batch_tokens=_BATCH_TOKENS)
        predicted = (
            to_spans(choose(candidates, self.overlap), tokens, article.text, self._labels, Calibration())
            for article, tokens, candidates in zip(self._articles, self._tokens, found, strict=True)
        )
        return Outcomes.of((article.spans or () for article in self._articles), predicted, self._weights)
