"""A Hugging Face tokenizer's pieces, aligned with our words."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from causal_tagger.arrays import Indices
from causal_tagger.config import Architecture
from causal_tagger.errors import InputError
from causal_tagger.model.passages import passage_starts
from causal_tagger.text.cleaning import normalise
from causal_tagger.text.tokens import TITLE, Tokens

# A piece's role: in the text, in a mention of the subject there, or in the title that goes before.
TEXT, MENTION, PREFIX = range(3)

_MAX_PIECES = 512
_MAX_TITLE_PIECES = 32

# The pieces of a passage, and for each word the index of its first and last piece among them.
_Aligned = tuple[list[int], Indices, Indices]


class Subwords:
    """Each passage becomes a sentence pair: the title, then the text."""

    def __init__(self, tokenizer: Any, config: Architecture) -> None:
        self.tokenizer, self._window, self._version = tokenizer, config.window, config.pieces
        self._word_pieces = lru_cache(maxsize=100_000)(self._split_word)
        # Tokenizers differ in their special tokens, so read them off an example.
        (a,), (b,) = self._split_word("a")[-1:], self._split_word("b")[-1:]
        example = tokenizer("a", "b")["input_ids"]
        first, second = example.index(a), len(example) - 1 - example[::-1].index(b)
        self._opening, self._between, self._closing = (
            example[:first],
            example[first + 1 : second],
            example[second + 1 :],
        )
        self._room = min(tokenizer.model_max_length, _MAX_PIECES) - len(example) - _MAX_TITLE_PIECES
        if self._window is None or self._window > self._room:
            raise InputError(f"this encoder needs model.window set to at most {self._room}")

    def encode(self, articles: Sequence[Tokens]) -> tuple[list[Indices], list[Indices]]:
        """Each passage's [piece, (id, role)], and two feature columns: each word's first and last piece."""
        prefixes, passages, mentions = [], [], []
        for tokens in articles:
            title = self._word_pieces(normalise(tokens.title[:200]).text)[:_MAX_TITLE_PIECES]
            for start, end in pairwise([*passage_starts(tokens, self._window), len(tokens.words)]):
                prefixes.append(self._opening + title + self._between)
                passages.append(tokens.surfaces[start:end])
                mentions.append([i for i, word in enumerate(tokens.words[start:end]) if word == TITLE])
        aligned = self._by_offsets(passages) if self.tokenizer.is_fast and passages else map(self._by_word, passages)
        rows, firsts, lasts = [], [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for prefix, words, (ids, first, last) in zip(prefixes, mentions, aligned, strict=True):
            firsts.append(first + len(prefix))
            lasts.append(last + len(prefix))
            roles = np.repeat([PREFIX, TEXT], [len(prefix), len(ids) + len(self._closing)])
            for word in words:
                roles[firsts[-1][word] : lasts[-1][word] + 1] = MENTION
            rows.append(np.column_stack([prefix + ids + self._closing, roles]))
        return rows, [np.concatenate(firsts), np.concatenate(lasts)]

    def _by_offsets(self, passages: list[list[str]]) -> list[_Aligned]:
        """The text as the encoder saw it in pre-training, where a piece may straddle two words."""
        spaced = [[_spaced(before, word) for before, word in pairwise(["", *words])] for words in passages]
        encoded = self.tokenizer(
            ["".join(words) for words in spaced], add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        result, word_start = [], self.tokenizer.backend_tokenizer.token_to_id("▁")
        for words, units, ids, offsets in zip(passages, spaced, encoded.input_ids, encoded.offset_mapping, strict=True):
            if not 0 < len(ids) <= self._room:
                result.append(self._by_word(words))
                continue
            ends = np.array(list(accumulate(map(len, units))))
            piece_starts = np.array([start for start, _ in offsets])
            edges = (ends - [len(word) for word in words], ends - 1)
            first, last = (np.maximum(piece_starts.searchsorted(edge, "right") - 1, 0) for edge in edges)
            if self._version > 1:
                # A character's bytes share its offset. So does a bare word-start mark, which says nothing of the word.
                earliest = piece_starts.searchsorted(piece_starts[first])
                first = np.minimum(first, earliest + (np.array(ids)[earliest] == word_start))
            result.append((ids, first, last))
        return result

    def _by_word(self, words: list[str]) -> _Aligned:
        """For tokenizers with no offsets. Where pieces would overflow, long words lose their middle."""
        pieces = [self._word_pieces(word) or [self.tokenizer.unk_token_id] for word in words]
        if sum(map(len, pieces)) > self._room:
            most = self._room // len(words)
            pieces = [ids if len(ids) <= most else ids[: most - 1] + ids[-1:] for ids in pieces]
        lengths = np.array([len(ids) for ids in pieces])
        return list(chain.from_iterable(pieces)), lengths.cumsum() - lengths, lengths.cumsum() - 1

    def _split_word(self, word: str) -> list[int]:
        return self.tokenizer(word, add_special_tokens=False, verbose=False)["input_ids"]


def _spaced(before: str, word: str) -> str:
    return f" {word}" if before.isascii() and before.isalpha() and word.isascii() and word.isalpha() else word
