"""The two heads. Each turns a text's last `[CLS]` vectors, `[n, frames, width]`, into three logits."""

import math

import torch
from torch import Tensor, nn

from stance_engine.encoder import Entailment
from stance_engine.layers import Dense

TEMPERATURE = 2.0


class EntailmentHead(nn.Module):
    """`[s, o, b] / T`: the log-odds of the two sentences, and a bias for none. Untrained, it is zero-shot."""

    def __init__(self, entailment: Entailment) -> None:
        super().__init__()
        self.entailment = entailment
        self.none_bias = nn.Parameter(torch.tensor(entailment.none_bias))
        self.log_temperature = nn.Parameter(torch.tensor(math.log(TEMPERATURE)))

    def forward(self, first: Tensor) -> Tensor:
        log_odds = self.entailment(first.flatten(0, 1)).view(-1, 2)
        return torch.cat([log_odds, self.none_bias.expand(len(first), 1)], dim=1) / self.log_temperature.exp()


class LinearHead(nn.Module):
    """The paper's new layer on `[CLS]`. It starts at zero, so untrained it gives each stance a third."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.classify = Dense(torch.zeros(3, width), torch.zeros(3))

    def forward(self, first: Tensor) -> Tensor:
        return self.classify(first.flatten(1)).float()
