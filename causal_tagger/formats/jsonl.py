"""JSON Lines, JSON arrays and indented JSON: our own records, and other tools' that can be told by their keys."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import PurePath
from typing import IO, Any

import orjson

from causal_tagger.errors import InputError
from causal_tagger.formats import annotation_tools, extracts
from causal_tagger.formats.columns import candidates, match_columns
from causal_tagger.formats.entries import Entry
from causal_tagger.formats.files import HEAD_BYTES, MAX_RECORD, Source, bounded_lines, check_decoded
from causal_tagger.formats.options import ReadOptions
from causal_tagger.records import Article, Record, is_missing

SUFFIXES = (".jsonl", ".ndjson", ".json")

_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$')
_RECORD_AFTER_A_BROKEN_LINE = re.compile(r'[^\n]*\n\{\s*"[^"\n]+"\s*:')
# An array, or an object whose first line leaves it open and whose second does not start another.
_SPREAD_OVER_LINES = re.compile(r'\s*(?:```\w*\s*)?(\[|\{([^\n]*[,\[{])?[ \t\r]*\n\s*("|[ \t]\{))')
_CIRRUS_ACTION = re.compile(r'\{\s*"index"\s*:\s*\{(?:[^{}]{0,99}"_id"\s*:\s*"?([^",}]*+))?[^{}]{0,99}\}\s*\}\s*')
_LONG_NUMBER = re.compile(r"\d[\d.]{15}|\de[+-]?\d{3}", re.IGNORECASE)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# Language models put their answers between these.
_FENCE = re.compile(r"```(?:jsonl?|ndjson)?")
_BETWEEN_RECORDS = re.compile(rf"(?:[\s,\[\]\ufeff]+|{_FENCE.pattern}(?=\s|\Z))*")


def looks_like_json(source: Source) -> bool:
    head = source.opening
    return source.suffix in SUFFIXES or bool(_OPENING.match(head) or _RECORD_AFTER_A_BROKEN_LINE.match(head))


def json_entries(source: Source, options: ReadOptions) -> Iterator[Entry]:
    text = io.TextIOWrapper(source, source.encoding, "surrogateescape")
    first_paragraphs = extracts.lacks_headings(source, options)
    records = _values(text, source.place) if _SPREAD_OVER_LINES.match(source.opening) else _lines(text)
    worker = None
    page_id = ""
    for count, (place, raw) in enumerate(records):
        if action := _CIRRUS_ACTION.fullmatch(raw):
            page_id = action[1] or ""
            continue
        if count == 0:
            with suppress(InputError):
                worker = PurePath(source.place).stem if annotation_tools.is_export(decode(raw)) else None
        parse = partial(_article, raw, options, page_id, worker, first_paragraphs)
        yield Entry(f"{source.place}, {place}", parse, len(raw), is_ballot=worker is not None)
        page_id = ""


def article_from(record: Any, options: ReadOptions, first_paragraph: bool = False) -> Article | None:
    """The article in a decoded JSON or Parquet record, whatever its keys are called."""
    if isinstance(record, dict) and not options.named_columns():
        record = extracts.lead_record(record, first_paragraph=first_paragraph)
        if record is None:
            return None
    return _with_our_keys(record, options)


def json_line(article: Article) -> bytes:
    try:
        return orjson.dumps(
            article.to_record(), default=_unusual, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
        )
    except TypeError as error:
        raise InputError(f"record {article.id} cannot be written as JSON ({error})") from None


def write_jsonl(articles: Iterable[Article], output: IO[bytes]) -> None:
    output.writelines(map(json_line, articles))


def write_json(articles: Iterable[Article], output: IO[bytes]) -> None:
    output.write(b"[")
    output.writelines((b",\n" if i else b"\n") + json_line(article)[:-1] for i, article in enumerate(articles))
    output.write(b"\n]\n")


def _lines(text: IO[str]) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(bounded_lines(text), 1):
        if (line := line.lstrip("\ufeff \t\n")) and not _FENCE.fullmatch(line.rstrip()):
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


def decode(raw: str) -> Any:
    """Unlike orjson, this loses no digit and no repeated key, and takes the NaN that Python and pandas write."""
    if len(raw) > MAX_RECORD:
        raise InputError(f"the record is over the limit of {MAX_RECORD:,} characters; split it")
    try:
        value = (_EXACT if _LONG_NUMBER.search(raw) else _USUAL).decode(check_decoded(raw))
        if _SURROGATE.search(raw):
            orjson.dumps(value, default=_unusual)
    except json.JSONDecodeError as error:
        raise InputError(f"broken JSON ({error.msg} at character {error.pos + 1}); mend or remove the record") from None
    except (RecursionError, orjson.JSONEncodeError):
        raise InputError("broken JSON (too deep, or half a surrogate pair); mend or remove the record") from None
    return value


def _object(pairs: list[tuple[str, Any]]) -> Record:
    if len(record := dict(pairs)) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {repeated!r:.40} is given twice; remove or rename one")
    return record


def _exact_float(digits: str) -> float | Decimal:
    return float(digits) if Decimal(repr(float(digits))) == Decimal(digits) else Decimal(digits)


def _unusual(value: object) -> object:
    return orjson.Fragment(str(value)) if isinstance(value, Decimal) and value.is_finite() else str(value)


_USUAL = json.JSONDecoder(object_pairs_hook=_object, parse_constant=lambda _: None)
_EXACT = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_constant=lambda _: None,
    parse_int=lambda digits: int(digits) if len(digits) < 21 and -(2**63) <= int(digits) < 2**64 else Decimal(digits),
    parse_float=_exact_float,
)


def _article(raw: str, options: ReadOptions, page_id: str, worker: str | None, first_paragraph: bool) -> Article | None:
    record = decode(raw)
    if worker is not None and annotation_tools.is_export(record):
        article = _with_our_keys(annotation_tools.article_fields(record, options), options)
        return annotation_tools.add_votes(article, record, worker, options)
    if page_id and isinstance(record, dict):
        record.setdefault("page_id", page_id)
    return article_from(record, options, first_paragraph)


def _with_our_keys(record: Any, options: ReadOptions) -> Article:
    if isinstance(record, dict):
        record = _renamed(record, _our_keys(tuple(record), options))
        record |= {key: None for key in ("id", "title") if is_missing(record.get(key))}
    return Article.from_record(record)


@lru_cache(maxsize=64)
def _our_keys(keys: tuple[str, ...], options: ReadOptions) -> dict[str, str]:
    named = options.named_columns()
    # A record has no need of an id, so of two possible ones neither is taken.
    columns = {
        name: own
        for name, own in options.columns.items()
        if name != "id" or "id" in keys or len(candidates(keys, own)) < 2
    }
    ours = {keys[position]: name for name, position in match_columns(keys, columns).items()}
    for name in options.columns.keys() - options.optional_columns() - set(ours.values()):
        wanted = named[name][0] if name in named else name
        raise InputError(f'"{wanted}" is missing (found: {", ".join(keys):.80}); name its key with --{name}-column')
    return ours


def _renamed(record: Record, ours: dict[str, str]) -> Record:
    """A column whose name another has taken passes through as original_NAME."""
    taken = set(ours.values())
    return {ours.get(key, f"original_{key}" if key in taken else key): value for key, value in record.items()}
