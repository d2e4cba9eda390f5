"""Skip optimiser steps whose gradient is NaN or infinite."""

import logging
import math
from typing import Any

from torch.distributed.tensor import DTensor
from torch.nn.utils import get_total_norm
from transformers import TrainerCallback

logger = logging.getLogger(__name__)


class NanGuard(TrainerCallback):
    """All ranks see the same gradient norm, so they skip the same steps."""

    steps_skipped = 0

    def on_pre_optimizer_step(self, _args: Any, state: Any, _control: Any, **others: Any) -> None:
        model = others["model"]
        norm = get_total_norm([x.grad for x in model.parameters() if x.grad is not None])
        total = float(norm.full_tensor() if isinstance(norm, DTensor) else norm)
        if not math.isfinite(total):
            model.zero_grad()  # the optimiser leaves out parameters without a gradient
            self.steps_skipped += 1
            logger.warning(f"Skipping step {state.global_step + 1}: its gradient norm is {total}.")
