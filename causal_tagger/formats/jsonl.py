"""JSON Lines, JSON arrays and indented JSON: our own records, and other tools' that can be told by their keys."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import IO, Any

import orjson

from causal_tagger.errors import InputError
from causal_tagger.formats import annotation_tools, extracts
from causal_tagger.formats.entries import Entry, ReadOptions
from causal_tagger.formats.files import HEAD_BYTES, MAX_RECORD, Source, bounded_lines, check_decoded
from causal_tagger.formats.table import match_columns
from causal_tagger.records import Article, Record

SUFFIXES = (".jsonl", ".ndjson", ".json")

_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$')
_RECORD_AFTER_A_BROKEN_LINE = re.compile(r'[^\n]*\n\{\s*"[^"\n]+"\s*:')
# An array, or an object whose first line leaves it open and whose second does not start another.
_SPREAD_OVER_LINES = re.compile(r'\s*(\[|\{([^\n]*[,\[{])?[ \t\r]*\n\s*("|[ \t]\{))')
_CIRRUS_ACTION = re.compile(r'\{\s*"index"\s*:\s*\{(?:[^{}]{0,99}"_id"\s*:\s*"?([^",}]*+))?[^{}]{0,99}\}\s*\}\s*')
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


def looks_like_json(source: Source) -> bool:
    head = _head(source)
    return source.suffix in SUFFIXES or bool(_OPENING.match(head) or _RECORD_AFTER_A_BROKEN_LINE.match(head))


def json_entries(source: Source, options: ReadOptions) -> Iterator[Entry]:
    text = io.TextIOWrapper(source, json.detect_encoding(source.head), "surrogateescape")
    records = _values(text, source.place) if _SPREAD_OVER_LINES.match(_head(source)) else _lines(text)
    worker = None
    page_id = ""
    for count, (place, raw) in enumerate(records):
        if action := _CIRRUS_ACTION.fullmatch(raw):
            page_id = action[1] or ""
            continue
        if count == 0:
            with suppress(InputError):
                worker = PurePath(source.place).stem if annotation_tools.is_export(_decode(raw)) else None
        parse = partial(_article, raw, options, page_id, worker)
        yield Entry(f"{source.place}, {place}", parse, len(raw), is_ballot=worker is not None)
        page_id = ""


def article_from(record: Any, options: ReadOptions) -> Article | None:
    """The article in a decoded JSON or Parquet record, whatever its keys are called."""
    if isinstance(record, dict) and not options.named_columns():
        record = extracts.lead_record(record)
        if record is None:
            return None
    return _with_our_keys(record, options)


def json_line(article: Article) -> bytes:
    try:
        return orjson.dumps(
            article.to_record(), default=str, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
        )
    except TypeError as error:
        raise InputError(f"record {article.id} cannot be written as JSON ({error})") from None


def write_jsonl(articles: Iterable[Article], output: IO[bytes]) -> None:
    output.writelines(map(json_line, articles))


def write_json(articles: Iterable[Article], output: IO[bytes]) -> None:
    output.write(b"[")
    output.writelines((b",\n" if i else b"\n") + json_line(article)[:-1] for i, article in enumerate(articles))
    output.write(b"\n]\n")


def _head(source: Source) -> str:
    return codecs.decode(source.head, json.detect_encoding(source.head), "replace")


def _lines(text: IO[str]) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(bounded_lines(text), 1):
        if line := line.lstrip("\ufeff \t\n"):
            yield f"line {number}", line


def _values(text: IO[str], name: str) -> Iterator[tuple[str, str]]:
    """The source of each record of an array, or of a run of indented objects, without holding them all."""
    decoder = json.JSONDecoder(strict=False)
    buffer, start, line, count, open_arrays = "", 0, 1, 0, 0
    while True:
        gap = _BETWEEN_RECORDS.match(buffer, start)[0]  # type: ignore[index]
        start, line = start + len(gap), line + gap.count("\n")
        open_arrays += gap.count("[") - gap.count("]")
        try:
            end = decoder.raw_decode(buffer, start)[1]
        except (ValueError, RecursionError) as error:
            unread = len(buffer) - start
            if unread <= MAX_RECORD and (more := text.read(max(HEAD_BYTES, unread))):
                buffer, start = buffer[start:] + more, 0
                continue
            if not unread and not open_arrays:
                return
            line += buffer.count("\n", start, getattr(error, "pos", start))
            cause = getattr(error, "msg", "too deep or too large") if unread else "the array is never closed"
            raise InputError(
                f"{name}, line {line}: broken JSON ({cause}), or a record over {MAX_RECORD:,} characters; "
                "nothing after it can be read until it is mended"
            ) from None
        count += 1
        yield f"line {line} (record {count})", buffer[start:end]
        start, line = end, line + buffer.count("\n", start, end)


def _decode(raw: str) -> Any:
    if len(raw) > MAX_RECORD:
        raise InputError(f"the record is over the limit of {MAX_RECORD:,} characters; split it")
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        check_decoded(raw)
        raise InputError(f"broken JSON ({error.msg} at character {error.pos + 1}); mend or remove the record") from None


def _article(raw: str, options: ReadOptions, page_id: str, worker: str | None) -> Article | None:
    record = _decode(raw)
    if worker is not None and annotation_tools.is_export(record):
        article = _with_our_keys(annotation_tools.article_fields(record), options)
        return annotation_tools.add_votes(article, record, worker, options.doccano_utf16)
    if page_id and isinstance(record, dict):
        record.setdefault("page_id", page_id)
    return article_from(record, options)


def _with_our_keys(record: Any, options: ReadOptions) -> Article:
    named = options.named_columns()
    if isinstance(record, dict) and (named or "text" not in record or "title" not in record):
        keys = list(record)
        ours = {keys[position]: name for name, position in match_columns(keys, options.columns()).items()}
        for name in options.columns().keys() - options.optional_columns() - set(ours.values()):
            wanted = named[name][0] if name in named else name
            raise InputError(f'"{wanted}" is missing (found: {", ".join(keys):.80}); name its key with --{name}-column')
        record = _renamed(record, ours)
    return Article.from_record(record)


def _renamed(record: Record, ours: dict[str, str]) -> Record:
    """A column whose name another has taken passes through as original_NAME."""
    taken = set(ours.values())
    return {ours.get(key, f"original_{key}" if key in taken else key): value for key, value in record.items()}
