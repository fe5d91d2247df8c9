"""The one rule for every writer.

An output appears only once it is whole. It never takes the place of an input, of one of our projects or of a
read-only file, nothing never takes the place of something, and a replaced file keeps its mode.
"""

import io
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from causal_tagger.errors import InputError, printable
from causal_tagger.formats.files import COMPRESSIONS, STANDARD_STREAM, PathLike, is_stream

Item = TypeVar("Item")

# SQLite's application ids.
COLLECT_PROJECT, GRAPH = b"CTag", b"CTgr"
_PROJECTS = {COLLECT_PROJECT: "a collect project", GRAPH: "a graph"}


def check_replaceable(path: PathLike, *, own_kind: bytes | None = None) -> None:
    """Ask before any long work. A project may be replaced only by a new one of its `own_kind`."""
    target = Path(path)
    if is_stream(path) or not target.is_file():
        return
    if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(f"{path} is read-only; choose another output")
    if (kind := project_kind(target)) and kind != own_kind:
        raise InputError(f"{path} is {_PROJECTS[kind]}, which would be lost; choose another output")
    manifest = target.resolve().with_name("checkpoint.json")
    if manifest.is_file() and (
        target.samefile(manifest) or f'"{target.resolve().name}"'.encode() in manifest.read_bytes()
    ):
        raise InputError(f"{path} is part of a checkpoint, which would be lost; choose another output")


def project_kind(path: Path) -> bytes | None:
    with path.open("rb") as file:
        head = file.read(72)
    if not head.startswith(b"SQLite format 3"):
        return None
    # A new project's id may still be in its write-ahead log.
    return head[68:] if head[68:] in _PROJECTS else COLLECT_PROJECT if Path(f"{path}-wal").exists() else None


def unless_nothing(items: Iterable[Item], path: PathLike, what: str = "articles") -> Iterator[Item]:
    """The items, unless there are none and they would replace a file that holds something."""
    remaining = iter(items)
    for first in remaining:
        return chain([first], remaining)
    if not is_stream(path) and Path(path).is_file() and Path(path).stat().st_size:
        raise InputError(f"there are no {what} to write, so {path} is left as it was")
    return remaining


def check_output(output: PathLike, inputs: Iterable[PathLike], *, own_kind: bytes | None = None) -> None:
    """Refuse an input too, also where a shell has tied it to a stream: `tag a >> a`, `tag -o a < a`."""
    target = _identity(output, sys.stdout)
    if target and any(_identity(path, sys.stdin) == target for path in inputs):
        name = "standard output" if output == STANDARD_STREAM else output
        raise InputError(f"{name} is also an input; write the output elsewhere")
    check_replaceable(output, own_kind=own_kind)


def _identity(path: PathLike, standard: IO[str]) -> tuple[int, int] | None:
    try:
        status = os.fstat(standard.fileno()) if path == STANDARD_STREAM else Path(path).stat()
    except (OSError, ValueError):  # a new file, or a notebook's stream
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def replacing(path: PathLike, *, own_kind: bytes | None = None) -> Iterator[Path]:
    """Yield a sibling path to write a file or folder to. It takes `path`'s place only when the block succeeds."""
    if is_stream(path):
        yield Path(path)
        return
    check_replaceable(path, own_kind=own_kind)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".partial-{os.getpid()}-{target.name}")
    try:
        if target.is_file():
            draft.touch(mode=0o600)  # the target may be private
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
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
        yield cast(IO[bytes], _Terminal()) if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.flush()
        return
    with replacing(path) as draft, COMPRESSIONS.get(Path(path).suffix.lower(), io).open(draft, "wb") as output:
        yield output


def check_new_folder(folder: PathLike) -> None:
    """An earlier folder may hold corrections made by hand, so it is never replaced."""
    if folder == STANDARD_STREAM:
        raise InputError("this output is a folder; name one with -o")
    if Path(folder).is_file() or (Path(folder).is_dir() and any(Path(folder).iterdir())):
        raise InputError(f"{folder} already exists; this output needs a new or empty folder")


@contextmanager
def new_folder(folder: PathLike) -> Iterator[Path]:
    check_new_folder(folder)
    with replacing(folder) as draft:
        draft.mkdir()
        yield draft


class _Terminal(io.RawIOBase):
    """Data on a screen, where its escape codes would be obeyed. Each write must be whole characters."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        lines = bytes(data).decode(errors="replace").replace("\r\n", "\n").split("\n")
        sys.stdout.write("\n".join(map(printable, lines)))
        return len(data)
