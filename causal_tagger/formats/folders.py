"""The files that an input path stands for: itself, or those of a folder or archive."""

import io
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from causal_tagger.errors import InputError
from causal_tagger.formats.files import (
    DECOMPRESSION_ERRORS,
    PathLike,
    damaged,
    display_name,
    is_stream,
    open_raw,
    reading,
)
from causal_tagger.formats.table import ZIP_SIGNATURE

# zipfile raises the last two for a password and for an unknown compression method.
READ_ERRORS = (*DECOMPRESSION_ERRORS, UnicodeError, tarfile.TarError, zipfile.BadZipFile, RuntimeError)
UNFINISHED = ".partial"

# brat files are read out of order, which a compressed tar can only do from its start. So they are kept in memory.
_KEPT_SUFFIXES = (".ann", ".txt", ".tsv")
_KEPT_BYTES = 1 << 28


class File(NamedTuple):
    place: str
    name: str
    """Its path inside the folder or archive, with "/" between the parts. Empty for a file that was named itself."""
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def disk_files(path: PathLike) -> dict[str, int]:
    """The file itself, or a folder's files in order, each with its size. A stream has none.

    These are strings, since a brat folder may hold a million files and a Path costs as much as reading one.
    """
    if is_stream(path):
        return {}
    if not Path(path).is_dir():
        return {os.fspath(path): Path(path).stat().st_size}
    files = []
    for folder, subfolders, names in os.walk(Path(path), onerror=_raise):
        subfolders[:] = sorted(filter(_is_visible, subfolders))
        files += [f"{folder}{os.sep}{name}" for name in sorted(filter(_is_visible, names))]
    return dict(zip(files, map(os.path.getsize, files), strict=True))


def _open_bytes(path: str) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 (a Path costs as much as the read)


@contextmanager
def opened(path: PathLike, on_disk: dict[str, int]) -> Iterator[list[File]]:
    if is_stream(path):
        yield [File(display_name(path), "", 0, partial(open_raw, path))]
    elif Path(path).is_dir():
        root = len(str(Path(path))) + 1
        yield [File(f, f[root:].replace(os.sep, "/"), size, partial(_open_bytes, f)) for f, size in on_disk.items()]
    else:
        try:
            with _members(Path(path)) as members:
                yield members
        except (*READ_ERRORS, ValueError) as error:
            raise error if isinstance(error, InputError | PermissionError) else damaged(str(path), error) from None


@contextmanager
def _members(path: Path) -> Iterator[list[File]]:
    with reading(path) as source:
        head = source.head
    if head[257:262] == b"ustar":
        with tarfile.open(path) as tar:
            yield _visible(_tar_files(tar, path))
        return
    if head.startswith(ZIP_SIGNATURE) and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if "[Content_Types].xml" not in archive.namelist():  # which is a workbook
                members = [member for member in archive.infolist() if not member.filename.endswith("/")]
                yield _visible(_member(path, m.filename, m.file_size, partial(archive.open, m)) for m in members)
                return
    yield [File(str(path), "", path.stat().st_size, partial(open_raw, path))]


def _tar_files(tar: tarfile.TarFile, path: Path) -> Iterator[File]:
    room = _KEPT_BYTES
    for member in tar:
        if member.isfile():
            extract: Callable[[], Any] = partial(tar.extractfile, member)
            if member.name.endswith(_KEPT_SUFFIXES) and member.size <= room:
                room -= member.size
                extract = partial(io.BytesIO, extract().read())
            yield _member(path, member.name, member.size, extract)
    _check_end(tar.fileobj, tar.offset)


def _check_end(stream: Any, offset: int) -> None:
    """tarfile takes a cut or a damaged header for the end, and stops short of a compressed file's checksum."""
    if stream.tell() < offset + tarfile.BLOCKSIZE:
        raise EOFError("the archive has no end")
    while block := stream.read(1 << 20):
        if block.strip(b"\0"):
            raise tarfile.ReadError(f"the header at byte {offset:,} is not valid")


def _member(archive: Path, name: str, size: int, extract: Callable[[], AbstractContextManager[IO[bytes]]]) -> File:
    name = name.replace("\\", "/").removeprefix("./")
    return File(f"{archive}/{name}", name, size, extract)


def _visible(files: Iterator[File]) -> list[File]:
    return sorted((file for file in files if all(map(_is_visible, file.name.split("/")))), key=lambda file: file.name)


def _is_visible(name: str) -> bool:
    """Not hidden, nor Excel's lock, a dump's marker, macOS's attributes or the unfinished output of a job."""
    return not name.startswith((".", "~$", "_SUCCESS", "__MACOSX")) and not name.endswith(UNFINISHED)


def _raise(error: OSError) -> None:
    raise error
