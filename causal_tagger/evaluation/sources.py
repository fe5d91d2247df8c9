"""The gold articles, and the systems that are scored on them: a model, or a file of predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from causal_tagger.errors import InputError
from causal_tagger.formats import read_corpus
from causal_tagger.records import Article, Record, Span, as_articles
from causal_tagger.spans.matching import place

if TYPE_CHECKING:
    from causal_tagger.inference.tagger import Tagger

Articles = str | PathLike[str] | Iterable[Article | Record]

# Low enough for a precision-recall curve to run well past any useful threshold.
CURVE_MIN_SCORE = 0.02


@dataclass(slots=True)
class Corpus:
    name: str
    articles: list[Article]
    is_training_corpus: bool = False

    @classmethod
    def read(cls, source: Articles, role: str, **read_options: Any) -> "Corpus":
        """Every article must have an id of its own."""
        if isinstance(source, str | PathLike):
            corpus = cls(fspath(source), read_corpus(source, **read_options))
        else:
            corpus = cls(role, list(as_articles(source)))
        if not corpus.articles:
            raise InputError(f"{corpus.name}: there are no articles in it")
        first: dict[str, int] = {}
        for number, article in enumerate(corpus.articles, 1):
            if (earlier := first.setdefault(article.id, number)) != number:
                raise InputError(
                    f"{corpus.name}: records {earlier} and {number} share the id {article.id!r:.40}; "
                    "remove one, or give each its own id"
                )
        return corpus

    def require_spans(self, remedy: str) -> None:
        if bare := [article for article in self.articles if article.spans is None]:
            raise InputError(f'{self.name}: no "spans" in {_some(bare)}. {remedy}')


@dataclass(slots=True)
class ScoredModel:
    name: str
    tagger: "Tagger"

    def predict(self, articles: Sequence[Article], min_score: float | None) -> list[list[Span]]:
        return [distinct(article.spans) for article in self.tagger.tag_many(articles, min_score=min_score)]

    def candidates(self, articles: Sequence[Article]) -> list[list[Span]]:
        """Also the spans under the threshold."""
        return self.predict(articles, CURVE_MIN_SCORE)


@dataclass(slots=True)
class Predictions:
    name: str
    by_id: dict[str, Article]

    @classmethod
    def read(cls, source: Articles, gold: Corpus, scored: Sequence[Article]) -> "Predictions":
        """They must cover the `scored` articles, and hold none that `gold` lacks."""
        corpus = Corpus.read(source, "the predictions")
        corpus.require_spans("Predictions are what `tag` or `aggregate` writes")
        by_id = {article.id: article for article in corpus.articles}
        known = {article.id for article in gold.articles}
        if strangers := [article for article in corpus.articles if article.id not in known]:
            raise InputError(
                f"{corpus.name}: no gold in {gold.name} for {_some(strangers)}. Name the corpus that was tagged"
            )
        if absent := [article for article in scored if article.id not in by_id]:
            raise InputError(
                f"{corpus.name}: no record for {_some(absent)} of {gold.name}. "
                'Name the corpus that was tagged, or tag all of this one ("spans": [] where nothing is found)'
            )
        if changed := [article for article in scored if by_id[article.id].text != article.text]:
            raise InputError(
                f"{corpus.name}: the text differs from {gold.name} in {_some(changed)}. "
                "Offsets can be compared only on the same text: tag that corpus as it is"
            )
        return cls(corpus.name, by_id)

    def predict(self, articles: Sequence[Article], min_score: float | None) -> list[list[Span]]:
        predicted = self.candidates(articles)
        if not min_score:
            return predicted
        if unscored := [a for a in articles if any(span.score is None for span in self.by_id[a.id].spans or ())]:
            raise InputError(f'{self.name}: spans have no "score" in {_some(unscored)}; leave out --min-score')
        return [[span for span in spans if (span.score or 0) >= min_score] for spans in predicted]

    def candidates(self, articles: Sequence[Article]) -> list[list[Span]]:
        return [distinct(self.by_id[article.id].spans) for article in articles]


def distinct(spans: Iterable[Span] | None) -> list[Span]:
    """A span that is listed twice counts once, with its highest score."""
    return list({place(span): span for span in sorted(spans or (), key=lambda span: span.score or 0)}.values())


def _some(articles: Sequence[Article]) -> str:
    others = f" and {len(articles) - 1:,} more" if len(articles) > 1 else ""
    return f"article {articles[0].id!r:.40}{others}"
