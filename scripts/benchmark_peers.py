"""spaCy's and Flair's side of scripts/benchmark.py. It runs in their environment, without causal-tagger."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LABELS = ("PRO", "SUP", "PRO_BY", "SUP_BY")


def records(path: Path) -> Iterator[Any]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def spacy_build(folder: Path) -> None:
    """Untrained weights cost the same to run as trained ones."""
    import spacy

    pipeline = spacy.blank("ja")
    recogniser = pipeline.add_pipe("ner")
    for label in LABELS:
        recogniser.add_label(label)
    pipeline.initialize()
    pipeline.to_disk(folder / "spacy")


def spacy_tag(folder: Path, name: str) -> None:
    import spacy

    texts = (record["text"] for record in records(folder / name))
    print(sum(len(document.ents) for document in spacy.load(folder / "spacy").pipe(texts)))


def flair_tagger(folder: Path, label: str) -> Any:
    from flair.data import Dictionary
    from flair.embeddings import WordEmbeddings
    from flair.models import SequenceTagger

    tags = Dictionary(add_unk=False)
    for tag in ("O", f"B-{label}", f"I-{label}"):
        tags.add_item(tag)
    words = WordEmbeddings(str(folder / "vectors.bin"), fine_tune=True, force_cpu=False)
    return SequenceTagger(
        words, tags, label, tag_format="BIO", hidden_size=300, use_crf=False, reproject_embeddings=False
    )


def flair_tag(folder: Path, name: str) -> None:
    """Prints the seconds spent tagging: start-up and tokenising are left out, in Flair's favour."""
    from flair.data import Sentence

    taggers = [flair_tagger(folder, label).eval() for label in LABELS]
    started = time.perf_counter()
    sentences = [Sentence(words) for words in records(folder / name)]
    for tagger in taggers:
        tagger.predict(sentences)
    print(time.perf_counter() - started)


def flair_train(folder: Path, epochs: str) -> None:
    import torch
    from flair.datasets import ColumnCorpus
    from flair.trainers import ModelTrainer

    corpus = ColumnCorpus(folder / "columns", dict(enumerate(["text", *LABELS])), column_delimiter="\t")
    for label in LABELS:
        ModelTrainer(flair_tagger(folder, label), corpus).fine_tune(
            folder / f"flair-{label}", optimizer=torch.optim.AdamW, learning_rate=0.005, max_epochs=int(epochs),
            mini_batch_size=32,
        )  # fmt: skip


if __name__ == "__main__":
    import logging

    logging.disable(logging.WARNING)
    tasks: list[Any] = [spacy_build, spacy_tag, flair_tag, flair_train]
    next(task for task in tasks if task.__name__ == sys.argv[1])(Path(sys.argv[2]), *sys.argv[3:])
