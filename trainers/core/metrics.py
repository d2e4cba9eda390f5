"""Sums and counts, added up over steps and ranks."""

from collections.abc import Mapping
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor


class Tally:
    """Named totals on this rank, until they are added up over all ranks."""

    def __init__(self) -> None:
        self.totals: dict[str, Any] = {}

    def add(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            amount = value.detach() if isinstance(value, Tensor) else value
            self.totals[name] = self.totals.get(name, 0) + amount

    def take(self, accelerator: Accelerator) -> dict[str, float]:
        """Every rank must call this together. Empties the tally."""
        totals, self.totals = self.totals, {}
        if not totals:
            return {}
        names = sorted(totals)
        local = torch.tensor([float(totals[name]) for name in names], device=accelerator.device)
        return dict(zip(names, accelerator.reduce(local, "sum").tolist(), strict=True))


def means(sums: Mapping[str, float], counts: Mapping[str, float]) -> dict[str, float]:
    return {name: total / counts[name] for name, total in sums.items() if counts[name]}
