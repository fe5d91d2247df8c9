"""Where a named model is: shipped, in a folder, or on the Hugging Face hub."""

import os
import re
from pathlib import Path
from typing import Any

from causal_tagger.errors import InputError, require_extra
from causal_tagger.formats.files import PathLike
from causal_tagger.resources import SHIPPED_MODELS, top_level

_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?", re.ASCII)
_CHECKPOINT_FILES = ["*.json", "*.safetensors", "*.onnx", "encoder/*"]


def names_a_model(name: PathLike) -> bool:
    return name in SHIPPED_MODELS or Path(name).is_dir() or (is_on_hub(name) and not Path(name).suffix[1:].isalpha())


def is_on_hub(name: PathLike) -> bool:
    """OWNER/NAME, unless OWNER is a folder here: then it is a path, perhaps mistyped."""
    is_name = isinstance(name, str) and _HUB_NAME.fullmatch(name) and not name.startswith("checkpoints/")
    return bool(is_name) and not Path(name).parent.exists()


def model_folder(model: PathLike) -> Path:
    if model in SHIPPED_MODELS:
        return top_level("checkpoints") / model
    if is_on_hub(model):
        name, _, revision = os.fspath(model).partition("@")
        return download(name, revision=revision or None, allow_patterns=_CHECKPOINT_FILES)
    return Path(model)


def download(name: str, *, remedy: str = "check the name and the connection", **options: Any) -> Path:
    require_extra("", "huggingface_hub")
    import huggingface_hub

    try:
        return Path(huggingface_hub.snapshot_download(name, **options))
    except Exception as error:  # the hub's client lets through whatever its HTTP library raises
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise InputError(f"{name} is not here, and the Hugging Face hub did not give it ({cause}); {remedy}") from None
