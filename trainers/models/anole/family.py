"""How the loader and the trainers know Anole."""

from collections.abc import Sequence
from typing import Any

from zebra_cot.trace import Trace
from zebra_cot.trainers.models.anole.options import AnoleOptions
from zebra_cot.trainers.models.checkpoint import Checkpoint
from zebra_cot.trainers.models.protocol import Family, Reasoner


def _load(checkpoint: Checkpoint, **options: Any) -> Reasoner:
    from zebra_cot.trainers.models.anole.loading import load

    return load(checkpoint, **options)


def _nano(traces: Sequence[Trace], options: AnoleOptions) -> Reasoner:
    from zebra_cot.trainers.models.anole.nano import make_nano

    return make_nano(traces, options)


FAMILY = Family(
    name="anole",
    recognises=lambda checkpoint: checkpoint.model_type() == "chameleon",
    load=_load,
    nano=_nano,
    options=AnoleOptions,
    nano_defaults={"learning_rate": 2e-3},
)
