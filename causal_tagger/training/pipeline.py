"""The steps of one run, from split corpora to a finished checkpoint."""

import shutil
from pathlib import Path
from typing import Any

import torch

from causal_tagger.checkpoint.folder import CONFIG, ENCODER, SPLIT, VOCABULARY, Checkpoint
from causal_tagger.checkpoint.writing import write_graphs, write_json, write_manifest, write_weights
from causal_tagger.config import Config
from causal_tagger.errors import InputError, log
from causal_tagger.model.encoders import load_encoder
from causal_tagger.model.features import UNKNOWN_WORD, Featuriser, Vocabulary, column_tables
from causal_tagger.model.network import Network, resolve_device
from causal_tagger.model.subwords import Subwords
from causal_tagger.spans.iob2 import misfits
from causal_tagger.training.corpora import Corpora
from causal_tagger.training.distillation import taught_articles
from causal_tagger.training.examples import Batches, Examples, tokenize_all
from causal_tagger.training.fitting import fit, merge_logs
from causal_tagger.training.module import TaggerModule, trains_in_bf16
from causal_tagger.training.tuning import DevSet, best_threshold, calibrate
from causal_tagger.training.vocabulary import build_vocabulary


class Pipeline:
    """Making one reads the vectors or the encoder, so a mistake in them shows before anything is written."""

    def __init__(self, config: Config, corpora: Corpora) -> None:
        self._config, self._corpora = config, corpora
        self._device = resolve_device(config.training.device)
        train = corpora.part("train")
        tokens = tokenize_all(train, config)
        if not any(own.words for own in tokens):
            raise InputError("the training articles hold no words once parentheses are removed")
        if off := sum(len(misfits(own, article.spans or ())) for own, article in zip(tokens, train, strict=True)):
            log.info(
                "%d of %d training spans do not fit token boundaries and are widened (see evaluate --list-misfits)",
                off,
                sum(len(article.spans or ()) for article in train),
            )

        torch.manual_seed(config.seed)
        model, vectors, subwords = config.model, None, None
        self._pretrained: list[Any] = []
        if model.encoder:
            dtype = torch.bfloat16 if model.adapter_rank and trains_in_bf16(self._device, config) else torch.float32
            encoder, tokenizer = load_encoder(model.encoder, model, weights=True, dtype=dtype)
            self._vocabulary, subwords = Vocabulary([UNKNOWN_WORD], 1, ""), Subwords(tokenizer, model)
            self._pretrained = [encoder.config, tokenizer]
        else:
            held_out = tokenize_all(corpora.part("dev") + corpora.part("test"), config)
            encoder, (self._vocabulary, vectors) = None, build_vocabulary(tokens, held_out, config)
        self._network = Network(model, self._vocabulary, labels=len(corpora.labels), vectors=vectors, encoder=encoder)
        self._featuriser = Featuriser(self._vocabulary, features=model.features, window=model.window, subwords=subwords)

    def run(self, scratch: Path) -> Path:
        """Train in `scratch`, and return the subfolder that holds the checkpoint."""
        config = self._config
        batches = Batches(self._examples(scratch), config)
        dev = DevSet(self._corpora, self._featuriser, config)
        log.info("Training on the %s", "GPU" if self._device == "cuda" else "CPU")
        fit(TaggerModule(self._network, batches, dev, config), config.training, device=self._device, scratch=scratch)
        return self._export(dev, scratch)

    def _examples(self, scratch: Path) -> Examples:
        config, corpora = self._config, self._corpora
        shared = (self._featuriser, config, corpora.labels)
        parts: list[Examples] = []
        for source in corpora.sources:
            repeat = source.repeat * config.distillation.labelled_repeat
            train = source.parts["train"]
            empty = [article for article in train if not article.spans and source.empty < 1]
            others = [article for article in train if article.spans or source.empty == 1]
            parts += Examples.encode(others, *shared, kind=config.data.targets, repeat=repeat)
            parts += Examples.encode(empty, *shared, kind=config.data.targets, repeat=repeat * source.empty)
        taught = taught_articles(config, corpora, device=self._device, scratch=scratch)
        return Examples.join([*parts, *Examples.encode(taught, *shared, kind="scores", repeat=1)])

    def _export(self, dev: DevSet, scratch: Path) -> Path:
        built, model = scratch / "built", self._config.model
        shutil.rmtree(built, ignore_errors=True)
        built.mkdir()
        for name in (CONFIG, SPLIT):
            shutil.copy(scratch / name, built)
        merge_logs(scratch, built / "metrics.csv")
        write_json(self._vocabulary, built / VOCABULARY, indent=False)
        write_weights(self._network, built)
        outcomes = dev.outcomes(self._network.run)
        for part in self._pretrained:
            part.save_pretrained(built / ENCODER)
        if not model.encoder:
            write_graphs(self._network, len(column_tables(model.features)), built)
        threshold = best_threshold(outcomes) if model.min_score is None else model.min_score
        write_manifest(Checkpoint(built, self._corpora.labels, dev.overlap, threshold, calibrate(outcomes), {}))
        return built
