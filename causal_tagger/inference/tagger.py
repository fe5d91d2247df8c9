"""Tagging abstracts with a trained checkpoint."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.errors import InputError, log
from causal_tagger.formats.files import PathLike
from causal_tagger.inference.decoding import to_spans
from causal_tagger.inference.engine import Engine, load_engine
from causal_tagger.inference.finder import SpanFinder, chunks
from causal_tagger.inference.scout import Scout
from causal_tagger.records import TAGGED_BY, TITLE_GUESSED, Article, Record, Span, as_articles
from causal_tagger.resources import DEFAULT
from causal_tagger.spans.calibration import LEAST_PROBABILITY, Calibration
from causal_tagger.spans.candidates import choose
from causal_tagger.text.tokens import Tokens, tokenize_article


class Spans(list[Span]):
    """A list of spans that knows its subject, and that a notebook shows drawn over the text."""

    def __init__(self, article: Article) -> None:
        super().__init__(article.spans or ())
        self._article, self.subject = article, article.title

    def _repr_html_(self) -> str:
        from causal_tagger.render.html import notebook_html

        return notebook_html(self._article.title, self._article.text, self)


class Tagger:
    """One Tagger is safe to share among threads. It pickles as the name of its folder."""

    def __init__(self, checkpoint: Checkpoint, engine: Engine, *, screen: bool = True) -> None:
        config = checkpoint.config
        self.checkpoint, self.labels, self.device = checkpoint, checkpoint.labels, engine.device
        self._cutoff = screen * (config.model.screen if checkpoint.screen is None else checkpoint.screen)
        scout = None
        if checkpoint.is_transformer and (self._cutoff or config.model.blend):
            fast = Checkpoint.open()
            unscreened = Tagger(fast, load_engine(fast, device="cpu"), screen=False)
            scout = Scout(unscreened.alternatives, self.labels, config.model.blend)
        self.finder: SpanFinder = SpanFinder(config, self.labels, checkpoint.vocabulary, engine, scout)

    @classmethod
    def load(cls, model: PathLike = DEFAULT, *, device: str = "auto", threads: int | None = None) -> "Tagger":
        """Load "default", "accurate", a checkpoint folder, or OWNER/NAME from the Hugging Face hub.

        "auto" puts a transformer on a GPU if there is one. It keeps a BiLSTM on the CPU, where it needs no
        torch and so starts in a fraction of a second. `threads` limits a BiLSTM's CPU threads.
        """
        checkpoint = Checkpoint.open(model)
        return cls(checkpoint, load_engine(checkpoint, device=device, threads=threads))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.checkpoint.folder.resolve(), self.device)

    def tag(self, text: str, title: str = "", *, aliases: Sequence[str] = (), min_score: float | None = None) -> Spans:
        """With no title, the term that the text defines serves. `min_score` defaults to the checkpoint's threshold."""
        record = {"title": title, "text": text, "aliases": aliases if isinstance(aliases, str) else list(aliases)}
        return Spans(next(self.tag_many([record], min_score=min_score)))

    def tag_many(
        self, articles: Iterable[Article | Record | str], *, min_score: float | None = None
    ) -> Iterator[Article]:
        """Yield a copy of each article with its `spans` set, in order. A guessed subject becomes its title."""
        reported = set()
        for article, obstacle in self.tag_and_explain(as_articles(articles), min_score=min_score):
            if obstacle and obstacle not in reported:
                reported.add(obstacle)
                log.warning("Article %s has %s", article.id, obstacle)
            yield article

    def tag_and_explain(
        self, articles: Iterable[Article], *, min_score: float | None = None
    ) -> Iterator[tuple[Article, str | None]]:
        """Each tagged article, with whatever kept it from being understood."""
        checkpoint = self.checkpoint
        threshold = checkpoint.threshold if min_score is None else min_score
        if not 0 <= threshold <= 1:
            raise InputError(f"the minimum score must be between 0 and 1, not {threshold}")
        floor = checkpoint.calibration.least_probability(threshold)
        for chunk in chunks(articles):
            encoded = self.finder.encode(chunk)
            found = self.finder.candidates(encoded, floor=floor, cutoff=self._cutoff)
            for article, tokens, candidates, obstacle in zip(
                chunk, encoded.tokens, found, encoded.obstacles, strict=True
            ):
                chosen = choose(candidates, checkpoint.overlap)
                spans = to_spans(chosen, tokens, article.text, self.labels, checkpoint.calibration)
                yield self._tagged(article, tokens, [s for s in spans if (s.score or 0) >= threshold]), obstacle

    def alternatives(self, articles: Sequence[Article]) -> list[list[Span]]:
        """Every span that the network finds possible, overlapping or not, scored by its uncalibrated probability."""
        encoded = self.finder.encode(articles)
        found = self.finder.candidates(encoded, floor=LEAST_PROBABILITY, cutoff=self._cutoff)
        return [
            to_spans(candidates, tokens, article.text, self.labels, Calibration())
            for article, tokens, candidates in zip(articles, encoded.tokens, found, strict=True)
        ]

    def tokenize(self, article: Article) -> Tokens:
        return tokenize_article(article, self.checkpoint.config.text)

    def _tagged(self, article: Article, tokens: Tokens, spans: list[Span]) -> Article:
        title, extra = article.title, article.extra
        if tokens.title and not title.strip():
            title, extra = tokens.title, extra | {TITLE_GUESSED: True}
        if article.annotations:
            extra = extra | {TAGGED_BY: self.checkpoint.config.name}
        return Article(article.id, title, article.text, article.annotations, spans, extra)


def _unpickled(folder: PathLike, device: str) -> Tagger:
    return Tagger.load(folder, device=device)
