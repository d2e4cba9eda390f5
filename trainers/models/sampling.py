"""Sample the next token from logits."""

from dataclasses import dataclass

import torch
from torch import Tensor
from transformers import TopPLogitsWarper


@dataclass(frozen=True)
class TokenSampler:
    """Temperature and top-p sampling. A temperature of 0 is greedy."""

    temperature: float
    top_p: float = 1.0
    generator: torch.Generator | None = None

    def sample(self, logits: Tensor) -> int:
        if self.temperature == 0:
            return int(logits.argmax())
        scores = (logits - logits.max()) / self.temperature
        if self.top_p < 1:
            scores = TopPLogitsWarper(self.top_p)(None, scores[None])[0]
        return int(torch.multinomial(scores.softmax(0), 1, generator=self.generator))
