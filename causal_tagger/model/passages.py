"""Encoded text as flat arrays, and padded batches of similar length cut from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from causal_tagger.arrays import Arrays, Flags, Indices
from causal_tagger.text.tokens import Tokens

NO_PIECE = -1


def passage_starts(tokens: Tokens, window: int | None) -> list[int]:
    """A passage is one sentence or, given a window, as many whole sentences as fit in that many tokens."""
    if window is None:
        return tokens.sentence_starts
    starts: list[int] = []
    for start, end in tokens.sentences():
        if not starts or end - starts[-1] > window:
            starts += range(start, end, window)
    return starts


@dataclass(slots=True)
class Passages:
    """The tokens of many articles end to end, divided into the passages that the network reads as rows."""

    features: NDArray[np.int32]
    """[token, column]"""
    breaks: NDArray[np.bool_]
    """True where a token opens a sentence or a passage, so that no span continues into it."""
    starts: Indices
    lengths: Indices
    article_starts: Indices
    pieces: list[Indices]
    """Each passage's [piece, (id, role)], for a transformer."""

    def row_of(self, tokens: Indices) -> Indices:
        return self.starts.searchsorted(tokens, "right") - 1

    def token_index(self, rows: Indices) -> tuple[Indices, NDArray[np.bool_]]:
        """The flat index of each [row, step], and whether it is a real token rather than padding."""
        steps = np.arange(self.lengths[rows].max())
        real = steps < self.lengths[rows, None]
        return self.starts[rows, None] + steps * real, real

    def batch(self, rows: Indices) -> Arrays:
        index, _ = self.token_index(rows)
        batch: Arrays = {"features": self.features[index], "lengths": self.lengths[rows]}
        if self.pieces:
            pieces = [self.pieces[row] for row in rows]
            longest = max(map(len, pieces))
            batch["pieces"] = np.stack(
                [np.pad(own, ((0, longest - len(own)), (0, 0)), constant_values=NO_PIECE) for own in pieces]
            )
        return batch

    def sentences(self) -> "Passages":
        """The same tokens, with a row for each sentence."""
        starts = np.flatnonzero(self.breaks)
        return replace(self, starts=starts, lengths=np.diff(starts, append=len(self.breaks)), pieces=[])

    def cut_after(self, wanted: Flags) -> "Passages":
        """Each passage up to its last wanted sentence, or empty. The sentences before that one name the subject."""
        sentences, ends = self.sentences(), self.starts.copy()
        starts = sentences.starts[wanted]
        np.maximum.at(ends, self.row_of(starts), starts + sentences.lengths[wanted])
        return replace(self, lengths=ends - self.starts)

    def typical_batch(self, max_tokens: int = 3000) -> Arrays:
        """Passages of middling length, and so with little padding. It is the same batch every time."""
        groups = list(self.similar_lengths(np.arange(len(self.starts)), max_tokens))
        return self.batch(groups[len(groups) // 2])

    def similar_lengths(self, rows: Indices, max_tokens: int) -> Iterator[Indices]:
        """Groups of rows that fill at most `max_tokens` when padded. Rows of equal length keep their order."""
        sizes = np.array([len(own) for own in self.pieces]) if self.pieces else self.lengths
        rows = rows[np.argsort(-sizes[rows], kind="stable")]
        done = 0
        while done < len(rows):
            size = max(1, max_tokens // int(sizes[rows[done]]))
            yield rows[done : done + size]
            done += size

    @classmethod
    def join(cls, parts: Sequence["Passages"]) -> "Passages":
        offsets = np.cumsum([0, *(len(part.features) for part in parts[:-1])])
        return cls(
            features=np.concatenate([part.features for part in parts]),
            breaks=np.concatenate([part.breaks for part in parts]),
            starts=np.concatenate([part.starts + at for part, at in zip(parts, offsets, strict=True)]),
            lengths=np.concatenate([part.lengths for part in parts]),
            article_starts=np.concatenate([part.article_starts + at for part, at in zip(parts, offsets, strict=True)]),
            pieces=[ids for part in parts for ids in part.pieces],
        )
