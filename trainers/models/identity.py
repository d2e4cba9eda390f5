"""Content hashes that identify a model, whatever its path and its files' timestamps."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_128

from zebra_cot.hashing import digest
from zebra_cot.trainers.models.checkpoint import BASE_FILES, Checkpoint
from zebra_cot.trainers.models.registry import extra_files

if TYPE_CHECKING:
    from torch import nn

# Weights, configs and tokenizers. Adapters store these files' hashes, so a change to either list
# must not change which files of an existing base are hashed.
MODEL_FILES = (
    *("*.safetensors", "*.bin", "*.ckpt", "tokenizer/*.ckpt", "*.index.json"),
    *("*config.json", "*.jinja", "chat_template.json"),
    *("tokenizer.json", "vocab.json", "*token*_map.json", "added_tokens.json"),
    *("merges.txt", "vocab.txt", "*.model"),
)
TRAINING_STATE = ("training_args.bin", "optimizer*", "*_fsdp*", "ema_state.safetensors", ".*")


def base_patterns() -> list[str]:
    """The files that are copied into a LoRA run's base/."""
    return [*BASE_FILES, *extra_files()]


def file_hashes(folder: Path) -> dict[str, str]:
    """The hash of each file that loading a model from `folder` may read, by its relative path.

    XXH3 is faster than a disk, so every byte is read each time, and there is no cache to go stale.
    """
    hashes = {}
    patterns = (*MODEL_FILES, *extra_files())
    for path in sorted({path for pattern in patterns for path in folder.glob(pattern)}):
        if path.is_file() and not any(map(path.match, TRAINING_STATE)):
            with path.open("rb") as file:
                content = hashlib.file_digest(file, xxh3_128)
            hashes[path.relative_to(folder).as_posix()] = content.hexdigest()
    return hashes


def content_identity(checkpoint: Checkpoint) -> str:
    """A digest of a folder's model files, or the commit of a Hub model that has been loaded.

    For an adapter, this excludes the base. `loading.model_identity` includes it.
    """
    if checkpoint.is_local:
        return digest(file_hashes(Path(checkpoint.name)))
    return checkpoint.cached_folder().name


def weights_hash(model: "nn.Module") -> str:
    """A hash of the parameters as they are in memory, offloaded ones included."""
    import torch
    from accelerate.utils import align_module_device

    content = xxh3_128()
    for prefix, module in model.named_modules():
        with align_module_device(module):
            for name, weight in module.named_parameters(prefix, recurse=False):
                content.update(f"{name} {weight.dtype} {tuple(weight.shape)}".encode())
                content.update(weight.detach().cpu().flatten().view(torch.uint8).numpy().data)
    return content.hexdigest()
