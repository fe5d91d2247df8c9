"""The figures of a table of answers: confidence against accuracy, and accuracy against group size."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from causal_tagger.analysis.groups import GROUP_SIZES, group_figures
from causal_tagger.crowd.answers import AnswerTable, read_answers, read_truth
from causal_tagger.crowd.em import UNKNOWN, fit
from causal_tagger.crowd.methods import Method, Settings
from causal_tagger.crowd.tables import worker_table
from causal_tagger.errors import InputError
from causal_tagger.formats.options import ReadOptions
from causal_tagger.records import Record


def answer_figures(
    table: AnswerTable,
    truth: AnswerTable | None,
    labels: Sequence[object] | None,
    sizes: Sequence[int] | None,
    seed: int,
    reading: ReadOptions,
) -> Record:
    """Without the truth, accuracy is Dawid-Skene's estimate, which owes nothing to confidence."""
    if sizes and (truth is None or min(sizes) < 1):
        raise InputError("--group-size needs --truth, and sizes of at least 1")
    answers = read_answers(table, labels, reading)
    votes, groups, known = answers.votes, [], 0
    counts = dict(
        zip(map(str, answers.labels), np.bincount(votes.label, minlength=votes.classes).tolist(), strict=True)
    )
    if truth is not None:
        true_class, names = read_truth(truth, answers, reading)
        groups = group_figures(votes, true_class, sizes or GROUP_SIZES, seed)
        known = int(np.count_nonzero(true_class != UNKNOWN))
        answers = replace(answers, labels=names, votes=replace(votes, classes=len(names)))
        probability = (np.arange(len(names))[:, None] == true_class).astype(float)
    elif votes.are_repeated():
        probability = fit(votes, Settings(Method.DAWID_SKENE)).posterior
    else:
        probability = np.zeros((votes.classes, votes.items))
    workers = worker_table(answers, probability).sort_values("accuracy", kind="stable").astype({"worker": str})
    return {
        "statistics": {
            "tasks": votes.items,
            "workers": len(workers),
            "answers": len(votes.item),
            "tasks_with_truth": known,
            "labels": counts,
        },
        "confidence": _confidence(workers),
        "group_sizes": groups,
        "workers": workers.astype(object).where(workers.notna(), None).to_dict("records"),
    }


def _confidence(workers: pd.DataFrame) -> Record | None:
    rated = workers.reindex(columns=["confidence", "accuracy"]).dropna().astype(float)
    if rated.empty:
        return None
    spread = rated.std(ddof=0)
    return {
        "mean": float(rated["confidence"].mean()),
        "sd": float(spread["confidence"]),
        "correlation": float(rated.corr().iloc[0, 1]) if spread.min() > 1e-9 else None,
    }
