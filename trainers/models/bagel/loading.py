"""Open a Bagel checkpoint, in the authors' layout or in ours."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import PreTrainedTokenizerFast, Qwen2Tokenizer

from zebra_cot.errors import InputError
from zebra_cot.trainers.models.bagel import MODEL_TYPE, authors_layout
from zebra_cot.trainers.models.bagel.model import Bagel
from zebra_cot.trainers.models.bagel.modeling.config import BagelConfig
from zebra_cot.trainers.models.checkpoint import CONFIG, WEIGHTS_INDEX, Checkpoint, check_tensors

TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "vocab.json", "merges.txt"),
    *("added_tokens.json", "special_tokens_map.json"),
)
FLOAT_TYPES = {"BF16": torch.bfloat16, "F16": torch.float16, "F32": torch.float32}


def load(checkpoint: Checkpoint, *, dtype: Any, **options: Any) -> Bagel:
    """Tensors are copied one at a time from memory-mapped files to their devices."""
    tokenizer = _tokenizer(checkpoint)
    if checkpoint.model_type() == MODEL_TYPE:
        config = BagelConfig.from_dict(checkpoint.json(CONFIG))
        tensors = _open_weights(checkpoint)
    else:
        config = authors_layout.read_config(checkpoint)
        tensors = authors_layout.open_weights(checkpoint)
    shapes = {name: tensor.get_shape() for name, tensor in tensors.items()}
    check_tensors(checkpoint.name, shapes, tensor_shapes(config))
    if dtype == "auto":
        dtype = FLOAT_TYPES[tensors["vae2llm.weight"].get_dtype()]
    model = Bagel.from_pretrained(None, config=config, state_dict=tensors, dtype=dtype, **options)
    model.name_or_path = model.config.name_or_path = checkpoint.name
    model.tokenizer = tokenizer
    model.settings.update(authors_layout.read_settings(checkpoint))
    return model


def tensor_shapes(config: BagelConfig) -> dict[str, torch.Size]:
    with torch.device("meta"):
        return {name: tensor.shape for name, tensor in Bagel(config).state_dict().items()}


def _open_weights(checkpoint: Checkpoint) -> dict[str, Any]:
    index = checkpoint.json(WEIGHTS_INDEX)
    tensors = {}
    for name in sorted(set(index["weight_map"].values())) if index else ["model.safetensors"]:
        tensors.update(authors_layout.open_tensors(checkpoint.required_file(name)))
    return tensors


def _tokenizer(checkpoint: Checkpoint) -> PreTrainedTokenizerFast:
    if not any(checkpoint.json(name) for name in ("tokenizer.json", "vocab.json")):
        raise InputError(f"{checkpoint.name} has no tokenizer.json. Copy it from the base model.")
    # Qwen2Tokenizer ignores the pre-tokenizer in tokenizer.json, which a nano preset needs.
    name = checkpoint.json("tokenizer_config.json").get("tokenizer_class", "Qwen2")
    tokenizer_class = Qwen2Tokenizer if "Qwen2" in name else PreTrainedTokenizerFast
    # Hide config.json, which may be invalid: transformers parses it for vocabularies over 100,000.
    with TemporaryDirectory() as folder:
        for path in filter(None, map(checkpoint.file, TOKENIZER_FILES)):
            shutil.copyfile(path, Path(folder, path.name))
        return tokenizer_class.from_pretrained(folder)
