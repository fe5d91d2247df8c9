"""A checkpoint folder. It holds JSON, safetensors and ONNX, so opening one never unpickles."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson
from safetensors.numpy import load

from causal_tagger.arrays import Arrays
from causal_tagger.checkpoint.migrations import FORMAT_VERSION, current_config
from causal_tagger.checkpoint.places import model_folder
from causal_tagger.checkpoint.weights import unpack
from causal_tagger.config import Config
from causal_tagger.corpus.identity import KnownTexts
from causal_tagger.corpus.seen import SavedSplit
from causal_tagger.errors import InputError
from causal_tagger.formats.files import PathLike
from causal_tagger.model.features import Vocabulary
from causal_tagger.resources import DEFAULT
from causal_tagger.spans.calibration import Calibration
from causal_tagger.spans.candidates import Overlap

MANIFEST = "checkpoint.json"
CONFIG = "config.json"
VOCABULARY = "vocabulary.json"
SPLIT = "split.json"
WEIGHTS = "weights.safetensors"
SEEN = "seen.safetensors"
ENCODER = "encoder"
BORROWED_ENCODER = "encoder.json"
UNFINISHED = "unfinished"


def checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"


def write_json(value: object, path: Path, *, indent: bool = True) -> None:
    path.write_bytes(orjson.dumps(value, option=orjson.OPT_INDENT_2 * indent | orjson.OPT_APPEND_NEWLINE))


@dataclass
class Checkpoint:
    folder: Path
    labels: list[str]
    overlap: Overlap
    threshold: float
    calibration: Calibration
    checksums: dict[str, str]
    screen: float | None = None
    """Passages that are less likely than this to hold a span are skipped. Format 1 took it from the config."""
    version: int = FORMAT_VERSION

    @classmethod
    def open(cls, model: PathLike = DEFAULT) -> "Checkpoint":
        folder = model_folder(model)
        if not (folder / MANIFEST).is_file():
            if (folder / UNFINISHED).is_dir():
                raise InputError(f"{folder}: training has not finished. Run: causal-tagger train -o {folder} --resume")
            raise InputError(f"{folder}: not a checkpoint (no {MANIFEST}). Give a run's folder, default or accurate")
        with _damage_reported(folder / MANIFEST):
            manifest = orjson.loads((folder / MANIFEST).read_bytes())
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{folder}: checkpoint format {manifest['format_version']} is newer than this release reads "
                    f"({FORMAT_VERSION}); upgrade causal-tagger"
                )
            calibration = Calibration(float(manifest["calibration"]["slope"]), float(manifest["calibration"]["bias"]))
            labels, checksums = list(map(str, manifest["labels"])), dict(manifest["checksums"])
            overlap, threshold, version = (
                Overlap(manifest["overlap"]),
                manifest["threshold"],
                manifest["format_version"],
            )
            screen = float(manifest["screen"]) if version > 1 else None
            return cls(folder, labels, overlap, float(threshold), calibration, checksums, screen, version)

    def manifest(self) -> dict[str, Any]:
        return {"format_version": self.version} | {
            key: getattr(self, key) for key in ("labels", "overlap", "threshold", "calibration", "screen", "checksums")
        }

    def read(self, name: str) -> bytes:
        """A file's content, once it is known to be what training wrote."""
        with _damage_reported(self.folder / name):
            content = (self.folder / name).read_bytes()
            if checksum(content) != self.checksums[name]:
                raise ValueError("it is not the file that training wrote")
        return content

    @cached_property
    def config(self) -> Config:
        return Config.from_saved(current_config(orjson.loads(self.read(CONFIG)), self.version))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(**orjson.loads(self.read(VOCABULARY)))

    @cached_property
    def split(self) -> SavedSplit:
        texts = {part: KnownTexts(rows) for part, rows in load(self.read(SEEN)).items()} if self.version > 1 else None
        if texts and self.config.model.blend:  # it answers in part with what the default tagger learnt
            helper = Checkpoint.open().split.texts
            texts |= {part: KnownTexts.union([texts[part], helper[part]]) for part in ("train", "dev")}
        return SavedSplit(self.folder, orjson.loads(self.read(SPLIT)), texts)

    def packed_weights(self) -> Arrays:
        return load(self.read(WEIGHTS))

    def weights(self) -> Arrays:
        return unpack(self.packed_weights())

    @property
    def is_transformer(self) -> bool:
        return self.config.model.encoder is not None

    @property
    def digest(self) -> str:
        return sha256(orjson.dumps(self.manifest())).hexdigest()[:16]


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        cause = "it is missing" if isinstance(error, FileNotFoundError) else error
        raise InputError(f"{path}: the checkpoint is damaged ({cause}); copy it again or retrain") from None
