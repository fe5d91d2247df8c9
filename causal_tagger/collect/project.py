"""A project is one SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from causal_tagger.collect.settings import Settings
from causal_tagger.errors import InputError
from causal_tagger.records import Article, Mark

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CTag")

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

-- counted: the answer is part of the corpus.
CREATE TABLE answers (
    set_id INTEGER REFERENCES sets, position INTEGER, article INTEGER NOT NULL REFERENCES articles,
    marks BLOB, counted INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (set_id, position)
) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Project:
    db: sqlite3.Connection
    settings: Settings

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that is on disk when the block ends."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def article(self, number: int) -> Article:
        (record,) = self.db.execute("SELECT record FROM articles WHERE id = ?", (number,)).fetchone()
        return Article.from_record(orjson.loads(record))


def pack_marks(marks: list[Mark]) -> bytes:
    return orjson.dumps([(mark.start, mark.end, mark.confidence) for mark in marks])


def unpack_marks(packed: bytes) -> list[Mark]:
    return [Mark(*fields) for fields in orjson.loads(packed)]


@contextmanager
def open_project(path: Path) -> Iterator[Project]:
    if not path.is_file():
        raise InputError(f"{path}: no such project. Make one with: causal-tagger collect init")
    with _connect(path) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{path} is not a project made by causal-tagger collect init")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade causal-tagger"
            )
        yield Project(db, Settings.model_validate_json(db.execute("SELECT json FROM settings").fetchone()[0]))


def refuse_existing(path: Path) -> None:
    # After a crash, the latest submissions lie in the write-ahead log, which a new database would delete.
    for file in (path, path.with_name(f"{path.name}-wal")):
        if file.exists():
            raise InputError(f"{file} already exists and may hold collected work. Name a new project with -o")


@contextmanager
def new_project(path: Path, settings: Settings) -> Iterator[Project]:
    """An empty project to fill. No file remains if the block fails."""
    refuse_existing(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600, exist_ok=False)  # it holds the answers and the codes
    try:
        with _connect(path) as db:
            db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
            project = Project(db, settings)
            with project.writing():
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                db.execute("INSERT INTO settings VALUES (?)", (settings.model_dump_json(),))
                yield project
    except BaseException:
        path.unlink()
        raise


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        # The server uses the connection from its event loop alone, which need not be the thread that opened it.
        with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA synchronous = FULL")
            yield db
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be used as a collect project: {error}") from error
