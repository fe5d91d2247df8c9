"""Character-level agreement: between workers, between each worker and the rest, and against the threshold n."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from causal_tagger.crowd.agreement import marked_characters
from causal_tagger.crowd.overlap import pair_totals
from causal_tagger.records import Article, Record

# For the characters with so many votes, of so many workers asked: how many there are.
Histogram = Counter[tuple[int, int]]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def agreement_figures(articles: Sequence[Article], labels: Sequence[str]) -> Record:
    pairs: dict[str, list[tuple[int, int]]] = {label: [] for label in labels}
    histograms = {label: Histogram() for label in labels}
    workers: dict[str, Counter[str]] = defaultdict(Counter)
    for article in articles:
        for label in {annotation.label for annotation in article.annotations or ()}:
            marked = marked_characters(article, label)
            asked = len(marked)
            if asked < 2:
                continue
            rows = np.array(list(marked.values()), dtype=np.int64)
            counts = rows.sum(axis=0)
            pairs[label].append(pair_totals(counts, asked))
            histograms[label].update({(k, asked): size for k, size in enumerate(np.bincount(counts).tolist()) if k})
            total = int(counts.sum())
            for worker, own, shared in zip(
                marked, rows.sum(axis=1).tolist(), (rows @ (counts - 1)).tolist(), strict=True
            ):
                totals = workers[worker]
                totals["shared"] += shared
                totals["own"] += own * (asked - 1)
                totals["others"] += total - own
    most = max((asked for histogram in histograms.values() for _, asked in histogram), default=0)
    return {
        "agreement": {
            "labels": {label: _pairwise(pairs[label]) | _thresholds(histograms[label], most) for label in labels},
            "all": _pairwise([pair for label in labels for pair in pairs[label]])
            | _thresholds(sum(histograms.values(), Histogram()), most),
        },
        "workers": _workers(articles, workers),
    }


def _pairwise(totals: list[tuple[int, int]]) -> Record:
    by_article = [shared / marked for shared, marked in totals if marked]
    return {
        "pairwise_f": ratio(sum(shared for shared, _ in totals), sum(marked for _, marked in totals)),
        "mean_article_f": fmean(by_article) if by_article else None,
    }


def _thresholds(histogram: Histogram, most: int) -> Record:
    """Micro-averaged F between the characters that at least n workers marked and each worker's own."""
    votes, asked = np.array(list(histogram), dtype=np.int64).reshape(-1, 2).T
    sizes = np.array(list(histogram.values()), dtype=np.int64)
    marked = int(sizes @ votes)
    curve = [
        {"n": n, "f": float(2 * (sizes * votes)[votes >= n].sum() / (marked + (sizes * asked)[votes >= n].sum()))}
        for n in range(1, most + 1)
        if marked
    ]
    return {"by_n": curve, "best_n": max(curve, key=lambda point: point["f"])["n"] if curve else None}


def _workers(articles: Sequence[Article], characters: dict[str, Counter[str]]) -> list[Record]:
    """Each is compared with every other worker of the same article and label. The least agreeable come first."""
    seen: dict[str, set[int]] = defaultdict(set)
    sizes: dict[str, list[int]] = defaultdict(list)
    confidences: dict[str, list[float]] = defaultdict(list)
    for number, article in enumerate(articles):
        for annotation in article.annotations or ():
            seen[annotation.worker].add(number)
            sizes[annotation.worker].append(len(annotation.spans))
            confidences[annotation.worker] += [m.confidence for m in annotation.spans if m.confidence is not None]
    rows: list[Record] = []
    for worker, marks in sizes.items():
        shared, own, others = (characters[worker][key] for key in ("shared", "own", "others"))
        rows.append(
            {
                "worker": worker,
                "articles": len(seen[worker]),
                "marks": sum(marks),
                "empty": marks.count(0) / len(marks),
                "precision": ratio(shared, own),
                "recall": ratio(shared, others),
                "f": ratio(2 * shared, own + others),
                "confidence": ratio(sum(confidences[worker]), len(confidences[worker])),
            }
        )
    return sorted(rows, key=lambda row: (row["f"] is None, row["f"], row["worker"]))
