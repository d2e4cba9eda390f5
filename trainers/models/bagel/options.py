"""Bagel's training options."""

from dataclasses import dataclass

from zebra_cot.errors import InputError, check_known
from zebra_cot.trainers.models.options import FamilyOptions, check_fraction, check_range, setting

# The default image dropout rate of each mode. The authors drop 30% of segments. Dropping all of a
# drawing's context pictures at once needs a lower rate.
IMAGE_DROPOUT = {"contexts": 0.1, "segments": 0.3}


@dataclass
class BagelOptions(FamilyOptions):
    guidance_dropout: str = setting(
        "contexts", "What Bagel's CFG dropout drops: a drawing's contexts (default), or segments."
    )
    guidance_text_dropout: float = setting(0.1, "Bagel's CFG dropout rate for text.")
    guidance_image_dropout: float = setting(None, "Bagel's CFG dropout rate for pictures.")
    time_shift: float = setting(
        1.0, "Bagel's timestep shift. Above 1 it trains more on high noise."
    )
    reweight_text: bool = setting(
        False, "Bagel weights a text's loss by the square root of its length, not by its length."
    )
    lora_experts: str = setting(
        "both", "Bagel's experts that LoRA adapts: both (default), understanding or generation."
    )

    def __post_init__(self) -> None:
        check_known("guidance_dropout", self.guidance_dropout, tuple(IMAGE_DROPOUT))
        check_known("lora_experts", self.lora_experts, ("both", "understanding", "generation"))
        if self.guidance_image_dropout is None:
            self.guidance_image_dropout = IMAGE_DROPOUT[self.guidance_dropout]
        check_fraction(self, "guidance_text_dropout", "guidance_image_dropout")
        check_range(self, "time_shift", low=0.01)

    def check_lora(self, *, enabled: bool, has_targets: bool) -> None:
        if self.lora_experts != "both" and not enabled:
            raise InputError("lora_experts has no effect without LoRA. Set lora_rank too.")
        if self.lora_experts != "both" and has_targets:
            raise InputError("Give either lora_experts or target modules, not both.")
