"""Dropout whose mask is cheap on a CPU, where torch's own takes a quarter of a BiLSTM's training time."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """Each random number of 64 bits decides four units."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and values.is_cpu and 0 < self.p < 1):
            return super().forward(values)
        count = values.numel()
        draws = torch.empty(count // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)[:count]
        kept = draws.view(values.shape) >= int((self.p - 0.5) * 2**16)
        return values * kept.to(values.dtype).div_(1 - self.p)
