"""Everything that a run trains."""

from typing import Any

import torch
from torch import nn

from causal_tagger.arrays import Arrays, Floats
from causal_tagger.config import Architecture
from causal_tagger.errors import InputError
from causal_tagger.model.adapter import AdapterTagger
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.paper import PaperTagger
from causal_tagger.model.recurrent import SharedTagger
from causal_tagger.model.screen import Screen
from causal_tagger.model.transformer import TransformerTagger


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
            kind = AdapterTagger if config.adapter_rank else TransformerTagger
            self.tagger = kind(config, vocabulary, encoder=encoder, labels=labels)
        else:
            table = torch.from_numpy(vectors)
            self.tagger = (SharedTagger if config.shared else PaperTagger)(
                config, vocabulary, vectors=table, labels=labels
            )
            if config.screen:
                self.screen = Screen(vocabulary, config.features, vectors=table)

    @torch.inference_mode()
    def run(self, part: str, batch: Arrays) -> Floats:
        """Run "tagger" or "screen" on a batch."""
        device = next(self.parameters()).device
        inputs = {name: torch.from_numpy(values).to(device) for name, values in batch.items()}
        half = "pieces" in batch and (self._has_half_weights() or (device.type == "cuda" and has_bf16("cuda")))
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            return getattr(self, part)(**inputs).cpu().numpy()

    def multiply_in_int8(self, sample: Arrays) -> None:
        """For an adapter on a CPU. `sample` is a typical batch."""
        assert isinstance(self.tagger, AdapterTagger)
        self.tagger.multiply_in_int8(lambda: self.run("tagger", sample))

    def own_weights(self) -> dict[str, torch.Tensor]:
        """What a checkpoint stores: everything but an adapter's frozen encoder."""
        frozen = {name for name, parameter in self.named_parameters() if not parameter.requires_grad}
        borrowed = frozen if isinstance(self.tagger, AdapterTagger) else set()
        return {name: values for name, values in self.state_dict().items() if name not in borrowed}

    def _has_half_weights(self) -> bool:
        return any(parameter.dtype == torch.bfloat16 for parameter in self.parameters())


def has_bf16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()  # the public get_capabilities is too new


def resolve_device(device: str) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("cuda was asked for, but torch sees no GPU; use auto or cpu")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
