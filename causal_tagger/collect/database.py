"""A project is one SQLite file: a crowd's (format 1), or a review (format 2)."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from causal_tagger.errors import InputError
from causal_tagger.formats.saving import COLLECT_PROJECT

CROWD_FORMAT, REVIEW_FORMAT = 1, 2
_APPLICATION_ID = int.from_bytes(COLLECT_PROJECT)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """It is on disk when the block ends."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def open_database(path: Path) -> Iterator[tuple[sqlite3.Connection, int]]:
    """With its format."""
    if not path.is_file():
        raise InputError(f"{path}: no such project. Make one with: causal-tagger collect init")
    with _connect(path) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{path} is not a project made by causal-tagger collect init")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > REVIEW_FORMAT:
            raise InputError(
                f"{path} has format version {version}, and this release reads up to {REVIEW_FORMAT}. "
                "Upgrade causal-tagger"
            )
        yield db, version


def is_review(path: Path) -> bool:
    with open_database(path) as (_, version):
        return version == REVIEW_FORMAT


def refuse_existing(path: Path) -> None:
    # After a crash, the latest submissions lie in the write-ahead log, which a new database would delete.
    for file in (path, path.with_name(f"{path.name}-wal")):
        if file.exists():
            raise InputError(f"{file} already exists and may hold collected work. Name a new project with -o")


@contextmanager
def new_database(path: Path, schema: str, version: int) -> Iterator[sqlite3.Connection]:
    """An empty project to fill. No file remains if the block fails."""
    refuse_existing(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600, exist_ok=False)  # it holds the answers and the codes
    try:
        with _connect(path) as db:
            db.executescript(f"PRAGMA journal_mode = WAL; {schema}")
            with transaction(db):
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {version}")
                yield db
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
