"""The Lightning module: losses, optimiser, and the best weights so far."""

from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from causal_tagger.arrays import Arrays
from causal_tagger.config import Config
from causal_tagger.errors import log
from causal_tagger.model.heads import crf_loss, softmax_loss
from causal_tagger.model.network import Network
from causal_tagger.training.examples import Batches
from causal_tagger.training.targets import NOT_ASKED
from causal_tagger.training.tuning import DevSet

_WARM_UP = 0.06


def _bf16_pays(device: torch.device, config: Config) -> bool:
    if device.type == "cuda":
        # An LSTM on a GPU waits on kernel launches, not on arithmetic.
        return config.model.encoder is not None and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()  # the public get_capabilities is too new


class TaggerModule(pl.LightningModule):
    def __init__(self, network: Network, batches: Batches, dev: DevSet, config: Config) -> None:
        super().__init__()
        self.network, self._batches, self._dev, self._config = network, batches, dev, config
        self._losses: list[Tensor] = []
        self._best: dict[str, Any] = {"f1": -1.0}

    def train_dataloader(self) -> Batches:
        self._batches.epoch = self.current_epoch
        return self._batches

    def on_train_epoch_start(self) -> None:
        # Dropout then draws the same numbers whether or not the run was interrupted.
        torch.manual_seed(self._config.seed * 10_007 + self.current_epoch)

    def training_step(self, batch: tuple[Arrays, Arrays]) -> Tensor:
        inputs, truth = (
            {name: torch.from_numpy(values).to(self.device, non_blocking=True) for name, values in arrays.items()}
            for arrays in batch
        )
        precision = self._config.training.precision
        half = precision == "bf16" or (precision == "auto" and _bf16_pays(self.device, self._config))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=half):
            scores = self.network.tagger(**inputs)
            screened = self.network.screen(**inputs) if self.network.screen else None
        targets = truth["targets"].float()
        known = truth["real"][..., None] & (targets[..., 0] != NOT_ASKED)
        if self._config.model.head == "crf":
            loss = crf_loss(scores, targets, known, truth["breaks"])
        else:
            loss = softmax_loss(scores, targets, known)
        if screened is not None:
            holds_span = (targets.sum(-1) * known).amax(dim=(1, 2)).clamp(0, 1)
            loss = loss + binary_cross_entropy_with_logits(screened, holds_span, reduction="sum")
        loss = loss / self._config.training.batch_tokens
        self._losses.append(loss.detach())
        return loss

    def on_train_epoch_end(self) -> None:
        self.network.eval()
        f1 = self._dev.outcomes(self.network.run).best_f1()
        self.network.train()
        loss = float(torch.stack(self._losses).mean())
        self._losses.clear()
        self.log("dev_f1", f1, prog_bar=True, logger=False)
        for logger in self.loggers:
            logger.log_metrics({"epoch": self.current_epoch, "train_loss": loss, "dev_f1": f1}, self.global_step)
            logger.save()
        epochs = self._config.training.epochs
        log.info("Epoch %d/%d: loss %.4f, dev F1 %.3f", self.current_epoch + 1, epochs, loss, f1)
        if self._config.training.patience and f1 > self._best["f1"]:
            trained = {name: p.detach().cpu().clone() for name, p in self.network.named_parameters() if p.requires_grad}
            self._best = {"f1": f1, "weights": trained}

    def restore_best(self) -> None:
        """Without early stopping the last weights stand."""
        self.network.load_state_dict(self._best.get("weights", {}), strict=False)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = self._best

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
        steps = training.epochs * len(self._batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min(1, (step + 1) / (_WARM_UP * steps), (1 - step / steps) / (1 - _WARM_UP))
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
