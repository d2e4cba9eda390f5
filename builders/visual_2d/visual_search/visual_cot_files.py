"""Visual-CoT's JSONL files, and where their images lie."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zebra_cot.builders.drawing import Box
from zebra_cot.builders.visual_2d.photos import inside
from zebra_cot.errors import InputError
from zebra_cot.io.limits import parse_json
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import (
    SplitHints,
    UnknownSplitError,
    hints_for_file,
    most_held_out,
    stated_split,
)

MAX_FILES, MAX_LINE_BYTES, MAX_TEXT = 200, 1_000_000, 10_000
DATASET_NAME = re.compile(r"\w[\w-]{0,63}", re.ASCII)
# Sets whose images may be kept under another name.
IMAGE_FOLDERS = {"textcap": "textvqa", "visual7w": "v7w", "v7w": "visual7w"}
ARCHIVE_FOLDERS = ("cot_image_data", "cot")


@dataclass(frozen=True)
class Entry:
    """One line. `size` is the stated size of the image, which the boxes refer to."""

    where: str
    folder: Path
    question: str
    answer: str
    image: str
    dataset: str
    size: tuple[float, float]
    boxes: list[Box]
    split: str | None


def annotation_files(path: Path) -> list[Path]:
    folders = (path, path / "metadata", path / "viscot_dataset")
    found = [path, *(file for folder in folders for file in sorted(folder.glob("[!.]*")))]
    files = [file for file in found if file.suffix.lower() == ".jsonl" and file.is_file()]
    if len(files) > MAX_FILES:
        raise InputError(f"{path} holds over {MAX_FILES} JSONL files. Join them into fewer.")
    return files


def read_entries(file: Path) -> Iterator[Entry | Reject]:
    named = hints_for_file(file, file)
    try:
        with file.open("rb") as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES), b""), 1):
                where = f"{file.name} line {number}"
                if len(line) == MAX_LINE_BYTES:
                    raise InputError(
                        f"{where} is over {MAX_LINE_BYTES:,} bytes. Visual-CoT has one short JSON "
                        "object on each line."
                    )
                if line.strip():
                    try:
                        yield _entry(line, where, file, named)
                    except UnusableError as error:
                        yield error.at(where)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error


def find_image(entry: Entry) -> Path:
    """Beside the JSONL file, or in the image archive unpacked beside it or beside its folder."""
    here = entry.folder
    archives = [base / name for base in (here, here.parent) for name in ARCHIVE_FOLDERS]
    names = filter(None, (entry.dataset, IMAGE_FOLDERS.get(entry.dataset)))
    folders = [base / name for name in names for base in (*archives, here / "images", here)]
    for folder in filter(Path.is_dir, [*folders, here / "images", here]):
        path = inside(folder, entry.image.replace("\\", "/"))
        if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
            return path
    raise UnusableError(
        "missing image", f"expected cot_image_data/{entry.dataset}/{entry.image[:200]}"
    )


def _entry(line: bytes, where: str, file: Path, named: SplitHints) -> Entry:
    try:
        fields = parse_json(line.decode("utf-8-sig"), object_pairs_hook=_fields)
    except UnicodeDecodeError as error:
        raise UnusableError("not UTF-8", "save the file as UTF-8") from error
    except UnusableError:
        raise
    except ValueError as error:
        raise UnusableError(
            "not JSON", f"each line must hold one whole object ({error!s:.100})"
        ) from error
    if not isinstance(fields, dict):
        raise UnusableError("not a JSON object", "each line must hold one whole object")
    dataset = _text(fields, "dataset").lower()
    if not DATASET_NAME.fullmatch(dataset):
        raise UnusableError("bad field", "'dataset' must be a plain name, such as docvqa")
    width, height = (_number(fields.get(name), name) for name in ("width", "height"))
    if min(width, height) < 1:
        raise UnusableError("bad field", "'width' and 'height' must be positive")
    return Entry(
        where=where,
        folder=file.absolute().parent,
        question=_text(fields, "question"),
        answer=_text(fields, "answer"),
        image=_text(fields, "image"),
        dataset=dataset,
        size=(width, height),
        boxes=_boxes(fields.get("bboxs")),
        split=_split(where, fields, named),
    )


def _split(where: str, fields: dict[str, Any], named: SplitHints) -> str | None:
    """A line's `split` is that of the set it was taken from, so it may differ from its file's."""
    try:
        written = stated_split(where, fields, {})
    except UnknownSplitError as error:
        raise UnusableError("bad field", "'split' must say train, validation or test") from error
    return written if written in named else most_held_out(written, *named)


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {name.strip().lower(): value for name, value in pairs}
    if len(fields) < len(pairs):
        raise UnusableError("bad field", "a key occurs twice")
    return fields


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    text = str(value).strip() if type(value) in (str, int, float) else ""
    if not text or (type(value) is float and not math.isfinite(value)):
        raise UnusableError("bad field", f"{name!r} is missing, empty or not text")
    if len(text) > MAX_TEXT or re.search("[\ud800-\udfff]", text):
        raise UnusableError("bad field", f"{name!r} is over {MAX_TEXT:,} characters or not Unicode")
    return text


def _number(value: Any, name: str) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) < 1e9:
        raise UnusableError("bad field", f"{name!r} is missing or is no number of pixels")
    return number


def _boxes(value: Any) -> list[Box]:
    if not isinstance(value, list) or any(not isinstance(b, list) or len(b) != 4 for b in value):
        raise UnusableError("bad field", "'bboxs' must be a list of [x1, y1, x2, y2]")
    corners = [[_number(side, "bboxs") for side in box] for box in value]
    return [(left, top, right, bottom) for left, top, right, bottom in corners]
