"""CoNLL: a token a line with its IOB2 tags, in one column, or in a column for each label where labels overlap.

Comments before an article keep its id, title and exact text, so offsets survive a round trip.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import IO

import orjson

from causal_tagger.errors import InputError, log
from causal_tagger.formats.entries import Entry
from causal_tagger.formats.files import Source, bounded_lines, check_decoded
from causal_tagger.records import MAX_CHARACTERS, Article, Span, ordered_labels

SUFFIXES = (".conll", ".iob", ".iob2", ".bio")

_TAG = re.compile(r"O|([BIESLU])-(\S+)")
_COMMENT = re.compile(r"# ?(id|title|text) ?= ?(.*)|# [^\t]*=[^\t]*|-DOCSTART-.*")
_WORD = re.compile(r"\S+")
_TAGGED_LINE = re.compile(r".+[\t ](?:O|[BIESLU]-\S+)\s*")


@dataclass
class _Document:
    line: int
    is_marked: bool = False
    """It began with a comment or -DOCSTART-, so an empty line ends only a sentence."""
    fields: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    """An empty row stands between sentences."""


def looks_like_conll(source: Source) -> bool:
    lines = [line for line in source.opening.splitlines()[:50] if line.strip() and not _COMMENT.fullmatch(line)]
    return source.suffix in SUFFIXES or (len(lines) > 2 and all(map(_TAGGED_LINE.fullmatch, lines[:-1])))


def conll_entries(source: Source) -> Iterator[Entry]:
    columns = _tag_columns(source)
    document = _Document(1)
    for number, line in enumerate(bounded_lines(source.text()), 1):
        line = line.rstrip("\r\n")
        comment = _COMMENT.fullmatch(line)
        opens = comment and (comment[1] or line.startswith("-")) and (document.rows or comment[1] in document.fields)
        if opens or (document.rows and not line.strip() and not document.is_marked):
            yield _entry(source.place, document, columns)
            document = _Document(number)
        if comment:
            document.is_marked |= bool(comment[1]) or line.startswith("-")
            document.fields |= {comment[1]: comment[2]} if comment[1] else {}
        elif (line.strip() or document.rows) and len(document.rows) <= MAX_CHARACTERS:
            document.rows.append((number, _cells(line)))
    if document.rows or document.fields:
        yield _entry(source.place, document, columns)


def _cells(line: str) -> list[str]:
    return (line.rstrip("\t ").split("\t") if "\t" in line else re.split(" +", line.strip(" "))) if line.strip() else []


def _tag_columns(source: Source) -> int:
    """How many of the last columns hold labels. CoNLL-2003's chunks look like tags too, but of many kinds."""
    rows = [_cells(line) for line in source.opening.splitlines()[:-1] if line.strip() and not _COMMENT.fullmatch(line)]
    kinds = []
    for column in range(1, min(map(len, rows), default=2)):
        tags = [_TAG.fullmatch(row[-column]) for row in rows]
        if not all(tags):
            break
        kinds.append({tag[2] for tag in tags if tag and tag[2]})
    if len(kinds) > 1 and any(len(labels) > 1 for labels in kinds):
        log.warning("%s: several columns hold tags of many kinds; only the last is read", source.place)
        return 1
    return max(1, len(kinds))


def _entry(place: str, document: _Document, columns: int) -> Entry:
    return Entry(f"{place}, line {document.line}", partial(_article, document, columns), 2 * len(document.rows))


