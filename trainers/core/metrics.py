"""Loss sums and counts, accumulated over steps and reduced over ranks."""

from collections.abc import Mapping
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor


class RunningSums:
    """This rank's totals, by name."""

    def __init__(self) -> None:
        self.totals: dict[str, Any] = {}

    def add(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            amount = value.detach() if isinstance(value, Tensor) else value
            self.totals[name] = self.totals.get(name, 0) + amount

    def reduce(self, accelerator: Accelerator) -> dict[str, float]:
        """Sum over ranks, and reset. Every rank must call this."""
        totals, self.totals = self.totals, {}
        if not totals:
            return {}
        names = sorted(totals)
        local = torch.tensor([float(totals[name]) for name in names], device=accelerator.device)
        return dict(zip(names, accelerator.reduce(local, "sum").tolist(), strict=True))


def means(sums: Mapping[str, float], counts: Mapping[str, float]) -> dict[str, float]:
    return {name: total / counts[name] for name, total in sums.items() if counts[name]}
