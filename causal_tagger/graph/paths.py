"""The best chains of edges between two nodes, searched from both ends.

The side with fewer edges to follow grows first, so one hub costs nothing. Between two hubs the work is bounded by
following only the best-scoring edges.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from heapq import nlargest
from typing import NamedTuple

import orjson

MAX_HOPS = 6
_MOST_FOLLOWED = 4_000
_MOST_SCANNED = 120_000
# Looking one edge up costs about as much as passing over this many.
_LOOKUP_COST = 6
_MOST_BRIDGES = 4_000

Key = tuple[int, int, int]
"""An edge's cause, effect and polarity."""


class Chain(NamedTuple):
    score: float
    edges: tuple[Key, ...]


class _Front:
    """The chains that have grown from one end, by the node that they have reached, best first."""

    def __init__(self, db: sqlite3.Connection, chains: dict[int, list[Chain]], *, forward: bool) -> None:
        self.db, self.forward = db, forward
        self.chains = dict(sorted(chains.items(), key=lambda item: -item[1][0].score))
        self.near, self.far = ("cause", "effect") if forward else ("effect", "cause")
        query = f"SELECT nodes.id, {self.far}s FROM json_each(?) CROSS JOIN nodes ON nodes.id = value"
        self.degrees: dict[int, int] = defaultdict(int, db.execute(query, (_listed(chains),)))
        self.cost = sum(self.degrees.values())


class PathSearch:
    def __init__(self, db: sqlite3.Connection, *, limit: int) -> None:
        self._db, self._limit = db, limit
        self.is_complete = True

    def run(self, starts: Collection[int], goals: Collection[int], hops: int) -> list[Chain]:
        ends = {*starts, *goals}
        sides = ((starts, True), (goals, False))
        fronts = [_Front(self._db, {node: [Chain(1.0, ())] for node in nodes}, forward=way) for nodes, way in sides]
        found: list[Chain] = []
        for length in range(1, hops + 1):
            fronts.sort(key=lambda front: front.cost)
            found += self._joined(*fronts)
            if length < hops:
                fronts[0] = self._grown(fronts[0], ends)
        return nlargest(self._limit, found, key=lambda chain: (chain.score, -len(chain.edges)))

    def _grown(self, front: _Front, ends: set[int]) -> _Front:
        """One edge further, to linked nodes only."""
        query = f"""SELECT cause, effect, polarity, score FROM edges
                    WHERE {front.near} = ? AND +{front.far} > 0 ORDER BY score DESC LIMIT ?"""
        grown: dict[int, list[Chain]] = defaultdict(list)
        room, forward = _MOST_FOLLOWED, front.forward
        self.is_complete &= front.cost <= room
        for number, (node, chains) in enumerate(front.chains.items()):
            share = room if front.cost <= _MOST_FOLLOWED else max(room // min(10, len(front.chains) - number), 1)
            rows = self._db.execute(query, (node, share)).fetchall()
            room -= len(rows)
            for before, edges in chains:
                for row in rows:
                    if (reached := row[forward]) not in ends:
                        longer = (*edges, row[:3]) if forward else (row[:3], *edges)
                        grown[reached].append(Chain(before * row[3], longer))
            if room <= 0:
                break
        best = {node: nlargest(self._limit, chains) if len(chains) > 1 else chains for node, chains in grown.items()}
        return _Front(self._db, best, forward=forward)

    def _joined(self, cheap: _Front, other: _Front) -> Iterator[Chain]:
        """The chains that one more edge completes."""
        lookups = _LOOKUP_COST * len(other.chains)
        scanned: list[int] = []
        looked_up: list[int] = []
        room = _MOST_SCANNED
        for node in cheap.chains:
            if room <= 0:
                self.is_complete = False
                break
            (scanned if cheap.degrees[node] <= lookups else looked_up).append(node)
            room -= min(cheap.degrees[node], lookups) + _LOOKUP_COST
        before, after = (cheap, other) if cheap.forward else (other, cheap)
        bridges = []
        for nodes, hint in ((scanned, "+"), (looked_up, "")):
            bridges += self._db.execute(
                f"""SELECT cause, effect, polarity, score FROM json_each(?) CROSS JOIN edges
                    ON {cheap.near} = value WHERE {hint}{cheap.far} IN (SELECT value FROM json_each(?))
                    LIMIT {_MOST_BRIDGES}""",
                (_listed(nodes), _listed(other.chains)),
            ).fetchall()
        self.is_complete &= len(bridges) < _MOST_BRIDGES
        bridges.sort(key=lambda edge: -before.chains[edge[0]][0].score * edge[3] * after.chains[edge[1]][0].score)
        for cause, effect, polarity, score in bridges[: 10 * self._limit]:
            for first in before.chains[cause]:
                for last in after.chains[effect]:
                    edges = (*first.edges, (cause, effect, polarity), *last.edges)
                    if len({edge[0] for edge in edges}) == len({edge[1] for edge in edges}) == len(edges):
                        yield Chain(first.score * score * last.score, edges)


def _listed(nodes: Collection[int]) -> str:
    return orjson.dumps(list(nodes)).decode()
