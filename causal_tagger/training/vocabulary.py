"""A run's vocabulary and the vectors that it starts from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from causal_tagger.arrays import Floats
from causal_tagger.config import Config
from causal_tagger.errors import log
from causal_tagger.model.features import UNKNOWN_WORD, Vocabulary
from causal_tagger.resources import BUNDLED_VECTORS
from causal_tagger.text.tokens import TITLE, Tokens
from causal_tagger.vectors.files import load_vectors

# Rarer words with no vector are left unknown, which is how the unknown word gets trained.
MIN_COUNT = 2
# Each step visits every tuned row, so without this a larger corpus would make each step slower too.
_MAX_TUNED = 13_000
_START_DEVIATION = 0.25


def build_vocabulary(train: Sequence[Tokens], held_out: Sequence[Tokens], config: Config) -> tuple[Vocabulary, Floats]:
    counts = Counter(word for tokens in train for word in tokens.words)
    everywhere = counts + Counter(word for tokens in held_out for word in tokens.words)
    del everywhere[TITLE]
    path = BUNDLED_VECTORS if config.vectors.path == "bundled" else config.vectors.path
    vectors = load_vectors(path, limit=config.vectors.limit, needed=counts)
    rows = {word: row for row, word in enumerate(vectors.words)}
    covered = [count for word, count in everywhere.items() if word in rows]
    log.info(
        "Vectors: %s words of %d dimensions cover %.1f%% of the corpus's tokens and %.1f%% of its words",
        f"{len(rows):,}",
        vectors.matrix.shape[1],
        100 * sum(covered) / max(1, everywhere.total()),
        100 * len(covered) / max(1, len(everywhere)),
    )

    seen = [word for word, count in counts.most_common() if word in rows or count >= MIN_COUNT]
    if config.distillation.unlabelled:
        seen += rows  # unlabelled text is large enough to reach nearly every word
    characters = "".join(sorted({character for word in [TITLE, *seen] for character in (word[0], word[-1])}))
    if not config.distillation.unlabelled:
        seen = [word for rank, word in enumerate(seen) if rank < _MAX_TUNED or word not in rows]
    tuned = dict.fromkeys([UNKNOWN_WORD, TITLE, *seen])
    words = list(tuned | dict.fromkeys(rows))
    matrix = vectors.matrix[[rows.get(word, 0) for word in words]]
    # Vector files differ in scale a hundredfold, and one learning rate has to suit them all.
    matrix -= matrix.mean(axis=0)
    matrix *= _START_DEVIATION / max(float(matrix.std()), 1e-12)
    new = [row for row, word in enumerate(tuned) if word not in rows]
    matrix[new] = np.random.default_rng(config.seed).normal(0, _START_DEVIATION / 4, (len(new), matrix.shape[1]))
    return Vocabulary(words, len(tuned), characters), matrix
