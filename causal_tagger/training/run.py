"""`train`: settle the config and the folder, then train, evaluate and publish."""

import os
import shlex
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from causal_tagger.checkpoint.folder import CONFIG, SPLIT, UNFINISHED, Checkpoint, write_json
from causal_tagger.config import Config
from causal_tagger.config_files import flatten, load_config
from causal_tagger.errors import InputError, log, require_extra
from causal_tagger.evaluation import evaluate
from causal_tagger.evaluation.result import Evaluation
from causal_tagger.formats.files import PathLike
from causal_tagger.inference.tagger import Tagger
from causal_tagger.training.card import model_card
from causal_tagger.training.corpora import Corpora, load_corpora
from causal_tagger.training.folders import TENSORBOARD, is_finished, is_unfinished, owning, publish

# These may change when a run is resumed, say on another machine.
_FREE_ON_RESUME = ("name", "training.device", "training.precision", "training.save_every", "training.logger")
_DIGEST = "data.sha256"


class Run(NamedTuple):
    folder: Path
    test: Evaluation | None
    """None if the run had finished before."""


def train(
    config: PathLike | None = None,
    *,
    corpus: PathLike | Iterable[PathLike] | None = None,
    vectors: PathLike | None = None,
    from_model: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    output: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    logger: Any = None,
    **read_options: Any,
) -> Path:
    """Train a tagger and return its checkpoint folder.

    `config` is a YAML file or a bundled name, by default "paper". `settings` override it: {"training.epochs": 3}.
    `from_model` names a checkpoint to fine-tune. `logger` is any Lightning logger.
    """
    overrides = with_inputs(settings or {}, corpus, vectors, from_model, read_options)
    return run(config, overrides, output, resume=resume, overwrite=overwrite, logger=logger).folder


def with_inputs(
    settings: Mapping[str, Any],
    corpus: PathLike | Iterable[PathLike] | None,
    vectors: PathLike | None,
    parent: PathLike | None,
    read_options: Mapping[str, Any],
) -> dict[str, Any]:
    given = {"vectors.path": vectors, "parent.model": parent}
    paths = {key: os.fspath(path) for key, path in given.items() if path is not None}
    paths |= {
        f"data.read.{key}": os.fspath(value) if isinstance(value, Path) else value
        for key, value in read_options.items()
    }
    return {**settings, **paths, **({} if corpus is None else {"data.corpus": _paths(corpus)})}


def run(
    config: PathLike | None,
    overrides: dict[str, Any],
    output: PathLike | None,
    *,
    resume: bool,
    overwrite: bool,
    logger: Any = None,
) -> Run:
    if resume and overwrite:
        raise InputError("--resume goes on with a run and --overwrite discards it; give one of them")
    name = _configured(config, overrides).name if output is None else ""
    with owning(output, name, resume=resume, overwrite=overwrite) as folder:
        already_done = resume and is_finished(folder) and not is_unfinished(folder)
        saved = (folder if already_done else folder / UNFINISHED) / CONFIG
        resuming = resume and saved.is_file()
        chosen = load_config(saved, overrides.items()) if resuming and not config else _configured(config, overrides)
        if resuming:
            _check_same_settings(chosen, saved)
        if already_done:
            log.info("%s has finished already", folder)
            return Run(folder, None)
        try:
            return Run(folder, _train(chosen, folder, resuming=resuming, logger=logger))
        except KeyboardInterrupt:
            if is_unfinished(folder):
                log.error("Stopped. To go on: causal-tagger train -o %s --resume", shlex.quote(folder.as_posix()))
            raise


def _configured(source: PathLike | None, overrides: dict[str, Any]) -> Config:
    """A run from a parent has the parent's network, and by default the settings that suit a hundred articles."""
    model = overrides.get("parent.model") or (source and load_config(source, overrides.items()).parent.model)
    if not model:
        return load_config(source or "paper", overrides.items())
    parent = Checkpoint.open(str(model))
    # What only format 1 needed is not handed down, and the parent's cutoff suits better than the highest one tried.
    text = replace(parent.config.text, guess_subject="definition")
    screen = parent.config.model.screen if parent.screen is None else parent.screen
    network = replace(parent.config.model, screen=0 if parent.is_transformer else screen, blend=0, min_score=None)
    usual = "finetune-encoder" if parent.is_transformer else "finetune"
    return load_config(source or usual, overrides.items(), base=replace(parent.config, text=text, model=network))


def _train(config: Config, folder: Path, *, resuming: bool, logger: Any) -> Evaluation:
    if config.training.logger == "tensorboard":
        require_extra("tensorboard", "tensorboard")
    corpora = load_corpora(config, Checkpoint.open(config.parent.model) if config.parent.model else None)
    scratch = folder / UNFINISHED
    if resuming and _has_changed(config, corpora, scratch):
        raise InputError(f"cannot resume {folder}: its corpus or its labels have changed; start again with --overwrite")

    from causal_tagger.training.pipeline import Pipeline  # Lightning takes seconds to import; mistakes come first

    pipeline = Pipeline(config, corpora)
    if not resuming:
        for earlier in (scratch, folder / TENSORBOARD):
            shutil.rmtree(earlier, ignore_errors=True)
        scratch.mkdir()
        (scratch / _DIGEST).write_text(corpora.digest())
    write_json(corpora.describe(config.data), scratch / SPLIT, indent=False)
    write_json(asdict(config), scratch / CONFIG)
    log.info("Run folder: %s", folder)
    built = pipeline.run(scratch, logger)
    del pipeline  # a transformer is about to be loaded again
    test = [replace(article, id=str(number)) for number, article in enumerate(corpora.part("test"))]
    result = evaluate(test, model=Tagger.load(built, device=config.training.device), split="all")
    result.selection.corpus, result.selection.split = "the run's own corpus", "test"
    result.scored[0].system.name = os.fspath(folder)
    (built / "README.md").write_text(model_card(config, corpora, result), encoding="utf-8")
    publish(built, folder)
    return result


def _paths(corpus: PathLike | Iterable[PathLike]) -> list[str]:
    items = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise InputError("corpus must be paths, so that the run can be repeated; save articles with write_articles")
    return [os.fspath(item) for item in items]


def _has_changed(config: Config, corpora: Corpora, scratch: Path) -> bool:
    if (scratch / _DIGEST).exists():
        return (scratch / _DIGEST).read_text() != corpora.digest()
    # A run that version 0.1 began recorded only its texts.
    splits = (orjson.loads((scratch / SPLIT).read_bytes()), corpora.describe(config.data))
    before, now = ([corpus["fingerprints"] for corpus in split] for split in splits)
    return before != now


def _check_same_settings(config: Config, saved: Path) -> None:
    before, now = flatten(asdict(load_config(saved))), flatten(asdict(config))
    for key in before | now:
        if now.get(key) != before.get(key) and key not in _FREE_ON_RESUME:
            raise InputError(
                f"cannot resume: {key} is {before.get(key)} in {saved}, not {now.get(key)}; drop it or use --overwrite"
            )
