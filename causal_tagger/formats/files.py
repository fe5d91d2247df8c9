"""Opening files for the readers. Paths are local files; "-" is standard input or output."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO, Any

from causal_tagger.errors import InputError
from causal_tagger.formats.streams import Streams

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
# What a cut or damaged file raises. gzip and bz2 raise OSError, so open the file outside the `try`.
DECOMPRESSION_ERRORS = (EOFError, OSError, lzma.LZMAError, zlib.error)
COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
# How much of a file is looked at to tell its format, encoding and header.
HEAD_BYTES = 1 << 16
# The characters of one line or JSON record, markup and annotations included.
MAX_RECORD = 16_000_000

_SIGNATURES: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": partial(Streams, bz2.BZ2Decompressor),
    b"\xfd7zXZ": partial(Streams, lzma.LZMADecompressor),
}
_ENCODINGS = ["utf_8", "euc_jp", "cp932"]
# What undecodable bytes become: surrogates, or in Shift_JIS four private characters.
_UNDECODED = re.compile("[\udc80-\udcff\uf8f0-\uf8f3]")


class _Replay(io.RawIOBase):
    """Reads a stream's head at once and then serves it again, which a pipe cannot do by seeking."""

    def __init__(self, stream: Any) -> None:
        self.head, self._stream = b"", stream
        self._error: Exception | None = None
        try:
            while len(self.head) < HEAD_BYTES and (block := stream.read1(HEAD_BYTES)):
                self.head += block
        except DECOMPRESSION_ERRORS as error:
            if not self.head:
                raise
            self._error = error  # raised in its turn, so that the records before the damage are read
        self._unread = io.BytesIO(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._unread.readinto(buffer):
            return count
        if self._error:
            raise self._error
        # A terminal would wait for a second end-of-file.
        return self._stream.readinto1(buffer) if len(self.head) >= HEAD_BYTES else 0


class Source(io.BufferedReader):
    """The decompressed bytes of an open file. `head` shows the first of them without using them up."""

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None = None) -> None:
        replay = _Replay(stream)
        self._seekable = stream if stream.seekable() else None
        self.bytes_used = stream.tell
        on_disk = self._seekable and isinstance(getattr(stream, "raw", None), io.FileIO)
        if on_disk and replay.head.startswith(b"BZh") and len(replay.head) >= HEAD_BYTES:
            from causal_tagger.formats.bzip2 import FastBzip2

            decoder = FastBzip2(stream)
            replay, self._seekable, self.bytes_used = _Replay(decoder), None, decoder.bytes_used
        for signature, decompressed in _SIGNATURES.items():
            if replay.head.startswith(signature):
                replay, self._seekable = _Replay(decompressed(io.BufferedReader(replay))), None
        super().__init__(replay, HEAD_BYTES)
        self.head, self.place, self._encoding = replay.head, name, encoding
        self.suffix = format_suffix(name)

    def random_access(self) -> IO[bytes]:
        """For xlsx and Parquet, whose index is at the end. A pipe or compressed file is held in memory."""
        return self._seekable or io.BytesIO(self.read())

    @cached_property
    def encoding(self) -> str:
        if self._encoding:
            return "utf-8-sig" if codecs.lookup(self._encoding).name == "utf-8" else self._encoding
        if (marked := json.detect_encoding(self.head)) != "utf-8":  # by a byte-order mark, or by its zeros
            return marked
        from charset_normalizer import from_bytes

        whole_lines = self.head[: max(map(self.head.rfind, b"\r\n")) + 1]  # the last one may be cut
        matches = from_bytes(
            whole_lines or self.head, cp_isolation=_ENCODINGS, threshold=0.5, preemptive_behaviour=False
        )
        found = {match.encoding for match in matches}
        if found == {"cp932", "euc_jp"}:
            raise InputError(f"{self.place}: this could be Shift_JIS or EUC-JP; add --encoding cp932 or euc_jp")
        return "utf-8-sig" if "utf_8" in found or not found else found.pop()

    @cached_property
    def opening(self) -> str:
        """The head as text."""
        return self.head.decode(self.encoding, "replace")

    def text(self) -> IO[str]:
        """With line ends untouched. Pass what is read through `check_decoded`."""
        return io.TextIOWrapper(self, self.encoding, "surrogateescape", newline="")


def check_decoded(text: str) -> str:
    if _UNDECODED.search(text):
        raise InputError("some bytes are not text in the file's encoding; save it as UTF-8, or give its --encoding")
    return text


def bounded_lines(text: IO[str]) -> Iterator[str]:
    """Lines, of which one over MAX_RECORD characters is cut just past that, so that it never fills the memory."""
    while line := text.readline(MAX_RECORD + 1):
        yield line
        while len(line) > MAX_RECORD and not line.endswith(("\n", "\r")):
            line = text.readline(MAX_RECORD + 1)


def damaged(place: str, error: Exception) -> InputError:
    return InputError(f"{place}: the file is cut short or damaged ({error}); fetch or save it again")


def format_suffix(path: PathLike) -> str:
    """The extension that names the format: ".csv" for "A.CSV.gz"."""
    name = PurePath(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSIONS else name).suffix


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def open_raw(path: PathLike) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else Path(path).open("rb")


@contextmanager
def reading(path: PathLike, encoding: str | None = None) -> Iterator[Source]:
    """Open a file, compressed or not. Damage that is met inside the block becomes an InputError."""
    with open_raw(path) as stream, damage_reported(display_name(path)):
        yield Source(stream, display_name(path), encoding)


@contextmanager
def damage_reported(place: str) -> Iterator[None]:
    try:
        yield
    except (*DECOMPRESSION_ERRORS, UnicodeError) as error:
        raise damaged(place, error) from None


def is_stream(path: PathLike) -> bool:
    """Standard input or output, a pipe or a device: something that cannot be read twice or replaced."""
    return path == STANDARD_STREAM or (Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir())
