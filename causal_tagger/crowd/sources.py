"""Telling a table of answers from a span corpus."""

import os
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from causal_tagger.errors import InputError
from causal_tagger.formats import read_corpus
from causal_tagger.formats.files import display_name, format_suffix, reading
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.table import Table
from causal_tagger.records import Article, as_articles

_TASK = [
    "task",
    "task id",
    "item",
    "item id",
    "question",
    "question id",
    "タスク",
    "タスクID",
    "設問",
    "設問ID",
    "HITId",
]
_LABEL = ["label", "answer", "response", "ラベル", "回答", "Answer.label"]
ANSWER_COLUMNS = {
    "task": _TASK,
    "worker": ["worker", "worker id", "annotator", "annotator id", "rater", "作業者", "作業者ID", "ワーカー"],
    "label": _LABEL,
    "confidence": ["confidence", "確信度", "自信度", "Answer.confidence"],
}
TRUTH_COLUMNS = {"task": _TASK, "label": [*_LABEL, "truth", "true label", "gold", "正解"]}


def is_table(source: object, options: ReadOptions) -> bool:
    """A data frame, a file whose name says that it is a table, or one that has the header of answers."""
    if not isinstance(source, str | os.PathLike):
        return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)
    if options.named_columns(ANSWER_COLUMNS):
        return True
    if options.triples or options.named_columns() or options.input_format in ("json", "conll"):
        return False
    if not Path(source).is_file():
        return format_suffix(source) in (".csv", ".tsv", ".xlsx", ".parquet")
    if format_suffix(source) == ".parquet":
        from pyarrow import ArrowException, parquet

        try:
            return "annotations" not in parquet.read_schema(source).names
        except ArrowException:
            return True  # the reader says what is wrong
    if format_suffix(source) in (".txt", ""):
        with reading(source, options.encoding) as file:
            return Table(options.columns_for(ANSWER_COLUMNS), ["confidence"], options).fits(file)
    return format_suffix(source) in (".csv", ".tsv", ".xlsx")


def load_articles(source: str | os.PathLike[str] | Iterable[Article | dict], options: ReadOptions) -> list[Article]:
    if isinstance(source, str | os.PathLike):
        return read_corpus(source, **asdict(options))
    return list(as_articles(source))


def source_name(source: object) -> str:
    return display_name(source) if isinstance(source, str | os.PathLike) else "the input"


def refuse_options(source: object, kind: str, **options: object) -> None:
    """An option that only the other kind of input has would be silently ignored."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} does not apply: {source_name(source)} is {kind}")
