"""Which articles a model was trained, tuned and tested on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from causal_tagger.corpus.identity import fingerprint
from causal_tagger.errors import InputError
from causal_tagger.records import Article
from causal_tagger.resources import STARTER

PARTS = ("train", "dev", "test")


def describe_split(path: str, parts: Mapping[str, Sequence[Article]], min_workers: int | None) -> dict[str, Any]:
    """One corpus's entry in split.json."""
    return {
        "path": path,
        "min_workers": min_workers,
        "ids": {part: [article.id for article in parts[part]] for part in PARTS},
        "fingerprints": {part: [fingerprint(article) for article in parts[part]] for part in PARTS},
    }


class SavedSplit:
    def __init__(self, folder: Path, corpora: list[dict[str, Any]]) -> None:
        self._folder, self._corpora = folder, corpora
        self._parts = {key: part for corpus in corpora for part in PARTS for key in corpus["fingerprints"][part]}

    def part_of(self, article: Article) -> str | None:
        return self._parts.get(fingerprint(article))

    def corpus_among(self, articles: Sequence[Article]) -> dict[str, Any] | None:
        """The entry for the corpus whose training articles are all among these, wherever it lies now."""
        present = set(map(fingerprint, articles))
        for corpus in self._corpora:
            if (training := corpus["fingerprints"]["train"]) and present.issuperset(training):
                return corpus
        return None

    def articles(self, part: str) -> list[Article]:
        """Read again from the corpus files, with their gold spans."""
        from causal_tagger.corpus.gold import with_gold
        from causal_tagger.formats import read_corpus

        articles = []
        for corpus in self._corpora:
            wanted = set(zip(corpus["ids"][part], corpus["fingerprints"][part], strict=True))
            if not wanted:
                continue
            path = STARTER if corpus["path"] == STARTER else self._folder / corpus["path"]
            there = path == STARTER or Path(path).exists()
            found = [a for a in (read_corpus(path) if there else []) if (a.id, fingerprint(a)) in wanted]
            if len(found) < len(wanted):
                raise InputError(
                    f"{corpus['path']} has {'changed' if there else 'moved'} since training, and "
                    f"{len(wanted) - len(found)} of the model's {part} articles are not there; name the corpus to use"
                )
            articles += [with_gold(article, corpus["min_workers"]) for article in found]
        return articles
