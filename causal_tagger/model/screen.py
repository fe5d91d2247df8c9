"""The cheap first pass: does a passage, or a sentence, hold any relation at all?"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from causal_tagger.model.dropout import Dropout
from causal_tagger.model.embedding import TokenEmbedding
from causal_tagger.model.features import Vocabulary

WORD_SIZE = 32
CHANNELS = 64


class Screen(nn.Module):
    """A max-pooled convolution (Kim 2014), about a hundredth of the BiLSTM's arithmetic. Gives one logit a row."""

    def __init__(self, vocabulary: Vocabulary, features: Sequence[str], *, vectors: Tensor) -> None:
        super().__init__()
        _, axes = torch.linalg.eigh(vectors.T @ vectors)
        principal = vectors @ axes[:, -WORD_SIZE:]
        self.embedding = TokenEmbedding(vocabulary, features, tuned=principal, feature_size=12, word_dropout=0.1)
        self.mix = nn.Sequential(Dropout(0.1), nn.Linear(self.embedding.size, CHANNELS), nn.ReLU())
        self.convolution = nn.Sequential(nn.Linear(3 * CHANNELS, CHANNELS), nn.ReLU())
        self.output = nn.Sequential(nn.Linear(CHANNELS, CHANNELS), nn.ReLU(), nn.Linear(CHANNELS, 1))

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        real = (torch.arange(features.shape[1], device=features.device) < lengths[:, None])[..., None].float()
        states = self.mix(self.embedding(features)) * real
        edge = torch.zeros_like(states[:, :1])
        padded = torch.cat([edge, states, edge], dim=1)
        trigrams = self.convolution(torch.cat([padded[:, :-2], states, padded[:, 2:]], dim=-1)) * real
        return self.output(trigrams.amax(dim=1))[:, 0].float()
