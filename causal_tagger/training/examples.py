"""Encoded training text, and each epoch's batches of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causal_tagger.arrays import Arrays, Doubles, Indices
from causal_tagger.config import Config
from causal_tagger.inference.finder import chunks
from causal_tagger.model.features import Featuriser
from causal_tagger.model.passages import Passages
from causal_tagger.records import Article
from causal_tagger.text.tokens import Tokens, tokenize_article
from causal_tagger.training.targets import Targets, build_targets


def tokenize_all(articles: Iterable[Article], config: Config) -> list[Tokens]:
    return [tokenize_article(article, config.text) for article in articles]


@dataclass
class Examples:
    passages: Passages
    targets: Targets
    repeats: Doubles
    """How often each passage occurs in an epoch, on average."""

    @classmethod
    def encode(
        cls,
        articles: Iterable[Article],
        featuriser: Featuriser,
        config: Config,
        labels: list[str],
        *,
        kind: str,
        repeat: float,
    ) -> Iterator["Examples"]:
        """A chunk at a time: tokens take twenty times the memory of their ids."""
        for chunk in chunks(articles):
            tokens = tokenize_all(chunk, config)
            passages = featuriser.encode(tokens)
            targets = build_targets(chunk, tokens, passages.breaks, labels, kind)
            yield cls(passages, targets, np.full(len(passages.starts), float(repeat)))

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            Passages.join([part.passages for part in parts]),
            np.concatenate([part.targets for part in parts]),
            np.concatenate([part.repeats for part in parts]),
        )


class Batches:
    """Shuffled batches of similar length. Their order depends on the seed and `part` alone, so a run can resume.

    An epoch is cut into `saves_per_epoch` parts, and Lightning takes each for an epoch.
    """

    def __init__(self, examples: Examples, config: Config) -> None:
        self._examples, self._training, self._seed = examples, config.training, config.seed
        self._screened = None
        if config.model.screen and not config.model.encoder:
            by_sentence = config.model.screen_by == "sentence"
            self._screened = examples.passages.sentences() if by_sentence else examples.passages
        # With a repeat of 0.5, a passage that one epoch leaves out is in the next.
        self._phases = np.random.default_rng(config.seed).random(len(examples.repeats))
        self.total = sum(len(self._epoch(epoch)) for epoch in range(config.training.epochs))
        self.part = 0

    def _epoch(self, epoch: int) -> list[Indices]:
        before, after = (np.floor(n * self._examples.repeats + self._phases).astype(int) for n in (epoch, epoch + 1))
        rows, random = np.arange(len(before)).repeat(after - before), np.random.default_rng([self._seed, epoch])
        groups = list(self._examples.passages.similar_lengths(random.permutation(rows), self._training.batch_tokens))
        return [groups[number] for number in random.permutation(len(groups))]

    def __iter__(self) -> Iterator[tuple[Arrays, Arrays, Arrays]]:
        """The tagger's inputs, what its loss needs, and the screen's inputs with their answers."""
        passages = self._examples.passages
        for rows in self._groups():
            index, real = passages.token_index(rows)
            truth = {"targets": self._examples.targets[index], "real": real, "breaks": passages.breaks[index]}
            yield passages.batch(rows), truth, self._screen_batch(index[real])

    def _screen_batch(self, tokens: Indices) -> Arrays:
        if not self._screened:
            return {}
        rows = self._screened.row_of(tokens)
        rows = rows[self._screened.starts[rows] == tokens]
        index, real = self._screened.token_index(rows)
        in_span = self._examples.targets[index].astype(np.float32).sum(-1).max(-1) * real
        return self._screened.batch(rows) | {"holds_span": in_span.max(-1).clip(0, 1)}

    def __len__(self) -> int:
        return len(self._groups())

    def _groups(self) -> list[Indices]:
        epoch, part = divmod(self.part, self.parts)
        return self._epoch(epoch)[part :: self.parts]

    @cached_property
    def parts(self) -> int:
        """Fewer than were asked for where some would be nearly empty."""
        return max(1, min(self._training.saves_per_epoch, self.total // self._training.epochs // 10))
