"""Tokens to the integer features that a network reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import TYPE_CHECKING

import numpy as np

from causal_tagger.arrays import Indices
from causal_tagger.config import Architecture
from causal_tagger.model.passages import Passages, passage_starts
from causal_tagger.model.whose import TABLE_SIZES, whose_columns
from causal_tagger.text.genus import genus, title_head
from causal_tagger.text.titles import title_key
from causal_tagger.text.tokens import POS_COUNT, TITLE, Tokens

if TYPE_CHECKING:
    from causal_tagger.model.subwords import Subwords

UNKNOWN = 0
UNKNOWN_WORD = "__UNKNOWN__"
_SENTENCE_POSITIONS = 6
# The embedding table behind each column that a feature adds. Column 0 is always the word.
_TABLES = {
    "pos": ["pos"],
    "characters": ["character", "character"],
    "position": ["position"],
    "title": ["word", "word", "character"],
    "subject": ["topic", "mention"],
}


@dataclass(slots=True)
class Vocabulary:
    words: list[str]
    """The unknown word, the other words that training tunes, then those that keep their pretrained vectors."""
    tuned: int
    characters: str
    """A character's id is its index plus one."""

    def table_sizes(self) -> dict[str, int]:
        sizes = {"pos": POS_COUNT, "character": len(self.characters) + 1, "position": _SENTENCE_POSITIONS * 6}
        return sizes | TABLE_SIZES


def column_tables(features: Sequence[str]) -> list[str]:
    return ["word", *(table for feature in features for table in _TABLES[feature])]


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def _flat(values: Iterable[int]) -> Indices:
    return np.fromiter(values, np.int64)


class Featuriser:
    def __init__(self, vocabulary: Vocabulary, config: Architecture, subwords: "Subwords | None" = None) -> None:
        self._word_ids = dict(zip(vocabulary.words, range(len(vocabulary.words)), strict=True))
        self._character_ids = np.zeros(0x110000, dtype=np.int32)
        self._character_ids[_code_points(vocabulary.characters)] = range(1, len(vocabulary.characters) + 1)
        self._features, self._window, self._subwords = config.features, config.window, subwords

    def encode(self, articles: Sequence[Tokens]) -> Passages:
        words = list(chain.from_iterable(tokens.words for tokens in articles))
        article_starts = np.cumsum([0, *(len(tokens.words) for tokens in articles)])[:-1]
        placed = list(zip(articles, article_starts.tolist(), strict=True))
        starts = _flat(at + start for tokens, at in placed for start in passage_starts(tokens, self._window))
        breaks = np.zeros(len(words), dtype=bool)
        breaks[starts] = True
        sentence_starts = _flat(at + start for tokens, at in placed for start in tokens.sentence_starts)
        breaks[sentence_starts] = True

        pos = _flat(chain.from_iterable(tokens.pos for tokens in articles))
        columns = [self._words(words)]
        for feature in self._features:
            match feature:
                case "pos":
                    columns.append(pos)
                case "characters":
                    columns += self._first_and_last_characters(words)
                case "position":
                    columns.append(_positions(articles, words))
                case "title":
                    columns += self._title(articles)
                case "subject":
                    is_title, is_wa, is_to = (
                        columns[0] == self._word_ids.get(word, -1) for word in (TITLE, "は", "と")
                    )
                    columns += whose_columns(
                        is_title=is_title,
                        is_wa=is_wa,
                        is_to=is_to,
                        pos=pos,
                        sentence_starts=sentence_starts,
                        article_starts=article_starts,
                    )
        pieces: list[Indices] = []
        if self._subwords:
            pieces, first_and_last = self._subwords.encode(articles)
            columns += first_and_last
        features = np.stack(columns, axis=1, dtype=np.int32)
        return Passages(features, breaks, starts, np.diff(starts, append=len(words)), article_starts, pieces)

    def _words(self, words: Iterable[str]) -> Indices:
        return _flat(map(self._word_ids.get, words, repeat(UNKNOWN)))

    def _first_and_last_characters(self, words: list[str]) -> list[Indices]:
        points, lengths = _code_points("".join(words)), _flat(map(len, words))
        ends = lengths.cumsum()
        return [self._character_ids[points[ends - lengths]], self._character_ids[points[ends - 1]]]

    def _title(self, articles: Sequence[Tokens]) -> list[Indices]:
        """The title's head word, the genus noun and the title's last character, repeated for every token."""
        heads = [title_head(tokens.title) or " " for tokens in articles]
        columns = [self._words(heads), self._words(map(genus, articles)), self._first_and_last_characters(heads)[1]]
        return [column.repeat([len(tokens.words) for tokens in articles]) for column in columns]


def _positions(articles: Sequence[Tokens], words: list[str]) -> Indices:
    """One id for a token's sentence number, whether it is the title or part of it, and whether a gap follows.

    The gap is mostly a removed parenthesis, which marks the title's aliases.
    """
    sentences = [(n, end - start) for tokens in articles for n, (start, end) in enumerate(tokens.sentences())]
    number = _flat(n for n, _ in sentences).repeat(_flat(length for _, length in sentences))
    part = _flat(chain.from_iterable(map(title_key(t.title)[:200].__contains__, t.words) for t in articles))
    whole = np.array(words, dtype=object) == TITLE
    starts, ends = np.concatenate([t.starts for t in articles]), np.concatenate([t.ends for t in articles])
    gap = np.append(starts[1:], ends[-1:]) - ends > 2
    gap[np.cumsum([len(t.words) for t in articles if t.words], dtype=np.int64) - 1] = False
    return np.minimum(number, _SENTENCE_POSITIONS - 1) * 6 + np.maximum(part, 2 * whole) * 2 + gap
