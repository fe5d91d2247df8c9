"""The one path from articles to candidate spans, for training, evaluation and tagging."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from causal_tagger.arrays import Doubles, Indices
from causal_tagger.config import Config
from causal_tagger.inference.decoding import find_candidates
from causal_tagger.inference.engine import Engine
from causal_tagger.inference.scout import Scout
from causal_tagger.model.features import Featuriser, Vocabulary
from causal_tagger.model.passages import Passages
from causal_tagger.records import RELATIONS, Article
from causal_tagger.spans.calibration import LEAST_PROBABILITY, sigmoid
from causal_tagger.spans.candidates import Candidate
from causal_tagger.text.subject import is_japanese
from causal_tagger.text.tokens import TITLE, Tokens, tokenize_article

NO_SUBJECT = "no subject: give a title (--title, or a title column), or open the text by defining one"
NOT_JAPANESE = "text that is not Japanese, which the tagger cannot read"

# Enough text that passages of one length fill a batch, and little enough that results stream.
CHUNK_CHARACTERS = 200_000
CHUNK_ARTICLES = 2_000
_SCREEN_BATCH_TOKENS = 4_000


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


@dataclass
class Encoded:
    articles: Sequence[Article]
    tokens: list[Tokens]
    passages: Passages
    obstacles: list[str | None]
    """For each article, NO_SUBJECT, NOT_JAPANESE or None."""
    scouted: list[list[Candidate]]
    """For each article, what the scout finds possible. Empty without one."""

    def passage_of(self, article: int, token: int) -> int:
        return int(self.passages.row_of(self.passages.article_starts[article] + token))


class SpanFinder:
    def __init__(
        self,
        config: Config,
        labels: Sequence[str],
        vocabulary: Vocabulary,
        engine: Engine,
        scout: Scout | None = None,
    ) -> None:
        self.engine, self._rules, self._scout = engine, config.text, scout
        self._featuriser = Featuriser(vocabulary, config.model, engine.subwords)
        self._has_subject = config.text.mask_title and not set(labels).isdisjoint(RELATIONS)
        self.cuts_passages = config.model.screen_by == "sentence" and not config.model.encoder
        self._skips_obstacles = self._has_subject and config.text.guess_subject == "definition"

    def encode(self, articles: Sequence[Article]) -> Encoded:
        tokens = [tokenize_article(article, self._rules) for article in articles]
        obstacles = [self._obstacle(article, own) for article, own in zip(articles, tokens, strict=True)]
        scouted = self._scout.candidates(articles, tokens) if self._scout else []
        return Encoded(articles, tokens, self._featuriser.encode(tokens), obstacles, scouted)

    def _obstacle(self, article: Article, tokens: Tokens) -> str | None:
        if not (self._has_subject and tokens.words):
            return None
        return NOT_JAPANESE if not is_japanese(article.text) else None if tokens.title else NO_SUBJECT

    def screen(self, encoded: Encoded) -> Doubles:
        """Cheaply, how likely each passage is to hold a span; or each sentence, where the screen cuts passages."""
        passages = encoded.passages.sentences() if self.cuts_passages else encoded.passages
        chances = np.zeros(len(passages.starts))
        if not self._scout:
            for rows in passages.similar_lengths(np.arange(len(chances)), _SCREEN_BATCH_TOKENS):
                chances[rows] = sigmoid(self.engine.run("screen", passages.batch(rows)).astype(np.float64))
            return chances
        for number, candidates in enumerate(encoded.scouted):
            for candidate in candidates:
                chances[encoded.passage_of(number, candidate.first)] += candidate.probability
        return chances

    def candidates(self, encoded: Encoded, *, floor: float, cutoff: float = 0.0) -> list[list[Candidate]]:
        """For each article, every span whose probability reaches `floor`, where the screen reaches `cutoff`."""
        (passages, rows), scout = self._worth_reading(encoded, cutoff), self._scout
        found = find_candidates(passages, rows, self.engine, floor=LEAST_PROBABILITY if scout else floor)
        if scout:
            read = set(rows.tolist())
            found = [
                scout.blended(ours, (each for each in theirs if encoded.passage_of(n, each.first) in read), floor)
                for n, (ours, theirs) in enumerate(zip(found, encoded.scouted, strict=True))
            ]
        if not self._rules.mask_aliases:
            return found
        # No name of the subject is its own cause or effect.
        return [
            [each for each in candidates if each.end - each.first > 1 or tokens.words[each.first] != TITLE]
            for candidates, tokens in zip(found, encoded.tokens, strict=True)
        ]

    def _worth_reading(self, encoded: Encoded, cutoff: float) -> tuple[Passages, Indices]:
        passages = encoded.passages
        wanted = self.screen(encoded) >= cutoff if cutoff else passages.lengths > 0
        if cutoff and self.cuts_passages:
            passages = passages.cut_after(wanted)
            wanted = passages.lengths > 0
        if self._skips_obstacles and any(encoded.obstacles):
            is_clear = np.array([obstacle is None for obstacle in encoded.obstacles])
            wanted &= is_clear[passages.article_starts.searchsorted(passages.starts, "right") - 1]
        return passages, np.flatnonzero(wanted)
