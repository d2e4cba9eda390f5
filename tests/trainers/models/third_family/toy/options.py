from dataclasses import dataclass

from zebra_cot.trainers.models.options import FamilyOptions, check_fraction, setting


@dataclass
class ToyOptions(FamilyOptions):
    toy_smoothing: float = setting(0.1, "Toy's label smoothing.")
    # Unused. Bagel has an option of this name, with another default.
    reweight_text: bool = setting(True, "Weight texts by the square root of their length.")

    def __post_init__(self):
        check_fraction(self, "toy_smoothing")
