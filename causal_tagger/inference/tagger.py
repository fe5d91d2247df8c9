"""Tagging abstracts with a trained checkpoint."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from causal_tagger.checkpoint.folder import DEFAULT, Checkpoint
from causal_tagger.config import Text
from causal_tagger.errors import InputError
from causal_tagger.formats.files import PathLike
from causal_tagger.inference.decoding import Engine, find_candidates, to_spans
from causal_tagger.model.features import Featuriser
from causal_tagger.records import Article, Record, Span, as_articles
from causal_tagger.spans.calibration import LEAST_PROBABILITY, Calibration
from causal_tagger.spans.candidates import Candidate, choose
from causal_tagger.text.tokens import Tokens, tokenize_article

# Enough text that sentences of one length fill a batch, and little enough that results stream.
CHUNK_CHARACTERS = 200_000
CHUNK_ARTICLES = 2_000
_BATCH_TOKENS = {"cpu": 800, "cuda": 16_000}


class Spans(list[Span]):
    """A list of spans that a notebook shows drawn over their text."""

    def __init__(self, article: Article) -> None:
        super().__init__(article.spans or ())
        self._article = article

    def _repr_html_(self) -> str:
        from causal_tagger.render.html import notebook_html

        return notebook_html(self._article.title, self._article.text, self)


def chunks(articles: Iterable[Article]) -> Iterator[list[Article]]:
    chunk: list[Article] = []
    characters = 0
    for article in articles:
        chunk.append(article)
        characters += len(article.text)
        if characters >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_ARTICLES:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


class Tagger:
    """One Tagger is safe to share among threads."""

    def __init__(self, checkpoint: Checkpoint, engine: Engine, *, screen: bool = True) -> None:
        model = checkpoint.config["model"]
        self.checkpoint, self.labels = checkpoint, checkpoint.labels
        self.device: str = getattr(engine, "device", "cpu")
        self._engine, self._screen = engine, model["screen"] if screen else 0.0
        subwords = getattr(engine, "subwords", None)
        self._featuriser = Featuriser(
            checkpoint.vocabulary, features=model["features"], window=model["window"], subwords=subwords
        )

    @classmethod
    def load(cls, model: PathLike = DEFAULT, *, device: str = "auto", threads: int | None = None) -> "Tagger":
        """Load a checkpoint folder, or the shipped tagger.

        "auto" puts a transformer on a GPU if there is one. It keeps a BiLSTM on the CPU, where it needs no
        torch and so starts in a fraction of a second. `threads` limits a BiLSTM's CPU threads.
        """
        if device not in ("auto", "cpu", "cuda"):
            raise InputError(f"device must be auto, cpu or cuda, not {device!r}")
        checkpoint = Checkpoint.open(model)
        if checkpoint.is_transformer or device == "cuda":
            from causal_tagger.inference.torch_engine import TorchEngine

            return cls(checkpoint, TorchEngine(checkpoint, device=device))
        from causal_tagger.inference.onnx_engine import OnnxEngine

        return cls(checkpoint, OnnxEngine(checkpoint, threads=threads))

    def tag(self, text: str, title: str = "", *, min_score: float | None = None) -> Spans:
        """With no title, the abstract's headword serves. `min_score` defaults to the checkpoint's threshold."""
        return Spans(next(self.tag_many([{"title": title, "text": text}], min_score=min_score)))

    def tag_many(self, articles: Iterable[Article | Record], *, min_score: float | None = None) -> Iterator[Article]:
        """Yield a copy of each article with its `spans` set, in order."""
        checkpoint = self.checkpoint
        threshold = checkpoint.threshold if min_score is None else min_score
        if not 0 <= threshold <= 1:
            raise InputError(f"the minimum score must be between 0 and 1, not {threshold}")
        floor = checkpoint.calibration.least_probability(threshold)
        for chunk in chunks(as_articles(articles)):
            for article, tokens, candidates in self._candidates(chunk, floor):
                chosen = choose(candidates, checkpoint.overlap)
                spans = to_spans(chosen, tokens, article.text, self.labels, checkpoint.calibration)
                yield replace(article, spans=[span for span in spans if (span.score or 0) >= threshold])

    def alternatives(self, articles: Sequence[Article]) -> list[list[Span]]:
        """Every span that the network finds possible, overlapping or not, scored by its uncalibrated probability."""
        return [
            to_spans(candidates, tokens, article.text, self.labels, Calibration())
            for article, tokens, candidates in self._candidates(articles, LEAST_PROBABILITY)
        ]

    def tokenize(self, article: Article) -> Tokens:
        return tokenize_article(article, Text(**self.checkpoint.text))

    def _candidates(
        self, articles: Sequence[Article], floor: float
    ) -> Iterator[tuple[Article, Tokens, list[Candidate]]]:
        tokens = [self.tokenize(article) for article in articles]
        passages, batch_tokens = self._featuriser.encode(tokens), _BATCH_TOKENS[self.device]
        found = find_candidates(passages, self._engine, floor=floor, batch_tokens=batch_tokens, screen=self._screen)
        return zip(articles, tokens, found, strict=True)
