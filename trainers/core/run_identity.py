"""What makes a run the run that it is: its starting weights, its rows and its settings."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import datasets

from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.atomic import write_json
from zebra_cot.io.output.formats import check_format_version
from zebra_cot.trainers.config import ZebraSFTConfig
from zebra_cot.trainers.data.mixing import Mixture
from zebra_cot.trainers.data.stored_images import stored_digest
from zebra_cot.trainers.data.traces import TrainingData
from zebra_cot.trainers.models.checkpoint import RUN_RECORD, Checkpoint
from zebra_cot.trainers.models.registry import FAMILY_OPTIONS, families

FORMAT_VERSION = 1
# Those that decide the updates. The run's length is not among them, so a run can be extended.
SETTINGS = (
    *("learning_rate", "lr_scheduler_type", "lr_scheduler_kwargs", "warmup_steps"),
    *("optim", "optim_args", "weight_decay", "adam_beta1", "adam_beta2", "adam_epsilon"),
    *("max_grad_norm", "bf16", "fp16", "ema_decay", "seed", "data_seed"),
    *("train_sampling_strategy", "dataloader_drop_last", "max_length", "packing", "pack_length"),
    *("text_loss_weight", "image_loss_weight", "begin_image_loss_weight"),
    *(x for x in FAMILY_OPTIONS if not any(x in f.options.saved_with_model for f in families())),
)
ADAPTER_SETTINGS = {
    "lora_rank": "r",
    "lora_alpha": "lora_alpha",
    "lora_dropout": "lora_dropout",
    "lora_target_modules": "target_modules",
}
ROWS_WITH_PICTURES = 1000


@dataclass(frozen=True)
class RunIdentity:
    """Stored with each checkpoint. It holds digests, and no local path.

    A stream cannot be read ahead, so `streamed` is the `StreamDigest` of what it has given so far.
    """

    model: str
    rows: str
    settings: dict[str, Any]
    streamed: str | None = None

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None for a folder that 0.1.0 saved."""
        if not (stored := Checkpoint(str(folder)).json(RUN_RECORD)):
            return None
        try:
            check_format_version(folder / RUN_RECORD, stored["format_version"], FORMAT_VERSION)
            return cls(stored["model"], stored["rows"], {**stored["settings"]}, stored["streamed"])
        except (KeyError, TypeError) as error:
            raise InputError(f"{folder / RUN_RECORD} is damaged ({error!r}).") from error

    def write(self, folder: Path) -> None:
        write_json(folder / RUN_RECORD, {"format_version": FORMAT_VERSION, **asdict(self)})

    def differences(self, stored: "RunIdentity") -> list[str]:
        """How `stored` differs, in words that follow "trained with"."""
        found = changed_settings(stored.settings, self.settings)
        found += ["other rows, or another order of them"] * (stored.rows != self.rows)
        return found + ["other starting weights"] * (stored.model != self.model)


def changed_settings(stored: Mapping[str, Any], given: Mapping[str, Any]) -> list[str]:
    changed = (name for name in stored if name in given and stored[name] != given[name])
    return [f"{name} {stored[name]} (here {given[name]})" for name in changed]


def run_settings(
    args: ZebraSFTConfig, adapter: Any, is_sharded: bool, is_stream: bool
) -> dict[str, Any]:
    settings = {name: getattr(args, name) for name in SETTINGS}
    settings |= {name: getattr(adapter, key, None) for name, key in ADAPTER_SETTINGS.items()}
    # Only the product counts, so a run can go on with fewer GPUs and more accumulation.
    settings["total batch size"] = (
        args.world_size * args.gradient_accumulation_steps * args.per_device_train_batch_size
    )
    settings["fsdp"] = is_sharded  # the optimiser's state has another layout
    if is_stream:  # workers take turns, so their number decides the order
        settings["dataloader_num_workers"] = max(1, args.dataloader_num_workers)
    return dict(json.loads(json.dumps(settings, default=_as_json)))


def base_digest(files: Mapping[str, str]) -> str:
    """Of the weights among a LoRA base's pinned files. Its configs name the library's version."""
    return digest(sorted(value for name, value in files.items() if name.endswith(".safetensors")))


def rows_digest(rows: TrainingData) -> str:
    """Of undecoded rows' content and order, wherever they are stored.

    It covers all the text of a Dataset, and the pictures of up to `ROWS_WITH_PICTURES` rows spread
    over it. A stream is not read.
    """
    if isinstance(rows, Mixture):
        weights = [float(weight) for weight in rows.weights.values()]
        return digest(weights, [(name, rows_digest(part)) for name, part in rows.parts.items()])
    if not isinstance(rows, datasets.Dataset):
        return "stream"
    sample = range(0, len(rows), -(-len(rows) // ROWS_WITH_PICTURES))
    text = rows
    if "messages" in rows.features:  # else a transform makes them
        rows = rows.with_format(None)  # a transform may augment them at random
        text = rows.select_columns([name for name in ("id", "messages") if name in rows.features])
    return digest(_hash(text), _hash(rows[place] for place in sample))


def _hash(rows: Iterable[Mapping[str, Any]]) -> str:
    content = hashlib.sha256()
    for row in rows:
        content.update(row_digest(row).encode())
    return content.hexdigest()


def row_digest(row: Mapping[str, Any]) -> str:
    pictures = [stored_digest(image).hex() for image in row.get("images") or ()]
    # A message may have further fields, of any type.
    text = json.dumps(row.get("messages"), sort_keys=True, default=lambda _: None)
    return digest(str(row.get("id")), text, pictures)


def _as_json(value: Any) -> Any:
    return sorted(value) if isinstance(value, set) else str(value)
