"""The output formats, and which one a file name asks for."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

from causal_tagger.errors import InputError
from causal_tagger.formats.brat_writer import check_new_folder, write_brat
from causal_tagger.formats.files import PathLike, format_suffix, is_stream, writing
from causal_tagger.formats.jsonl import write_json, write_jsonl
from causal_tagger.formats.table import write_rows
from causal_tagger.formats.triples import Triple, triples
from causal_tagger.records import Article


def _write_csv(articles: Iterable[Article], output: IO[bytes]) -> None:
    write_rows(output, Triple._fields, triples(articles))


def _write_parquet(articles: Iterable[Article], output: IO[bytes]) -> None:
    from causal_tagger.formats.parquet import write_parquet

    write_parquet(articles, output)


def _write_html(articles: Iterable[Article], output: IO[bytes]) -> None:
    from causal_tagger.render import html

    output.write(html.page_head().encode())
    output.writelines(html.article_html(article).encode() for article in articles)
    output.write(html.PAGE_FOOT.encode())


_WRITERS: dict[str, Callable[[Iterable[Article], IO[bytes]], None]] = {
    "jsonl": write_jsonl,
    "json": write_json,
    "csv": _write_csv,
    "parquet": _write_parquet,
    "html": _write_html,
}
FORMATS = (*_WRITERS, "brat")
_OTHER_SUFFIXES = {"": "jsonl", "ndjson": "jsonl", "htm": "html"}


def output_format(path: PathLike, format: str | None = None) -> str:
    """The format that `path` will be written in. It is an error if it cannot be, so ask before any long work."""
    suffix = format_suffix(path).removeprefix(".")
    chosen = format or _OTHER_SUFFIXES.get(suffix, suffix)
    if chosen not in FORMATS:
        raise InputError(f'{path}: "{chosen}" is not an output format; use one of {", ".join(FORMATS)}')
    if chosen == "brat":
        check_new_folder(path)
    elif not is_stream(path) and Path(path).is_dir():
        raise InputError(f"{path} is a folder; name a file, or add --format brat")
    return chosen


def write_articles(articles: Iterable[Article], path: PathLike, format: str | None = None) -> None:
    """Write in the given format, or else the one that the extension names. "-" is standard output."""
    chosen = output_format(path, format)
    if chosen == "brat":
        write_brat(articles, path)
        return
    with writing(path) as output:
        _WRITERS[chosen](articles, output)
