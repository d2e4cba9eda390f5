"""How the loader and the trainers know Bagel."""

from collections.abc import Sequence
from typing import Any

from zebra_cot.trace import Trace
from zebra_cot.trainers.models.bagel.options import BagelOptions
from zebra_cot.trainers.models.checkpoint import Checkpoint
from zebra_cot.trainers.models.protocol import Family, Reasoner

# The authors' config.json describes nothing that their weights need, and may not be JSON.
MODEL_TYPE = "zebra_bagel"
TEXT_CONFIG = "llm_config.json"


def _recognises(checkpoint: Checkpoint) -> bool:
    return checkpoint.model_type() == MODEL_TYPE or checkpoint.file(TEXT_CONFIG) is not None


def _load(checkpoint: Checkpoint, **options: Any) -> Reasoner:
    from zebra_cot.trainers.models.bagel.loading import load

    return load(checkpoint, **options)


def _nano(traces: Sequence[Trace], options: BagelOptions) -> Reasoner:
    from zebra_cot.trainers.models.bagel.nano import make_nano

    return make_nano(traces, options)


FAMILY = Family(
    name="bagel",
    recognises=_recognises,
    load=_load,
    nano=_nano,
    options=BagelOptions,
    learning_rate=2e-5,
    max_length=60_000,
    nano_defaults={
        # At twice this, it can fail to learn to see the problem's picture.
        "learning_rate": 1e-3,
        # The preset draws without guidance.
        "guidance_text_dropout": 0.0,
        "guidance_image_dropout": 0.0,
    },
)
