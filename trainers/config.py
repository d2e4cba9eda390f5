"""`ZebraSFTConfig`. It must stay in this module: checkpoints' training_args.bin pickle its path."""

from dataclasses import dataclass

from trl import SFTConfig

from zebra_cot.errors import InputError
from zebra_cot.trainers.core.options import TrainerOptions
from zebra_cot.trainers.models.options import check_range, setting
from zebra_cot.trainers.models.protocol import Family
from zebra_cot.trainers.models.registry import AllFamilyOptions

# TRL's options for formatting and weighting text, with their neutral values. Models do both here.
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


@dataclass
class ZebraSFTConfig(TrainerOptions, AllFamilyOptions, SFTConfig):
    """TRL's `SFTConfig`, with the options of interleaved training and of every model family."""

    max_length: int | None = setting(
        None, "Longer rows are left out and counted, never cut. Default: the model's own."
    )
    pack_length: int | None = setting(None, "Most tokens in a pack. Default: max_length.")

    def __post_init__(self) -> None:
        for name, neutral in UNSUPPORTED.items():
            if getattr(self, name) not in (neutral, None):
                raise InputError(f"ZebraSFTTrainer does not support {name}. Leave it at {neutral}.")
        if self.pack_length is not None and not self.packing:
            raise InputError("pack_length is the size of a pack. Turn packing on, or unset it.")
        check_range(self, "max_length", low=1)
        super().__post_init__()
        if self.packing:
            self.per_device_train_batch_size = 1

    def set_family_defaults(self, family: Family) -> None:
        super().set_family_defaults(family)
        self.max_length = self.max_length or family.max_length
        if self.pack_length is not None and self.pack_length < self.max_length:
            raise InputError(
                f"A row of max_length={self.max_length} would not fit in "
                f"pack_length={self.pack_length}. Lower the first or raise the second."
            )
