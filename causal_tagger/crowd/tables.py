"""Aggregation of a table of answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causal_tagger.arrays import Doubles
from causal_tagger.crowd.answers import Answers, AnswerTable, read_answers, read_truth
from causal_tagger.crowd.confidence import MISSING, confidence_levels
from causal_tagger.crowd.em import fit
from causal_tagger.crowd.methods import Method, Settings
from causal_tagger.crowd.sources import refuse_options, source_name
from causal_tagger.crowd.votes import check_size
from causal_tagger.errors import InputError, log
from causal_tagger.formats.delimited import write_rows
from causal_tagger.formats.files import PathLike, format_suffix
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.saving import writing

# What a confidence of "certain" is written as, by the range that the largest value falls in.
_SCALES = {1: (0, 1), 100: (10, 100)}


@dataclass(frozen=True, slots=True)
class TableFit:
    answers: Answers
    posterior: Doubles
    objective: list[float]
    """The log likelihood plus the log prior, up to a constant, at each iteration."""

    @property
    def tasks(self) -> pd.DataFrame:
        """task, label, probability. A tie goes to the first label."""
        label = self.answers.labels[self.posterior.argmax(axis=0)]
        return pd.DataFrame({"task": self.answers.tasks, "label": label, "probability": self.posterior.max(axis=0)})

    @property
    def probabilities(self) -> pd.DataFrame:
        """A row for each task and a column for each label."""
        return pd.DataFrame(self.posterior.T, self.answers.tasks.rename("task"), self.answers.labels)

    @property
    def workers(self) -> pd.DataFrame:
        return worker_table(self.answers, self.posterior)


def fit_table(
    table: AnswerTable,
    method: str | None = None,
    *,
    known: AnswerTable | pd.Series | None = None,
    labels: Sequence[object] | None = None,
    **options: Any,
) -> TableFit:
    """Fit a model to the answers task, worker, label[, confidence]. `known` (task, label) pins true labels.

    `labels` lists the right spellings of the labels. `options` are the fields of `Settings`, and reading options.
    """
    reading, options = ReadOptions.split(options)
    settings = Settings(method or Method.DAWID_SKENE, **options)
    refuse_options(table, "a table of answers", overlap=settings.overlap)
    if method in (Method.AGREEMENT, Method.SEQUENCE):
        raise InputError(f"{method} is for spans, and {source_name(table)} is a table; use --method dawid-skene")
    answers, truth = read_answers(table, labels, reading), None
    if known is not None:
        truth, names = read_truth(known, answers, reading)
        answers = replace(answers, labels=names, votes=replace(answers.votes, classes=len(names)))
    votes = answers.votes
    if settings.uses_confidence and np.isnan(votes.confidence).all():
        raise InputError(f"{source_name(table)} has no confidence, which {method} needs; use --method dawid-skene")
    if settings.uses_confidence and confidence_levels(votes.worker, votes.confidence).max() < 1:
        log.warning("No worker's confidence varies, so it has no effect.")
    if not votes.are_repeated():
        log.warning("No task has two answers, so workers cannot be compared.")
    fitted = fit(votes, settings, truth)
    return TableFit(answers, fitted.posterior, fitted.objective)


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """As CSV, JSON Lines or Parquet, by the extension."""
    suffix = format_suffix(path)
    if suffix not in ("", ".csv", ".jsonl", ".parquet"):
        raise InputError(f"{path}: a table is written as .csv, .jsonl or .parquet")
    table = table.round(6)
    with writing(path) as output:
        if suffix == ".parquet":
            output.write(table.to_parquet())
        elif suffix == ".jsonl":
            output.write(table.to_json(orient="records", lines=True, force_ascii=False).encode())
        else:
            rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
            # Scripts trip over a byte-order mark, and Excel needs one only for text beyond ASCII.
            write_rows(output, list(table), rows, bom=bool(suffix) and not str(rows).isascii())


def worker_table(answers: Answers, truth: Doubles) -> pd.DataFrame:
    """Each worker's rates, given the probability of each class for each task. A task of all zeros is left out.

    A rate with nothing to count, such as the confidence of a worker who gave none, is <NA>.
    """
    votes, workers = answers.votes, len(answers.workers)
    check_size(workers, votes.classes)
    judged = truth.sum(axis=0)[votes.item]
    right = truth[votes.label, votes.item]
    wrong = np.maximum(judged - right, 0)

    def total(weights: np.ndarray) -> Doubles:
        return np.bincount(votes.worker, weights, workers).astype(float)

    columns = {
        "worker": answers.workers,
        "answers": np.bincount(votes.worker, minlength=workers),
        "accuracy": _ratio(total(right), total(judged)),
    }
    for number, label in enumerate(answers.labels):
        weight = truth[number, votes.item]
        columns[f"error_rate_{label}"] = _ratio(total(weight * (votes.label != number)), total(weight))
    given = ~np.isnan(votes.confidence)
    if given.any():
        stated = given * judged
        mean = _ratio(total(np.nan_to_num(votes.confidence) * stated), total(stated))
        columns["confidence"] = mean
        for certain, (low, high) in _SCALES.items():
            if votes.confidence[given].min() >= 0 and low < votes.confidence[given].max() <= high:
                columns["overconfidence"] = mean / certain - _ratio(total(right * given), total(stated))
        level = confidence_levels(votes.worker, votes.confidence)
        if level.max() > 0:
            columns["sure_when_wrong"] = _ratio(total(wrong * (level == 1)), total(wrong * (level != MISSING)))
            columns["unsure_when_right"] = _ratio(total(right * (level == 0)), total(right * (level != MISSING)))
    return pd.DataFrame(columns)


def _ratio(part: Doubles, whole: Doubles) -> pd.arrays.FloatingArray:
    return pd.arrays.FloatingArray(part / np.maximum(whole, 1e-9), whole < 1e-9)
