"""The Lightning module: losses, optimiser, and the best weights so far."""

from collections.abc import Callable
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from causal_tagger.arrays import Arrays
from causal_tagger.config import Config
from causal_tagger.errors import log
from causal_tagger.model.heads import crf_loss, softmax_loss
from causal_tagger.model.network import Network, has_bf16
from causal_tagger.training.examples import Batches
from causal_tagger.training.targets import NOT_ASKED

_WARM_UP = 0.06


def trains_in_bf16(device: str, config: Config) -> bool:
    if config.training.precision in ("float32", "bf16"):
        return config.training.precision == "bf16"
    # An LSTM on a GPU waits on kernel launches, not on arithmetic.
    return has_bf16(device) and (device == "cpu" or config.model.encoder is not None)


class TaggerModule(pl.LightningModule):
    def __init__(self, network: Network, batches: Batches, dev_f1: Callable[[], float], config: Config) -> None:
        super().__init__()
        self.network, self.batches, self._dev_f1, self._config = network, batches, dev_f1, config
        self.strict_loading = False  # a saved state leaves out what training cannot change
        self._losses: list[Tensor] = []
        self._best: dict[str, Any] = {"f1": -1.0}

    def train_dataloader(self) -> Batches:
        self.batches.part = self.current_epoch
        return self.batches

    def on_train_epoch_start(self) -> None:
        # Dropout then draws the same numbers whether or not the run was interrupted.
        torch.manual_seed(self._config.seed * 10_007 + self.current_epoch)

    def training_step(self, batch: tuple[Arrays, Arrays, Arrays]) -> Tensor:
        inputs, truth, screened = (
            {name: torch.from_numpy(values).to(self.device, non_blocking=True) for name, values in arrays.items()}
            for arrays in batch
        )
        with torch.autocast(self.device.type, torch.bfloat16, enabled=trains_in_bf16(self.device.type, self._config)):
            scores = self.network.tagger(**inputs)
            screen = self.network.screen
            logits = screen(screened["features"], screened["lengths"]) if screen else None
        targets = truth["targets"].float()
        known = truth["real"][..., None] & (targets[..., 0] != NOT_ASKED)
        if self._config.model.head == "crf":
            loss = crf_loss(scores, targets, known, truth["breaks"])
        else:
            loss = softmax_loss(scores, targets, known)
        if logits is not None:
            loss = loss + binary_cross_entropy_with_logits(logits, screened["holds_span"], reduction="sum")
        loss = loss / self._config.training.batch_tokens
        self._losses.append(loss.detach())
        return loss

    def on_train_epoch_end(self) -> None:
        epoch, part = divmod(self.current_epoch, self.batches.parts)
        epochs, loss = self._config.training.epochs, float(torch.stack(self._losses).mean())
        self._losses.clear()
        if part + 1 < self.batches.parts:
            log.info("Epoch %d/%d, part %d/%d: loss %.4f", epoch + 1, epochs, part + 1, self.batches.parts, loss)
            return
        self.network.eval()
        f1 = self._dev_f1()
        self.network.train()
        self.log("dev_f1", f1, prog_bar=True, logger=False)
        for logger in self.loggers:
            logger.log_metrics({"epoch": epoch, "train_loss": loss, "dev_f1": f1}, self.global_step)
            logger.save()
        log.info("Epoch %d/%d: loss %.4f, dev F1 %.3f", epoch + 1, epochs, loss, f1)
        if (patience := self._config.training.patience) is None:
            return
        if f1 > self._best["f1"]:
            trained = {name: p.detach().cpu().clone() for name, p in self.network.named_parameters() if p.requires_grad}
            self._best = {"f1": f1, "weights": trained, "epoch": epoch}
        self.trainer.should_stop = epoch - self._best.get("epoch", epoch) >= patience

    def restore_best(self) -> None:
        """Without early stopping the last weights stand."""
        self.network.load_state_dict(self._best.get("weights", {}), strict=False)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = self._best
        for name, parameter in self.named_parameters():
            if not parameter.requires_grad:
                del checkpoint["state_dict"][name]

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._best = checkpoint["best"]

    def configure_optimizers(self) -> Any:
        training = self._config.training
        groups: dict[float, list[Tensor]] = {}
        for name, parameter in self.network.named_parameters():
            pretrained = name.startswith("tagger.encoder.") or name.endswith(".tuned")
            rate = training.pretrained_learning_rate if pretrained else training.learning_rate
            if parameter.requires_grad:
                groups.setdefault(rate, []).append(parameter)
        optimizer = torch.optim.AdamW(
            [{"params": parameters, "lr": rate} for rate, parameters in groups.items()],
            betas=(0.9, 0.98),
            weight_decay=training.weight_decay,
            fused=True,
        )
        steps = self.batches.total
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min(1, (step + 1) / (_WARM_UP * steps), (1 - step / steps) / (1 - _WARM_UP))
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
