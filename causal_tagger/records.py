"""The record shape shared by corpora, gold and predictions. Offsets count code points, end exclusive."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from causal_tagger.errors import InputError, log
from causal_tagger.quotes import is_only_quoted, place_quotes

RELATIONS = ("PRO", "SUP", "PRO_BY", "SUP_BY")
MAX_CHARACTERS = 1_000_000
# Keys that tagging adds to a record: where it has votes as well as the model's spans, and where it had no title.
TAGGED_BY = "tagged_by"
TITLE_GUESSED = "title_guessed"
# The spans that were given by their text alone, and could stand in several places or in none.
UNPLACED = "unplaced_spans"

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Span:
    """An agreed or predicted span."""

    label: str
    start: int
    end: int
    text: str = ""
    score: float | None = None
    extra: Record = field(default_factory=dict, compare=False, repr=False)

    def to_record(self) -> Record:
        record = {"label": self.label, "start": self.start, "end": self.end}
        return record | _present(text=self.text or None, score=self.score) | self.extra


@dataclass(frozen=True, slots=True)
class Mark:
    """One stretch of text that a worker marked."""

    start: int
    end: int
    confidence: float | None = None
    extra: Record = field(default_factory=dict, compare=False, repr=False)

    def to_record(self) -> Record:
        return {"start": self.start, "end": self.end} | _present(confidence=self.confidence) | self.extra


@dataclass(slots=True)
class Annotation:
    """One worker's vote on one label. With no spans it is a vote for "nothing here"."""

    worker: str
    label: str
    spans: list[Mark] = field(default_factory=list)
    extra: Record = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, worker: str, label: str, spans: Iterable[Span]) -> "Annotation":
        """A vote for those of the spans that have this label."""
        return cls(worker, label, [Mark(span.start, span.end) for span in spans if span.label == label])

    def to_record(self) -> Record:
        return {"worker": self.worker, "label": self.label, "spans": [m.to_record() for m in self.spans]} | self.extra


@dataclass(slots=True)
class Article:
    """`annotations` and `spans` are None where the record has none, which differs from an empty list."""

    id: str
    title: str
    text: str
    annotations: list[Annotation] | None = None
    spans: list[Span] | None = None
    extra: Record = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        longest = max(len(self.text), len(self.title))
        if longest > MAX_CHARACTERS:
            raise InputError(f"{longest:,} characters is over the limit of {MAX_CHARACTERS:,} an article; split it")

    @property
    def aliases(self) -> list[str]:
        """Other names of the title: a list, or a table's cell with | or 、 between them."""
        given = self.extra.get("aliases")
        names = re.split("[|｜、;；\n]", given) if isinstance(given, str) else given
        return (
            [name.strip() for name in names if isinstance(name, str) and name.strip()]
            if isinstance(names, list)
            else []
        )

    @classmethod
    def from_record(cls, record: object, default_id: str = "") -> "Article":
        """Check and convert a decoded JSON record. The caller adds the file and line to any error."""
        fields = _fields(record, "a record")
        text = _take(fields, "text", str)
        title = _take(fields, "title", str | int | None)
        # A numeric id stays in `extra`, so that it is written back as the number it was.
        if type(fields.get("id")) is float and fields["id"].is_integer():  # as a data frame with gaps has it
            fields["id"] = int(fields["id"])
        given_id = fields["id"] if type(fields.get("id")) in (int, Decimal) else _take(fields, "id", str | None)
        annotations = _take(fields, "annotations", list | None)
        spans = _take(fields, "spans", list | None)
        if spans and any(map(is_only_quoted, spans)):
            spans, unplaced = place_quotes(text, spans)
            fields |= {UNPLACED: unplaced} if unplaced else {}
        return cls(
            id=default_id if given_id is None else str(given_id),
            title="" if title is None else str(title),
            text=text,
            annotations=None if annotations is None else [_annotation(entry, text) for entry in annotations],
            spans=None if spans is None else [_span(entry, text) for entry in spans],
            extra=fields,
        )

    def with_settled(self, spans: list[Span]) -> "Article":
        """A copy with spans that people agreed on or corrected."""
        return replace(self, spans=spans, extra={key: value for key, value in self.extra.items() if key != TAGGED_BY})

    def to_record(self) -> Record:
        record = {"id": self.id, "title": self.title, "text": self.text} | self.extra
        if self.annotations is not None:
            record["annotations"] = [annotation.to_record() for annotation in self.annotations]
        if self.spans is not None:
            record["spans"] = [span.to_record() for span in self.spans]
        return record


