"""`train`: settle the config and the folder, then train, evaluate and publish."""

import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import orjson

from causal_tagger.checkpoint.folder import CONFIG, SPLIT, UNFINISHED
from causal_tagger.checkpoint.writing import write_json
from causal_tagger.config import Config
from causal_tagger.config_files import flatten, load_config
from causal_tagger.errors import InputError, log
from causal_tagger.evaluation import evaluate
from causal_tagger.formats.files import PathLike
from causal_tagger.inference.tagger import Tagger
from causal_tagger.training.card import model_card
from causal_tagger.training.corpora import load_corpora
from causal_tagger.training.folders import check_usable, default_folder, is_finished, is_unfinished, publish

# These may change when a run is resumed, say on another machine.
_FREE_ON_RESUME = ("name", "training.device", "training.precision", "training.save_every")


def train(
    config: PathLike | None = None,
    *,
    corpus: PathLike | Iterable[PathLike] | None = None,
    vectors: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    output: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> Path:
    """Train a tagger and return its checkpoint folder.

    `config` is a YAML file or a bundled name, by default "paper". `settings` override it: {"training.epochs": 3}.
    """
    if resume and overwrite:
        raise InputError("--resume goes on with a run and --overwrite discards it; give one of them")
    overrides = dict(settings or {})
    if corpus is not None:
        overrides["data.corpus"] = _paths(corpus)
    if vectors is not None:
        overrides["vectors.path"] = os.fspath(vectors)
    if output is None:
        output = default_folder(
            load_config(config or "paper", overrides.items()).name, resume=resume, overwrite=overwrite
        )
    folder, scratch = Path(output), Path(output, UNFINISHED)
    check_usable(folder, resume=resume, overwrite=overwrite)

    already_done = resume and is_finished(folder) and not is_unfinished(folder)
    saved = (folder if already_done else scratch) / CONFIG
    resuming = resume and saved.is_file()
    chosen = load_config(config or (saved if resuming else "paper"), overrides.items())
    if resuming:
        _check_same_settings(chosen, saved)
    if already_done:
        log.info("%s has finished already", folder)
    else:
        _train(chosen, folder, resuming=resuming)
    return folder


def _train(config: Config, folder: Path, *, resuming: bool) -> None:
    corpora, scratch = load_corpora(config), folder / UNFINISHED
    split = corpora.describe(config.data.min_workers)
    if resuming and _fingerprints(orjson.loads((scratch / SPLIT).read_bytes())) != _fingerprints(split):
        raise InputError(f"cannot resume {folder}: its corpus has changed; start again with --overwrite")

    from causal_tagger.training.pipeline import Pipeline  # Lightning takes seconds to import; mistakes come first

    pipeline = Pipeline(config, corpora)
    if not resuming:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        write_json(split, scratch / SPLIT, indent=False)
        write_json(asdict(config), scratch / CONFIG)
    log.info("Run folder: %s", folder)
    built = pipeline.run(scratch)
    del pipeline  # a transformer is about to be loaded again
    test = [replace(article, id=str(number)) for number, article in enumerate(corpora.part("test"))]
    result = evaluate(test, model=Tagger.load(built, device=config.training.device))
    (built / "README.md").write_text(model_card(config, corpora, result), encoding="utf-8")
    publish(built, folder)


def _paths(corpus: PathLike | Iterable[PathLike]) -> list[str]:
    items = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise InputError("corpus must be paths, so that the run can be repeated; save articles with write_articles")
    return [os.fspath(item) for item in items]


def _fingerprints(split: list[dict[str, Any]]) -> list[Any]:
    return [corpus["fingerprints"] for corpus in split]


def _check_same_settings(config: Config, saved: Path) -> None:
    before = flatten(asdict(load_config(saved)))
    for key, value in flatten(asdict(config)).items():
        if value != before[key] and key not in _FREE_ON_RESUME:
            raise InputError(
                f"cannot resume: {key} is {before[key]} in {saved}, not {value}; drop it or use --overwrite"
            )
