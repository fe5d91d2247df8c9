"""Opening files for the readers and writers. Paths are local files; "-" is standard input or output."""

import bz2
import gzip
import io
import lzma
import math
import os
import re
import shutil
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import IO, Any

from causal_tagger.errors import InputError

PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
# What a cut or damaged file raises. gzip and bz2 raise OSError, so open the file outside the `try`.
DECOMPRESSION_ERRORS = (EOFError, OSError, lzma.LZMAError, zlib.error)
COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
# How much of a file is looked at to tell its format, encoding and header.
HEAD_BYTES = 1 << 16
# The characters of one line or JSON record, markup and annotations included.
MAX_RECORD = 16_000_000

_SIGNATURES: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
# Strictest first: nearly any bytes are valid Shift_JIS.
_ENCODINGS = ["utf_8", "utf_16", "euc_jp", "cp932"]
_UNDECODED = re.compile("[\udc80-\udcff]")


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

    def __init__(self, stream: IO[bytes], name: str) -> None:
        replay = _Replay(stream)
        self._seekable = stream if stream.seekable() else None
        self.bytes_used = stream.tell
        on_disk = self._seekable and isinstance(getattr(stream, "raw", None), io.FileIO)
        if on_disk and replay.head.startswith(b"BZh") and len(replay.head) >= HEAD_BYTES:
            from causal_tagger.formats.bzip2 import FastBzip2

            decoder = FastBzip2(stream)
            replay, self._seekable, self.bytes_used = _Replay(decoder), None, decoder.bytes_used
        for signature, module in _SIGNATURES.items():
            if replay.head.startswith(signature):
                replay, self._seekable = _Replay(module.open(io.BufferedReader(replay))), None
        super().__init__(replay, HEAD_BYTES)
        self.head, self.place = replay.head, name
        self.suffix = format_suffix(name)

    def random_access(self) -> IO[bytes]:
        """For xlsx and Parquet, whose index is at the end. A pipe or compressed file is held in memory."""
        return self._seekable or io.BytesIO(self.read())

    def text(self) -> tuple[str, IO[str]]:
        """The head and the whole as text, line ends untouched. Pass what is read through `check_decoded`."""
        from charset_normalizer import from_bytes

        whole_lines = self.head if len(self.head) < HEAD_BYTES else self.head.rpartition(b"\n")[0]
        matches = from_bytes(whole_lines, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")
        encoding = encoding.replace("utf_8", "utf_8_sig")
        return self.head.decode(encoding, "replace"), io.TextIOWrapper(self, encoding, "surrogateescape", newline="")


def check_decoded(text: str) -> str:
    if _UNDECODED.search(text):
        raise InputError("some bytes are not text in the file's encoding; save the file as UTF-8")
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
def reading(path: PathLike) -> Iterator[Source]:
    """Open a file, compressed or not. Damage that is met inside the block becomes an InputError."""
    with open_raw(path) as stream:
        try:
            yield Source(stream, display_name(path))
        except (*DECOMPRESSION_ERRORS, UnicodeError) as error:
            raise damaged(display_name(path), error) from None


def is_stream(path: PathLike) -> bool:
    """Standard input or output, a pipe or a device: something that cannot be read twice or replaced."""
    return path == STANDARD_STREAM or (Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir())


def check_not_input(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Also where a shell has tied standard input or output to the file: `tag a >> a`, `tag -o a < a`."""
    target = _identity(output, sys.stdout)
    if target and any(_identity(path, sys.stdin) == target for path in inputs):
        name = "standard output" if output == STANDARD_STREAM else output
        raise InputError(f"{name} is also an input; write the output elsewhere")


def _identity(path: PathLike, standard: IO[str]) -> tuple[int, int] | None:
    try:
        status = os.fstat(standard.fileno()) if path == STANDARD_STREAM else Path(path).stat()
    except (OSError, ValueError):  # a new file, or a notebook's stream
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a sibling path to write a file or folder to. It takes `path`'s place only when the block succeeds."""
    if is_stream(path):
        yield Path(path)
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".partial-{os.getpid()}-{target.name}")
    try:
        yield draft
        if draft.is_dir() and target.is_dir():
            target.rmdir()  # fails unless it is empty; Windows will not rename over it
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that appears only once it is whole, compressed if its name says so."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(path) as draft, COMPRESSIONS.get(Path(path).suffix.lower(), io).open(draft, "wb") as output:
        yield output
