"""The tagger of Hanawa, Sasaki, Okazaki and Inui (2017), which `train` runs by default."""

from torch import Tensor

from causal_tagger.config import Architecture
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.recurrent import RecurrentTagger


class PaperTagger(RecurrentTagger):
    """One BiLSTM tagger for each relation, since spans of different relations may overlap.

    For a sentence x_1 … x_T, in which the title has become __TITLE__, each relation's own tagger gives

        h_t = [forward LSTM(e(x_1) … e(x_t)); backward LSTM(e(x_T) … e(x_t))]
        P(y_t = B, I or O) = softmax(W h_t + b)

    where e starts from 300-dimensional Wikipedia word vectors, and each LSTM has 300 units (configs/paper.yaml).
    """

    def __init__(self, config: Architecture, vocabulary: Vocabulary, *, vectors: Tensor, labels: int) -> None:
        super().__init__(config, vocabulary, vectors, labels_each=[1 for _relation in range(labels)])
