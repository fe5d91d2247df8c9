"""A seeded split by article."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from causal_tagger.config import Split
from causal_tagger.corpus.identity import KnownTexts, fingerprint, page_key
from causal_tagger.corpus.seen import PARTS, SavedSplit
from causal_tagger.errors import InputError, log
from causal_tagger.records import Article

Parts = dict[str, list[Article]]

_USUAL_HELD_OUT = 100


def apart_from(articles: Iterable[Article], others: Sequence[Article]) -> Iterator[Article]:
    """Those that may stand on the other side of a split from `others`: not the same article, nor of the same page."""
    known, pages = KnownTexts.of(others), set(map(page_key, others)) - {""}
    return (article for article in articles if page_key(article) not in pages and article not in known)


def _shuffled_groups(articles: Sequence[Article], seed: int) -> list[list[Article]]:
    """Ordered by a hash rather than a random generator, so that neither file order nor a library version matters."""
    known = KnownTexts.of(articles)
    first_of: dict[str, int] = {}
    links = [(i, first_of.setdefault(key, i)) for i, key in enumerate(map(page_key, articles)) if key]
    links += [(i, j) for i, article in enumerate(articles) for j in set(known.matches(article).tolist())]
    graph = coo_array((np.ones(len(links)), tuple(zip(*links, strict=True))), shape=(len(articles), len(articles)))
    groups = defaultdict(list)
    for article, group in zip(articles, connected_components(graph, directed=False)[1], strict=True):
        groups[group].append(article)
    return sorted(groups.values(), key=lambda group: sha256(f"{seed} {min(map(fingerprint, group))}".encode()).digest())


def divide(articles: Sequence[Article], sizes: dict[str, int], seed: int, earlier: Sequence[SavedSplit] = ()) -> Parts:
    """Fill the parts in the order given, so that a later part's size cannot change an earlier one.

    What `earlier` models trained on can be neither dev nor test, and what they were tuned on cannot be test.
    """
    parts: Parts = {part: [] for part in sizes}
    for group in _shuffled_groups(articles, seed) if articles else ():
        fitting = [part for part, size in sizes.items() if len(parts[part]) + len(group) <= size]
        if earlier and set(fitting) - {"train"}:
            seen = {model.part_of(article) for model in earlier for article in group}
            fitting = [part for part in fitting if not seen & set(PARTS[: PARTS.index(part)])]
        if fitting:
            parts[fitting[0]] += group
    return parts


def split_corpus(articles: Sequence[Article], config: Split, earlier: Sequence[SavedSplit] = ()) -> Parts:
    usual = max(1, min(_USUAL_HELD_OUT, round(len(articles) / 10)))
    sizes = {
        "test": usual if config.test == "auto" else config.test,
        "dev": usual if config.dev == "auto" else config.dev,
        "train": len(articles) if config.train == "all" else config.train,
    }
    parts = divide(articles, sizes, config.seed, earlier)
    if earlier and not all(parts.values()):
        log.warning("The parent has seen nearly all these articles, so the dev and test figures will be too high")
        parts = divide(articles, sizes, config.seed)
    if not all(parts.values()):
        raise InputError(
            f"{len(articles)} articles cannot be split into train, dev ({sizes['dev']}) and test ({sizes['test']}) "
            "with no title or text in two parts; give more articles, or lower split.dev and split.test"
        )
    if unused := len(articles) - sum(map(len, parts.values())):
        log.info("%s articles go unused; to train on them too, add --set split.train=all", f"{unused:,}")
    return parts
