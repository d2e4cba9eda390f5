"""The options of any trainer, as a mixin for a subclass of `TrainingArguments`."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import torch
from transformers import get_scheduler

from zebra_cot.errors import InputError, check_known
from zebra_cot.trainers.models.options import FamilyOptions, check_fraction, check_range, setting
from zebra_cot.trainers.models.protocol import Family
from zebra_cot.trainers.models.registry import FAMILY_OPTIONS, families
from zebra_cot.views import INTERLEAVED, VIEWS

if TYPE_CHECKING:
    from transformers import TrainingArguments
else:
    TrainingArguments = object  # as a real base, its defaults would override TRL's


@dataclass
class TrainerOptions(FamilyOptions, TrainingArguments):
    """A config's bases are this, `AllFamilyOptions` and TRL's config, in that order."""

    overwrite_output_dir: bool = setting(
        False, "Replace the run in output_dir, once this one has been saved."
    )
    model_init_kwargs: dict[str, Any] | None = setting(
        None, "Options for load_model, such as dtype."
    )
    view: str = setting(
        INTERLEAVED, "The reasoning to learn: interleaved, words, text, or only the answer."
    )
    learning_rate: float | None = setting(
        None, "Peak learning rate. Default: the model's own, and 1e-4 with LoRA."
    )
    warmup_steps: float = setting(0.03, "Warm-up steps, or if below 1 a fraction of the run.")
    lora_rank: int = setting(0, "Rank of the LoRA adapters. 0 trains all the weights.")
    lora_alpha: int | None = setting(None, "LoRA's scale. Default: twice the rank.")
    lora_target_modules: str | None = setting(
        None, "Regular expression for the adapted modules. Default: attention and MLP projections."
    )
    ema_decay: float | None = setting(None, "Also save an EMA of the weights, in ema/.")
    image_cache_dir: str | None = setting(
        None, "Folder of the image cache. Default: assets/zebra-cot in HF_HOME."
    )
    image_cache_gb: float = setting(10.0, "The cache's size limit. 0 turns it off.")
    sample_steps: int = setting(0, "Log sample traces every N steps and at the end. 0: never.")
    sample_count: int = setting(4, "Number of sample traces. They use eval rows, if there are any.")
    sample_options: dict[str, Any] | None = setting(
        None, "Their decoding options, such as max_images."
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
        if self.fsdp and not self.use_cpu and torch.cuda.is_available():
            # Offloaded gradients are clipped on the CPU, where NCCL cannot all-reduce them.
            # accelerate adds gloo only under its own launcher.
            is_nccl = self.ddp_backend in (None, "nccl")
            self.ddp_backend: str | None = "cuda:nccl,cpu:gloo" if is_nccl else self.ddp_backend
        super().__post_init__()
        self._check_schedule()

    @property
    def global_batch_size(self) -> int:
        """Rows, or packs, in one optimiser step over all ranks."""
        return self.world_size * self.gradient_accumulation_steps * self.per_device_train_batch_size

    def set_defaults(self, defaults: Mapping[str, Any]) -> None:
        """Set those of `defaults` that are still None."""
        for name, value in defaults.items():
            if getattr(self, name) is None:
                setattr(self, name, value)

    @contextmanager
    def overriding(self, values: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """Set `values` for the block, and yield the earlier ones."""
        before = {name: getattr(self, name) for name in values}
        self.__dict__.update(values)
        try:
            yield before
        finally:
            self.__dict__.update(before)

    def options_for(self, family: Family) -> FamilyOptions:
        """The family's validated options, with its defaults for those that are None here."""
        values = {item.name: getattr(self, item.name) for item in fields(family.options)}
        return family.options(**{name: x for name, x in values.items() if x is not None})

    def set_family_defaults(self, family: Family) -> None:
        """Fill in the family's defaults, and refuse the options of other families."""
        options = vars(self.options_for(family))
        for name in FAMILY_OPTIONS:
            if name not in options and getattr(self, name) is not None:
                raise InputError(f"{family.name.title()} does not use {name}. Leave it unset.")
        self.set_defaults({"learning_rate": family.learning_rate, **options})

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
        # Grouping by length needs token ids, which rows lack. Use packing instead.
        strategies = ("random", "sequential")
        check_known("train_sampling_strategy", self.train_sampling_strategy, strategies)
        check_known("view", self.view, VIEWS)
        check_fraction(self, "ema_decay")
        check_range(self, *(name for name in vars(self) if name.endswith("_loss_weight")))
        check_range(self, "learning_rate", "lora_rank", "nano_fit_steps", "sample_steps")
        check_range(self, "image_cache_gb", high=math.inf)
        check_range(self, "image_size", "sample_count", "gradient_accumulation_steps", low=1)
        check_range(self, "per_device_eval_batch_size", "per_device_train_batch_size", low=1)
        for family in families():
            self.options_for(family)
