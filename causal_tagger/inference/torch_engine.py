"""A checkpoint in torch: for a GPU, and for transformers anywhere."""

from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.checkpoint.networks import blank_network, saved_encoder, set_weights
from causal_tagger.inference.engine import Engine
from causal_tagger.model.adapter import AdapterTagger
from causal_tagger.model.network import Network, has_bf16, resolve_device
from causal_tagger.model.subwords import Subwords

_BATCH_TOKENS = {"cpu": 800, "cuda": 16_000}


def load_network(checkpoint: Checkpoint, device: str) -> tuple[Network, Subwords | None]:
    config, weights = checkpoint.config.model, checkpoint.weights()
    encoder, tokenizer = saved_encoder(checkpoint, half=has_bf16(device))
    network = blank_network(config, checkpoint.vocabulary, len(checkpoint.labels), weights, encoder)
    set_weights(network, weights)
    if isinstance(network.tagger, AdapterTagger):
        network.tagger.merge()
    return network.to(device).eval(), None if tokenizer is None else Subwords(tokenizer, config)


def torch_engine(checkpoint: Checkpoint, *, device: str) -> Engine:
    device = resolve_device(device)
    network, subwords = load_network(checkpoint, device)
    alone = device == "cpu" and isinstance(network.tagger, AdapterTagger)  # in bf16, padding would move the scores
    return Engine(network.run, 1 if alone else _BATCH_TOKENS[device], device, subwords)
