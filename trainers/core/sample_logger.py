"""Generate sample traces during training, and log them as images."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from PIL.Image import Image
from transformers import TrainerCallback
from transformers.integrations import (
    MLflowCallback,
    TensorBoardCallback,
    TrackioCallback,
    WandbCallback,
)

from zebra_cot.io.atomic import atomic_path
from zebra_cot.trace import Trace
from zebra_cot.trainers.core.fsdp import unsharded
from zebra_cot.trainers.core.sample_sheet import draw_sheet
from zebra_cot.trainers.core.saving.output_folder import explain_save_errors
from zebra_cot.trainers.models.protocol import Reasoner

SAMPLES_FOLDER = "samples"
# An untrained model never stops, and a 7B one is slow at each picture.
DEFAULT_OPTIONS = {"max_new_tokens": 256, "max_images": 4}


class SampleLogger(TrainerCallback):
    """Runs every `sample_steps` steps and after the last. The questions are split among ranks.

    `callbacks` is the trainer's own list, where the trackers are.
    """

    def __init__(
        self, model: Reasoner, traces: Sequence[Trace], args: Any, callbacks: Sequence[Any]
    ) -> None:
        self.model: Any = model
        self.traces, self.callbacks = traces, callbacks
        self.options = {**DEFAULT_OPTIONS, "seed": args.seed, **(args.sample_options or {})}
        self.model.decoding_options(self.options)  # so that a wrong option fails before training

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        step = state.global_step
        if step % args.sample_steps and step != state.max_steps:
            return
        indices = range(args.process_index, len(self.traces), args.world_size)
        was_training = self.model.training
        devices = [] if args.device.type == "cpu" else [args.device]
        with unsharded(others["model"]), torch.random.fork_rng(devices):
            questions = [self.traces[index].question for index in indices]
            replies = self.model.eval().reason_batch(questions, **self.options) if indices else []
        self.model.train(was_training)
        answered = dict(gather_object(list(zip(indices, replies, strict=True))))
        if not state.is_world_process_zero:
            return
        for index, trace in enumerate(self.traces):
            sheet = draw_sheet(trace, answered[index], f"Model, step {step}")
            path = Path(args.output_dir, SAMPLES_FOLDER, f"question-{index}-step-{step:06}.png")
            with explain_save_errors(Path(args.output_dir)), atomic_path(path) as scratch:
                sheet.save(scratch, "PNG")
            for callback in self.callbacks:
                _log_image(callback, f"question_{index}", sheet, step)


def _log_image(tracker: Any, name: str, sheet: Image, step: int) -> None:
    """transformers' trackers log only numbers, so images go through each library's own API."""
    key = f"{SAMPLES_FOLDER}/{name}"
    if isinstance(tracker, TensorBoardCallback):
        tracker.tb_writer.add_image(key, np.asarray(sheet), step, dataformats="HWC")
    elif isinstance(tracker, WandbCallback):
        import wandb

        wandb.log({key: wandb.Image(sheet), "train/global_step": step})
    elif isinstance(tracker, TrackioCallback):
        import trackio

        trackio.log({key: trackio.Image(sheet), "train/global_step": step})
    elif isinstance(tracker, MLflowCallback):
        import mlflow

        mlflow.log_image(sheet, key=name, step=step)
