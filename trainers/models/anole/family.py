"""How the loader and the trainers know Anole."""

from zebra_cot.trainers.models.protocol import Family

FAMILY = Family(
    name="anole",
    recognises=lambda checkpoint: checkpoint.model_type() == "chameleon",
    load=f"{__package__}.loading:load",
    nano=f"{__package__}.nano:make_nano",
    nano_defaults={"learning_rate": 2e-3},
    terms="Anole's published weights derive from Meta's Chameleon, whose Research License allows "
    "only non-commercial research.",
)
