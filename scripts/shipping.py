"""Turning a finished run into a checkpoint that can be shipped."""

import json
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from causal_tagger import Article
from causal_tagger.checkpoint.folder import CONFIG, SPLIT, Checkpoint, write_json
from causal_tagger.checkpoint.writing import write_manifest, write_seen, write_weights
from causal_tagger.corpus.identity import KnownTexts
from causal_tagger.corpus.seen import PARTS
from causal_tagger.resources import STARTER

_CARD = "README.md"


def ship(
    run: Checkpoint, target: Path, *, also_learnt: Iterable[Article] = (), model: Mapping[str, float] = {}
) -> None:
    """With bare file names in place of this machine's paths, and no list of outside articles. The card is kept.

    `model` overrides settings that training did not use.
    """
    target.mkdir(parents=True, exist_ok=True)
    for path in target.iterdir():
        if path.name != _CARD:
            path.unlink()
    kept = shutil.ignore_patterns(_CARD) if (target / _CARD).exists() else None
    shutil.copytree(run.folder, target, dirs_exist_ok=True, ignore=kept)

    config = asdict(run.config)
    config["model"] |= model
    for extra in config["data"]["extra"]:
        extra["path"] = Path(extra["path"]).name
    for key in ("teachers", "unlabelled"):
        config["distillation"][key] = [Path(path).name for path in config["distillation"][key]]
    config["parent"]["model"] = run.config.parent.model and Path(run.config.parent.model).name
    write_json(config, target / CONFIG)

    split = [corpus for corpus in json.loads(run.read(SPLIT)) if not corpus.get("inherited")]
    for corpus in (corpus for corpus in split if corpus["path"] != STARTER):
        nothing: dict[str, list[str]] = {part: [] for part in PARTS}
        corpus["not_shipped"] = {part: len(ids) for part, ids in corpus["ids"].items() if ids}
        corpus |= {"path": Path(corpus["path"]).name, "ids": nothing, "fingerprints": nothing}
    write_json(split, target / SPLIT, indent=False)
    texts = run.split.texts
    write_seen({**texts, "train": KnownTexts.union([texts["train"], KnownTexts.of(also_learnt)])}, target)
    write_manifest(replace(run, folder=target))


def average_with(parent: Checkpoint, child: Checkpoint) -> None:
    """Move the child's tagger halfway back to its parent's (Wortsman et al. 2022). It then needs tuning on dev."""
    weights, earlier = child.weights(), parent.weights()
    weights |= {name: np.mean([weights[name], earlier[name]], 0) for name in weights if name.startswith("tagger.")}
    write_weights(weights, child.config.model, child.folder)
    write_manifest(child)
