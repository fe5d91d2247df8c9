"""What the dev articles decide: the best epoch, the screen's cutoff, the calibration of scores, and the threshold."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from causal_tagger.arrays import Doubles
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.errors import log
from causal_tagger.inference.decoding import to_spans
from causal_tagger.inference.engine import load_engine
from causal_tagger.inference.finder import Encoded, SpanFinder
from causal_tagger.inference.tagger import Tagger
from causal_tagger.spans.calibration import Calibration, logit
from causal_tagger.spans.candidates import Candidate, choose
from causal_tagger.spans.matching import Outcomes
from causal_tagger.training.corpora import Corpora

# Calibration should be best for the spans that users see, not for the mass of hopeless ones.
_FLOOR = 0.05
_LEAST_THRESHOLD = 0.1
_MOST_F1_LOST_TO_SCREEN = 0.002
_UNCALIBRATED = Calibration()


class DevSet:
    def __init__(self, corpora: Corpora, teachers: Sequence[Checkpoint] = ()) -> None:
        weighted = [(article, source.dev_weight) for source in corpora.sources for article in source.parts["dev"]]
        # A student echoes what its teacher learnt by heart, so those articles would make it too sure.
        unlearnt = [pair for pair in weighted if all(each.split.part_of(pair[0]) != "train" for each in teachers)]
        self.articles, self._weights = zip(*unlearnt or weighted, strict=True)
        self.overlap, self._labels, self._own_labels = corpora.overlap(), corpora.labels, corpora.own_labels

    def best_f1(self, finder: SpanFinder) -> float:
        encoded = finder.encode(self.articles)
        return self._outcomes(encoded, finder.candidates(encoded, floor=_FLOOR)).best_f1()

    def tuned(self, checkpoint: Checkpoint, *, device: str) -> Checkpoint:
        """Through the very path that tags. The given cutoff is the highest to try, and the calibration a prior."""
        finder = Tagger(checkpoint, load_engine(checkpoint, device=device)).finder
        encoded = finder.encode(self.articles)
        found = finder.candidates(encoded, floor=_FLOOR)
        outcomes, cutoff = self._outcomes(encoded, found), 0.0
        if checkpoint.screen:
            kept_at = _screening(finder, encoded, found)
            for tried in (round(checkpoint.screen * 0.7**step, 4) for step in range(12)):
                screened = self._outcomes(encoded, kept_at(tried))
                if (lost := outcomes.best_f1() - screened.best_f1()) <= _MOST_F1_LOST_TO_SCREEN:
                    outcomes, cutoff = screened, tried
                    log.info("Screen: a cutoff of %g costs %.4f F1 on dev", cutoff, lost)
                    break
        threshold = checkpoint.config.model.min_score
        return replace(
            checkpoint,
            screen=cutoff,
            calibration=calibrate(outcomes, checkpoint.calibration),
            threshold=best_threshold(outcomes) if threshold is None else threshold,
        )

    def _outcomes(self, encoded: Encoded, found: list[list[Candidate]]) -> Outcomes:
        predicted = (
            to_spans(choose(candidates, self.overlap), tokens, article.text, self._labels, _UNCALIBRATED)
            for article, tokens, candidates in zip(self.articles, encoded.tokens, found, strict=True)
        )
        judged = ([span for span in spans if span.label in self._own_labels] for spans in predicted)
        return Outcomes.of((article.spans or () for article in self.articles), judged, self._weights)


def _screening(
    finder: SpanFinder, encoded: Encoded, found: list[list[Candidate]]
) -> Callable[[float], list[list[Candidate]]]:
    """The candidates at a cutoff. A passage that is cut must be read again, but a whole one keeps its scores."""
    if finder.cuts_passages:
        return lambda cutoff: finder.candidates(encoded, floor=_FLOOR, cutoff=cutoff)
    chances = finder.screen(encoded)
    return lambda cutoff: [
        [c for c in own if chances[encoded.passage_of(n, c.first)] >= cutoff] for n, own in enumerate(found)
    ]


def best_threshold(outcomes: Outcomes) -> float:
    """For calibrated scores, half the best F1 is optimal (Lipton et al. 2014), and steadier than the argmax."""
    return round(max(_LEAST_THRESHOLD, outcomes.best_f1() / 2), 2)


def calibrate(outcomes: Outcomes, prior: Calibration = _UNCALIBRATED) -> Calibration:
    """Logistic regression, drawn toward `prior` so that a handful of spans cannot upset it."""
    logits, start = logit(outcomes.scores), np.array([prior.slope, prior.bias])

    def loss(parameters: Doubles) -> float:
        scaled = parameters[0] * logits + parameters[1]
        misfit = outcomes.weights @ (np.logaddexp(0, scaled) - outcomes.correct * scaled)
        return misfit + ((parameters - start) ** 2).sum()

    slope, bias = minimize(loss, start, bounds=[(0.1, 10), (-10, 10)]).x
    return Calibration(round(float(slope), 4), round(float(bias), 4))
