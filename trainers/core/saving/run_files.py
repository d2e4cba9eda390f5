"""Which files in a folder a training run wrote. No other file is ever replaced or deleted.

A file belongs to a run if it has one of the names below, and is beside a zebra_cot*.json file.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from transformers.trainer import TRAINER_STATE_NAME

from zebra_cot.hub.cards import CARD_NAME
from zebra_cot.trainers.core.ema import EMA_FOLDER, EMA_STATE
from zebra_cot.trainers.hub.model_card import is_generated_card
from zebra_cot.trainers.models.checkpoint import (
    ADAPTER_FILES,
    BASE_FOLDER,
    LINEAGE_NAME,
    MANIFEST,
    RUN_RECORD,
    WEIGHT_FILES,
    Checkpoint,
)
from zebra_cot.trainers.models.identity import base_patterns

WEIGHTS = (*WEIGHT_FILES, "generation_config.json")
TOKENIZER_AND_ARGS = (
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "training_args.bin",
)
RESULTS = (
    TRAINER_STATE_NAME,
    *(f"{name}_results.json" for name in ("all", "train", "eval", "test")),
)
# What resuming needs: Trainer's files, then those under FSDP, then DeepSpeed's.
TRAINING_STATE = (
    *(TRAINER_STATE_NAME, "optimizer.pt", "scheduler.pt", "scaler.pt", "rng_state*.pth"),
    *(EMA_STATE, "optimizer.bin", "pytorch_model_fsdp.bin"),
    *("global_step*/*.pt", "latest", "zero_to_fp32.py"),
)
SAMPLES = ("samples/question-*-step-*.png",)


def checkpoints(folder: Path) -> dict[int, Path]:
    """The checkpoint-N folders, by ascending step."""
    numbered = {path.name.partition("-")[2]: path for path in folder.glob("checkpoint-*")}
    return dict(sorted((int(step), path) for step, path in numbered.items() if step.isdecimal()))


def is_complete(checkpoint: Path) -> bool:
    """Trainer writes trainer_state.json last, so it marks a complete checkpoint."""
    try:
        return bool(json.loads((checkpoint / TRAINER_STATE_NAME).read_bytes()))
    except (OSError, ValueError):
        return False


def run_files(folder: Path) -> list[Path]:
    files = final_files(folder) + matching(folder, SAMPLES)
    for checkpoint in checkpoints(folder).values():
        files += checkpoint_files(checkpoint)
    return files + (matching(folder / BASE_FOLDER, base_patterns()) if has_own_base(folder) else [])


def final_files(folder: Path) -> list[Path]:
    """What the end of a run leaves: the model, its moving average and its results."""
    files = model_files(folder)
    if (folder / MANIFEST).exists():
        files += model_files(folder / EMA_FOLDER) + matching(folder, RESULTS)
    return files


def checkpoint_files(checkpoint: Path) -> list[Path]:
    if not matching(checkpoint, [MANIFEST, RUN_RECORD]):
        return []
    # A partial checkpoint may lack the manifest that says whether it is an adapter.
    names = (*WEIGHTS, *ADAPTER_FILES, *TOKENIZER_AND_ARGS, *TRAINING_STATE)
    return sorted({*model_files(checkpoint), *matching(checkpoint, names)})


def model_files(folder: Path) -> list[Path]:
    names = [MANIFEST, LINEAGE_NAME, RUN_RECORD]
    if (folder / MANIFEST).is_file():
        is_adapter = Checkpoint(str(folder)).base is not None
        names += [*(ADAPTER_FILES if is_adapter else WEIGHTS), *TOKENIZER_AND_ARGS]
    files = matching(folder, names)
    if files:
        files += [x for x in matching(folder, [CARD_NAME]) if is_generated_card(x.read_bytes())]
    return files


def manifests(folder: Path) -> list[Path]:
    """The zebra_cot.json of each model that a run has saved in `folder`."""
    folders = folder, *checkpoints(folder).values()
    return [path for model in folders for path in matching(model, [MANIFEST])]


def has_own_base(folder: Path) -> bool:
    """Whether base/ is the copy that an adapter here keeps, and not a model of the user's."""
    bases = (Checkpoint(str(path.parent)).base for path in manifests(folder))
    return any(base and base["name"] is None for base in bases)


def foreign_files(folder: Path, subfolders: Iterable[Path]) -> list[Path]:
    """Files that no run wrote, but that a run would replace or `load_model` would read."""
    names = (*WEIGHTS, *ADAPTER_FILES, *TOKENIZER_AND_ARGS, *RESULTS)
    found = matching(folder, names)
    for subfolder in subfolders:
        if subfolder.is_symlink() or subfolder.is_file():
            found.append(subfolder)
        found += matching(subfolder, base_patterns() if subfolder.name == BASE_FOLDER else names)
    # Metrics may be saved before any model is, and the trainer puts a lineage beside them.
    early = matching(folder, RESULTS) if (folder / LINEAGE_NAME).exists() else []
    return sorted(set(found) - {*run_files(folder), *early})


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """The files that match glob patterns. A symlinked folder may be another run's: skip it."""
    paths = {path for pattern in patterns for path in folder.glob(pattern)}
    return sorted(path for path in paths if path.is_file() and not path.parent.is_symlink())
