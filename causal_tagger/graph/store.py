"""A graph is one SQLite file."""

import sqlite3
import unicodedata
from hashlib import blake2b
from pathlib import Path
from typing import Literal

from causal_tagger.errors import InputError
from causal_tagger.formats.files import PathLike
from causal_tagger.formats.saving import GRAPH, project_kind

FORMAT_VERSION = 1
Polarity = Literal["promote", "suppress"]
POLARITIES: dict[int, Polarity] = {1: "promote", -1: "suppress"}
# A path between hubs reads thousands of pages, some several times.
_READING_CACHE_KB = 65_536

SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(GRAPH)};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS articles (id INTEGER PRIMARY KEY, given_id TEXT NOT NULL, title TEXT NOT NULL, url TEXT);
CREATE TABLE IF NOT EXISTS sentences (id INTEGER PRIMARY KEY, article INTEGER NOT NULL, text TEXT NOT NULL);

-- A node's id is a hash of its name: positive for an article, negative for a phrase that is linked to none.
CREATE TABLE IF NOT EXISTS nodes (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, causes INTEGER NOT NULL, effects INTEGER NOT NULL
);
-- rank: 0 for a title, 1 for a redirect, 2 for an alias, 3 for a title less its qualifier.
CREATE TABLE IF NOT EXISTS names (
    key TEXT, rank INTEGER, title TEXT, PRIMARY KEY (key, rank, title)
) WITHOUT ROWID;

-- polarity: 1 promotes, -1 suppresses. ends: how many of the two ends' articles state it.
CREATE TABLE IF NOT EXISTS edges (
    cause INTEGER, effect INTEGER, polarity INTEGER, score REAL NOT NULL, ends INTEGER NOT NULL,
    PRIMARY KEY (cause, effect, polarity)
) WITHOUT ROWID;
-- start and end are the phrase's offsets in its article. name is that of the node which the phrase is about.
CREATE TABLE IF NOT EXISTS evidence (
    cause INTEGER, effect INTEGER, polarity INTEGER, sentence INTEGER, label TEXT, start INTEGER, end INTEGER,
    score REAL, phrase TEXT, name TEXT, how TEXT
);
"""


def name_key(name: str) -> str:
    """Equal for names that differ only in width, case or spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").replace("・", "").split())


def article_node(title: str) -> int:
    return _hash(title)


def phrase_node(key: str) -> int:
    return -_hash(key)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()) >> 1 | 1


def connect(path: PathLike) -> sqlite3.Connection:
    """Read-only."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"{path}: no such graph. Make one with: causal-tagger graph build INPUT -o {path}")
    if project_kind(file) != GRAPH:
        raise InputError(f"{path} is not a graph. Make one with: causal-tagger graph build {path} -o graph.db")
    db = sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True, check_same_thread=False)
    try:
        db.execute(f"PRAGMA cache_size = -{_READING_CACHE_KB}")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        db.execute("SELECT 1 FROM edges INDEXED BY edges_to WHERE effect = 0")
    except sqlite3.DatabaseError as error:
        db.close()
        raise InputError(f"{path} is damaged, unfinished or of a newer release ({error}); build it again") from None
    if version > FORMAT_VERSION:
        db.close()
        raise InputError(f"{path} has graph format {version}, newer than this release reads; upgrade causal-tagger")
    return db
