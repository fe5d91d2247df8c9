"""Where the bundled corpus, vectors, configs and checkpoint lie."""

from pathlib import Path

_HERE = Path(__file__).parent

STARTER = "starter"
DEFAULT = "default"
SHIPPED_MODELS = (DEFAULT, "accurate")
STARTER_CORPUS = _HERE / "starter.jsonl.xz"
BUNDLED_VECTORS = _HERE / "vectors.safetensors"


def top_level(name: str) -> Path:
    """`configs` or `checkpoints`: copied in here in a wheel, at the top level in a checkout."""
    return _HERE / name if (_HERE / name).is_dir() else _HERE.parents[1] / name
