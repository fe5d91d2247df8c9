"""The BiLSTM taggers: one for each label as in the paper, or one that the labels share."""

import torch
from torch import Tensor, nn

from causal_tagger.config import Architecture
from causal_tagger.model.bilstm import BiLstm
from causal_tagger.model.embedding import TokenEmbedding
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.heads import Heads

FEATURE_SIZE = 48


class BiLstmTagger(nn.Module):
    def __init__(self, config: Architecture, vocabulary: Vocabulary, *, tuned: Tensor, labels: int) -> None:
        super().__init__()
        self.embedding = TokenEmbedding(
            vocabulary, config.features, tuned=tuned, feature_size=FEATURE_SIZE, word_dropout=config.word_dropout
        )
        self.mix: nn.Module = nn.Identity()
        size = self.embedding.size
        if config.features:
            # Narrowing first is cheaper than feeding every feature to the LSTM's eight gates.
            self.mix = nn.Sequential(nn.Dropout(config.dropout / 2), nn.Linear(size, config.hidden_size))
            size = config.hidden_size
        self.bilstm = BiLstm(
            input_size=size, hidden_size=config.hidden_size, layers=config.layers, dropout=config.dropout
        )
        self.heads = Heads(size=2 * config.hidden_size, labels=labels, crf=config.head == "crf")

    def forward(self, features: Tensor, lengths: Tensor, fixed: Tensor | None) -> Tensor:
        return self.heads(self.bilstm(self.mix(self.embedding(features, fixed)), lengths))


class RecurrentNetwork(nn.Module):
    fixed: Tensor | None

    def __init__(self, config: Architecture, vocabulary: Vocabulary, *, vectors: Tensor, labels: int) -> None:
        super().__init__()
        tuned, fixed = vectors[: vocabulary.tuned], vectors[vocabulary.tuned :]
        self.register_buffer("fixed", fixed.clone() if len(fixed) else None)
        self.taggers = nn.ModuleList(
            BiLstmTagger(config, vocabulary, tuned=tuned, labels=count)
            for count in ([labels] if config.shared else [1] * labels)
        )

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        return torch.cat([tagger(features, lengths, self.fixed) for tagger in self.taggers], dim=2)
