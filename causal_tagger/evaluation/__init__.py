"""Scores of predicted spans against gold ones."""

from causal_tagger.evaluation.result import Evaluation
from causal_tagger.evaluation.run import evaluate

__all__ = ["Evaluation", "evaluate"]
