"""Bagel's entry in the registry. It imports torch only inside its functions."""

from collections.abc import Sequence
from typing import Any

from zebra_cot.trace import Trace
from zebra_cot.trainers.models.bagel import EXTRA_CONFIG, MODEL_TYPE, TEXT_CONFIG
from zebra_cot.trainers.models.bagel.options import BagelOptions
from zebra_cot.trainers.models.checkpoint import Checkpoint
from zebra_cot.trainers.models.protocol import Family, Reasoner


def _recognises(checkpoint: Checkpoint) -> bool:
    return checkpoint.model_type() == MODEL_TYPE or checkpoint.file(TEXT_CONFIG) is not None


def _load(checkpoint: Checkpoint, **options: Any) -> Reasoner:
    from zebra_cot.trainers.models.bagel.loading import load

    return load(checkpoint, **options)


def _nano(traces: Sequence[Trace], options: BagelOptions) -> Reasoner:
    from zebra_cot.trainers.models.bagel.nano import make_nano

    return make_nano(traces, options)


def _count_tokens(trace: Trace) -> int:
    from zebra_cot.trainers.models.bagel.processing import BaseProcessor

    return sum(map(len, BaseProcessor().lay_out(trace)))


FAMILY = Family(
    name="bagel",
    recognises=_recognises,
    load=_load,
    count_tokens=_count_tokens,
    max_length=60_000,
    learning_rate=2e-5,
    options=BagelOptions,
    extra_files=(EXTRA_CONFIG,),
    nano=_nano,
    nano_defaults={
        # At 2e-3, the model can end up ignoring the question's picture.
        "learning_rate": 1e-3,
        # The preset samples without CFG.
        "guidance_text_dropout": 0.0,
        "guidance_image_dropout": 0.0,
    },
)
