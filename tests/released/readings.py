"""What a stored folder holds, read through the documented interface of any release."""

import hashlib
import json
import tempfile

import datasets

from zebra_cot import ZebraSFTConfig, ZebraSFTTrainer, load_model

COLUMNS = (
    *("id", "config", "task", "difficulty", "messages", "answer", "answer_type", "choices"),
    *("reveal_step", "state", "group", "source", "license", "original"),
)


def row_digests(folder):
    """For each split, a digest of its rows' released columns and pixels."""
    found = {}
    for split, rows in datasets.load_dataset(str(folder), "all").items():
        content = hashlib.sha256()
        for row in rows:
            content.update(json.dumps([row[name] for name in COLUMNS], sort_keys=True).encode())
            for image in row["images"]:
                content.update(image.convert("RGB").tobytes())
        found[split] = f"{len(rows)} rows, {content.hexdigest()[:16]}"
    return found


def model_reading(folder, dataset):
    """Losses depend on every part of a checkpoint: weights, tokenizers, settings and adapter."""
    model = load_model(str(folder))
    rows = datasets.load_dataset(str(dataset), "maze", split="train")
    with tempfile.TemporaryDirectory() as out:
        args = ZebraSFTConfig(out, image_cache_gb=0, disable_tqdm=True)
        losses = ZebraSFTTrainer(model, args, rows, rows).evaluate()
    return {name: losses[f"eval_{name}"] for name in ("text_loss", "image_loss")}
