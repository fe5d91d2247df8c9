"""Our own table of triples, corrected in a spreadsheet, as the gold spans of the articles that it came from.

A row's `label` and `span` count. Its offsets and sentence only tell which occurrence is meant.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from causal_tagger.errors import InputError, log
from causal_tagger.formats.entries import Entry, failure
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.table import Row, Table
from causal_tagger.formats.triples import ends_of
from causal_tagger.quotes import find_all
from causal_tagger.records import RELATIONS, Article, Span
from causal_tagger.text.subject import subject_of

TRIPLES_HEADER = re.compile(r"label\W+cause\W+effect\W+polarity")
_NAMES = ("id", "label", "span", "start", "end", "cause", "effect", "polarity", "sentence", "title")


def with_corrections(entries: Iterable[Entry], options: ReadOptions) -> Iterator[Entry]:
    """An article with no row has no spans."""
    path, rows = str(options.triples), defaultdict(list)
    # The table has been through a spreadsheet, so the articles' encoding is not its own.
    for row in Table({name: [name] for name in _NAMES}, _NAMES[3:], ReadOptions(quoting="csv")).read(path):
        rows[_as_number(row.cells["id"])].append(row)
    if not rows:
        raise InputError(f"{path} has no rows, so every article would be left with no spans")
    used: set[str] = set()
    stale: list[int] = []
    for entry in entries:
        try:
            if not (article := entry.read()):
                continue
            if (key := _as_number(article.id)) in used and key in rows:
                raise InputError(f"{entry.place}: two articles have the id {article.id}, so {path} could mean either")
            used.add(key)
            spans = {_span(row, article, path, stale) for row in rows.get(key, ())}
            ordered = sorted(spans, key=lambda span: (span.start, -span.end, span.label))
            yield replace(entry, content=article.with_settled(ordered))
        except InputError as error:
            yield failure(error)
    if stale:
        lines = ", ".join(map(str, sorted(stale)))
        log.warning(
            "%s, line %.60s: cause, effect or polarity differs from label and span, which are what count", path, lines
        )
    for key in rows.keys() - used:
        row = rows[key][0]
        yield failure(InputError(f"{path}, line {row.line}: no article has the id {row.cells['id']!r:.40}"))


def _as_number(article_id: str) -> str:
    """A spreadsheet turns 0008 into 8."""
    return article_id.lstrip("0") if article_id.isdecimal() else article_id


def _span(row: Row, article: Article, path: str, stale: list[int]) -> Span:
    cells, subject = defaultdict(str, row.cells), subject_of(article)
    is_cause = cells["effect"] == subject
    polarity = {"promote": "PRO", "suppress": "SUP"}.get(cells["polarity"].lower())
    label = cells["label"] or (polarity + "_BY" * is_cause if polarity else "")
    retyped = unicodedata.normalize("NFKC", label).upper().rstrip(".。").replace("-", "_").replace(" ", "_")
    label = retyped if retyped in RELATIONS else label
    if polarity and label not in RELATIONS:
        raise InputError(f"{path}, line {row.line}: {label!r:.40} is no relation; mend it, or clear the row's polarity")
    phrase = cells["span"] or cells["cause" if is_cause else "effect"]
    if not (label and phrase):
        raise InputError(f"{path}, line {row.line}: the label or the span is empty; fill it in, or delete the row")
    if cells["title"] and cells["title"] != subject and _as_number(cells["title"]) != _as_number(subject):
        log.warning(
            "%s, line %d: its title is %.40r, but its article's is %.40r", path, row.line, cells["title"], subject
        )
    given = (cells["cause"], cells["effect"], cells["polarity"].lower())
    if any(cell and cell != right for cell, right in zip(given, ends_of(label, subject, phrase), strict=True)):
        stale.append(row.line)

    starts = find_all(article.text, phrase, cells["sentence"])
    if cells["start"].isdecimal() and cells["end"].isdecimal():
        first, end = int(cells["start"][:9]), int(cells["end"][:9])
        near = [start for start in find_all(article.text, phrase) if start < end and first < start + len(phrase)]
        starts = [first] if article.text.startswith(phrase, first) else near or starts
    if len(starts) != 1:
        cause = f"occurs {len(starts)} times; give its start and end" if starts else "is not in the article's text"
        raise InputError(f"{path}, line {row.line}: {phrase!r:.40} {cause}")
    return Span(label, starts[0], starts[0] + len(phrase), phrase)
