"""Embeddings, a BiLSTM and IOB2 heads. model/paper.py has one for each relation; the default tagger shares one."""

from typing import cast

import torch
from torch import Tensor, nn

from causal_tagger.config import Architecture
from causal_tagger.model.bilstm import BiLstm
from causal_tagger.model.dropout import Dropout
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
            self.mix = nn.Sequential(Dropout(config.dropout / 2), nn.Linear(size, config.hidden_size))
            size = config.hidden_size
        self.bilstm = BiLstm(
            input_size=size, hidden_size=config.hidden_size, layers=config.layers, dropout=config.dropout
        )
        self.heads = Heads(size=2 * config.hidden_size, labels=labels, crf=config.head == "crf")

    def forward(self, features: Tensor, lengths: Tensor, fixed: Tensor | None) -> Tensor:
        return self.heads(self.bilstm(self.mix(self.embedding(features, fixed)), lengths))


class RecurrentTagger(nn.Module):
    """BiLSTM taggers side by side. They share only the vectors that training leaves alone."""

    fixed: Tensor | None

    def __init__(self, config: Architecture, vocabulary: Vocabulary, vectors: Tensor, labels_each: list[int]) -> None:
        super().__init__()
        tuned, fixed = vectors[: vocabulary.tuned], vectors[vocabulary.tuned :]
        self.register_buffer("fixed", fixed.clone() if len(fixed) else None)
        self.taggers = nn.ModuleList(BiLstmTagger(config, vocabulary, tuned=tuned, labels=n) for n in labels_each)

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        """[row, step, column] to [row, step, label, 3]."""
        return torch.cat([tagger(features, lengths, self.fixed) for tagger in self.taggers], dim=2)


class SharedTagger(RecurrentTagger):
    """One BiLSTM, with a head for each label."""

    def __init__(self, config: Architecture, vocabulary: Vocabulary, *, vectors: Tensor, labels: int) -> None:
        super().__init__(config, vocabulary, vectors, [labels])

    def lstm_inputs(self, features: Tensor) -> Tensor:
        tagger = cast(BiLstmTagger, self.taggers[0])
        return tagger.mix(tagger.embedding(features, self.fixed))
