"""A bidirectional LSTM over padded rows."""

import torch
from torch import Tensor, nn

from causal_tagger.model.dropout import Dropout


class BiLstm(nn.Module):
    """Packed sequences miss the fast CPU kernels, and a plain bidirectional LSTM would read the padding first.

    So the backward LSTM runs forward over rows whose real tokens are reversed in place.
    """

    def __init__(self, *, input_size: int, hidden_size: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [input_size] + [2 * hidden_size] * (layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in sizes)
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """[row, step, input] to [row, step, 2 * hidden]."""
        states = inputs.transpose(0, 1)
        steps = torch.arange(states.shape[0], device=states.device)[:, None]
        mirrored_steps = torch.where(steps < lengths, lengths - 1 - steps, steps)
        mirror = mirrored_steps * states.shape[1] + torch.arange(states.shape[1], device=states.device)

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror.flatten()).view_as(values)

        for layer, (forward, backward) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            dropped = self.dropout(states)
            output = torch.cat([forward(dropped)[0], reverse(backward(reverse(dropped))[0])], dim=-1)
            states = output + states if layer else output
        return self.dropout(states).transpose(0, 1)
