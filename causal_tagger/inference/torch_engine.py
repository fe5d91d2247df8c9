"""A checkpoint back in torch: for a GPU, and for transformers anywhere."""

import numpy as np
import torch

from causal_tagger.arrays import Arrays, Floats
from causal_tagger.checkpoint.folder import ENCODER, Checkpoint
from causal_tagger.config import Architecture
from causal_tagger.model.network import Network, resolve_device
from causal_tagger.model.subwords import Subwords
from causal_tagger.model.transformer import load_encoder


class TorchEngine:
    def __init__(self, checkpoint: Checkpoint, *, device: str) -> None:
        self.device = resolve_device(device)
        config, weights = Architecture(**checkpoint.config["model"]), checkpoint.weights()
        self.subwords, encoder, vectors = None, None, None
        if checkpoint.is_transformer:
            for name in checkpoint.checksums:
                if name.startswith(f"{ENCODER}/"):
                    checkpoint.read(name)
            encoder, tokenizer = load_encoder(checkpoint.folder / ENCODER, weights=False)
            self.subwords = Subwords(tokenizer, window=config.window)
        else:
            dimensions = weights["tagger.taggers.0.embedding.tuned"].shape[1]
            vectors = np.zeros((len(checkpoint.vocabulary.words), dimensions), dtype=np.float32)
        network = Network(
            config, checkpoint.vocabulary, labels=len(checkpoint.labels), vectors=vectors, encoder=encoder
        )
        network.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
        self._network = network.to(self.device).eval()

    def __call__(self, part: str, batch: Arrays) -> Floats:
        return self._network.run(part, batch)
