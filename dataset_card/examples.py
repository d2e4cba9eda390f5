"""One row of a config for the card: its text, and a strip of its pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from PIL.Image import Image

from zebra_cot.dataset_card.assets import asset_name
from zebra_cot.dataset_card.gallery import PER_LINE, THUMBNAIL, contact_sheet
from zebra_cot.io.atomic import atomic_path
from zebra_cot.io.images import as_image, check_row_pixels, to_rgb
from zebra_cot.io.parquet import open_parquet
from zebra_cot.manifest import ConfigEntry
from zebra_cot.splits import SPLITS

CANDIDATES = 8
MAX_PART_LENGTH = 1200
MAX_PARTS = 40


@dataclass(frozen=True)
class CardExample:
    """In `question` and `response`, a number stands for that picture, counted from 1."""

    id: str
    task: str
    split: str
    question: Sequence[str | int]
    response: Sequence[str | int]
    pictures: int
    shown: Sequence[int]
    strip: str | None


def make_example(folder: Path, config: str, entry: ConfigEntry) -> CardExample | None:
    """None if the shard cannot be read, which must not stop another config from being written."""
    shard = min(entry.shards, key=lambda shard: SPLITS.index(shard.split))
    try:
        with open_parquet(folder / config / shard.file) as file:
            batch = next(file.iter_batches(CANDIDATES, columns=["id", "task", "messages"]))
            index, row = min(enumerate(batch.to_pylist()), key=lambda item: _penalty(item[1]))
            question, response, count = _outline(row)
            shown = [*range(1, min(count, PER_LINE)), count] if count else []
            strip = asset_name(config, ".webp", shard.sha256, row["id"]) if shown else None
            sheet = (
                _draw_strip(file, index, shown) if strip and not (folder / strip).exists() else None
            )
    except (LookupError, OSError, StopIteration, TypeError, ValueError, pa.ArrowException):
        return None
    if strip and sheet:  # a full disk must stop the card, not leave it without an example
        with atomic_path(folder / strip) as scratch:
            sheet.save(scratch, "WEBP", quality=85, method=1)
    return CardExample(row["id"], row["task"], shard.split, question, response, count, shown, strip)


def _penalty(row: Mapping[str, Any]) -> int:
    """Lowest for a row with just enough pictures to fill the strip."""
    extra = _outline(row)[2] - PER_LINE
    return extra if extra >= 0 else -3 * extra


def _outline(row: Mapping[str, Any]) -> tuple[list[str | int], list[str | int], int]:
    turns: list[list[str | int]] = []
    count = 0
    for turn in row["messages"]:
        parts: list[str | int] = []
        for part in turn["content"]:
            count += part["type"] == "image"
            parts.append(count if part["type"] == "image" else _shorten(part["text"]))
        turns.append(parts if len(parts) <= MAX_PARTS else [*parts[:MAX_PARTS], "[…]", parts[-1]])
    question, response = turns
    return question, response, count


def _shorten(text: str) -> str:
    return text if len(text) <= MAX_PART_LENGTH else f"{text[:MAX_PART_LENGTH]} […]"


def _draw_strip(file: pq.ParquetFile, index: int, shown: Sequence[int]) -> Image:
    batch = next(islice(file.iter_batches(1, columns=["images"]), index, None))
    stored = batch.to_pylist()[0]["images"]
    check_row_pixels(stored)
    images = [to_rgb(as_image(stored[number - 1])) for number in shown]
    # Averaging blocks first makes the exact resize that follows cheap.
    reduced = [image.reduce(max(1, max(image.size) // THUMBNAIL)) for image in images]
    return contact_sheet(reduced)
