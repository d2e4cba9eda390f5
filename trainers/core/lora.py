"""LoRA: the adapter's config, and the record of its base model."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftConfig

from zebra_cot.errors import InputError
from zebra_cot.trainers.core.options import TrainerOptions
from zebra_cot.trainers.models.checkpoint import Checkpoint
from zebra_cot.trainers.models.identity import content_identity, file_hashes
from zebra_cot.trainers.models.loading import check_base
from zebra_cot.trainers.models.protocol import Reasoner
from zebra_cot.trainers.models.registry import extra_files, families

LORA_DEFAULTS = {"learning_rate": 1e-4}
# These say where a model runs, not which model it is.
PLACEMENT_OPTIONS = ("attn_implementation", "device_map", "dtype", "max_memory", "offload_folder")
BASE_FILES = ("*.json", "*.safetensors", "merges.txt", *extra_files())


def choose_adapter(args: TrainerOptions, given: PeftConfig | None) -> PeftConfig | None:
    """The PEFT config that the arguments ask for, if any."""
    if given is not None and args.lora_rank:
        raise InputError("Give either peft_config or lora_rank, not both.")
    for name in ("lora_alpha", "lora_target_modules"):
        if getattr(args, name) is not None and not args.lora_rank:
            raise InputError(f"{name} has no effect without lora_rank. Set both, or neither.")
    has_targets = bool(args.lora_target_modules or getattr(given, "target_modules", None))
    enabled = given is not None or bool(args.lora_rank)
    for family in families():
        args.options_for(family).check_lora(enabled=enabled, has_targets=has_targets)
    if args.lora_rank:
        given = LoraConfig(
            r=args.lora_rank,
            lora_alpha=args.lora_alpha or 2 * args.lora_rank,
            target_modules=args.lora_target_modules,
        )
    return given


def aim_adapter(adapter: PeftConfig, model: Reasoner) -> PeftConfig:
    targets = adapter.target_modules or model.lora_targets
    if isinstance(targets, str) and targets != "all-linear":
        _check_pattern(targets, model)
    # With a task type, PEFT would call the model as if it were a plain language model.
    return replace(adapter, task_type=None, target_modules=targets)


def _check_pattern(pattern: str, model: Any) -> None:
    try:
        matches = any(re.fullmatch(pattern, name) for name, _ in model.named_modules())
    except re.error:
        matches = False
    if not matches:
        raise InputError(
            f"LoRA's target {pattern!r} is not a regular expression for any module's whole name. "
            f"This model's default is {model.lora_targets}"
        )


def record_base(
    model: Reasoner, source: str | None, copy: Path, args: TrainerOptions
) -> dict[str, Any]:
    """Record the checkpoint that `model` came from. If there is none, save the model to `copy`.

    A Hub model is pinned by its commit, and a folder by its files' hashes. Only a rank that saves
    reads the files.
    """
    options = {
        key: str(value)
        for key, value in (args.model_init_kwargs or {}).items()
        if value is not None and key not in PLACEMENT_OPTIONS
    }
    checkpoint = None if source is None else Checkpoint.named(source, options.get("revision"))
    if checkpoint is None or "base" in checkpoint.manifest():
        if args.should_save:
            model.save_pretrained(copy)
        return {"name": None, "options": {}, **_file_hashes(copy, args)}
    if not checkpoint.is_local:
        return {"name": source, "options": {**options, "revision": content_identity(checkpoint)}}
    folder = Path(checkpoint.name).resolve()
    return {"name": str(folder), "options": options, **_file_hashes(folder, args)}


def _file_hashes(folder: Path, args: TrainerOptions) -> dict[str, Any]:
    return {"files": file_hashes(folder)} if args.should_save else {}


def carry_base(base: dict[str, Any], copy: Path, args: TrainerOptions) -> dict[str, Any]:
    """Make a `record_base` record free of local paths, by copying a local base to `copy`."""
    files = {key: Path(at) for key, at in base["options"].items() if Path(at).is_file()}
    options = {key: value for key, value in base["options"].items() if key not in files}
    if base["name"] is None or not Path(base["name"]).is_dir():
        return {**base, "options": options}
    if args.should_save:
        check_base(args.output_dir, Checkpoint(base["name"]), base)
        copies = {f"{key}{path.suffix}": path for key, path in files.items()}
        for pattern in BASE_FILES:
            copies = {path.name: path for path in Path(base["name"]).glob(pattern)} | copies
        copy.mkdir(parents=True, exist_ok=True)
        for name, path in copies.items():
            shutil.copyfile(path, copy / name)
    return {"name": None, "options": options, **_file_hashes(copy, args)}
