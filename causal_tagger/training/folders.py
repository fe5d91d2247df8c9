"""A run's folder. Work goes on in a subfolder, so a finished run stays whole until its successor is ready."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from causal_tagger.checkpoint.folder import BORROWED_ENCODER, ENCODER, MANIFEST, UNFINISHED
from causal_tagger.checkpoint.int8 import GRAPH
from causal_tagger.errors import InputError
from causal_tagger.formats.files import PathLike
from causal_tagger.resources import SHIPPED_MODELS

RUNS = Path("checkpoints")
TENSORBOARD = "tensorboard"
_LOCK = ".lock"


def is_finished(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def is_unfinished(folder: Path) -> bool:
    return (folder / UNFINISHED).is_dir()


@contextmanager
def owning(output: PathLike | None, name: str, *, resume: bool, overwrite: bool) -> Iterator[Path]:
    """The run's folder, which no other process can take until the block ends.

    With no `output` it is checkpoints/NAME, or NAME-2 and so on where that is taken. To resume, the latest unfinished.
    """
    while True:
        folder = _default_folder(name, resume=resume, overwrite=overwrite) if output is None else Path(output)
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is neither empty nor a run's folder; choose another with -o")
        missing = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK, timeout=0)
        with suppress(Timeout):
            lock.acquire()
            break
        if output is not None or resume or overwrite:
            raise InputError(f"another process is training in {folder}; wait for it, or choose another folder with -o")
    try:
        _check_usable(folder, resume=resume, overwrite=overwrite)
        yield folder
    finally:
        lock.release()
        with suppress(OSError):  # a run that never began leaves nothing behind
            (folder / _LOCK).unlink(missing_ok=True)
            for path in missing:
                path.rmdir()


def _default_folder(name: str, *, resume: bool, overwrite: bool) -> Path:
    taken: list[Path] = []
    for number in count(1 + (name in SHIPPED_MODELS)):
        folder = RUNS / (name if number == 1 else f"{name}-{number}")
        if overwrite or not folder.exists():
            break
        taken.append(folder)
    return max(reversed(taken), key=is_unfinished, default=folder) if resume else folder


def _check_usable(folder: Path, *, resume: bool, overwrite: bool) -> None:
    if is_unfinished(folder):
        if not (resume or overwrite):
            raise InputError(f"{folder} holds an unfinished run; add --resume to go on, or --overwrite to start again")
    elif is_finished(folder):
        if not (resume or overwrite):
            raise InputError(f"{folder} holds a finished run; choose another folder with -o, or add --overwrite")
    elif any(path.name != _LOCK for path in folder.iterdir()):
        raise InputError(f"{folder} is neither empty nor a run's folder; choose another with -o")


def publish(built: Path, folder: Path) -> None:
    """The manifest goes first and comes last: a folder is never taken for finished while it is a mixture."""
    (folder / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(folder / ENCODER, ignore_errors=True)
    for name in ("tagger.onnx", "screen.onnx", GRAPH, BORROWED_ENCODER):
        (folder / name).unlink(missing_ok=True)
    for path in sorted(built.iterdir(), key=lambda path: path.name == MANIFEST):
        path.replace(folder / path.name)
    shutil.rmtree(folder / UNFINISHED)
