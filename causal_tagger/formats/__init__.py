"""Readers and writers of articles."""

from collections.abc import Iterable, Iterator

import orjson
import smart_open

from causal_tagger.errors import InputError
from causal_tagger.formats.files import PathLike, replacing
from causal_tagger.records import Article
from causal_tagger.resources import STARTER, STARTER_CORPUS


def read_articles(*paths: PathLike) -> Iterator[Article]:
    """Stream the articles of each path. The name "starter" is the bundled corpus."""
    for path in paths:
        with smart_open.open(STARTER_CORPUS if path == STARTER else path, "rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if ".txt" in str(path):
                        yield Article(str(number), "", line.decode().rstrip())
                    elif line.strip():
                        yield Article.from_record(orjson.loads(line), str(number))
                except ValueError as error:
                    raise InputError(f"{path}, line {number}: {error}") from None


def read_corpus(path: PathLike = STARTER) -> list[Article]:
    return list(read_articles(path))


def write_articles(articles: Iterable[Article], path: PathLike) -> None:
    with replacing(path) as draft, draft.open("wb") as output:
        output.writelines(orjson.dumps(article.to_record()) + b"\n" for article in articles)
