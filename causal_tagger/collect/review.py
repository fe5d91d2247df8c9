"""A review: a few trusted people correct a model's spans. Only what one of them confirms is gold."""

import sqlite3
import time
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from causal_tagger.collect.assignment import Refusal
from causal_tagger.collect.database import REVIEW_FORMAT, new_database, open_database, refuse_existing, transaction
from causal_tagger.collect.preparation import LOWEST_SCORE, distinct, uncertainty
from causal_tagger.errors import InputError, log
from causal_tagger.formats.jsonl import decode, json_line
from causal_tagger.records import Article, Record, Span, ordered_labels
from causal_tagger.text.subject import subject_of

if TYPE_CHECKING:
    from causal_tagger.inference.tagger import Tagger

STATUSES = ("new", "edited", "confirmed", "skipped")
_LISTED = 50

_SCHEMA = """
CREATE TABLE settings (json TEXT NOT NULL);
-- id: the order of the input. rank: the order of review. version: counts the saves, so that none is overwritten unseen.
CREATE TABLE articles (
    id INTEGER PRIMARY KEY, rank INTEGER NOT NULL UNIQUE,
    status TEXT NOT NULL DEFAULT 'new' CHECK (status IN ('new', 'edited', 'confirmed', 'skipped')),
    version INTEGER NOT NULL DEFAULT 0, saved REAL, spans BLOB NOT NULL, words TEXT NOT NULL, record BLOB NOT NULL
);
CREATE INDEX queue ON articles (status, rank);
"""


class Review:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("SELECT rank FROM articles LIMIT 1")  # fails clearly on a damaged file
        self.labels: list[str] = orjson.loads(db.execute("SELECT json FROM settings").fetchone()[0])["labels"]

    def counts(self) -> dict[str, int]:
        found = dict(self._db.execute("SELECT status, count(*) FROM articles GROUP BY status").fetchall())
        return {status: found.get(status, 0) for status in STATUSES}

    def show(self, number: int) -> Record:
        if (row := self._db.execute("SELECT * FROM articles WHERE id = ?", (number,)).fetchone()) is None:
            raise Refusal(404, "unknown")
        article = Article.from_record(decode(row["record"].decode()))
        own = {
            "id": article.id,
            "title": subject_of(article),
            "text": article.text,
            "spans": orjson.loads(row["spans"]),
        }
        return {"number": number, "status": row["status"], "version": row["version"], **own}

    def next(self, taken: Collection[int] = ()) -> int | None:
        """The least certain that is still to do; one that others have `taken` only when there is no other."""
        rows = self._db.execute(
            "SELECT id FROM articles WHERE status IN ('new', 'edited') ORDER BY rank LIMIT ?", (len(taken) + 1,)
        )
        return min((number for (number,) in rows), key=taken.__contains__, default=None)

    def find(self, query: str, status: str | None) -> list[Record]:
        """Those that hold every word, the latest saved first."""
        words = _folded(query).split()[:20]
        rows = self._db.execute(
            f"""SELECT id FROM articles WHERE status = coalesce(?, status) {"AND instr(words, ?) " * len(words)}
                ORDER BY saved DESC, rank LIMIT {_LISTED}""",
            (status, *words),
        )
        shown = (self.show(number) for (number,) in rows.fetchall())
        return [
            {key: each[key] for key in ("number", "id", "title", "status")} | {"text": each["text"][:60]}
            for each in shown
        ]

    def save(self, number: int, spans: Sequence[Span], status: str, version: int) -> Record:
        """On disk before it returns. A repeat of the last save, whose reply was lost, is no conflict."""
        with transaction(self._db):
            before = self.show(number)
            if not all(
                span.label in self.labels and 0 <= span.start < span.end <= len(before["text"]) for span in spans
            ):
                raise Refusal(422, "invalid")
            packed = _packed(spans)
            if (orjson.loads(packed), status) != (before["spans"], before["status"]):
                if version != before["version"]:
                    raise Refusal(409, "conflict")
                self._db.execute(
                    "UPDATE articles SET spans = ?, status = ?, saved = ?, version = version + 1 WHERE id = ?",
                    (packed, status, time.time(), number),
                )
        return self.show(number)

    def confirmed(self) -> Iterator[Article]:
        """In input order."""
        for record, spans in self._db.execute(
            "SELECT record, spans FROM articles WHERE +status = 'confirmed' ORDER BY id"
        ):
            article = Article.from_record(decode(record.decode()))
            places = ((span["label"], span["start"], span["end"]) for span in orjson.loads(spans))
            yield article.with_settled(
                [Span(label, start, end, article.text[start:end]) for label, start, end in places]
            )


@contextmanager
def open_review(path: Path) -> Iterator[Review]:
    with open_database(path) as (db, _):
        yield Review(db)


def create_review(
    path: Path, articles: Iterable[Article], tagger: "Tagger", *, labels: Sequence[str] = (), keep_spans: bool = True
) -> None:
    """With `keep_spans`, an article that has spans already starts from those rather than from the tagger's."""
    refuse_existing(path)
    given = distinct(articles, set(), "abstracts", labels or tagger.labels, by_text=False)
    if not given:
        raise InputError("there are no abstracts to review")
    drafts, doubts = [], []
    for article, tagged in zip(given, tagger.tag_many(given, min_score=LOWEST_SCORE), strict=True):
        likely = [span for span in tagged.spans or () if (span.score or 0) >= tagger.checkpoint.threshold]
        spans = article.spans if keep_spans and article.spans is not None else likely
        drafts.append(replace(tagged, annotations=None, spans=[s for s in spans if not labels or s.label in labels]))
        doubts.append(uncertainty(tagged.spans or ()))
    used = {span.label for draft in drafts for span in draft.spans or ()}
    order = sorted(range(len(drafts)), key=lambda number: -doubts[number])
    with new_database(path, _SCHEMA, REVIEW_FORMAT) as db:
        settings = {"labels": ordered_labels(set(labels) or {*tagger.labels, *used})}
        db.execute("INSERT INTO settings VALUES (?)", (orjson.dumps(settings).decode(),))
        for rank, number in enumerate(order):
            draft = drafts[number]
            words = _folded(f"{draft.id} {draft.title} {draft.text}")
            db.execute(
                "INSERT INTO articles (id, rank, spans, words, record) VALUES (?, ?, ?, ?, ?)",
                (number + 1, rank, _packed(draft.spans or ()), words, json_line(draft)),
            )
    log.info("%s abstracts to review, the least certain first.", f"{len(drafts):,}")


def _packed(spans: Iterable[Span]) -> bytes:
    distinct_spans = {(span.start, -span.end, span.label): span for span in spans}
    return orjson.dumps(
        [Span(s.label, s.start, s.end, score=s.score).to_record() for _, s in sorted(distinct_spans.items())]
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\0", " ")
