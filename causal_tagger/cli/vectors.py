from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.errors import log


@with_reading_options()
def vectors(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help="Text files, abstracts or dumps.")],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help=".safetensors (int8), .bin (word2vec binary), or else text."),
    ],
    dimensions: Annotated[int, Option(min=1, max=10_000)] = 300,
    epochs: Annotated[int, Option(min=1)] = 8,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer words.")] = 5,
    max_words: Annotated[int | None, Option(min=1, help="Keep only the commonest words.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    workers: Annotated[int | None, Option(min=1, help="Default: all cores. A seed repeats only with 1.")] = None,
    *,
    reading: Reading,
) -> None:
    """Train word vectors with the tagger's own tokenizer."""
    from causal_tagger.vectors.word2vec import train_vectors

    options = {"dimensions": dimensions, "epochs": epochs, "min_count": min_count, "seed": seed}
    trained = train_vectors(inputs, output, max_words=max_words, workers=workers, **options, **reading)
    log.info("Wrote %s words. Train with them: causal-tagger train --vectors %s", f"{len(trained.words):,}", output)
