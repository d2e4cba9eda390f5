"""Let the model answer a few questions as it trains, and log its traces as pictures."""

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
from zebra_cot.trainers.core.output_folder import explaining_failure
from zebra_cot.trainers.core.sample_sheet import draw_sheet
from zebra_cot.trainers.core.sharding import unsharded
from zebra_cot.trainers.models.protocol import Reasoner

SAMPLES_FOLDER = "samples"
# An untrained model never stops, and a 7B one takes long over each picture.
LIMITS = {"max_new_tokens": 256, "max_images": 4}


class SampleTraces(TrainerCallback):
    """Every `sample_steps` steps and after the last. Ranks share out the questions.

    `callbacks` is the trainer's own list, where the trackers are.
    """

    def __init__(
        self, model: Reasoner, traces: Sequence[Trace], args: Any, callbacks: Sequence[Any]
    ) -> None:
        self.model: Any = model
        self.traces, self.callbacks = traces, callbacks
        self.options = {**LIMITS, "seed": args.seed, **(args.sample_options or {})}
        self.model._decoding(self.options)  # so that a wrong option fails before training

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        step = state.global_step
        if step % args.sample_steps and step != state.max_steps:
            return
        places = range(args.process_index, len(self.traces), args.world_size)
        was_training = self.model.training
        devices = [] if args.device.type == "cpu" else [args.device]
        with unsharded(others["model"]), torch.random.fork_rng(devices):
            questions = [self.traces[place].question for place in places]
            replies = self.model.eval().reason_batch(questions, **self.options) if places else []
        self.model.train(was_training)
        answered = dict(gather_object(list(zip(places, replies, strict=True))))
        if not state.is_world_process_zero:
            return
        for place, trace in enumerate(self.traces):
            sheet = draw_sheet(trace, answered[place], f"Model, step {step}")
            path = Path(args.output_dir, SAMPLES_FOLDER, f"question-{place}-step-{step:06}.png")
            with explaining_failure(Path(args.output_dir)), atomic_path(path) as scratch:
                sheet.save(scratch, "PNG")
            for callback in self.callbacks:
                _track(callback, f"question_{place}", sheet, step)


def _track(tracker: Any, name: str, sheet: Image, step: int) -> None:
    """transformers hands its trackers numbers only, so pictures go through their own clients."""
    key = f"{SAMPLES_FOLDER}/{name}"
    if isinstance(tracker, TensorBoardCallback):
        tracker.tb_writer.add_image(key, np.asarray(sheet), step, dataformats="HWC")
    elif isinstance(tracker, WandbCallback | TrackioCallback):
        client = tracker._wandb if isinstance(tracker, WandbCallback) else tracker._trackio
        client.log({key: client.Image(sheet), "train/global_step": step})
    elif isinstance(tracker, MLflowCallback):
        tracker._ml_flow.log_image(sheet, key=name, step=step)
