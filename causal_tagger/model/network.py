"""Everything that a run trains."""

from typing import Any

import torch
from torch import nn

from causal_tagger.arrays import Arrays, Floats
from causal_tagger.config import Architecture
from causal_tagger.errors import InputError
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.recurrent import RecurrentNetwork
from causal_tagger.model.screen import Screen
from causal_tagger.model.transformer import TransformerNetwork


class Network(nn.Module):
    """The tagger, on word vectors or on an encoder, and the screen where one is asked for."""

    def __init__(
        self,
        config: Architecture,
        vocabulary: Vocabulary,
        *,
        labels: int,
        vectors: Floats | None = None,
        encoder: Any = None,
    ) -> None:
        super().__init__()
        self.tagger: nn.Module
        self.screen: Screen | None = None
        if vectors is None:
            self.tagger = TransformerNetwork(config, vocabulary, encoder=encoder, labels=labels)
        else:
            table = torch.from_numpy(vectors)
            self.tagger = RecurrentNetwork(config, vocabulary, vectors=table, labels=labels)
            if config.screen:
                self.screen = Screen(vocabulary, config.features, vectors=table)

    @torch.inference_mode()
    def run(self, part: str, batch: Arrays) -> Floats:
        """Run "tagger" or "screen" on a batch."""
        device = next(self.parameters()).device
        inputs = {name: torch.from_numpy(values).to(device) for name, values in batch.items()}
        half = device.type == "cuda" and "pieces" in batch and torch.cuda.is_bf16_supported()
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            return getattr(self, part)(**inputs).cpu().numpy()


def resolve_device(device: str) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("cuda was asked for, but torch sees no GPU; use auto or cpu")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
