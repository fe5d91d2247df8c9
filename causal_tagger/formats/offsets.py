"""Other tools' offsets as code points. They may count a CRLF as one, 𠮷 as two, or a byte-order mark."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, product
from typing import NamedTuple

from causal_tagger.errors import InputError
from causal_tagger.records import Mark

Ruler = Sequence[int | None]
"""For each of a tool's offsets, the code point there; None in the middle of one."""

_IGNORED_IN_QUOTES = re.compile(r"\s|\\[nr]")


class Quote(NamedTuple):
    """A span as a tool wrote it."""

    place: str
    fragments: list[tuple[int, int]]
    text: str | None


def ruler(text: str, *, utf16: bool = False, crlf_as_one: bool = False, bom: bool = False) -> Ruler:
    points: list[int | None] = [0] * bom
    for i, character in enumerate(text):
        if not (crlf_as_one and character == "\n" and text[i - 1 : i] == "\r"):
            points += [i, None] if utf16 and character > "\uffff" else [i]
    return [*points, len(text)]


def grapheme_ruler(text: str) -> Ruler:
    import regex

    return [0, *accumulate(map(len, regex.findall(r"\X", text)))]


def measured(fragments: list[tuple[int, int]], points: Ruler) -> list[Mark] | None:
    """None if a fragment is empty, lies outside the text or splits a character."""
    marks = []
    for start, end in fragments:
        first, last = (points[start], points[end]) if 0 <= start < end < len(points) else (None, None)
        if first is None or last is None or first == last:
            return None
        marks.append(Mark(first, last))
    return marks


def locate(text: str, quotes: list[Quote], *, bom: bool = False) -> list[list[Mark]]:
    """Where each of one annotator's quotes lies, by the way of counting under which most of them match the text."""
    as_given = [_match(text, quote, range(len(text) + 1)) for quote in quotes]
    readings = [as_given]
    if not all(as_given):
        readings += [[_match(text, quote, points) for quote in quotes] for points in _rulers(text, bom)]
        readings.sort(key=lambda reading: reading.count(None))
    located = []
    for quote, *candidates in zip(quotes, *readings, strict=True):
        marks = next(filter(None, candidates), None)
        if not marks:
            offsets = ";".join(f"{start}-{end}" for start, end in quote.fragments)
            found = " ".join(text[start:end] for start, end in quote.fragments)
            raise InputError(
                f"{quote.place}: span {offsets} quotes {quote.text!r:.40} but the text there is {found!r:.40}; "
                "correct the offsets, or restore the text that was annotated"
            )
        located.append(marks)
    return located


@lru_cache(maxsize=1)  # an article's files come together
def _rulers(text: str, has_bom: bool) -> list[Ruler]:
    ways = product(range(1 + has_bom), (False, True), (False, True))
    return [ruler(text, utf16=utf16, crlf_as_one=crlf, bom=bool(bom)) for bom, crlf, utf16 in ways]


def _match(text: str, quote: Quote, points: Ruler) -> list[Mark] | None:
    marks = measured(quote.fragments, points)
    if marks is None or quote.text is None:
        return marks
    found = " ".join([text[mark.start : mark.end] for mark in marks])
    same = found == quote.text or _IGNORED_IN_QUOTES.sub("", found) == _IGNORED_IN_QUOTES.sub("", quote.text)
    return marks if same else None
