"""A run's folder. Work goes on in a subfolder, so a finished run stays whole until its successor is ready."""

import shutil
from itertools import count
from pathlib import Path

from causal_tagger.checkpoint.folder import DEFAULT, ENCODER, MANIFEST, UNFINISHED
from causal_tagger.errors import InputError

RUNS = Path("checkpoints")


def is_finished(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def is_unfinished(folder: Path) -> bool:
    return (folder / UNFINISHED).is_dir()


def default_folder(name: str, *, resume: bool, overwrite: bool) -> Path:
    """checkpoints/NAME, or NAME-2 and so on where that is taken. To resume, the latest that is unfinished."""
    taken: list[Path] = []
    for number in count(1 + (name == DEFAULT)):
        folder = RUNS / (name if number == 1 else f"{name}-{number}")
        if overwrite or not folder.exists():
            break
        taken.append(folder)
    return max(reversed(taken), key=is_unfinished, default=folder) if resume else folder


def check_usable(folder: Path, *, resume: bool, overwrite: bool) -> None:
    if is_unfinished(folder):
        if not (resume or overwrite):
            raise InputError(f"{folder} holds an unfinished run; add --resume to go on, or --overwrite to start again")
    elif is_finished(folder):
        if not (resume or overwrite):
            raise InputError(f"{folder} holds a finished run; choose another folder with -o, or add --overwrite")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is neither empty nor a run's folder; choose another with -o")


def publish(built: Path, folder: Path) -> None:
    """The manifest goes first and comes last: a folder is never taken for finished while it is a mixture."""
    (folder / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(folder / ENCODER, ignore_errors=True)
    for part in ("tagger", "screen"):
        (folder / f"{part}.onnx").unlink(missing_ok=True)
    for path in sorted(built.iterdir(), key=lambda path: path.name == MANIFEST):
        path.replace(folder / path.name)
    shutil.rmtree(folder / UNFINISHED)
