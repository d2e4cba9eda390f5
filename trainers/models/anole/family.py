"""Anole's entry in the registry. It imports torch only inside its functions."""

from collections.abc import Sequence
from typing import Any

from zebra_cot.trace import Trace
from zebra_cot.trainers.models.anole import VQGAN_FILES
from zebra_cot.trainers.models.anole.options import AnoleOptions
from zebra_cot.trainers.models.checkpoint import Checkpoint
from zebra_cot.trainers.models.protocol import Family, Reasoner


def _load(checkpoint: Checkpoint, **options: Any) -> Reasoner:
    from zebra_cot.trainers.models.anole.loading import load

    return load(checkpoint, **options)


def _nano(traces: Sequence[Trace], options: AnoleOptions) -> Reasoner:
    from zebra_cot.trainers.models.anole.nano import make_nano

    return make_nano(traces, options)


def _count_tokens(trace: Trace) -> int:
    from zebra_cot.trainers.models.anole.layout import BaseVocabulary, count_tokens

    return count_tokens(trace, BaseVocabulary(), codes_per_image=1024)


FAMILY = Family(
    name="anole",
    recognises=lambda checkpoint: checkpoint.model_type() == "chameleon",
    load=_load,
    count_tokens=_count_tokens,
    max_length=12_288,
    options=AnoleOptions,
    extra_files=VQGAN_FILES,
    nano=_nano,
    nano_defaults={"learning_rate": 2e-3},
)
