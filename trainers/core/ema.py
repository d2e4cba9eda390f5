"""An exponential moving average of the weights that are trained."""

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
# The averaged tensors, beside the optimiser's state in each checkpoint.
EMA_STATE = "ema_state.safetensors"


class MovingAverage(TrainerCallback):
    """The weights after each step count `decay` times as much as those after the next.

    The starting weights do not count. In a plain EMA at 0.9999 they would still be 90% of the
    result after 1,000 steps.
    """

    def __init__(self, model: nn.Module, decay: float) -> None:
        self.model, self.decay = model, decay
        self.weights: dict[str, Tensor] = {}

    @torch.no_grad()
    def on_step_end(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        share = (1 - self.decay) / (1 - self.decay**state.global_step)
        for name, value in self._trained().items():
            if name in self.weights:
                self.weights[name].lerp_(value.float(), share)
            else:
                # In bfloat16 a step's share would round to nothing.
                self.weights[name] = value.to(torch.float32, copy=True)

    def state_dict(self) -> dict[str, Tensor]:
        """That of the model, with averages in place of the trained tensors."""
        state = self.model.state_dict()
        return state | {name: x.to("cpu", state[name].dtype) for name, x in self.weights.items()}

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
        self.weights = {name: saved[name].to(x.device) for name, x in self._trained().items()}

    def _trained(self) -> dict[str, nn.Parameter]:
        return {name: x for name, x in self.model.named_parameters() if x.requires_grad}
