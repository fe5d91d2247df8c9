"""A checkpoint's network back in torch."""

from typing import Any

import numpy as np
import orjson
import torch

from causal_tagger.arrays import Arrays
from causal_tagger.checkpoint.borrowed import BorrowedEncoder
from causal_tagger.checkpoint.folder import BORROWED_ENCODER, ENCODER, Checkpoint
from causal_tagger.config import Architecture
from causal_tagger.errors import InputError
from causal_tagger.model.encoders import load_encoder
from causal_tagger.model.features import Vocabulary
from causal_tagger.model.network import Network


def borrowed_encoder(checkpoint: Checkpoint) -> BorrowedEncoder:
    return BorrowedEncoder(**orjson.loads(checkpoint.read(BORROWED_ENCODER)))


def saved_encoder(checkpoint: Checkpoint, *, half: bool) -> tuple[Any, Any]:
    """The encoder and its tokenizer, if there are any. `half` puts an adapter's frozen encoder in bf16."""
    config = checkpoint.config.model
    if config.adapter_rank:
        return load_encoder(borrowed_encoder(checkpoint).folder(), config, weights=True, half=half)
    if not config.encoder:
        return None, None
    for name in checkpoint.checksums:
        if name.startswith(f"{ENCODER}/"):
            checkpoint.read(name)
    return load_encoder(checkpoint.folder / ENCODER, config, weights=False, half=False)


def blank_network(config: Architecture, vocabulary: Vocabulary, labels: int, weights: Arrays, encoder: Any) -> Network:
    """With room for `weights`."""
    vectors = None
    if encoder is None:
        dimensions = weights["tagger.taggers.0.embedding.tuned"].shape[1]
        vectors = np.zeros((len(vocabulary.words), dimensions), dtype=np.float32)
    return Network(config, vocabulary, labels=labels, vectors=vectors, encoder=encoder)


def set_weights(network: Network, weights: Arrays) -> None:
    if missing := network.own_weights().keys() - weights.keys():
        raise InputError(f"the checkpoint lacks the weights {min(missing)}; it needs other versions of its libraries")
    network.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()}, strict=False)
