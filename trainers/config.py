"""The settings of a training run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import get_scheduler
from trl import SFTConfig

from zebra_cot.errors import InputError, check_known

CHOICES = {
    "image_fit": ("pad", "crop"),
    "guidance_dropout": ("contexts", "segments"),
    "lora_experts": ("both", "understanding", "generation"),
    # The others read lengths from token ids, which rows lack. Packing does their job.
    "train_sampling_strategy": ("random", "sequential"),
}
# A model takes one of these only if it has a default for it.
FAMILY_SETTINGS = (
    "guidance_dropout",
    "guidance_text_dropout",
    "guidance_image_dropout",
    "time_shift",
    "reweight_text",
    "lora_experts",
)
# TRL's ways to lay out and weigh text, with their neutral values. Here each model has its own.
UNSUPPORTED = {
    "assistant_only_loss": False,
    "chat_template_path": None,
    "eos_token": None,
    "eval_packing": False,
    "label_smoothing_factor": 0.0,
    "loss_type": "nll",
    "packing_strategy": "bfd",
    "padding_free": False,
}
BATCH_SETTINGS = (
    "gradient_accumulation_steps",
    "per_device_eval_batch_size",
    "per_device_train_batch_size",
)


def setting(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass
class ZebraSFTConfig(SFTConfig):
    """TRL's `SFTConfig`, with the settings of interleaved training and defaults that suit a CPU."""

    overwrite_output_dir: bool = setting(
        False, "Replace the run that output_dir holds, once this one has been saved."
    )
    learning_rate: float | None = setting(
        None, "Peak learning rate. Default: the model's own, and 1e-4 with LoRA."
    )
    warmup_steps: float = setting(0.03, "Warm-up steps, or if below 1 their share of the run.")
    max_length: int | None = setting(
        None, "Longer rows are left out and counted, never cut. Default: the model's own."
    )
    packing: bool = setting(
        False, "Make each batch one pack: as many whole rows as fit in pack_length tokens."
    )
    pack_length: int | None = setting(None, "Most tokens in a pack. Default: max_length.")
    text_loss_weight: float = setting(1.0, "Weight of the loss on text.")
    image_loss_weight: float = setting(1.0, "Weight of the loss on pictures.")
    begin_image_loss_weight: float = setting(1.0, "Weight of the loss on the choice to draw.")
    image_size: int | None = setting(
        None, "Side of a picture in pixels. Default: the checkpoint's; a preset follows the data."
    )
    image_fit: str | None = setting(
        None, "How Anole makes a picture square: pad or crop. Default: the checkpoint's, else pad."
    )
    lora_rank: int = setting(0, "Rank of the LoRA adapters. 0 trains all the weights.")
    lora_alpha: int | None = setting(None, "LoRA's scale. Default: twice the rank.")
    lora_target_modules: str | None = setting(
        None, "Regular expression for the adapted modules. Default: attention and MLP projections."
    )
    lora_experts: str | None = setting(
        None, "Bagel's experts that LoRA adapts: both (default), understanding or generation."
    )
    ema_decay: float | None = setting(None, "Also keep a moving average of the weights, in ema/.")
    image_cache_dir: str | None = setting(
        None, "Where image codes and latents are kept. Default: assets/zebra-cot in HF_HOME."
    )
    image_cache_gb: float = setting(10.0, "Most gigabytes in that cache. 0 turns it off.")
    sample_steps: int = setting(0, "Log sample traces this often, and at the end. 0: never.")
    sample_count: int = setting(4, "Questions for sample traces, held-out ones if there are any.")
    sample_options: dict[str, Any] | None = field(
        default=None, metadata={"help": "Their decoding options, such as max_images."}
    )
    nano_fit_steps: int = setting(300, "Steps for fitting a preset's image autoencoder.")
    guidance_dropout: str | None = setting(
        None, "What Bagel's dropout hides: a drawing's contexts (default), or whole segments."
    )
    guidance_text_dropout: float | None = setting(None, "Bagel's chance of hiding text.")
    guidance_image_dropout: float | None = setting(None, "Bagel's chance of hiding pictures.")
    time_shift: float | None = setting(None, "Above 1, Bagel learns more from noisier pictures.")
    reweight_text: bool | None = setting(
        None, "Bagel weighs a text by the square root of its length, and not by its length."
    )

    def __post_init__(self) -> None:
        self._check()
        self.use_cpu: bool = self.use_cpu or not torch.accelerator.is_available()
        if self.use_cpu:
            # TRL turns both on, and on a CPU both only cost time.
            self.bf16: bool | None = bool(self.bf16)
            if self.activation_checkpointing is None and self.gradient_checkpointing is None:
                self.activation_checkpointing: bool | None = False
        self.remove_unused_columns = False
        if self.packing:
            self.per_device_train_batch_size = 1
        if self.fsdp and not self.use_cpu and torch.cuda.is_available():
            # Offloaded gradients are clipped on the CPU, where NCCL cannot add them up. accelerate
            # adds gloo only under its own launcher.
            is_nccl = self.ddp_backend in (None, "nccl")
            self.ddp_backend: str | None = "cuda:nccl,cpu:gloo" if is_nccl else self.ddp_backend
        super().__post_init__()
        self._check_schedule()

    def fill(self, defaults: Mapping[str, Any]) -> None:
        """Set those of `defaults` that are still None."""
        for name, value in defaults.items():
            if getattr(self, name) is None:
                setattr(self, name, value)

    def fill_for_model(self, name: str, defaults: Mapping[str, Any]) -> None:
        """As `fill`, refusing settings that this model would ignore."""
        for setting in FAMILY_SETTINGS:
            if getattr(self, setting) is not None and setting not in defaults:
                raise InputError(f"{name} does not use {setting}. Leave it unset.")
        self.fill(defaults)
        if self.pack_length is not None and self.pack_length < (self.max_length or 0):
            raise InputError(
                f"A row of max_length={self.max_length} would not fit in "
                f"pack_length={self.pack_length}. Lower the first or raise the second."
            )

    def _check_schedule(self) -> None:
        """Trainer makes the schedule only after the model has loaded, and fails obscurely."""
        optimiser = torch.optim.SGD([torch.zeros(1)], self.learning_rate or 1)
        try:
            get_scheduler(self.lr_scheduler_type, optimiser, 1, 10**9, self.lr_scheduler_kwargs)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The schedule {self.lr_scheduler_type.value} needs other lr_scheduler_kwargs "
                f"than {self.lr_scheduler_kwargs or 'none'}: {error}."
            ) from error

    def _check(self) -> None:
        if not isinstance(self.sample_options, Mapping | None):
            raise InputError("sample_options must map names to values, as in {max_images: 2}.")
        for name, neutral in UNSUPPORTED.items():
            if getattr(self, name) not in (neutral, None):
                raise InputError(f"ZebraSFTTrainer does not support {name}. Leave it at {neutral}.")
        if self.pack_length is not None and not self.packing:
            raise InputError("pack_length is the size of a pack. Turn packing on, or unset it.")
        for name, choices in CHOICES.items():
            if getattr(self, name) is not None:
                check_known(name, getattr(self, name), choices)
        for name in ("ema_decay", "guidance_text_dropout", "guidance_image_dropout"):
            if not 0 <= (getattr(self, name) or 0) < 1:
                raise InputError(f"{name} must be from 0 to below 1, not {getattr(self, name)}.")
        weights = (name for name in vars(self) if name.endswith("_loss_weight"))
        names = (*weights, "learning_rate", "lora_rank", "nano_fit_steps", "image_cache_gb")
        minimums: dict[str, float] = dict.fromkeys(names, 0)
        minimums |= {"image_size": 1, "max_length": 1, "time_shift": 0.01}
        minimums |= {"sample_steps": 0, "sample_count": 1}
        minimums |= dict.fromkeys(BATCH_SETTINGS, 1)
        for name, minimum in minimums.items():
            value = getattr(self, name)
            if value is not None and not value >= minimum:
                raise InputError(f"{name} must be {minimum} or more, not {value}.")
