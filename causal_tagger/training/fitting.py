"""Driving Lightning: early stopping, progress, CSV logs and the state that a killed run resumes from."""

import csv
import logging
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import TQDMProgressBar
from pytorch_lightning.loggers import CSVLogger, TensorBoardLogger
from pytorch_lightning.plugins.environments import LightningEnvironment

from causal_tagger.config import Training
from causal_tagger.errors import InputError, log
from causal_tagger.formats.saving import replacing
from causal_tagger.training.folders import TENSORBOARD
from causal_tagger.training.module import TaggerModule

_STATE = "state.ckpt"
_METRICS = ["epoch", "step", "train_loss", "dev_f1"]


class _ProgressBar(TQDMProgressBar):
    def init_train_tqdm(self) -> Any:
        from tqdm import tqdm

        return tqdm(file=sys.stderr, dynamic_ncols=True, leave=False)


class _SaveState(pl.callbacks.Checkpoint):
    """Being a Checkpoint, it runs after the epoch is scored. The file is replaced whole, so a kill cannot tear it."""

    def __init__(self, path: Path, every: int) -> None:
        self._path, self._every = path, every

    def on_train_epoch_end(self, trainer: pl.Trainer, _: pl.LightningModule) -> None:
        done = trainer.current_epoch + 1
        if done % self._every == 0 and not trainer.should_stop:
            with replacing(self._path) as draft:
                trainer.save_checkpoint(draft, weights_only=False)


def fit(module: TaggerModule, config: Training, *, device: str, scratch: Path, logger: Any = None) -> None:
    """Train, going on from the state in `scratch` if there is one. `logger` is any of Lightning's, beside ours."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    state = scratch / _STATE
    callbacks: list[pl.Callback] = [_SaveState(state, config.save_every)]
    if sys.stderr.isatty():
        callbacks.append(_ProgressBar())
    if state.exists():
        _check_state(state, module.batches.parts)
    loggers = [CSVLogger(scratch, name="logs"), *([logger] if logger else [])]
    if config.logger == "tensorboard":
        loggers.append(TensorBoardLogger(scratch.parent, name=TENSORBOARD, version="", default_hp_metric=False))
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    with warnings.catch_warnings():
        # Advice on data loaders and devices, which users cannot act on.
        warnings.simplefilter("ignore")
        trainer = pl.Trainer(
            accelerator=device,
            devices=1,
            plugins=[LightningEnvironment()],  # one process, even inside a Slurm or MPI job
            max_epochs=config.epochs * module.batches.parts,
            callbacks=callbacks,
            logger=loggers,
            gradient_clip_val=1.0,
            deterministic="warn" if device == "cuda" else None,
            reload_dataloaders_every_n_epochs=1,
            enable_model_summary=False,
            enable_progress_bar=sys.stderr.isatty(),
        )
        try:
            trainer.fit(module, ckpt_path=state if state.exists() else None, weights_only=True)
        except SystemExit:
            if trainer.interrupted:  # Lightning turns Ctrl-C into status 1
                raise KeyboardInterrupt from None
            raise
        finally:
            torch.use_deterministic_algorithms(was_deterministic)
    module.restore_best()
    module.to(device).eval()


def _check_state(state: Path, parts: int) -> None:
    try:
        saved = torch.load(state, map_location="cpu", weights_only=True, mmap=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
        raise InputError(f"{state}: the saved state is damaged; delete it, and --resume starts from epoch 1") from None
    log.info("Resuming after epoch %g", round((saved["epoch"] + 1) / parts, 2))


def merge_logs(scratch: Path, target: Path) -> None:
    """Lightning starts a new log at each resume. An epoch that was run twice counts once."""
    epochs: dict[str, dict[str, str]] = {}
    for path in sorted(scratch.glob("logs/*/metrics.csv"), key=lambda path: int(path.parent.name.split("_")[1])):
        with path.open(encoding="utf-8", newline="") as lines:
            epochs |= {row["epoch"]: row for row in csv.DictReader(lines)}
    with target.open("w", encoding="utf-8", newline="") as output:
        writer = csv.DictWriter(output, _METRICS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(epochs.values())
