"""Feature columns to one vector a token."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from causal_tagger.model.features import UNKNOWN, Vocabulary, column_tables


class FeatureEmbedding(nn.Module):
    """The concatenated embeddings of every column after the word's own."""

    def __init__(self, vocabulary: Vocabulary, features: Sequence[str], *, size: int) -> None:
        super().__init__()
        self.columns = {i: table for i, table in enumerate(column_tables(features)) if table != "word"}
        sizes = vocabulary.table_sizes()
        self.tables = nn.ParameterDict(
            {table: nn.Parameter(torch.randn(sizes[table], size) * 0.1) for table in sorted({*self.columns.values()})}
        )
        self.size = size * len(self.columns)

    def forward(self, features: Tensor) -> list[Tensor]:
        return [embedding(features[..., i], self.tables[table]) for i, table in self.columns.items()]


class TokenEmbedding(nn.Module):
    """Word vectors and feature embeddings side by side.

    Only the words seen in training are parameters. The rest come from the `fixed` table, which training cannot
    disturb and the optimiser need not visit.
    """

    def __init__(
        self, vocabulary: Vocabulary, features: Sequence[str], *, tuned: Tensor, feature_size: int, word_dropout: float
    ) -> None:
        super().__init__()
        self.tuned = nn.Parameter(tuned.clone())
        self.features = FeatureEmbedding(vocabulary, features, size=feature_size)
        self.word_columns = [i for i, table in enumerate(column_tables(features)) if table == "word"]
        self.word_dropout = word_dropout
        self.size = tuned.shape[1] * len(self.word_columns) + self.features.size

    def forward(self, features: Tensor, fixed: Tensor | None = None) -> Tensor:
        words = features[..., self.word_columns]
        if self.training and self.word_dropout:
            words = words.masked_fill(torch.rand(words.shape, device=words.device) < self.word_dropout, UNKNOWN)
        count = int(self.tuned.shape[0])
        vectors = embedding(words.clamp(max=count - 1), self.tuned)
        if fixed is not None:
            vectors = torch.where((words < count)[..., None], vectors, embedding((words - count).clamp(min=0), fixed))
        return torch.cat([vectors.flatten(2), *self.features(features)], dim=-1)
