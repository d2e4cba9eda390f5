"""Load a model or build a preset, choose its LoRA config, and prepare it for training."""

import re
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import torch
from peft import LoraConfig, PeftConfig
from transformers import set_seed

from zebra_cot.errors import InputError
from zebra_cot.trainers.core.options import TrainerOptions
from zebra_cot.trainers.data.image_cache import ImageCache
from zebra_cot.trainers.data.traces import TraceSubset, TrainingData
from zebra_cot.trainers.models.loading import load_model
from zebra_cot.trainers.models.protocol import Reasoner
from zebra_cot.trainers.models.registry import families, family_of, presets

NANO_FIT_ROWS = 512
LORA_DEFAULTS = {"learning_rate": 1e-4}


def set_up_model(
    name: Any, rows: TrainingData, args: TrainerOptions, peft_config: PeftConfig | None
) -> tuple[Reasoner, str | None, PeftConfig | None]:
    """The model, the checkpoint that it came from and its LoRA config. Fills `args`' defaults."""
    adapter = _choose_adapter(args, peft_config)
    set_seed(args.seed)
    model, source = _open(name, rows, args, frozen=adapter is not None)
    family = family_of(model)
    args.set_defaults(LORA_DEFAULTS if adapter else {})
    args.set_family_defaults(family)
    model.prepare_training(args.options_for(family))
    model.image_cache = ImageCache(args.image_cache_dir, args.image_cache_gb)
    return model, source, adapter and _with_targets(adapter, model)


def _open(
    model: Any, rows: TrainingData, args: TrainerOptions, frozen: bool
) -> tuple[Reasoner, str | None]:
    if isinstance(model, Reasoner):
        # On a GPU, load_model gives bfloat16, in which small updates would round to zero.
        return (model if frozen else model.float()), None  # type: ignore[attr-defined]
    if not isinstance(model, str | PathLike):
        raise InputError(f"Cannot train a {type(model).__name__}. Open the model with load_model.")
    if (family := presets().get(fspath(model))) and family.nano:
        args.set_defaults(family.nano_defaults)
        traces = TraceSubset(rows, NANO_FIT_ROWS, args.view)
        return family.nano(traces, args.options_for(family)), None
    # Only trainable weights need float32, in which Bagel's take 58 GB.
    dtype = torch.bfloat16 if frozen and args.bf16 else torch.float32
    options = {"dtype": dtype, "device_map": None, **(args.model_init_kwargs or {})}
    return load_model(model, **options), fspath(model)


def _choose_adapter(args: TrainerOptions, given: PeftConfig | None) -> PeftConfig | None:
    """The PEFT config that the arguments ask for, if any."""
    if given is not None and args.lora_rank:
        raise InputError("Give either peft_config or lora_rank, not both.")
    for name in ("lora_alpha", "lora_target_modules"):
        if getattr(args, name) is not None and not args.lora_rank:
            raise InputError(f"{name} has no effect without lora_rank. Set both, or neither.")
    has_targets = bool(args.lora_target_modules or getattr(given, "target_modules", None))
    enabled = given is not None or bool(args.lora_rank)
    for family in families():
        args.options_for(family).check_lora(enabled=enabled, has_targets=has_targets)
    if args.lora_rank:
        given = LoraConfig(
            r=args.lora_rank,
            lora_alpha=args.lora_alpha or 2 * args.lora_rank,
            target_modules=args.lora_target_modules,
        )
    return given


def _with_targets(adapter: PeftConfig, model: Reasoner) -> PeftConfig:
    targets = adapter.target_modules or model.lora_targets
    if isinstance(targets, str) and targets != "all-linear":
        _check_pattern(targets, model)
    # With a task type, PEFT would call the model as if it were a plain language model.
    return replace(adapter, task_type=None, target_modules=targets)


def _check_pattern(pattern: str, model: Any) -> None:
    try:
        matches = any(re.fullmatch(pattern, name) for name, _ in model.named_modules())
    except re.error:
        matches = False
    if not matches:
        raise InputError(
            f"LoRA's target {pattern!r} is not a regular expression for any module's whole name. "
            f"This model's default is {model.lora_targets}"
        )
