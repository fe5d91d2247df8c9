"""Large bzip2 files, decoded about six times as fast as by the standard library, which would leave workers idle."""

import io
from typing import IO

import indexed_bzip2

# An end-of-stream mark and its checksum.
_LONGEST_ENDING = 11


class FastBzip2(io.BufferedIOBase):
    """It needs a file on disk, and raises OSError for damage as the standard library does."""

    def __init__(self, file: IO[bytes]) -> None:
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self._decoder = indexed_bzip2.open(file, parallelization=1)

    def read1(self, size: int = -1) -> bytes:
        try:
            data = self._decoder.read1(size)
        except (RuntimeError, ValueError) as error:
            raise OSError(str(error)) from None
        if not data and self.bytes_used() < self._size - _LONGEST_ENDING:  # it stops at a damaged stream's header
            raise OSError(f"no bzip2 stream begins at byte {self.bytes_used():,}")
        return data

    def bytes_used(self) -> int:
        return self._decoder.tell_compressed() // 8
