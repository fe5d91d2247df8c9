"""The steps of one run, from split corpora to a finished checkpoint."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from causal_tagger.checkpoint.folder import CONFIG, SPLIT, VOCABULARY, Checkpoint, write_json
from causal_tagger.checkpoint.writing import write_graphs, write_manifest, write_seen, write_weights
from causal_tagger.config import Config
from causal_tagger.corpus.identity import KnownTexts
from causal_tagger.corpus.seen import PARTS
from causal_tagger.errors import InputError, log
from causal_tagger.inference.engine import Engine
from causal_tagger.inference.finder import SpanFinder, chunks
from causal_tagger.model.features import Featuriser
from causal_tagger.model.network import resolve_device
from causal_tagger.model.subwords import Subwords
from causal_tagger.records import RELATIONS, Annotation, Article
from causal_tagger.spans.calibration import Calibration
from causal_tagger.spans.iob2 import misfits
from causal_tagger.training.corpora import Corpora
from causal_tagger.training.distillation import open_teachers, taught_articles
from causal_tagger.training.examples import Batches, Examples, tokenize_all
from causal_tagger.training.fitting import fit, merge_logs
from causal_tagger.training.module import TaggerModule, trains_in_bf16
from causal_tagger.training.replay import replayed_articles
from causal_tagger.training.starting import check_same_shape, from_parent, from_scratch
from causal_tagger.training.tuning import DevSet


class Pipeline:
    """Making one reads the vectors or the encoder, so a mistake in them shows before anything is written."""

    def __init__(self, config: Config, corpora: Corpora) -> None:
        self._config, self._corpora = config, corpora
        self._device = resolve_device(config.training.device)
        if config.training.precision == "int8" and not (config.model.adapter_rank and self._device == "cpu"):
            raise InputError("training.precision=int8 is for an adapter on a CPU; use auto")
        self._teachers = open_teachers(config, corpora)
        self._dev = DevSet(corpora, self._teachers + ([Checkpoint.open()] if config.model.blend else []))
        self._learnt = [KnownTexts.of(corpora.part("train"))]
        has_scout = config.model.encoder and (config.model.screen or config.model.blend)
        if has_scout and not set(corpora.labels) <= set(RELATIONS):
            raise InputError("the default tagger knows no other labels, so set model.screen and model.blend to 0")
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
        half = trains_in_bf16(self._device, config)
        if corpora.parent:
            check_same_shape(config, corpora.parent)
            self._start = from_parent(config, corpora.labels, tokens, corpora.parent, half=half)
        else:
            held_out = tokenize_all(corpora.held_out(), config)
            self._start = from_scratch(config, len(corpora.labels), tokens, held_out, half=half)
        self._subwords = None if self._start.tokenizer is None else Subwords(self._start.tokenizer, config.model)
        self._featuriser = Featuriser(self._start.vocabulary, config.model, self._subwords)

    def run(self, scratch: Path, logger: Any = None) -> Path:
        """Train in `scratch`, and return the subfolder that holds the checkpoint."""
        config, network = self._config, self._start.network
        examples = Examples.join(list(self._examples(scratch)))
        batches = Batches(examples, config)
        if config.training.precision == "int8":
            network.multiply_in_int8(examples.passages.typical_batch())
        engine = Engine(network.run, max(config.training.batch_tokens, 2_000), self._device, self._subwords)
        finder = SpanFinder(config, self._corpora.labels, self._start.vocabulary, engine)
        log.info("Training on the %s", "GPU" if self._device == "cuda" else "CPU")
        module = TaggerModule(network, batches, lambda: self._dev.best_f1(finder), config)
        fit(module, config.training, device=self._device, scratch=scratch, logger=logger)
        return self._export(scratch)

    def _examples(self, scratch: Path) -> Iterator[Examples]:
        config, corpora = self._config, self._corpora
        shared = (self._featuriser, config, corpora.labels)
        for source in corpora.sources:
            repeat = source.repeat * config.distillation.labelled_repeat
            train = list(self._asking_own_labels(source.parts["train"]))
            empty = [article for article in train if not article.spans and source.empty < 1]
            others = [article for article in train if article.spans or source.empty == 1]
            yield from Examples.encode(others, *shared, kind=config.data.targets, repeat=repeat)
            yield from Examples.encode(empty, *shared, kind=config.data.targets, repeat=repeat * source.empty)
        taught = taught_articles(config, corpora, device=self._device, scratch=scratch)
        for articles in (taught, replayed_articles(config, corpora, device=config.training.device)):
            for chunk in chunks(articles):
                self._learnt.append(KnownTexts.of(chunk))
                yield from Examples.encode(chunk, *shared, kind="scores", repeat=1)

    def _asking_own_labels(self, articles: list[Article]) -> Iterable[Article]:
        """A parent's label that the corpus never uses was not looked for, so it must not be unlearnt."""
        own = self._corpora.own_labels
        if own == set(self._corpora.labels):
            return articles
        return (
            a
            if a.annotations
            else replace(a, annotations=[Annotation.of("gold", label, a.spans or ()) for label in own])
            for a in articles
        )

    def _export(self, scratch: Path) -> Path:
        built, model, corpora = scratch / "built", self._config.model, self._corpora
        shutil.rmtree(built, ignore_errors=True)
        built.mkdir()
        for name in (CONFIG, SPLIT):
            shutil.copy(scratch / name, built)
        merge_logs(scratch, built / "metrics.csv")
        write_json(self._start.vocabulary, built / VOCABULARY, indent=False)
        weights = self._start.network.own_weights()
        write_weights({name: values.cpu().contiguous().numpy() for name, values in weights.items()}, model, built)
        write_seen(self._seen(), built)
        self._start.save_encoder(built)
        if not model.encoder:
            passages = self._featuriser.encode(tokenize_all(corpora.part("train")[:50], self._config))
            sample = passages.batch(np.arange(min(100, len(passages.starts))))
            write_graphs(self._start.network, model, sample, len(corpora.labels), built)
        prior = corpora.parent.calibration if corpora.parent else Calibration()
        untuned = Checkpoint(built, corpora.labels, self._dev.overlap, 0.5, prior, {}, model.screen)
        write_manifest(untuned)
        write_manifest(self._dev.tuned(untuned, device=self._config.training.device))
        return built

    def _seen(self) -> dict[str, KnownTexts]:
        corpora = self._corpora
        texts = {part: self._learnt[:] if part == "train" else [KnownTexts.of(corpora.part(part))] for part in PARTS}
        for earlier in filter(None, [corpora.parent, *self._teachers]):
            for part in ("train", "dev"):
                texts[part].append(earlier.split.texts[part])
        return {part: KnownTexts.union(own) for part, own in texts.items()}
