"""An adapter's encoder, which its checkpoint names and hashes but does not hold."""

import os
from contextlib import suppress
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path

from causal_tagger.checkpoint.places import download
from causal_tagger.errors import InputError, log

FOLDER_VARIABLE = "CAUSAL_TAGGER_ENCODER"
_FILES = ["config.json", "model*.safetensors*", "tokenizer*", "special_tokens_map.json", "*.model", "vocab*", "merges*"]
_OFFLINE = f"to work offline, download it elsewhere and set {FOLDER_VARIABLE} to its folder"


@dataclass(frozen=True)
class BorrowedEncoder:
    name: str
    revision: str | None
    size: int
    sha256: dict[str, str]
    """Of its weights and its vocabulary. Other files may be saved again without changing what it computes."""

    @classmethod
    def describe(cls, name: str) -> "BorrowedEncoder":
        is_local = Path(name).is_dir()
        folder = Path(name).resolve() if is_local else _offline_folder() or download(name, allow_patterns=_FILES)
        if not (weights := sorted(folder.glob("model*.safetensors"))):
            raise InputError(f"{name}: an adapter needs an encoder whose weights are in model.safetensors")
        files = [*weights, *folder.glob("tokenizer.json")]
        revision = folder.name if folder.parent.name == "snapshots" else None
        size, hashes = sum(path.stat().st_size for path in files), {path.name: _sha256(path) for path in files}
        return cls(str(folder) if is_local else name, revision, size, hashes)

    def folder(self) -> Path:
        """Fetch it if need be, and check it."""
        folder = _offline_folder() or (Path(self.name) if Path(self.name).is_absolute() else self._from_hub())
        for name, recorded in self.sha256.items():
            if not (folder / name).is_file() or _sha256(folder / name) != recorded:
                raise InputError(
                    f"{folder / name} is missing, or is not the file of {self.name} that this adapter was trained on; "
                    f"fetch it again, or set {FOLDER_VARIABLE} to a folder that has it"
                )
        return folder

    def _from_hub(self) -> Path:
        with suppress(InputError):
            folder = download(self.name, revision=self.revision, allow_patterns=_FILES, local_files_only=True)
            if all((folder / name).is_file() for name in self.sha256):
                return folder
        log.warning("Downloading the encoder %s (%.1f GB) from the Hugging Face hub, once", self.name, self.size / 1e9)
        return download(self.name, revision=self.revision, allow_patterns=_FILES, remedy=_OFFLINE)


def _offline_folder() -> Path | None:
    return Path(os.environ[FOLDER_VARIABLE]) if os.environ.get(FOLDER_VARIABLE) else None


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
