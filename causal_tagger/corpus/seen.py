"""Which articles a model was trained, tuned and tested on, its parent and its teachers included."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from causal_tagger.config import Data
from causal_tagger.corpus.identity import KnownTexts, fingerprint
from causal_tagger.errors import InputError
from causal_tagger.records import Article
from causal_tagger.resources import STARTER

PARTS = ("train", "dev", "test")


def describe_split(path: str, parts: Mapping[str, Sequence[Article]], data: Data) -> dict[str, Any]:
    """One corpus's entry in split.json."""
    return {
        "path": path,
        "min_workers": data.min_workers,
        "read": data.read,
        "ids": {part: [article.id for article in parts[part]] for part in PARTS},
        "fingerprints": {part: [fingerprint(article) for article in parts[part]] for part in PARTS},
    }


class SavedSplit:
    """`corpora` is split.json, by which the run's own articles are read again. `texts` knows all that it has seen."""

    def __init__(self, folder: Path, corpora: list[dict[str, Any]], texts: Mapping[str, KnownTexts] | None) -> None:
        self._folder, self._corpora, self._texts = folder, corpora, texts
        self._own = [corpus for corpus in corpora if not corpus.get("inherited")]
        self._exact = {part: {key for corpus in corpora for key in corpus["fingerprints"][part]} for part in PARTS}

    @cached_property
    def texts(self) -> Mapping[str, KnownTexts]:
        """Format 1 stored only fingerprints, so its texts are known as far as its corpora are still there."""
        if self._texts is not None:
            return self._texts
        found: dict[str, list[Article]] = {part: [] for part in PARTS}
        for corpus in self._own:
            with suppress(InputError):
                for part, articles in self._read(corpus, PARTS).items():
                    found[part] += articles
        return {part: KnownTexts.of(articles) for part, articles in found.items()}

    def part_of(self, article: Article) -> str | None:
        key = fingerprint(article)
        return next((part for part in PARTS if key in self._exact[part] or article in self.texts[part]), None)

    def bequest(self) -> list[dict[str, Any]]:
        """The entries that a successor's split.json needs, because `texts` may not cover them."""
        return [
            {"inherited": True, "fingerprints": corpus["fingerprints"] | {"test": []}}
            for corpus in self._corpora
            if self._texts is None or corpus.get("inherited")
        ]

    def corpus_among(self, articles: Sequence[Article]) -> dict[str, Any] | None:
        """The entry for the corpus whose training articles are all among these, wherever it lies now."""
        present = set(map(fingerprint, articles))
        for corpus in self._own:
            if (training := corpus["fingerprints"]["train"]) and present.issuperset(training):
                return corpus
        return None

    def articles(self, part: str) -> list[Article]:
        """Read again from the corpus files, with their gold spans."""
        return [article for corpus in self._own for article in self._read(corpus, [part])[part]]

    def _read(self, corpus: dict[str, Any], parts: Sequence[str]) -> dict[str, list[Article]]:
        from causal_tagger.corpus.gold import with_gold
        from causal_tagger.formats import read_corpus

        wanted = {part: set(zip(corpus["ids"][part], corpus["fingerprints"][part], strict=True)) for part in parts}
        path = STARTER if corpus["path"] == STARTER else self._folder / corpus["path"]
        # A run records where its corpora are. Shipping leaves only their names.
        there = path == STARTER or Path(path).exists()
        for part in () if there or Path(corpus["path"]).is_absolute() else parts:
            if wanted[part] or part in corpus.get("not_shipped", ()):
                raise InputError(
                    f"the model's {part} split is not shipped with it, as it holds outside data ({corpus['path']}); "
                    "use --split test, or name a corpus"
                )
        articles = read_corpus(path, **corpus.get("read", {})) if there and any(wanted.values()) else []
        found = {part: [a for a in articles if (a.id, fingerprint(a)) in wanted[part]] for part in parts}
        for part in parts:
            if missing := len(wanted[part]) - len({(a.id, fingerprint(a)) for a in found[part]}):
                raise InputError(
                    f"{corpus['path']} has {'changed' if there else 'moved'} since training, and "
                    f"{missing} of the model's {part} articles are not there; name the corpus to use"
                )
        return {part: [with_gold(article, corpus["min_workers"]) for article in found[part]] for part in parts}
