"""Reading and checking tables of answers."""

import os
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from causal_tagger.arrays import Doubles, Indices
from causal_tagger.crowd.em import UNKNOWN
from causal_tagger.crowd.sources import ANSWER_COLUMNS, TRUTH_COLUMNS
from causal_tagger.crowd.votes import Votes
from causal_tagger.errors import InputError, log
from causal_tagger.formats.columns import Columns, match_columns
from causal_tagger.formats.files import PathLike, display_name, format_suffix
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.table import Table

AnswerTable: TypeAlias = pd.DataFrame | PathLike

_USUAL = ReadOptions()
_STATUS = {"status": ["AssignmentStatus"]}
_NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_WHOLE_NUMBER = re.compile(r"^([+-]?\d+)[.,]0*$")


@dataclass(frozen=True, slots=True)
class Answers:
    """Votes, with the names behind their numbers."""

    votes: Votes
    tasks: pd.Index
    workers: pd.Index
    labels: pd.Index


def read_answers(table: AnswerTable, labels: Sequence[object] | None = None, options: ReadOptions = _USUAL) -> Answers:
    """`labels` are the right spellings. Without them, labels that differ only in case or width are refused."""
    frame, name, place = _load(
        table, {**options.columns_for(ANSWER_COLUMNS), **_STATUS}, ["confidence", "status"], options
    )
    if "status" in frame and (rejected := frame["status"] == "Rejected").any():
        log.warning("%s: left out %d answers whose AssignmentStatus is Rejected", name, rejected.sum())
        frame = frame[~rejected]
    label, names = _encode(frame["label"], sort=True)
    if unanswered := np.count_nonzero(label < 0):
        log.warning("%s: left out %d rows with no label", name, unanswered)
        frame, label = frame[label >= 0], label[label >= 0]
    if frame.empty:
        raise InputError(f"{name} holds no answers")
    (task, tasks), (worker, workers) = _encode(frame["task"]), _encode(frame["worker"])
    for column, codes in (("task", task), ("worker", worker)):
        if codes.min() < 0:
            raise InputError(f"{place} {frame.index[codes.argmin()]}: the {column} is empty; fill it in")
    spelling = _match(names, pd.Index(names if labels is None else labels), exactly=labels is not None)
    if spelling.min() < 0:
        stray = spelling.argmin()
        rivals = " and ".join(f'"{other}"' for other in names if _fold(other) == _fold(names[stray]))
        cause = f"{rivals} may be one label; spell them alike, or list the labels with --labels"
        cause = cause if labels is None else f'"{names[stray]}" is not one of --labels'
        raise InputError(f"{place} {frame.index[np.argmax(label == stray)]}: {cause}")
    if labels is not None:
        used, spelling = np.unique(spelling, return_inverse=True)
        label, names = spelling[label], pd.Index(labels)[used]
    confidence = _numbers(frame["confidence"], place) if "confidence" in frame else np.full(len(frame), np.nan)
    votes = Votes(task, worker, label, confidence, len(tasks), len(names))
    pairs = task * len(workers) + worker
    if repeats := np.count_nonzero(np.diff(np.sort(pairs)) == 0):
        log.warning("%s: %d answers repeat a task and worker; the last of each counts", name, repeats)
        votes = votes.where(~pd.Index(pairs).duplicated(keep="last"))
    return Answers(votes, tasks, workers, names)


def read_truth(
    table: AnswerTable | pd.Series, answers: Answers, options: ReadOptions = _USUAL
) -> tuple[Indices, pd.Index]:
    """Each task's true class or UNKNOWN, and the labels, followed by any true one that no worker used."""
    if isinstance(table, pd.Series):
        table = pd.DataFrame({"task": table.index, "label": table.to_numpy()})
    frame, name, place = _load(table, TRUTH_COLUMNS, [], options)
    label, names = _encode(frame["label"])
    frame, label = frame[label >= 0], label[label >= 0]
    found = _match(names, answers.labels)
    if (found < 0).any():
        log.warning("%s: no worker answered %s", name, ", ".join(f'"{other}"' for other in names[found < 0][:5]))
    labels = pd.Index([*answers.labels, *names[found < 0]])
    found[found < 0] = np.arange(len(answers.labels), len(labels))
    label, task = found[label], _match(pd.Index(frame["task"]), answers.tasks)
    if not (task >= 0).any():
        raise InputError(f'{name} has none of the tasks that were answered, such as "{answers.tasks[0]}"')
    if (task < 0).any():
        log.warning("%s: left out %d tasks that no worker answered", name, np.count_nonzero(task < 0))
    truth = np.full(len(answers.tasks), UNKNOWN)
    truth[task[task >= 0]] = label[task >= 0]
    if (clash := (task >= 0) & (truth[task] != label)).any():
        row = clash.argmax()
        raise InputError(f'{place} {frame.index[row]}: task "{answers.tasks[task[row]]}" has two labels; keep one')
    return truth, labels


