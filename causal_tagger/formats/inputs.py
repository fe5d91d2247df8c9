"""From paths to entries: tells each file's format by its content, and hands it to that format's reader."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePath
from typing import IO

from causal_tagger.errors import InputError, log
from causal_tagger.formats import conll, jsonl
from causal_tagger.formats.ballots import merge_ballots
from causal_tagger.formats.brat import brat_entries, is_notice
from causal_tagger.formats.brat_writer import TITLES
from causal_tagger.formats.corrections import TRIPLES_HEADER, with_corrections
from causal_tagger.formats.entries import Entry, failure, in_turn
from causal_tagger.formats.extracts import doc_entries
from causal_tagger.formats.files import (
    STANDARD_STREAM,
    PathLike,
    Source,
    bounded_lines,
    check_decoded,
    damaged,
    display_name,
    format_suffix,
)
from causal_tagger.formats.folders import READ_ERRORS, File, disk_files, opened
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.table import ZIP_SIGNATURE, Row, Table
from causal_tagger.records import MAX_CHARACTERS, Article
from causal_tagger.resources import STARTER, STARTER_CORPUS

Input = PathLike | Article

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
# What is read from a folder. Shards of a dump end in .xml-p1p114794, and WikiExtractor's files in nothing.
_READABLE = re.compile(r"(\.(jsonl?|ndjson|csv|tsv|tab|xls[xm]|parquet|txt|text|conll|iob2?|bio|xml.*))?")
_XML = re.compile(r"\s*<(\?xml|mediawiki)")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_OUR_KEYS = ("id", "title", "text", "annotations", "spans")


def on_disk(path: Input) -> dict[str, int]:
    """The files that an input is read from, with their sizes. It is an error if there is no such input."""
    return {} if isinstance(path, Article) else disk_files(_resolved(path))


def scan(inputs: Iterable[Input], options: ReadOptions) -> Iterator[Entry]:
    """Every record of the inputs, numbered. A bad record, or the rest of a bad file, is an entry that fails to read."""
    listed = [(path, on_disk(path)) for path in inputs]
    parts = [(sum(files.values()), _input_entries(path, files, options)) for path, files in listed]
    entries = _numbered(merge_ballots(in_turn(parts)))
    yield from with_corrections(entries, options) if options.triples else entries


def _numbered(entries: Iterable[Entry]) -> Iterator[Entry]:
    for number, entry in enumerate(entries, 1):
        entry.number = number
        yield entry


def _resolved(path: PathLike) -> PathLike:
    return STARTER_CORPUS if path == STARTER else path


def _input_entries(path: Input, found: dict[str, int], options: ReadOptions) -> Iterator[Entry]:
    if isinstance(path, Article):
        yield Entry("the given text", path, len(path.text))
        return
    options = ReadOptions() if path == STARTER else options
    try:
        with opened(_resolved(path), found) as files:
            if any(file.name.endswith(".ann") for file in files):
                others = [file for file in files if not file.name.endswith((".ann", ".txt", TITLES))]
                _warn_of(str(path), list(filter(_is_readable, others)))
                yield from brat_entries(str(path), files, options)
            else:
                yield from in_turn((file.size, _file_entries(file, options)) for file in _readable(str(path), files))
    except InputError as error:
        yield failure(error)


def _readable(place: str, files: list[File]) -> list[File]:
    _warn_of(place, [file for file in files if not _is_readable(file)])
    if readable := list(filter(_is_readable, files)):
        return readable
    raise InputError(f"{place}: there is no file to read in it")


def _is_readable(file: File) -> bool:
    return not file.name or bool(_READABLE.fullmatch(format_suffix(file.name)) and not is_notice(file))


def _warn_of(place: str, left_out: list[File]) -> None:
    if left_out:
        log.warning("%s: left out %d files that are not input, such as %s", place, len(left_out), left_out[0].name)


def _file_entries(file: File, options: ReadOptions) -> Iterator[Entry]:
    last = ""
    try:
        with file.open() as stream:
            source = Source(stream, file.place, options.encoding)
            for entry in _entries(source, options):
                if entry.progress is None and file.size:
                    entry.progress = source.bytes_used() / file.size
                last = entry.place or last
                yield entry
    except InputError as error:
        yield failure(error)
    except PermissionError as error:
        yield failure(InputError(f"{file.place}: {error.strerror}"))
    except READ_ERRORS as error:
        yield failure(damaged(f"{last} is the last record that can be read" if last else file.place, error))


def _entries(source: Source, options: ReadOptions) -> Iterable[Entry]:
    entries, is_plain = _by_format(source, options)
    if options.title is not None and not is_plain:
        raise InputError(f"{source.place}: --title is for one abstract in plain text; leave it out for this format")
    return entries


def _by_format(source: Source, options: ReadOptions) -> tuple[Iterable[Entry], bool]:
    """The file's entries, and whether it is plain text."""
    table = Table(options.columns, options.optional_columns(), options)
    match options.input_format or _format_of(source, table):
        case "parquet":
            from causal_tagger.formats.parquet import parquet_entries

            return parquet_entries(source, options), False
        case "dump":
            from causal_tagger.formats.wikipedia import dump_entries

            return dump_entries(source, links=options.links), False
        case "json":
            return jsonl.json_entries(source, options), False
        case "doc":
            return doc_entries(source, options), False
        case "conll":
            return conll.conll_entries(source), False
        case "table":
            return _row_entries(source.place, table.rows(source)), False
    if options.whole_files or options.title is not None:
        return _whole_text(source.place, source.text(), options), True
    if source.place == display_name(STANDARD_STREAM) and "\n" in source.opening.strip():
        log.info("Each line of plain text is an article. To tag all the lines as one abstract, give its --title")
    return _line_entries(source.place, source.text()), True


