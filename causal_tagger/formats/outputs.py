"""The output formats, and which one a file name asks for."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from causal_tagger.errors import InputError
from causal_tagger.formats.brat_writer import write_brat
from causal_tagger.formats.conll import columns_needed, write_conll
from causal_tagger.formats.delimited import write_rows
from causal_tagger.formats.files import PathLike, format_suffix, is_stream
from causal_tagger.formats.jsonl import decode, write_json, write_jsonl
from causal_tagger.formats.saving import check_new_folder, check_replaceable, unless_nothing, writing
from causal_tagger.formats.triples import Triple, other_columns, rows_with
from causal_tagger.records import Article

FORMATS = ("jsonl", "json", "csv", "parquet", "html", "conll", "brat")
_OTHER_SUFFIXES = {"": "jsonl", "ndjson": "jsonl", "htm": "html", "iob": "conll", "iob2": "conll", "bio": "conll"}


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
    check_replaceable(path)
    return chosen


def write_articles(articles: Iterable[Article], path: PathLike, format: str | None = None) -> None:
    """Write in the given format, or else the one that the extension names. "-" is standard output."""
    chosen = output_format(path, format)
    articles = unless_nothing(articles, path)
    if chosen == "brat":
        write_brat(articles, path)
    elif chosen in ("jsonl", "json"):
        with writing(path) as output:
            (write_jsonl if chosen == "jsonl" else write_json)(articles, output)
    else:
        with _rereadable(articles) as again, writing(path) as output:
            _write_with_header(again, chosen, output, path)


@contextmanager
def _rereadable(articles: Iterable[Article]) -> Iterator[Callable[[], Iterator[Article]]]:
    """A header depends on all the articles, which may not fit in memory."""
    with tempfile.TemporaryFile() as spool:
        write_jsonl(articles, spool)

        def again() -> Iterator[Article]:
            spool.seek(0)
            return (Article.from_record(decode(line.decode())) for line in spool)

        yield again


def _write_with_header(again: Callable[[], Iterator[Article]], format: str, output: IO[bytes], path: PathLike) -> None:
    if format == "conll":
        columns = columns_needed(again())
        write_conll(again(), columns, output)
    elif format == "html":
        from causal_tagger.render.page import tagged_page

        output.writelines(tagged_page(again))
    else:
        others = other_columns(again())
        header, rows = [*Triple._fields, *others.values()], unless_nothing(rows_with(again(), others), path, "spans")
        if format == "csv":
            write_rows(output, header, rows)
        else:
            from causal_tagger.formats.parquet import write_parquet

            write_parquet(output, header, rows)
