"""The network that a run starts with: a new one, or its parent's with room for new words, features and labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from causal_tagger.arrays import Arrays
from causal_tagger.checkpoint.borrowed import BorrowedEncoder
from causal_tagger.checkpoint.folder import BORROWED_ENCODER, ENCODER, Checkpoint, write_json
from causal_tagger.checkpoint.networks import blank_network, borrowed_encoder, saved_encoder, set_weights
from causal_tagger.config import Config
from causal_tagger.errors import InputError, log
from causal_tagger.model.encoders import load_encoder
from causal_tagger.model.features import UNKNOWN, UNKNOWN_WORD, Vocabulary
from causal_tagger.model.network import Network
from causal_tagger.text.tokens import Tokens
from causal_tagger.training.vocabulary import MIN_COUNT, build_vocabulary

_SHAPE = ("encoder", "encoder_layers", "adapter_rank", "adapter_from", "shared", "head", "hidden_size", "layers")
_OWN_TAGGER = re.compile(r"(?<=^tagger\.taggers\.)\d+")


@dataclass
class Start:
    network: Network
    vocabulary: Vocabulary
    tokenizer: Any = None
    borrowed: BorrowedEncoder | None = None

    def save_encoder(self, folder: Path) -> None:
        if self.borrowed:
            write_json(asdict(self.borrowed), folder / BORROWED_ENCODER)
        elif self.tokenizer is not None:
            for part in (self.network.tagger.encoder.config, self.tokenizer):  # type: ignore[union-attr]
                part.save_pretrained(folder / ENCODER)  # type: ignore[union-attr, operator]


def from_scratch(config: Config, labels: int, train: list[Tokens], held_out: list[Tokens], *, half: bool) -> Start:
    model = config.model
    if not model.encoder:
        vocabulary, vectors = build_vocabulary(train, held_out, config)
        return Start(Network(model, vocabulary, labels=labels, vectors=vectors), vocabulary)
    borrowed = BorrowedEncoder.describe(model.encoder) if model.adapter_rank else None
    source = borrowed.folder() if borrowed else model.encoder
    encoder, tokenizer = load_encoder(source, model, weights=True, half=half and borrowed is not None)
    vocabulary = Vocabulary([UNKNOWN_WORD], 1, "")
    return Start(Network(model, vocabulary, labels=labels, encoder=encoder), vocabulary, tokenizer, borrowed)


def check_same_shape(config: Config, parent: Checkpoint) -> None:
    model, theirs = config.model, parent.config.model
    for key in _SHAPE:
        if getattr(model, key) != getattr(theirs, key):
            raise InputError(f"model.{key} must stay the parent's {getattr(theirs, key)}; drop it, or drop --from")
    kept, added = model.features[: len(theirs.features)], model.features[len(theirs.features) :]
    if kept != theirs.features or (added and ("title" in added or not kept)):
        raise InputError(f"model.features must begin with the parent's {theirs.features}, and cannot add title")
    if config.vectors.path != "bundled":
        raise InputError("a run that starts --from a model keeps that model's word vectors; leave out --vectors")


def from_parent(config: Config, labels: list[str], train: list[Tokens], parent: Checkpoint, *, half: bool) -> Start:
    vocabulary = parent.vocabulary if parent.is_transformer else _with_new_words(parent.vocabulary, train, config)
    (encoder, tokenizer), weights = saved_encoder(parent, half=half), parent.weights()
    network = blank_network(config.model, vocabulary, len(labels), weights, encoder)
    fresh = {name: values.numpy() for name, values in network.own_weights().items()}
    set_weights(network, {name: _inherited(name, own, weights, parent, labels) for name, own in fresh.items()})
    return Start(network, vocabulary, tokenizer, borrowed_encoder(parent) if config.model.adapter_rank else None)


def _with_new_words(old: Vocabulary, train: Sequence[Tokens], config: Config) -> Vocabulary:
    known, counts = set(old.words), Counter(word for tokens in train for word in tokens.words)
    new = [word for word, count in counts.most_common() if count >= MIN_COUNT and word not in known]
    del new[config.parent.new_words :]
    characters = sorted({character for word in new for character in (word[0], word[-1])} - set(old.characters))
    log.info("New words: %s", f"{len(new):,}")
    words = [*old.words[: old.tuned], *new, *old.words[old.tuned :]]
    return Vocabulary(words, old.tuned + len(new), old.characters + "".join(characters))


def _inherited(name: str, fresh: np.ndarray, weights: Arrays, parent: Checkpoint, labels: list[str]) -> np.ndarray:
    """What is new starts where it changes nothing: a word as the unknown word, a feature with zero weight."""
    column_of = {label: column for column, label in enumerate(parent.labels)}
    if not parent.config.model.shared and (own := _OWN_TAGGER.search(name)):
        # A tagger for each label. A new label's starts from the first one's, but for its head.
        label = labels[int(own[0])]
        if label not in column_of and ".heads." in name:
            return fresh
        name = _OWN_TAGGER.sub(str(column_of.get(label, 0)), name)
    elif ".heads." in name:
        theirs, ours = (values.reshape(-1, 3, *fresh.shape[1:]) for values in (weights[name], fresh))
        return np.concatenate([theirs[column_of[k]] if k in column_of else ours[i] for i, k in enumerate(labels)])
    old = weights.get(name, fresh)
    if old.shape == fresh.shape:
        return old
    if len(old) == len(fresh):
        return np.pad(old, ((0, 0), (0, fresh.shape[1] - old.shape[1])))
    at = parent.vocabulary.tuned if name.endswith(".tuned") else len(old)
    return np.insert(old, [at] * (len(fresh) - len(old)), old[UNKNOWN], axis=0)
