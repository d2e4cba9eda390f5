"""An exponential moving average (EMA) of the trainable weights."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import TrainerCallback, TrainerState

from zebra_cot.errors import InputError
from zebra_cot.io.atomic import atomic_path

# The averaged model, inside the output folder.
EMA_FOLDER = "ema"
# The averaged tensors, beside the optimiser state in each checkpoint.
EMA_STATE = "ema_state.safetensors"


class MovingAverage(TrainerCallback):
    """An EMA with bias correction, as in Adam, so the initial weights do not count.

    Without it, at a decay of 0.9999 they would still be 90% of the result after 1,000 steps.
    """

    def __init__(self, model: nn.Module, decay: float) -> None:
        self.model, self.decay = model, decay
        self.weights: dict[str, Tensor] = {}

    @torch.no_grad()
    def on_step_end(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        rate = (1 - self.decay) / (1 - self.decay**state.global_step)
        for name, value in self._trainable().items():
            if name in self.weights:
                self.weights[name] = self.weights[name].to(value.device).lerp_(value.float(), rate)
            else:
                # In bfloat16, small updates would round to zero.
                self.weights[name] = value.to(torch.float32, copy=True)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Swap the averages into the model for the block."""
        with ExitStack() as stack:
            for name, value in self._trainable().items():
                stack.callback(setattr, value, "data", value.data)
                value.data = self.weights.get(name, value.data).to(value)
            yield

    def save(self, checkpoint: Path) -> None:
        with atomic_path(checkpoint / EMA_STATE) as scratch:
            save_file(self.weights, scratch)

    def load(self, checkpoint: Path) -> None:
        if not (checkpoint / EMA_STATE).is_file():
            raise InputError(
                f"Cannot resume with ema_decay: {checkpoint} has no {EMA_STATE}. Leave ema_decay "
                "unset, or start a new run with that checkpoint as the model."
            )
        saved = load_file(checkpoint / EMA_STATE)
        self.weights = {name: saved[name] for name in self._trainable()}

    def _trainable(self) -> dict[str, nn.Parameter]:
        return {name: x for name, x in self.model.named_parameters() if x.requires_grad}
