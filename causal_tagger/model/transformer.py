"""The same heads on a Hugging Face encoder."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from causal_tagger.config import Architecture
from causal_tagger.errors import InputError, require_extra
from causal_tagger.model.embedding import FeatureEmbedding
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.heads import Heads
from causal_tagger.model.passages import NO_PIECE


def load_encoder(source: str | Path, *, weights: bool) -> tuple[Any, Any]:
    """The encoder and its tokenizer, by name or folder. Without `weights`, the caller supplies them."""
    require_extra("transformer", "transformers")
    import transformers
    from transformers.initialization import no_init_weights

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options: dict[str, Any] = {"trust_remote_code": False}
    try:
        if weights:
            encoder = transformers.AutoModel.from_pretrained(source, dtype=torch.float32, **options)
        else:
            config = transformers.AutoConfig.from_pretrained(source, **options)
            with no_init_weights():
                encoder = transformers.AutoModel.from_config(config, dtype=torch.float32, **options)
        return encoder, transformers.AutoTokenizer.from_pretrained(source, **options)
    except (OSError, ValueError, ImportError, RuntimeError) as error:
        raise InputError(f"cannot load the encoder {source}: {str(error).strip().splitlines()[0]}") from None


class TransformerNetwork(nn.Module):
    """A word is its first and last piece together, so spans always fall on word boundaries."""

    def __init__(self, config: Architecture, vocabulary: Vocabulary, *, encoder: Any, labels: int) -> None:
        super().__init__()
        self.encoder = encoder.train()
        # Most of a multilingual encoder's size, and few of its rows would ever be updated.
        encoder.get_input_embeddings().requires_grad_(False)
        self.features = FeatureEmbedding(vocabulary, config.features, size=64)
        size = 2 * encoder.config.hidden_size + self.features.size
        self.mix = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(size, config.hidden_size), nn.GELU())
        self.heads = Heads(size=config.hidden_size, labels=labels, crf=config.head == "crf")

    def forward(self, features: Tensor, lengths: Tensor, pieces: Tensor) -> Tensor:
        real = pieces != NO_PIECE
        ids = pieces.where(real, self.encoder.config.pad_token_id or 0)
        # Not cuDNN's attention, which compiles for 0.2 s at every new batch shape.
        with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            states = self.encoder(input_ids=ids, attention_mask=real.long()).last_hidden_state
        ends = [states.take_along_dim(features[..., column, None].long(), dim=1) for column in (-2, -1)]
        return self.heads(self.mix(torch.cat([*ends, *self.features(features)], dim=-1)))
