"""Open a Bagel checkpoint, in the authors' layout or in ours."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import PreTrainedTokenizerFast, Qwen2Tokenizer

from zebra_cot.errors import InputError
from zebra_cot.trainers.models.bagel import authors_layout
from zebra_cot.trainers.models.bagel.family import MODEL_TYPE
from zebra_cot.trainers.models.bagel.model import Bagel
from zebra_cot.trainers.models.bagel.modeling.config import BagelConfig
from zebra_cot.trainers.models.checkpoint import CONFIG, Checkpoint

TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "vocab.json", "merges.txt"),
    *("added_tokens.json", "special_tokens_map.json"),
)
FLOAT_TYPES = {"BF16": torch.bfloat16, "F16": torch.float16, "F32": torch.float32}
MAX_NAMED_TENSORS = 5


def load(checkpoint: Checkpoint, *, dtype: Any, **options: Any) -> Bagel:
    """Tensors go from the mapped files to their devices one by one."""
    tokenizer = _tokenizer(checkpoint)
    if checkpoint.model_type() == MODEL_TYPE:
        config = BagelConfig.from_dict(checkpoint.json(CONFIG))
        tensors = _open_shards(checkpoint)
    else:
        config = authors_layout.read_config(checkpoint)
        tensors = authors_layout.open_weights(checkpoint)
    check_tensors(config, {name: x.get_shape() for name, x in tensors.items()}, checkpoint.name)
    if dtype == "auto":
        dtype = FLOAT_TYPES[tensors["vae2llm.weight"].get_dtype()]
    model = Bagel.from_pretrained(None, config=config, state_dict=tensors, dtype=dtype, **options)
    model.name_or_path = model.config.name_or_path = checkpoint.name
    model.tokenizer = tokenizer
    model.settings.update(authors_layout.read_settings(checkpoint))
    return model


def check_tensors(config: BagelConfig, shapes: Mapping[str, list[int]], source: str) -> None:
    """transformers would only warn of a missing tensor, and fill it with noise."""
    with torch.device("meta"):
        wanted = {name: list(x.shape) for name, x in Bagel(config).state_dict().items()}
    faults = [f"{name} is missing" for name in wanted if name not in shapes]
    for name, shape in shapes.items():
        if name not in wanted:
            faults.append(f"{name} has no place in the model")
        elif shape != wanted[name]:
            faults.append(f"{name} has shape {shape} instead of {wanted[name]}")
    if faults:
        more = len(faults) - MAX_NAMED_TENSORS
        listed = "; ".join(faults[:MAX_NAMED_TENSORS]) + (f"; and {more} more" if more > 0 else "")
        raise InputError(
            f"The weights in {source} do not fit its configuration: {listed}. "
            "Check that all its files come from one checkpoint."
        )


def _open_shards(checkpoint: Checkpoint) -> dict[str, Any]:
    index = checkpoint.json("model.safetensors.index.json")
    tensors = {}
    for name in sorted(set(index["weight_map"].values())) if index else ["model.safetensors"]:
        tensors.update(authors_layout.open_tensors(authors_layout.required(checkpoint, name)))
    return tensors


def _tokenizer(checkpoint: Checkpoint) -> PreTrainedTokenizerFast:
    if not any(checkpoint.json(name) for name in ("tokenizer.json", "vocab.json")):
        raise InputError(f"{checkpoint.name} has no tokenizer.json. Copy it from the base model.")
    # Qwen2Tokenizer splits words its own way, whatever tokenizer.json says, and a preset's differs.
    name = checkpoint.json("tokenizer_config.json").get("tokenizer_class", "Qwen2")
    kind = Qwen2Tokenizer if "Qwen2" in name else PreTrainedTokenizerFast
    # Beside a vocabulary of over 100,000, transformers would parse config.json too.
    with TemporaryDirectory() as folder:
        for path in filter(None, map(checkpoint.file, TOKENIZER_FILES)):
            shutil.copyfile(path, Path(folder, path.name))
        return kind.from_pretrained(folder)
