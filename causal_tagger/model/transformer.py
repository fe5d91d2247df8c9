"""The same heads on a Hugging Face encoder."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from causal_tagger.config import Architecture
from causal_tagger.model.dropout import Dropout
from causal_tagger.model.embedding import FeatureEmbedding
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.heads import Heads
from causal_tagger.model.passages import NO_PIECE
from causal_tagger.model.subwords import PREFIX


class TransformerTagger(nn.Module):
    """A word is its first and last piece together, so spans always fall on word boundaries."""

    def __init__(self, config: Architecture, vocabulary: Vocabulary, *, encoder: Any, labels: int) -> None:
        super().__init__()
        self.encoder = encoder.train()
        # Most of a multilingual encoder's size, and few of its rows would ever be updated.
        encoder.get_input_embeddings().requires_grad_(False)
        self.has_segments = config.pieces > 1 and getattr(encoder.config, "type_vocab_size", 0) > 1
        self.features = FeatureEmbedding(vocabulary, config.features, size=64)
        size = 2 * encoder.config.hidden_size + self.features.size
        self.mix = nn.Sequential(Dropout(config.dropout), nn.Linear(size, config.hidden_size), nn.GELU())
        self.heads = Heads(size=config.hidden_size, labels=labels, crf=config.head == "crf")

    def forward(self, features: Tensor, lengths: Tensor, pieces: Tensor) -> Tensor:
        return self.heads(self.words(features, pieces))

    def words(self, features: Tensor, pieces: Tensor) -> Tensor:
        """[row, word, column] and [row, piece, (id, role)] to [row, word, hidden]."""
        ids, roles = pieces.unbind(-1)
        real = ids != NO_PIECE
        inputs = {"input_ids": ids.where(real, self.encoder.config.pad_token_id or 0), "attention_mask": real.long()}
        if self.has_segments:
            inputs["token_type_ids"] = (real & (roles != PREFIX)).long()
        # Not cuDNN's attention, which compiles for 0.2 s at every new batch shape.
        with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            states = self.encoder(**inputs).last_hidden_state
        ends = [states.take_along_dim(features[..., column, None].long(), dim=1) for column in (-2, -1)]
        return self.mix(torch.cat([*ends, *self.features(features)], dim=-1))
