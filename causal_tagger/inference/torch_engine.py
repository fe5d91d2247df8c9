"""A checkpoint in torch: for a GPU, and for transformers anywhere."""

from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.checkpoint.networks import blank_network, saved_encoder, set_weights
from causal_tagger.inference.engine import Engine
from causal_tagger.model.adapter import AdapterTagger
from causal_tagger.model.network import has_bf16, resolve_device
from causal_tagger.model.subwords import Subwords

_BATCH_TOKENS = {"cpu": 800, "cuda": 16_000}


def torch_engine(checkpoint: Checkpoint, *, device: str) -> Engine:
    device, config, weights = resolve_device(device), checkpoint.config.model, checkpoint.weights()
    encoder, tokenizer = saved_encoder(checkpoint, half=has_bf16(device))
    network = blank_network(config, checkpoint.vocabulary, len(checkpoint.labels), weights, encoder)
    set_weights(network, weights)
    batch_tokens = _BATCH_TOKENS[device]
    if isinstance(network.tagger, AdapterTagger):
        network.tagger.merge()
        if device == "cpu":
            batch_tokens = 1  # each passage alone, since in bf16 padding would move the scores
    subwords = None if tokenizer is None else Subwords(tokenizer, config)
    return Engine(network.to(device).eval().run, batch_tokens, device, subwords)
