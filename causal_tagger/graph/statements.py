"""What one tagged article contributes, before anything is known of the others."""

from typing import NamedTuple

from causal_tagger.formats.triples import Triple, triples
from causal_tagger.graph.store import name_key
from causal_tagger.records import RELATIONS, Article
from causal_tagger.text.aliases import introduced_aliases
from causal_tagger.text.subject import subject_of
from causal_tagger.text.titles import bare_title

TITLE, REDIRECT, ALIAS, UNQUALIFIED = range(4)
_OPPOSITE = {"PRO": "SUP", "SUP": "PRO", "PRO_BY": "SUP_BY", "SUP_BY": "PRO_BY"}


class Statement(NamedTuple):
    sentence: int
    label: str
    start: int
    end: int
    score: float
    phrase: str
    reversed_parts: list[tuple[int, int, float]]
    """The spans of the opposite polarity inside it, as 視界 is in 視界の悪化. Offsets are within the phrase."""
    links: list[tuple[int, int, str]]


class Contribution(NamedTuple):
    given_id: str
    title: str
    url: str | None
    names: list[tuple[str, int, str]]
    sentences: list[str]
    statements: list[Statement]


def contribution(article: Article) -> Contribution:
    title, url = subject_of(article), article.extra.get("url")
    if isinstance(target := article.extra.get("redirect"), str) and not article.text:
        return Contribution(article.id, "", None, [(name_key(title), REDIRECT, target)], [], [])
    rows = [triple for triple in triples([article]) if triple.label in RELATIONS]
    sentences = {sentence: number for number, sentence in enumerate(dict.fromkeys(row.sentence for row in rows))}
    links = _links(article)
    statements = [
        Statement(
            sentences[outer.sentence], outer.label, outer.start, outer.end, _score(outer), outer.span,
            [(part.start - outer.start, part.end - outer.start, _score(part)) for part in parts],
            [(a - outer.start, b - outer.start, to) for a, b, to in links if outer.start <= a and b <= outer.end],
        )
        for outer, parts in _with_reversed_parts(rows)
    ]  # fmt: skip
    return Contribution(
        article.id, title, url if isinstance(url, str) else None, _names(article, title), list(sentences), statements
    )


def _score(triple: Triple) -> float:
    return 1.0 if triple.score is None else min(1.0, max(0.0, triple.score))


def _with_reversed_parts(rows: list[Triple]) -> list[tuple[Triple, list[Triple]]]:
    """A nested span of the opposite polarity is the same statement, not a second one."""
    grouped: list[tuple[Triple, list[Triple]]] = []
    latest: dict[str, tuple[Triple, list[Triple]]] = {}
    for row in sorted(rows, key=lambda row: (row.start, -row.end)):
        outer, parts = latest.get(_OPPOSITE[row.label], (row, []))
        if row.end <= outer.end and len(row.span) < len(outer.span):
            parts.append(row)
        else:
            latest[row.label] = (row, [])
            grouped.append(latest[row.label])
    return grouped


def _links(article: Article) -> list[tuple[int, int, str]]:
    given = article.extra.get("links")
    shaped = (link for link in given if isinstance(link, list | tuple)) if isinstance(given, list) else ()
    return [(link[0], link[1], link[2]) for link in shaped if list(map(type, link)) == [int, int, str]]


def _names(article: Article, title: str) -> list[tuple[str, int, str]]:
    if not title or title.endswith("(曖昧さ回避)"):
        return []
    # Two letters stand for too many things.
    introduced = (name for name in introduced_aliases(title, article.text) if len(name) > 2 or not name.isascii())
    # 動脈硬化 is 動脈硬化症. 花粉 is not 花粉症, whose article names it as a cause.
    stem = title.removesuffix("症")
    shortened = (
        [stem]
        if len(stem) > 2 and not any(stem in article.text[span.start : span.end] for span in article.spans or ())
        else []
    )
    ranks = {name_key(name): ALIAS for name in (*introduced, *shortened, *article.aliases)}
    ranks |= {name_key(bare_title(title)): UNQUALIFIED} | {name_key(title): TITLE}
    return [(key, rank, title) for key, rank in ranks.items() if key]
