"""When two articles are the same one: for splits, for evaluation, and for what a model has seen.

They are the same if their letters are, whatever the punctuation and spacing; if they have one title and share
wording beyond the headword, as revisions do; or if one holds nearly all of the other, and that is not short. Wording
is compared by bottom-k sketches of 10-letter runs (Broder 1997), so a checkpoint spends 32 bytes on a text and quotes
none of it.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from causal_tagger.arrays import Indices
from causal_tagger.records import Article
from causal_tagger.text.subject import subject_of
from causal_tagger.text.titles import bare_title, title_key

Hashes = NDArray[np.uint32]

_RUN = 10
_SKETCH = 6
_NEARLY_ALL = 5
_NOT_SHORT = 80
# Boilerplate is in many texts. Looking at only a few of them keeps a search linear.
_MOST_HITS = 20
_NOT_LETTERS = re.compile(r"[\W_]+")
_READING = re.compile(r"\A[^。、]{0,20}?[(（][^。]{0,200}?[)）]")
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, n + 1, 2**64) for n in range(_RUN)], dtype=np.uint64)


def fingerprint(article: Article) -> str:
    """Names one exact text, so that a split can be read again from its file. Ids repeat among corpora."""
    return blake2b("".join(article.text.split()).encode(errors="surrogatepass"), digest_size=6).hexdigest()


def page_key(article: Article) -> str:
    """A record about something that a page only mentions names that page under `article`."""
    page = article.extra.get("article")
    return title_key(page if isinstance(page, str) and page else subject_of(article))


def _letters(text: str) -> bytes:
    letters = _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).lower()) or text
    return letters.ljust(_RUN).encode("utf-32-le", "surrogatepass")


def _runs(letters: bytes) -> Hashes:
    sums = np.correlate(np.frombuffer(letters, "<u4").astype(np.uint64), _MULTIPLIERS)
    runs = np.sort(((sums ^ sums >> 29) * _MULTIPLIERS[0] >> 32).astype(np.uint32))
    return runs[np.append(True, runs[1:] != runs[:-1])]


def _hashes(article: Article) -> tuple[int, int, Hashes]:
    """Of the page's title; of all the letters, odd where they are many; and of each run, sorted."""
    letters, page = _letters(article.text), zlib.crc32(page_key(article).encode(errors="surrogatepass"))
    return page, zlib.crc32(letters) & ~1 | (len(letters) // 4 >= _NOT_SHORT), _runs(letters)


class _Lookup:
    """The rows in which each hash stands."""

    def __init__(self, table: Hashes) -> None:
        order = np.argsort(table, axis=None, kind="stable")
        self._hashes, self._rows = table.ravel()[order], order // table.shape[1]

    def rows(self, hashes: Hashes) -> Indices:
        firsts, ends = self._hashes.searchsorted(hashes), self._hashes.searchsorted(hashes, "right")
        found = zip(firsts[firsts < ends], ends[firsts < ends], strict=True)
        return np.concatenate([self._rows[:0], *(self._rows[a : min(b, a + _MOST_HITS)] for a, b in found)])


class KnownTexts:
    def __init__(self, rows: Hashes) -> None:
        self.rows = rows.reshape(-1, 2 + _SKETCH)
        """For each text: its page, its letters, and its sketch."""

    @classmethod
    def of(cls, articles: Iterable[Article]) -> "KnownTexts":
        rows = [[page, letters, *np.resize(runs, _SKETCH)] for page, letters, runs in map(_hashes, articles)]
        return cls(np.array(rows, dtype=np.uint32))

    @classmethod
    def union(cls, parts: Iterable["KnownTexts"]) -> "KnownTexts":
        return cls(np.unique(np.concatenate([cls.of([]).rows, *(part.rows for part in parts)]), axis=0))

    def __contains__(self, article: Article) -> bool:
        return bool(len(self.rows) and len(self.matches(article)))

    def matches(self, article: Article) -> Indices:
        """The rows of the texts that are this article."""
        page, letters, runs = _hashes(article)
        by_letters, by_page_and_run, by_run = self._lookups
        sharing, hits = np.unique(by_run.rows(runs), return_counts=True)
        found = [
            by_letters.rows(np.array([letters], dtype=np.uint32)),
            sharing[(hits >= _NEARLY_ALL) & (self.rows[sharing, 1] % 2 == 1)],
        ]
        if page:
            # Any two writers would open with the same name and its reading.
            rest = _READING.sub("", article.text.removeprefix(bare_title(article.title)))
            candidates = by_page_and_run.rows(_runs(_letters(rest)) ^ np.uint32(page))
            found.append(candidates[self.rows[candidates, 0] == page])
        return np.concatenate(found)

    @cached_property
    def _lookups(self) -> tuple[_Lookup, _Lookup, _Lookup]:
        pages, letters, sketches = np.split(self.rows, [1, 2], axis=1)
        return _Lookup(letters), _Lookup(sketches ^ pages), _Lookup(sketches)
