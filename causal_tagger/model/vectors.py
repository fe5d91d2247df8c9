"""Word vector files: our compact int8 format, word2vec and fastText."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import smart_open
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from causal_tagger.errors import InputError
from causal_tagger.formats.files import DECOMPRESSION_ERRORS, PathLike, replacing
from causal_tagger.model.fasttext import MAGIC, fasttext_rows, read_until
from causal_tagger.model.tensors import Floats, quantise
from causal_tagger.text.cleaning import normalise

MAX_DIMENSIONS = 10_000
_MAX_LINE = 32 * MAX_DIMENSIONS
_PICKLE_MAGIC = b"\x80"
_ENTITY = re.compile(r"ENTITY/|##.+##$|\[.+\]$")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")

_Row = tuple[bytes, Floats]


@dataclass(slots=True)
class Vectors:
    words: list[str]
    matrix: Floats


def save_vectors(vectors: Vectors, path: PathLike) -> None:
    """`.safetensors` is int8, `.bin` is binary word2vec, and anything else is word2vec text."""
    suffixes = [suffix.lower() for suffix in Path(path).suffixes[-2:]]
    with replacing(path) as draft:
        if suffixes[-1:] == [".safetensors"]:
            table, scales = quantise(vectors.matrix)
            words = np.frombuffer("\n".join(vectors.words).encode(), dtype=np.uint8)
            draft.write_bytes(save({"words": words, "table": table, "scales": scales}))
        else:
            from gensim.models import KeyedVectors

            keyed = KeyedVectors(vectors.matrix.shape[1])
            keyed.add_vectors(vectors.words, vectors.matrix)
            keyed.save_word2vec_format(str(draft), binary=".bin" in suffixes)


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

    try:
        kept = {chosen[raw]: row for raw, row in _rows(Path(path), wanted)}
        for word, row in kept.items():
            if not np.isfinite(row).all():
                raise ValueError(f"the vector of {word!r} holds a value that is not a finite number")
    except (FileNotFoundError, IsADirectoryError, PermissionError):
        raise
    except (ValueError, KeyError, SafetensorError, *DECOMPRESSION_ERRORS) as error:
        raise InputError(f"{path}: {error}. Is it a whole word2vec or fastText file?") from None
    if not kept:
        raise InputError(f"{path}: holds no word vectors")
    return Vectors(list(kept), np.stack(list(kept.values())))


def _rows(path: Path, wanted: Callable[[bytes], bool]) -> Iterator[_Row]:
    if path.suffix.lower() == ".safetensors":
        arrays = load_file(path)
        rows = zip(arrays["words"].tobytes().split(b"\n"), arrays["table"] * arrays["scales"], strict=True)
        yield from (row for row in rows if wanted(row[0]))
        return
    with smart_open.open(path, "rb") as stream:
        head = stream.read(4096)
    with smart_open.open(path, "rb") as stream:
        if head.startswith(MAGIC):
            yield from fasttext_rows(stream, wanted)
        elif head.startswith(_PICKLE_MAGIC):
            raise ValueError("this is a pickle, which is unsafe to load; export it with gensim's save_word2vec_format")
        else:
            yield from (row for row in _word2vec_rows(stream, binary=bool(_CONTROL.search(head))) if wanted(row[0]))


def _word2vec_rows(stream: BinaryIO, *, binary: bool) -> Iterator[_Row]:
    lines = enumerate(iter(lambda: stream.readline(_MAX_LINE), b""), 1)
    number, first = next(((number, line) for number, line in lines if line.strip()), (1, b""))
    first = first.removeprefix(codecs.BOM_UTF8)
    fields = first.split()
    has_header = len(fields) == 2 and all(field.isdigit() for field in fields)
    count, dimensions = map(int, fields) if has_header else (None, len(fields) - 1)
    if not 0 < dimensions <= MAX_DIMENSIONS or (binary and not has_header):
        raise ValueError(f"line {number} is neither a header 'WORDS DIMENSIONS' (at most {MAX_DIMENSIONS}) nor a vector")
    if binary:
        yield from _binary_rows(stream, count or 0, dimensions)
        return
    read = 0
    for number, line in lines if has_header else chain([(number, first)], lines):  # noqa: B020
        if line.strip():
            word, *values = line.rsplit(None, dimensions)
            try:
                yield word, np.array(values, dtype=np.float32).reshape(dimensions)
            except ValueError:
                raise ValueError(f"line {number} is not a word and {dimensions} numbers") from None
            read += 1
    if count is not None and read < count:
        raise ValueError(f"it ends at line {number}, after {read:,} of the {count:,} words that its header promises")


def _binary_rows(stream: BinaryIO, count: int, dimensions: int) -> Iterator[_Row]:
    for number in range(1, count + 1):
        word, values = read_until(stream, b" ").lstrip(b"\n"), stream.read(4 * dimensions)
        if len(values) < 4 * dimensions:
            raise ValueError(f"it ends within word {number:,} of the {count:,} that its header promises")
        yield word, np.frombuffer(values, dtype="<f4")
