"""A frozen encoder with LoRA (Hu et al. 2022) on its upper layers: few weights to ship, and trainable on a CPU."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn

from causal_tagger.config import Architecture
from causal_tagger.errors import InputError, require_extra
from causal_tagger.model.bilstm import BiLstm
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.int8 import multiply_in_int8
from causal_tagger.model.subwords import PREFIX
from causal_tagger.model.transformer import TransformerTagger

# The encoder cannot pass an argument of ours on to a layer, and threads may share a tagger.
_roles: ContextVar[Tensor] = ContextVar("roles")


class AdapterTagger(TransformerTagger):
    """Nothing is learnt below layer `adapter_from`, so no gradient flows there.

    At that layer a learnt vector is added to each piece by its role, which shows the encoder where the subject is.
    """

    def __init__(self, config: Architecture, vocabulary: Vocabulary, *, encoder: Any, labels: int) -> None:
        super().__init__(config, vocabulary, encoder=encoder, labels=labels)
        layers = _layers(encoder)
        if config.adapter_from >= len(layers):
            raise InputError(f"model.adapter_from must be below the encoder's {len(layers)} layers")
        _add_lora(encoder, layers[config.adapter_from :], config.adapter_rank)
        self.roles = nn.Parameter(torch.randn(PREFIX + 1, encoder.config.hidden_size) * 0.02)
        layers[config.adapter_from].register_forward_pre_hook(self._add_roles)
        self.bilstm = BiLstm(
            input_size=config.hidden_size, hidden_size=config.hidden_size // 2, layers=1, dropout=config.dropout
        )

    def forward(self, features: Tensor, lengths: Tensor, pieces: Tensor) -> Tensor:
        _roles.set(pieces[..., 1].clamp(min=0))
        words = self.words(features, pieces)
        return self.heads(words + self.bilstm(words, lengths))

    def multiply_in_int8(self, run_sample: Callable[[], object]) -> None:
        multiply_in_int8(_layers(self.encoder), run_sample)

    def merge(self) -> None:
        """Fold LoRA into the encoder's own weights, for tagging."""
        for module in list(self.encoder.modules()):
            if hasattr(module, "lora_A"):
                module.merge()

    def _add_roles(self, _: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        states, *others = inputs
        return states + nn.functional.embedding(_roles.get(), self.roles).to(states.dtype), *others


def _layers(encoder: Any) -> list[nn.Module]:
    count = encoder.config.num_hidden_layers
    stacks = [module for module in encoder.modules() if isinstance(module, nn.ModuleList) and len(module) == count]
    if not stacks:
        raise InputError("this encoder's layers share their weights, so it takes no adapter; set model.adapter_rank=0")
    return list(stacks[0])


def _add_lora(encoder: Any, layers: list[nn.Module], rank: int) -> None:
    require_extra("transformer", "peft")
    import peft

    adapted = {module for layer in layers for module in layer.modules() if isinstance(module, nn.Linear)}
    names = [name for name, module in encoder.named_modules() if module in adapted]
    peft.inject_adapter_in_model(peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names), encoder)
    for parameter in encoder.parameters():
        if parameter.requires_grad:
            parameter.data = parameter.data.float()
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0  # slow on a CPU, and so few weights do not overfit
        if isinstance(module, peft.tuners.lora.LoraLayer):
            module.cast_input_dtype_enabled = False  # autocast would only cast it back
