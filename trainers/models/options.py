"""The training options that a model reads. Imports no torch."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from zebra_cot.errors import InputError


def setting(default: Any, help: str) -> Any:
    """A dataclass field with the help text of its command-line flag."""
    return field(default=default, metadata={"help": help})


@dataclass
class FamilyOptions:
    """The options of every family. A family adds its own in a subclass, with their defaults.

    The subclass validates them in `__post_init__`. Each becomes a field of the trainer's config,
    where None means the default. Families that share an option's name must mean the same by it.
    """

    # Options that go into `model.settings`. Resuming compares them there, not in the run identity.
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


def check_minimum(options: object, minimum: float, *names: str) -> None:
    for name in names:
        value = getattr(options, name)
        if value is not None and not value >= minimum:
            raise InputError(f"{name} must be {minimum} or more, not {value}.")


def check_fraction(options: object, *names: str) -> None:
    for name in names:
        if not 0 <= (getattr(options, name) or 0) < 1:
            raise InputError(f"{name} must be from 0 to below 1, not {getattr(options, name)}.")
