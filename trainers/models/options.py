"""The training options that every model reads, and checks for any options. Imports no torch."""

import sys
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, ClassVar

from zebra_cot.errors import InputError

NO_LIMIT = sys.float_info.max  # which still refuses infinity


def setting(default: Any, help: str) -> Any:
    """A dataclass field with the help text of its command-line flag."""
    return field(default=default, metadata={"help": help})


@dataclass
class FamilyOptions:
    """The options of every family. A family adds its own in a subclass, with their defaults.

    The subclass validates them in `__post_init__`. Each becomes a field of the trainer's config,
    where None means the default. Families that share an option's name must mean the same by it.
    """

    # Options that go into `model.settings`. Resuming compares them there, not in the fingerprint.
    saved_with_model: ClassVar[tuple[str, ...]] = ()

    packing: bool = setting(
        False, "Make each batch one pack: as many whole rows as fit in pack_length tokens."
    )
    text_loss_weight: float = setting(1.0, "Weight of the loss on text.")
    image_loss_weight: float = setting(1.0, "Weight of the loss on pictures.")
    begin_image_loss_weight: float = setting(1.0, "Weight of the loss on the choice to draw.")
    image_size: int | None = setting(
        None, "Side of a picture in pixels. Default: the checkpoint's; a preset follows the data."
    )
    nano_fit_steps: int = setting(300, "Steps for fitting a preset's image autoencoder.")

    def check_lora(self, *, enabled: bool, has_targets: bool) -> None:
        """Refuse options that need LoRA, or that conflict with target modules from the user."""


def check_range(
    options: object,
    *names: str,
    low: float = 0,
    high: float = NO_LIMIT,
    whole: bool = False,
    optional: bool = True,
) -> None:
    """Each named field must be a number from `low` to `high`, or None if it is `optional`."""
    for name in names:
        value = getattr(options, name)
        is_valid = isinstance(value, Integral if whole else Real) and low <= float(value) <= high
        if not (is_valid or (optional and value is None)):
            kind = "a whole number" if whole else "a number"
            limits = f"from {low} to {high}" if high < NO_LIMIT else f"of {low} or more"
            raise InputError(f"{name} must be {kind} {limits}, not {value!r}.")


def check_fraction(options: object, *names: str) -> None:
    for name in names:
        if not 0 <= (getattr(options, name) or 0) < 1:
            raise InputError(f"{name} must be from 0 to below 1, not {getattr(options, name)}.")
