"""Word vectors out of fastText's own binary model, without holding its table of subwords.

gensim's reader loads the whole model, 7 GB for the Common Crawl one. A word's vector is the mean of its own row and
the rows of its character n-grams, so one pass over the table can add each row to the words that use it.
"""

import struct
from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from causal_tagger.arrays import Floats

MAGIC = struct.pack("<i", 793712314)
MAX_WORD_BYTES = 10_000
MAX_DIMENSIONS = 10_000
_BLOCK_ROWS = 20_000


def read_until(stream: BinaryIO, terminator: bytes) -> bytes:
    word = bytearray()
    while (byte := stream.read(1)) not in (terminator, b"") and len(word) < MAX_WORD_BYTES:
        word += byte
    return bytes(word)


def fasttext_rows(stream: BinaryIO, wanted: Callable[[bytes], bool]) -> list[tuple[bytes, Floats]]:
    from gensim.models.fasttext import ft_ngram_hashes
    from scipy.sparse import csc_array

    def read(layout: str) -> tuple[int, ...]:
        try:
            return struct.unpack(f"<{layout}", stream.read(struct.calcsize(f"<{layout}")))
        except struct.error:
            raise ValueError("it ends within the fastText header or word list") from None

    *_, buckets, shortest, longest, _, _ = read("14id")
    entries, word_count, _, _, pruned = read("3i2q")
    words: dict[int, bytes] = {}
    for row in range(entries):
        word = read_until(stream, b"\0")
        read("qb")
        if row < word_count and wanted(word):
            words[row] = word
    if pruned > 0 or read("?")[0]:
        raise ValueError("it is a quantised fastText model; use the .vec or .bin file")
    rows, dimensions = read("2q")
    if rows != word_count + buckets or min(buckets, shortest, longest) < 0 or not 0 < dimensions <= MAX_DIMENSIONS:
        raise ValueError("its fastText header does not match its table")

    def rows_of(row: int, word: bytes) -> list[int]:
        hashes = ft_ngram_hashes(word.decode(errors="replace"), shortest, longest, buckets) if buckets else []
        return [row, *(word_count + bucket for bucket in hashes)]

    used = [rows_of(row, word) for row, word in words.items()]
    counts = np.array([len(indices) for indices in used], dtype=np.int64)
    where = np.arange(len(used)).repeat(counts), [index for indices in used for index in indices]
    means = csc_array(((1 / counts).repeat(counts), where), shape=(len(used), rows), dtype=np.float32)
    vectors = np.zeros((len(used), dimensions), dtype=np.float32)
    for start in range(0, rows, _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, rows - start)
        block = stream.read(4 * size * dimensions)
        if len(block) < 4 * size * dimensions:
            raise ValueError(f"it ends within row {start + len(block) // (4 * dimensions) + 1:,} of {rows:,}")
        part = means[:, start : start + size].tocsr()
        touched = np.flatnonzero(np.diff(part.indptr))
        vectors[touched] += part[touched] @ np.frombuffer(block, dtype="<f4").reshape(size, dimensions)
    return list(zip(words.values(), vectors, strict=True))
