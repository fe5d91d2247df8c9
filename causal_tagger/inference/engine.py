"""What runs a network: onnxruntime, torch, or a network in training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from causal_tagger.arrays import Arrays, Floats
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.errors import InputError, require_extra

if TYPE_CHECKING:
    from causal_tagger.model.subwords import Subwords


@dataclass(frozen=True)
class Engine:
    run: Callable[[str, Arrays], Floats]
    """Runs the network's "tagger" or "screen" on a batch."""
    batch_tokens: int
    device: str = "cpu"
    subwords: "Subwords | None" = None


def load_engine(checkpoint: Checkpoint, *, device: str, threads: int | None = None) -> Engine:
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"device must be auto, cpu or cuda, not {device!r}")
    if checkpoint.is_transformer or device == "cuda":
        require_extra("transformer" if checkpoint.is_transformer else "", "torch")
        from causal_tagger.inference.torch_engine import torch_engine

        return torch_engine(checkpoint, device=device)
    from causal_tagger.inference.onnx_engine import onnx_engine

    return onnx_engine(checkpoint, threads=threads)
