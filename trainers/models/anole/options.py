"""Anole's training options."""

from dataclasses import dataclass

from zebra_cot.errors import check_known
from zebra_cot.trainers.models.options import FamilyOptions, setting

IMAGE_FITS = ("pad", "crop")


@dataclass
class AnoleOptions(FamilyOptions):
    saved_with_model = ("image_fit",)

    image_fit: str | None = setting(
        None, "How Anole makes a picture square: pad or crop. Default: the checkpoint's, else pad."
    )

    def __post_init__(self) -> None:
        if self.image_fit is not None:
            check_known("image_fit", self.image_fit, IMAGE_FITS)
