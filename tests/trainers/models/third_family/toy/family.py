from zebra_cot.trainers.models.protocol import Family
from zebra_cot.trainers.models.toy.options import ToyOptions


def _load(checkpoint, **options):
    from zebra_cot.trainers.models.toy.model import Toy

    return Toy.from_pretrained(checkpoint.folder(["config.json", "model.safetensors"]), **options)


def _count_tokens(trace):
    parts = (*trace.question, *trace.response)
    return 1 + sum(len(part.encode()) if isinstance(part, str) else 1 for part in parts)


FAMILY = Family(
    name="toy",
    recognises=lambda checkpoint: checkpoint.model_type() == "toy",
    load=_load,
    count_tokens=_count_tokens,
    max_length=4321,
    learning_rate=0.05,
    options=ToyOptions,
)
