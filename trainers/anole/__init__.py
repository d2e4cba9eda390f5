"""Anole (Chern et al., 2024): Chameleon, which writes a picture as a run of discrete codes."""

from zebra_cot.trainers.protocol import Family

FAMILY = Family(
    name="anole",
    recognises=lambda checkpoint: checkpoint.model_type() == "chameleon",
    load=f"{__name__}.loading:load",
    nano=f"{__name__}.nano:make_nano",
    nano_defaults={"learning_rate": 2e-3},
    terms="Anole's published weights derive from Meta's Chameleon, whose Research License allows "
    "only non-commercial research.",
)
