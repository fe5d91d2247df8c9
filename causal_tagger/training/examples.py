"""Encoded training text, and each epoch's batches of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from causal_tagger.arrays import Arrays, Indices
from causal_tagger.config import Config
from causal_tagger.inference.tagger import chunks
from causal_tagger.model.features import Featuriser
from causal_tagger.model.passages import Passages
from causal_tagger.records import Article
from causal_tagger.text.tokens import Tokens, tokenize
from causal_tagger.training.targets import Targets, build_targets


def tokenize_all(articles: Iterable[Article], config: Config) -> list[Tokens]:
    options = config.text.model_dump()
    return [tokenize(article.text, article.title, **options) for article in articles]


@dataclass
class Examples:
    passages: Passages
    targets: Targets
    repeats: Indices
    """How often each passage occurs in an epoch."""

    @classmethod
    def encode(
        cls,
        articles: Iterable[Article],
        featuriser: Featuriser,
        config: Config,
        labels: list[str],
        *,
        kind: str,
        repeat: int,
    ) -> Iterator["Examples"]:
        """A chunk at a time: tokens take twenty times the memory of their ids."""
        for chunk in chunks(articles):
            tokens = tokenize_all(chunk, config)
            passages = featuriser.encode(tokens)
            targets = build_targets(chunk, tokens, passages.breaks, labels, kind)
            yield cls(passages, targets, np.full(len(passages.starts), repeat))

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            Passages.join([part.passages for part in parts]),
            np.concatenate([part.targets for part in parts]),
            np.concatenate([part.repeats for part in parts]),
        )


class Batches:
    """Shuffled batches of similar length. Their order depends on the seed and `epoch` alone, so a run can resume."""

    def __init__(self, examples: Examples, *, max_tokens: int, seed: int) -> None:
        self._examples, self._max_tokens, self._seed = examples, max_tokens, seed
        self._rows = np.arange(len(examples.repeats)).repeat(examples.repeats)
        self._count = sum(1 for _ in examples.passages.similar_lengths(self._rows, max_tokens))
        self.epoch = 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[tuple[Arrays, Arrays]]:
        """The network's inputs, and what the loss needs."""
        passages, random = self._examples.passages, np.random.default_rng([self._seed, self.epoch])
        groups = list(passages.similar_lengths(random.permutation(self._rows), self._max_tokens))
        for number in random.permutation(len(groups)):
            index, real = passages.token_index(groups[number])
            truth = {"targets": self._examples.targets[index], "real": real, "breaks": passages.breaks[index]}
            yield passages.batch(groups[number]), truth
