"""Which labels workers mistake for which, against what chance would give."""

from collections import Counter
from collections.abc import Iterator, Sequence

from causal_tagger.records import Article, Record
from causal_tagger.spans.overlap import overlapping


def confusion_figures(articles: Sequence[Article], labels: Sequence[str]) -> dict[str, dict[str, Record]]:
    """By agreed label and then by the label given instead.

    Chance spreads a label's mistakes over the other labels in proportion to their numbers of marks.
    """
    observed = Counter(pair for article in articles for pair in _judged(article))
    marks = Counter(vote.label for article in articles for vote in article.annotations or () for _ in vote.spans)
    table: dict[str, dict[str, Record]] = {}
    for agreed in labels:
        others = [label for label in labels if label != agreed]
        mistakes = sum(observed[agreed, given] for given in others)
        table[agreed] = {}
        for given in others:
            expected = mistakes * marks[given] / max(1, marks.total() - marks[agreed])
            deviation = observed[agreed, given] / expected - 1 if expected else None
            table[agreed][given] = {"observed": observed[agreed, given], "expected": expected, "deviation": deviation}
    return table


def _judged(article: Article) -> Iterator[tuple[str, str]]:
    """The agreed and the given label of each mark that touches an agreed span.

    A mark belongs to the span that it fits best, so 血小板 marked SUP is no mistake for the PRO 血小板の減少 around
    it, as long as that SUP is agreed too. Between equal fits, the span with the higher score is the agreed one.
    """
    votes = [(vote.label, mark) for vote in article.annotations or () for mark in vote.spans]
    best: dict[int, tuple[float, float, bool, str]] = {}
    for index, span in overlapping([mark for _, mark in votes], article.spans or []):
        given, mark = votes[index]
        shared = min(mark.end, span.end) - max(mark.start, span.start)
        fit = shared / (max(mark.end, span.end) - min(mark.start, span.start))
        rank = (fit, span.score or 0, span.label == given, span.label)
        best[index] = max(rank, best.get(index, rank))
    return ((rank[-1], votes[index][0]) for index, rank in best.items())
