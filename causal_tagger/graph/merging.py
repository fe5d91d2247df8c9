"""The last step of a build: link every statement, and merge equal ones into edges."""

import sqlite3
from collections.abc import Iterator

import orjson

from causal_tagger.errors import log
from causal_tagger.graph.linking import Linker
from causal_tagger.graph.statements import Statement
from causal_tagger.graph.store import article_node, name_key, phrase_node

# An edge can be stated only by its two ends' articles. They are independent, so its score is the chance that
# either is right, each at its best. Saying the same twice in one article adds nothing.
_MERGE = """
INSERT INTO edges
SELECT cause, effect, polarity, round(1 - (1 - coalesce(forward, 0)) * (1 - coalesce(backward, 0)), 6),
       (forward NOTNULL) + (backward NOTNULL)
FROM (SELECT cause, effect, polarity, max(iif(length(label) = 3, score, NULL)) AS forward,
             max(iif(length(label) > 3, score, NULL)) AS backward
      FROM evidence INDEXED BY evidence_of GROUP BY 1, 2, 3)"""
_NODES = """
INSERT INTO nodes
SELECT id, min(name), sum(causes), sum(effects) FROM (
    SELECT iif(length(label) = 3, effect, cause) AS id, name, 0 AS causes, 0 AS effects FROM evidence
    UNION ALL SELECT article_node(title), title, 0, 0 FROM articles
    UNION ALL SELECT effect, NULL, count(*), 0 FROM edges INDEXED BY edges_to GROUP BY effect
    UNION ALL SELECT cause, NULL, 0, count(*) FROM edges GROUP BY cause
) GROUP BY id"""
_INDEXES = {
    "evidence_of": "evidence (cause, effect, polarity, label, score)",
    "edges_to": "edges (effect, score DESC, ends DESC)",
    "edges_from": "edges (cause, score DESC, ends DESC)",
}


def link_and_merge(db: sqlite3.Connection) -> tuple[int, int, int, int]:
    """In one transaction, so a kill undoes only this. Gives the counts of statements, linked ones, nodes and edges."""

    def index(*names: str) -> None:
        for name in names:
            db.execute(f"CREATE INDEX {name} ON {_INDEXES[name]}")

    if not db.execute("SELECT 1 FROM edges LIMIT 1").fetchone():
        with db:
            log.info("Linking")
            db.execute("INSERT OR IGNORE INTO main.names SELECT * FROM staging.names ORDER BY 1, 2, 3")
            db.executemany(f"INSERT INTO evidence VALUES ({', '.join('?' * 11)})", _evidence(db))
            log.info("Merging")
            index("evidence_of")
            db.execute(_MERGE)
            index("edges_to", "edges_from")
            db.create_function("article_node", 1, article_node, deterministic=True)
            db.execute(_NODES)
    counts = "SELECT count(*), count(how), (SELECT count(*) FROM nodes), (SELECT count(*) FROM edges) FROM evidence"
    return db.execute(counts).fetchone()


def _evidence(db: sqlite3.Connection) -> Iterator[tuple[object, ...]]:
    linker = Linker(db.execute("SELECT * FROM main.names"))
    for title, first_sentence, packed in db.execute("SELECT * FROM statements"):
        sentences, statements = orjson.loads(packed)
        subject, own_key, context = article_node(title), name_key(title), " ".join([title, *sentences])
        for statement in map(Statement._make, statements):
            sentence, label, start, end, _, phrase, _, _ = statement
            for name, how, sign, score in linker.arguments(statement, title, context):
                key = "" if how else name_key(name)
                if key == own_key and sign > 0:
                    continue  # nothing is its own cause
                if key == own_key:  # but less of it is a thing of its own
                    name, key, sign = phrase, name_key(phrase), 1
                node = article_node(name) if how else phrase_node(key)
                cause, effect = (node, subject) if label.endswith("_BY") else (subject, node)
                polarity = sign if label.startswith("PRO") else -sign
                yield cause, effect, polarity, first_sentence + sentence, label, start, end, score, phrase, name, how