def as_articles(items: Any) -> Iterator[Article]:
    """Articles as Python callers give them: records, bare texts or a data frame. One with no id is numbered from 1."""
    if isinstance(items, str | Mapping | Article):
        raise InputError("give a list of articles, records or texts, rather than a single one")
    if hasattr(items, "columns"):  # iterating a pandas or Polars frame would give its columns
        items = items.to_dicts() if hasattr(items, "to_dicts") else items.to_dict("records")
    for number, item in enumerate(items, 1):
        if isinstance(item, Mapping):
            item = {key: None if is_missing(value) else value for key, value in item.items()}
        try:
            given = {"text": item} if isinstance(item, str) else item
            article = item if isinstance(item, Article) else Article.from_record(given, str(number))
        except InputError as error:
            raise InputError(f"record {number}: {error}") from None
        if article is not item:
            report_unplaced(article, f"record {number}")
        yield article


def report_unplaced(article: Article, place: str) -> None:
    unplaced = article.extra.get(UNPLACED)
    for span in unplaced if isinstance(unplaced, list) else ():
        if isinstance(span, dict):
            log.warning("%s: %s %.40r was not placed: %s", place, span.get("label"), span.get("text"), span.get("why"))


def is_missing(value: object) -> bool:
    """An empty cell of a data frame."""
    return (isinstance(value, float) and math.isnan(value)) or type(value).__name__ in ("NAType", "NaTType")


def ordered_labels(labels: set[str]) -> list[str]:
    """The four relations in their usual order, then any other labels alphabetically."""
    return [label for label in RELATIONS if label in labels] + sorted(labels - set(RELATIONS))


def _present(**values: object) -> Record:
    return {key: value for key, value in values.items() if value is not None}


def _fields(value: object, what: str) -> Record:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object, not {value!r:.40}")
    return dict(value)


def _take(fields: Record, key: str, kind: Any) -> Any:
    if key not in fields and not isinstance(None, kind):
        raise InputError(f'"{key}" is missing (found: {", ".join(map(str, fields)) or "nothing":.80})')
    value = fields.pop(key, None)
    if not isinstance(value, kind) or isinstance(value, bool) or (type(value) is float and not math.isfinite(value)):
        raise InputError(f'"{key}" must be of type {getattr(kind, "__name__", kind)}, not {value!r:.40}')
    return value


def _number(fields: Record, key: str) -> float | None:
    value = _take(fields, key, int | float | Decimal | None)
    return float(value) if isinstance(value, Decimal) else value


def _offsets(fields: Record, text: str) -> tuple[int, int]:
    start, end = _take(fields, "start", int), _take(fields, "end", int)
    if not 0 <= start < end <= len(text):
        raise InputError(f"span {start}-{end} is empty or lies outside its text of {len(text)} characters")
    return start, end


def _span(entry: object, text: str) -> Span:
    fields = _fields(entry, "a span")
    start, end = _offsets(fields, text)
    quoted = _take(fields, "text", str | None)
    if quoted is not None and quoted != text[start:end]:
        raise InputError(
            f"span {start}-{end} quotes {quoted!r:.40} but the text there is {text[start:end]!r:.40}; "
            "offsets count code points, end exclusive"
        )
    label, score = _take(fields, "label", str), _number(fields, "score")
    return Span(label, start, end, text[start:end], score, fields)


def _mark(entry: object, text: str) -> Mark:
    fields = _fields(entry, "a span")
    return Mark(*_offsets(fields, text), _number(fields, "confidence"), fields)


def _annotation(entry: object, text: str) -> Annotation:
    fields = _fields(entry, "an annotation")
    worker, label = str(_take(fields, "worker", str | int)), _take(fields, "label", str)
    return Annotation(worker, label, [_mark(mark, text) for mark in _take(fields, "spans", list)], fields)
