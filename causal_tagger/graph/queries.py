"""Asking a graph."""

import math
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Self

from causal_tagger.errors import InputError, log
from causal_tagger.formats.files import PathLike
from causal_tagger.graph.paths import MAX_HOPS, Key, PathSearch
from causal_tagger.graph.statements import UNQUALIFIED
from causal_tagger.graph.store import POLARITIES, Polarity, article_node, connect, name_key, phrase_node

_SUGGESTIONS = 8
_CANDIDATES = 200
_LONGEST_TERM = 40


@dataclass(frozen=True, slots=True)
class Evidence:
    id: str
    title: str
    url: str | None
    sentence: str
    phrase: str
    """As written. It may say less of the node, as ビタミンB1の欠乏 does, and `label` is the phrase's own."""
    label: str
    start: int
    end: int
    score: float


@dataclass(frozen=True, slots=True)
class Edge:
    cause: str
    effect: str
    polarity: Polarity
    score: float
    cause_linked: bool
    effect_linked: bool
    both_ends: bool
    """The articles of both ends state it."""
    disputed: bool
    """The pair is also stated with the other polarity."""
    evidence: list[Evidence]


@dataclass(frozen=True, slots=True)
class Path:
    polarity: Polarity
    score: float
    edges: list[Edge]


class UnknownTerm(InputError):
    def __init__(self, term: str, suggestions: list[str]) -> None:
        hint = f" Did you mean {', '.join(suggestions)}?" if suggestions else ""
        super().__init__(f"{term:.60} is not in the graph, or could be several things.{hint}")
        self.suggestions = suggestions


class Graph:
    """What `graph build` wrote. One Graph is safe to share among threads."""

    def __init__(self, path: PathLike) -> None:
        self._path, self._db, self._lock = path, connect(path), threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def causes(self, term: str, *, limit: int | None = 100) -> list[Edge]:
        """What promotes or suppresses it, best first."""
        return self._neighbours(term, "effect", limit)

    def effects(self, term: str, *, limit: int | None = 100) -> list[Edge]:
        """What it promotes or suppresses, best first."""
        return self._neighbours(term, "cause", limit)

    def path(self, cause: str, effect: str, *, hops: int = 3, limit: int = 10) -> list[Path]:
        """Chains through linked nodes, best first. A chain's polarity and score are the products of its edges'."""
        if not 1 <= hops <= MAX_HOPS or limit < 1:
            raise InputError(f"hops must be from 1 to {MAX_HOPS}, and the limit at least 1")
        with self._reading():
            search = PathSearch(self._db, limit=limit)
            chains = search.run(self._nodes(cause), self._nodes(effect), hops)
            if not search.is_complete:
                (log.info if chains else log.warning)(
                    "These ends have so many edges that only the best-scoring ones were followed"
                )
            return [
                Path(POLARITIES[math.prod(key[2] for key in keys)], round(score, 6), list(map(self._edge, keys)))
                for score, keys in chains
            ]

    def edges(self) -> Iterator[tuple[int, int, Edge]]:
        """Every edge, after the ids of its two nodes."""
        with self._reading():
            for key in self._db.execute("SELECT cause, effect, polarity FROM edges ORDER BY 1, 2, 3"):
                yield key[0], key[1], self._edge(key)

    def nodes(self) -> Iterator[tuple[int, str]]:
        """The id and name of every node that has an edge. A linked node's id is positive."""
        with self._reading():
            yield from self._db.execute("SELECT id, name FROM nodes WHERE causes + effects")

    def search(self, term: str) -> list[str]:
        """The names most like the term."""
        key = name_key(term)[:_LONGEST_TERM]
        parts = {key[a:b] for a in range(len(key)) for b in range(a + 2, len(key) + 1)}
        with self._reading():
            near = [
                row
                for part in parts
                for row in self._db.execute("SELECT key, title FROM names WHERE key = ? LIMIT 20", (part,))
            ]
            near += [(part, name) for part in parts if (name := self._name(phrase_node(part)))]
            for prefix in filter(None, {key, key[:-1], key[:2]}):
                query = "SELECT key, title FROM names WHERE key >= ?1 AND key < ?1 || char(1114111) LIMIT ?2"
                near += self._db.execute(query, (prefix, _CANDIDATES))
            for part in filter(None, (term.strip(), term.strip()[1:], term.strip()[:-1])):
                if len(near) < _SUGGESTIONS or part == term.strip():
                    rows = self._db.execute("SELECT name FROM nodes WHERE instr(name, ?) LIMIT ?", (part, _CANDIDATES))
                    near += [(name_key(name), name) for (name,) in rows]
        likeness = sorted(
            (-SequenceMatcher(None, key, other[: 2 * _LONGEST_TERM]).ratio(), name) for other, name in set(near)
        )
        return list(dict.fromkeys(name for ratio, name in likeness if ratio < -0.3))[:_SUGGESTIONS]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                raise InputError(f"{self._path} is damaged ({error}); build it again") from None
            except UnicodeEncodeError:
                raise InputError("the term is not valid Unicode text") from None

    def _name(self, node: int) -> str | None:
        row = self._db.execute("SELECT name FROM nodes WHERE id = ?", (node,)).fetchone()
        return row and row[0]

    def _nodes(self, term: str) -> list[int]:
        """The article that the term names, and the phrase that is spelt like it and could not be linked."""
        key = name_key(term)
        meanings = self._db.execute("SELECT rank, title FROM names WHERE key = ? ORDER BY rank", (key,)).fetchall()
        titles = [title for rank, title in meanings if rank == meanings[0][0]]
        if self._name(article_node(term)):
            titles = [term]
        nodes = [
            node
            for node in (*map(article_node, titles if len(titles) == 1 else ()), phrase_node(key))
            if self._name(node)
        ]
        if not nodes:
            raise UnknownTerm(term, self.search(term))
        if others := [title for rank, title in meanings if rank == UNQUALIFIED and article_node(title) not in nodes]:
            log.info("See also: %s", ", ".join(others[:_SUGGESTIONS]))
        return nodes

    def _neighbours(self, term: str, end: str, limit: int | None) -> list[Edge]:
        query = (
            f"SELECT score, ends, cause, effect, polarity FROM edges WHERE {end} = ? ORDER BY 1 DESC, 2 DESC LIMIT ?"
        )
        with self._reading():
            rows = [row for node in self._nodes(term) for row in self._db.execute(query, (node, limit or -1))]
            return [self._edge(row[2:]) for row in sorted(rows, key=lambda row: row[:2], reverse=True)[: limit or None]]

    def _edge(self, key: Key) -> Edge:
        cause, effect, score, ends, disputed = self._db.execute(
            """SELECT (SELECT name FROM nodes WHERE id = ?1), (SELECT name FROM nodes WHERE id = ?2), score, ends,
                      EXISTS (SELECT 1 FROM edges WHERE cause = ?1 AND effect = ?2 AND polarity = -?3)
               FROM edges WHERE cause = ?1 AND effect = ?2 AND polarity = ?3""",
            key,
        ).fetchone()
        evidence = self._db.execute(
            """SELECT given_id, title, url, text, phrase, label, start, end, score
               FROM evidence JOIN sentences ON sentences.id = sentence JOIN articles ON articles.id = article
               WHERE cause = ? AND effect = ? AND polarity = ? ORDER BY score DESC, sentence, start""",
            key,
        )
        flags = (key[0] > 0, key[1] > 0, ends > 1, bool(disputed))
        return Edge(cause, effect, POLARITIES[key[2]], score, *flags, [Evidence(*row) for row in evidence])
