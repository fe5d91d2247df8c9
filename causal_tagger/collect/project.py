"""A crowd's project."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from causal_tagger.collect.database import CROWD_FORMAT, new_database, open_database, transaction
from causal_tagger.collect.settings import Settings
from causal_tagger.errors import InputError
from causal_tagger.formats.jsonl import decode
from causal_tagger.records import Article, Mark

_SCHEMA = """
CREATE TABLE settings (json TEXT NOT NULL);
CREATE TABLE articles (id INTEGER PRIMARY KEY, record BLOB NOT NULL);

-- room: annotations wanted, less those accepted or held by an open set. tier and lot order the queue.
CREATE TABLE needs (
    relation TEXT, article INTEGER REFERENCES articles, room INTEGER NOT NULL CHECK (room >= 0),
    tier INTEGER NOT NULL, lot INTEGER NOT NULL, PRIMARY KEY (relation, article)
) WITHOUT ROWID;
CREATE INDEX needs_queue ON needs (relation, tier, room DESC, lot) WHERE room > 0;

CREATE TABLE checks (
    relation TEXT, article INTEGER REFERENCES articles, marks BLOB NOT NULL,
    uses INTEGER NOT NULL DEFAULT 0, lot INTEGER NOT NULL DEFAULT (random()), PRIMARY KEY (relation, article)
) WITHOUT ROWID;
CREATE INDEX checks_queue ON checks (relation, uses, lot);

-- browser: the SHA-256 of the cookie that owns the set. Times are seconds since 1970.
CREATE TABLE sets (
    id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, browser TEXT NOT NULL, worker TEXT NOT NULL,
    relation TEXT NOT NULL, check_article INTEGER NOT NULL REFERENCES articles,
    status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'expired', 'accepted', 'rejected')),
    started REAL NOT NULL, deadline REAL NOT NULL, submitted REAL, score REAL, code TEXT
);
CREATE INDEX sets_of_browser ON sets (browser);
CREATE INDEX sets_of_worker ON sets (worker);
CREATE INDEX open_sets ON sets (deadline) WHERE status = 'open';

-- counted: the answer fills one of the places in `needs`. A late one may find none, and is in the corpus all the same.
CREATE TABLE answers (
    set_id INTEGER REFERENCES sets, position INTEGER, article INTEGER NOT NULL REFERENCES articles,
    marks BLOB, counted INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (set_id, position)
) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Project:
    db: sqlite3.Connection
    settings: Settings

    def writing(self) -> AbstractContextManager[None]:
        return transaction(self.db)

    def article(self, number: int) -> Article:
        (record,) = self.db.execute("SELECT record FROM articles WHERE id = ?", (number,)).fetchone()
        return Article.from_record(decode(record.decode()))


def pack_marks(marks: list[Mark]) -> bytes:
    return orjson.dumps([(mark.start, mark.end, mark.confidence) for mark in marks])


def unpack_marks(packed: bytes) -> list[Mark]:
    return [Mark(*fields) for fields in orjson.loads(packed)]


@contextmanager
def open_project(path: Path) -> Iterator[Project]:
    with open_database(path) as (db, version):
        if version != CROWD_FORMAT:
            raise InputError(f"{path} is a review, not a crowd's project")
        yield Project(db, Settings.model_validate_json(db.execute("SELECT json FROM settings").fetchone()[0]))


@contextmanager
def new_project(path: Path, settings: Settings) -> Iterator[Project]:
    with new_database(path, _SCHEMA, CROWD_FORMAT) as db:
        db.execute("INSERT INTO settings VALUES (?)", (settings.model_dump_json(),))
        yield Project(db, settings)