def _article(document: _Document, columns: int) -> Article:
    fields = {key: _unquoted(check_decoded(value)) for key, value in document.fields.items()}
    words = [check_decoded(cells[0]) for _, cells in document.rows if cells]
    text = fields.get("text", "".join(" " * _are_spaced(a, b) + b for a, b in pairwise(["", *words])))
    places: list[tuple[str, int, int]] = []
    open_spans: dict[int, int] = {}
    end = 0
    for number, cells in document.rows:
        if not cells:
            open_spans = {}
            continue
        tags = [_TAG.fullmatch(cell.strip()) for cell in cells[1:][-columns:]]
        start = text.find(cells[0], end)
        if len(tags) < columns or not all(tags):
            raise InputError(f"line {number} must be a token and {columns} IOB2 tag(s), such as O or B-PRO")
        if start < 0:
            raise InputError(f"the token {cells[0]!r:.40} of line {number} is not in the text; mend or remove # text")
        end, before, open_spans = start + len(cells[0]), open_spans, {}
        for column, tag in enumerate(tags):
            if tag and tag[2]:
                if tag[1] in "IEL" and column in before and places[before[column]][0] == tag[2]:
                    open_spans[column] = before[column]
                    places[before[column]] = (tag[2], places[before[column]][1], end)
                else:
                    open_spans[column] = len(places)
                    places.append((tag[2], start, end))
    spans = [Span(label, a, b, text[a:b]) for label, a, b in sorted(places, key=lambda place: (place[1], -place[2]))]
    return Article(fields.get("id", ""), fields.get("title", ""), text, spans=spans)


def _are_spaced(before: str, after: str) -> bool:
    return bool(before) and before[-1].isascii() and after[:1].isascii() and after[:1].isalnum()


def _unquoted(value: str) -> str:
    try:
        return orjson.loads(value) if value.startswith('"') else value
    except orjson.JSONDecodeError:
        return value


def columns_needed(articles: Iterable[Article]) -> list[list[str]]:
    """The labels of each column."""
    labels, overlap = set(), False
    for article in articles:
        spans = sorted(article.spans or (), key=lambda span: span.start)
        labels |= {span.label for span in spans}
        overlap |= any(second.start < first.end for first, second in pairwise(spans))
    if spaced := [label for label in labels if len(label.split()) != 1]:
        raise InputError(f"CoNLL cannot hold the label {spaced[0]!r}; take out its spaces")
    return [[label] for label in ordered_labels(labels)] if overlap else [list(labels)]


def write_conll(articles: Iterable[Article], columns: list[list[str]], output: IO[bytes]) -> None:
    for article in articles:
        lines = [f"# {key} = {orjson.dumps(getattr(article, key)).decode()}" for key in ("id", "title", "text")]
        output.write("\n".join([*lines, *_token_lines(article, columns), "\n"]).encode())


def _token_lines(article: Article, columns: list[list[str]]) -> Iterator[str]:
    """The tagger's tokens, cut again wherever a span begins or ends inside one."""
    import numpy as np

    from causal_tagger.spans.iob2 import to_iob2
    from causal_tagger.text.tokens import AS_WRITTEN, tokenize

    text, spans = article.text, article.spans or []
    tokens = tokenize(text, rules=AS_WRITTEN)
    sentence_starts = set(tokens.starts[tokens.sentence_starts[1:]].tolist())
    edges = sorted(
        {0, len(text), *tokens.starts.tolist(), *(edge for span in spans for edge in (span.start, span.end))}
    )
    pieces = [match.span() for stretch in pairwise(edges) for match in _WORD.finditer(text, *stretch)]
    tokens.words = [text[start:end] for start, end in pieces]
    tokens.starts, tokens.ends = np.array(pieces, dtype=np.int64).reshape(-1, 2).T
    tags = []
    for labels in columns:
        own = sorted((span for span in spans if span.label in labels), key=lambda span: span.start)
        if any(second.start < first.end for first, second in pairwise(own)):
            raise InputError(f"article {article.id}: IOB2 cannot hold two {labels[0]} spans that overlap")
        each = [to_iob2(tokens, own, label) for label in labels] or [["O"] * len(pieces)]
        tags.append([min(row) for row in zip(*each, strict=True)])  # B- and I- sort before O
    for word, (start, _), *row in zip(tokens.words, pieces, *tags, strict=True):
        if start in sentence_starts and not any(tag.startswith("I") for tag in row):
            yield ""
        yield "\t".join([word, *row])
