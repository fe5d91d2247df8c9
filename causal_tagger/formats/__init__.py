"""Readers and writers of articles."""

from collections.abc import Iterator
from typing import Any

from causal_tagger.formats.files import PathLike
from causal_tagger.formats.inputs import scan
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.outputs import write_articles
from causal_tagger.records import Article
from causal_tagger.resources import STARTER

__all__ = ["read_articles", "read_corpus", "write_articles"]


def read_articles(*paths: PathLike, **options: Any) -> Iterator[Article]:
    """Stream the articles of files, folders and archives in any input format. A bad record raises InputError.

    "starter" is the bundled corpus and "-" is standard input. The options are the fields of `ReadOptions`.
    """
    for entry in scan(paths, ReadOptions.of(options)):
        if article := entry.read():
            yield article


def read_corpus(path: PathLike = STARTER, **options: Any) -> list[Article]:
    return list(read_articles(path, **options))
