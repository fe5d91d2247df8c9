"""Training word vectors on the tagger's own tokens."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from causal_tagger.errors import InputError, log
from causal_tagger.formats import read_articles
from causal_tagger.formats.files import PathLike
from causal_tagger.formats.inputs import on_disk
from causal_tagger.formats.saving import check_output
from causal_tagger.text.tokens import AS_WRITTEN, tokenize
from causal_tagger.vectors.files import Vectors, save_vectors

WINDOW = 4


def train_vectors(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    dimensions: int = 300,
    epochs: int = 8,
    min_count: int = 5,
    max_words: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    **read_options: Any,
) -> Vectors:
    """Train skip-gram vectors on text files or abstracts. A seed repeats exactly only with one worker."""
    from gensim.models import Word2Vec  # slow to import

    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    check_output(output, (file for path in paths for file in on_disk(path)))
    if Path(output).is_dir():
        raise InputError(f"{output} is a folder; name a file, such as vectors.safetensors")
    with tempfile.TemporaryDirectory() as scratch:
        # gensim reads a token file without the GIL, so every core works and memory stays flat.
        token_file = Path(scratch, "tokens.txt")
        with token_file.open("w", encoding="utf-8", newline="\n") as lines:
            for article in read_articles(*paths, **read_options):
                print(*tokenize(article.text, rules=AS_WRITTEN).words, file=lines)
        model = Word2Vec(
            vector_size=dimensions, window=WINDOW, min_count=min_count, sg=1, sample=1e-4, seed=seed,
            workers=workers or os.cpu_count() or 1,
        )  # fmt: skip
        model.build_vocab(corpus_file=str(token_file))
        if not len(model.wv):
            raise InputError(f"no word occurs {min_count} times in the input; give more text or lower --min-count")
        log.info("Training %s words on %s tokens", f"{len(model.wv):,}", f"{model.corpus_total_words:,}")
        model.train(corpus_file=str(token_file), total_words=model.corpus_total_words, epochs=epochs)
    vectors = Vectors(model.wv.index_to_key[:max_words], model.wv.vectors[:max_words])
    save_vectors(vectors, output)
    return vectors