def _format_of(source: Source, table: Table) -> str:
    if source.head.startswith(b"PAR1") or source.suffix == ".parquet":
        return "parquet"
    if source.head.startswith(ZIP_SIGNATURE):
        return "table"
    if source.head.startswith(b"<mediawiki"):
        return "dump"
    if source.suffix in (".xls", ".xlsx", ".pdf") or _is_binary(source.opening):
        raise InputError(
            f"{source.place}: not a format that can be read; save it as UTF-8 text, CSV, xlsx or JSON Lines"
        )
    if jsonl.looks_like_json(source):
        return "json"
    if source.opening.lstrip().startswith("<doc id="):
        return "doc"
    if _XML.match(source.opening) or source.suffix.startswith(".xml"):
        return "dump"
    if TRIPLES_HEADER.search(source.opening.partition("\n")[0]):
        raise InputError(f"{source.place} holds triples, not articles; give their articles, and this as --triples")
    if source.suffix == ".ann":
        raise InputError(f"{source.place}: brat files are read together; give the folder that holds them")
    if conll.looks_like_conll(source):
        return "conll"
    is_table = source.suffix in _TABLE_SUFFIXES or table.options.named_columns() or table.fits(source)
    return "table" if is_table else "text"


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > 1 + len(head) // 100


def _row_entries(place: str, rows: Iterator[Row | InputError]) -> Iterator[Entry]:
    is_first = True
    for row in rows:
        if isinstance(row, InputError):
            yield failure(row)
            continue
        if is_first and "title" not in row.cells and row.others:
            names = ", ".join(row.others)
            log.warning(
                "%s: no column is known as the title. If one of %.80s is, name it with --title-column", place, names
            )
        is_first = False
        yield Entry(f"{place}, line {row.line}", partial(_row_article, row), len(row.cells["text"]))


def _row_article(row: Row) -> Article:
    others = {f"original_{key}" if key in _OUR_KEYS else key: cell for key, cell in row.others.items()}
    return Article(row.cells.get("id", "").strip(), row.cells.get("title", "").strip(), row.cells["text"], extra=others)


def _whole_text(place: str, text: IO[str], options: ReadOptions) -> Iterator[Entry]:
    whole = text.read(MAX_CHARACTERS + 1)
    whole = whole if len(whole) > MAX_CHARACTERS else whole.rstrip()  # stripping must not hide that there is more
    name = PurePath(place).stem if options.whole_files else ""
    yield Entry(place, partial(_plain_article, whole, options.title or "", name), len(whole))


def _line_entries(place: str, text: IO[str]) -> Iterator[Entry]:
    for number, line in enumerate(bounded_lines(text), 1):
        if line.strip():
            yield Entry(f"{place}, line {number}", partial(_plain_article, line.rstrip()), len(line))


def _plain_article(text: str, title: str = "", name: str = "") -> Article:
    return Article(name, title, check_decoded(text))