def _load(
    table: AnswerTable, columns: Columns, optional: Collection[str], options: ReadOptions
) -> tuple[pd.DataFrame, str, str]:
    """The wanted columns, the table's name, and the words that go before an index value in a message."""
    name = "the data frame" if isinstance(table, pd.DataFrame) else display_name(table)
    if isinstance(table, str | os.PathLike) and format_suffix(table) != ".parquet":
        rows = ((row.line, *map(row.cells.get, columns)) for row in Table(columns, optional, options).read(table))
        return pd.DataFrame(rows, columns=["line", *columns], dtype=object).set_index("line"), name, f"{name}, line"
    try:
        frame = table if isinstance(table, pd.DataFrame) else pd.read_parquet(table)
        positions = match_columns(list(map(str, frame.columns)), columns)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if missing := [column for column in columns if column not in positions and column not in optional]:
        raise InputError(f'{name} has no column "{missing[0]}" (found: {", ".join(map(str, frame.columns)):.80})')
    return frame.iloc[:, list(positions.values())].set_axis(list(positions), axis=1), name, f"{name}, row"


def _encode(column: pd.Series, *, sort: bool = False) -> tuple[Indices, pd.Index]:
    """A number for each value, and -1 for an empty cell."""
    codes, values = pd.factorize(column, sort=sort)
    if "" in values:
        return _encode(column.mask(column == ""), sort=sort)
    return codes.astype(np.int64), values


def _fold(value: object) -> str:
    return _WHOLE_NUMBER.sub(r"\1", unicodedata.normalize("NFKC", str(value)).strip().casefold())


def _match(values: pd.Index, names: pd.Index, *, exactly: bool = True) -> Indices:
    """The place of each value among the names: as spelt, or else as the only one like it. -1 if there is none."""
    as_spelt = {str(name): i for i, name in enumerate(names)} if exactly else {}
    alike: dict[str, int] = {}
    for i, key in enumerate(map(_fold, names)):
        alike[key] = -1 if key in alike else i
    return np.array([as_spelt.get(str(value), alike.get(_fold(value), -1)) for value in values], dtype=np.int64)


def _numbers(column: pd.Series, place: str) -> Doubles:
    codes, values = pd.factorize(column)
    texts = pd.Series([_fold(value) for value in values], dtype=str)
    plain = texts.str.rstrip("% ").str.replace(",", ".").replace({"true": "1", "false": "0"})
    numbers = pd.to_numeric(plain, errors="coerce").to_numpy(float)
    if (wrong := ~np.isfinite(numbers) & ~texts.isin(_NO_VALUE).to_numpy()).any():
        row = np.argmax(codes == wrong.argmax())
        raise InputError(f"{place} {column.index[row]}: confidence {column.iloc[row]!r:.40} is not a number")
    # Beside bare numbers that run to 100, a percentage is one of them. Otherwise it is a fraction.
    is_percent = texts.str.endswith("%").to_numpy()
    large = ~is_percent & (numbers > 10)
    if (
        large.any()
        and (~is_percent & (numbers > 0) & (numbers < 1)).any()
        and not ((numbers > 1) & (numbers <= 10)).any()
    ):
        row = np.argmax(codes == large.argmax())
        raise InputError(
            f"{place} {column.index[row]}: confidence {column.iloc[row]} is no fraction, as others are; add %"
        )
    numbers = numbers if large.any() else np.where(is_percent, numbers / 100, numbers)
    return np.append(numbers, np.nan)[codes]
