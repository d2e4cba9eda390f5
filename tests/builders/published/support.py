"""Small files in the authors' layout."""

import json
from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from zebra_cot.builders.published.readers.base import ANSWER, QUESTION, TEXT_COLUMNS, TRACE
from zebra_cot.manifest import Manifest

CHESS = "Visual Logic & Strategic Games - Chess"
MAZE = "Visual Logic & Strategic Games - Maze"


def marker(name):
    return f"<image_start>[{name}]<image_end>"


def picture(number, kind="PNG"):
    buffer = BytesIO()
    Image.new("RGB", (8 + number // 256, 8), (number % 256, 90, 30)).save(buffer, kind)
    return buffer.getvalue()


def record(number=0, question=None, trace=None, answer="4", **cells):
    """A row whose images are still bytes."""
    drawing = marker("reasoning_image_1")
    return {
        QUESTION: question or f"{marker('problem_image_1')}\nHow many in {number}?",
        TRACE: trace or f"THOUGHT 0: I draw.\n{drawing}\nTHOUGHT 1: I count.",
        ANSWER: answer,
        "problem_image_1": picture(2 * number),
        "reasoning_image_1": picture(2 * number + 1),
        **cells,
    }


def write_jsonl(folder, records):
    (folder / "images").mkdir(parents=True, exist_ok=True)
    lines = []
    for number, cells in enumerate(records):
        line = dict(cells)
        for place, (name, cell) in enumerate(cells.items()):
            if isinstance(cell, bytes):
                line[name] = f"images/{number}_{place}.png"
                (folder / line[name]).write_bytes(cell)
        lines.append(json.dumps(line) + "\n")
    path = folder / "zebra_cot.jsonl"
    path.write_text("".join(lines))
    return path


def read_jsonl(path):
    """The lines of a JSONL file, with bytes in place of image paths."""
    return [
        {
            name: (path.parent / cell).read_bytes() if "_image_" in name and cell else cell
            for name, cell in json.loads(line).items()
        }
        for line in path.read_bytes().splitlines()
    ]


def write_parquet(path, records, **options):
    """As the Hub holds it: one schema, with `{bytes, path}` cells and nulls in unused columns."""
    image = pa.struct({"bytes": pa.binary(), "path": pa.string()})
    columns = {}
    for name in dict.fromkeys(name for cells in records for name in cells):
        values = [cells.get(name) for cells in records]
        if "_image_" in name:
            values = pa.array([data and {"bytes": data, "path": None} for data in values], image)
        columns[name] = values
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return path


def read_rows(folder):
    """Every row of a dataset folder, with its `split`."""
    return [
        {**row, "split": shard.split}
        for config, entry in Manifest.read(folder).configs.items()
        for shard in entry.shards
        for row in pq.read_table(folder / config / shard.file).to_pylist()
    ]


def read_rejects(folder):
    return [json.loads(line) for line in (folder / "rejects.jsonl").read_text().splitlines()]


def parts(row):
    """Both turns, with each image's bytes in its place."""
    images = (image["bytes"] for image in row["images"])
    return [[part["text"] or next(images) for part in turn["content"]] for turn in row["messages"]]


def content(cells):
    """A record's texts and pictures."""
    return {
        name: cell for name, cell in cells.items() if name in TEXT_COLUMNS or type(cell) is bytes
    }


def without_original(rows):
    return {row["id"]: {**row, "original": None} for row in rows}
