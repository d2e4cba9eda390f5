"""Load a model or build a preset, and prepare it for training."""

from os import PathLike, fspath
from typing import Any

import torch
from peft import PeftConfig
from transformers import set_seed

from zebra_cot.errors import InputError
from zebra_cot.trainers.core.lora import LORA_DEFAULTS, aim_adapter, choose_adapter
from zebra_cot.trainers.core.options import TrainerOptions
from zebra_cot.trainers.data.image_cache import ImageCache
from zebra_cot.trainers.data.traces import TraceSubset, TrainingData
from zebra_cot.trainers.models.loading import load_model
from zebra_cot.trainers.models.protocol import Reasoner
from zebra_cot.trainers.models.registry import family_of, presets

NANO_FIT_ROWS = 512


def set_up_model(
    name: Any, rows: TrainingData, args: TrainerOptions, peft_config: PeftConfig | None
) -> tuple[Reasoner, str | None, PeftConfig | None]:
    """The model, the checkpoint that it came from and its LoRA config. Fills `args`' defaults."""
    adapter = choose_adapter(args, peft_config)
    set_seed(args.seed)
    model, source = _open(name, rows, args, frozen=adapter is not None)
    family = family_of(model)
    args.fill(LORA_DEFAULTS if adapter else {})
    args.fill_for_family(family)
    model.prepare_training(args.options_for(family))
    model.image_cache = ImageCache(args.image_cache_dir, args.image_cache_gb)
    return model, source, adapter and aim_adapter(adapter, model)


def _open(
    model: Any, rows: TrainingData, args: TrainerOptions, frozen: bool
) -> tuple[Reasoner, str | None]:
    if isinstance(model, Reasoner):
        # On a GPU, load_model gives bfloat16, in which small updates would round to zero.
        return (model if frozen else model.float()), None  # type: ignore[attr-defined]
    if not isinstance(model, str | PathLike):
        raise InputError(f"Cannot train a {type(model).__name__}. Open the model with load_model.")
    if (family := presets().get(fspath(model))) and family.nano:
        args.fill(family.nano_defaults)
        return family.nano(TraceSubset(rows, NANO_FIT_ROWS), args.options_for(family)), None
    # Only trainable weights need float32, in which Bagel's take 58 GB.
    dtype = torch.bfloat16 if frozen and args.bf16 else torch.float32
    options = {"dtype": dtype, "device_map": None, **(args.model_init_kwargs or {})}
    return load_model(model, **options), fspath(model)
