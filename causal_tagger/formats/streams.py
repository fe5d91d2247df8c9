"""bzip2 and xz files of many streams. The standard library takes a damaged later stream for the end of the file."""

import io
from collections.abc import Callable
from typing import IO, Any

_BLOCK = 1 << 16


class Streams(io.BufferedIOBase):
    def __init__(self, decompressor: Callable[[], Any], file: IO[bytes]) -> None:
        self._new, self._file, self._decompressor = decompressor, file, decompressor()

    def read1(self, size: int = -1) -> bytes:
        while True:
            block = b""
            if self._decompressor.eof:
                block = self._decompressor.unused_data.lstrip(b"\0")  # padding may stand between streams
                while not block:
                    if not (block := self._file.read(_BLOCK)):
                        return b""
                    block = block.lstrip(b"\0")
                self._decompressor = self._new()
            elif self._decompressor.needs_input and not (block := self._file.read(_BLOCK)):
                raise EOFError("the compressed data ends before its end marker")
            if data := self._decompressor.decompress(block, size):
                return data
