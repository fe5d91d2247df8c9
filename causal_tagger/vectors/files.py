"""Word vector files: our compact int8 format, word2vec and fastText."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from causal_tagger.arrays import Floats, quantise
from causal_tagger.errors import InputError
from causal_tagger.formats.files import PathLike, Source, format_suffix, reading
from causal_tagger.formats.saving import replacing, writing
from causal_tagger.text.cleaning import normalise
from causal_tagger.vectors.fasttext import MAGIC, MAX_DIMENSIONS, fasttext_rows, read_until

_MAX_LINE = 32 * MAX_DIMENSIONS
_PICKLE_MAGIC = b"\x80"
_ENTITY = re.compile(r"ENTITY/|##.+##$|\[.+\]$")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SPILLED_NUMBER = re.compile(rb"\s-?\d+\.\d{3}\S*$")

_Row = tuple[bytes, Floats]


@dataclass(slots=True)
class Vectors:
    words: list[str]
    matrix: Floats


def save_vectors(vectors: Vectors, path: PathLike) -> None:
    """`.safetensors` is int8, `.bin` is binary word2vec, and anything else is word2vec text."""
    if format_suffix(path) == ".safetensors":
        table, scales = quantise(vectors.matrix)
        words = np.frombuffer("\n".join(vectors.words).encode(), dtype=np.uint8)
        with writing(path) as output:
            output.write(save({"words": words, "table": table, "scales": scales}))
        return
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.matrix.shape[1])
    keyed.add_vectors(vectors.words, vectors.matrix)
    with replacing(path) as draft:
        keyed.save_word2vec_format(str(draft), binary=format_suffix(path) == ".bin")


def load_vectors(path: PathLike, *, limit: int, needed: Collection[str] = ()) -> Vectors:
    """The first `limit` words, which are the commonest, and any later ones in `needed`.

    Rows are streamed, so memory follows what is kept and not the file: gensim's loaders hold every row.
    """
    chosen: dict[bytes, str] = {}
    taken: set[str] = set()

    def wanted(raw: bytes) -> bool:
        spelling = raw.decode(errors="replace")  # word2vec cuts long words mid-character
        word = normalise(spelling).text.lower()
        if word in taken or (len(taken) >= limit and word not in needed) or _ENTITY.match(spelling):
            return False
        chosen[raw] = word
        taken.add(word)
        return True

    kept = {chosen[raw]: row for raw, row in _rows(path, wanted)}
    for word, row in kept.items():
        if not np.isfinite(row).all():
            raise InputError(f"{path}: the vector of {word!r} holds a value that is not a finite number")
    if sum("\ufffd" in word for word in kept) > len(kept) / 10:
        raise InputError(f"{path}: its words are not UTF-8; convert the file")
    if not kept:
        raise InputError(f"{path}: holds no word vectors")
    return Vectors(list(kept), np.stack(list(kept.values())))


def _rows(path: PathLike, wanted: Callable[[bytes], bool]) -> list[_Row]:
    with reading(path) as stream:
        try:
            if stream.suffix == ".safetensors":
                arrays = load(stream.read())
                rows = zip(arrays["words"].tobytes().split(b"\n"), arrays["table"] * arrays["scales"], strict=True)
                return [row for row in rows if wanted(row[0])]
            if stream.head.startswith(MAGIC):
                return fasttext_rows(stream, wanted)
            if stream.head.startswith(_PICKLE_MAGIC):
                raise ValueError(
                    "it is a pickle, which is unsafe to load; export it with gensim's save_word2vec_format"
                )
            return list(_word2vec_rows(stream, wanted))
        except (ValueError, KeyError, SafetensorError) as error:
            raise InputError(f"{path}: {error}. Is it a whole word2vec or fastText file?") from None


def _word2vec_rows(stream: Source, wanted: Callable[[bytes], bool]) -> Iterator[_Row]:
    if stream.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("it is UTF-16, and vector files must be UTF-8")
    binary = _CONTROL.search(stream.head[:4096])
    numbered = enumerate(iter(lambda: stream.readline(_MAX_LINE), b""), 1)
    lines = ((number, line) for number, line in numbered if line.strip())
    number, first = next(lines, (1, b""))
    first = first.removeprefix(codecs.BOM_UTF8)
    fields = first.split()
    has_header = len(fields) == 2 and all(field.isdigit() for field in fields)
    count, dimensions = map(int, fields) if has_header else (0, len(fields) - 1)
    if not 0 < dimensions <= MAX_DIMENSIONS or (binary and not has_header):
        raise ValueError(f"line {number} is neither a vector nor a header, WORDS DIMENSIONS (up to {MAX_DIMENSIONS})")
    if binary:
        yield from (row for row in _binary_rows(stream, count, dimensions) if wanted(row[0]))
        return
    for number, line in lines if has_header else chain([(number, first)], lines):  # noqa: B020
        word, *values = line.rsplit(None, dimensions)
        if len(values) == dimensions - 1 and line[:1].isspace():  # gensim writes an empty or blank word so
            count -= 1
            continue
        try:
            if len(values) < dimensions or _SPILLED_NUMBER.search(word):
                raise ValueError
            if wanted(word):
                yield word, np.array(values, dtype=np.float32)
        except ValueError:
            raise ValueError(f"line {number} is not a word and {dimensions} numbers") from None
        count -= 1
    if count > 0:
        raise ValueError(f"it ends at line {number}, {count:,} words short of what its header promises")


def _binary_rows(stream: BinaryIO, count: int, dimensions: int) -> Iterator[_Row]:
    for number in range(1, count + 1):
        word, values = read_until(stream, b" ").lstrip(b"\n"), stream.read(4 * dimensions)
        if len(values) < 4 * dimensions:
            raise ValueError(f"it ends within word {number:,} of the {count:,} that its header promises")
        yield word, np.frombuffer(values, dtype="<f4")
