"""Reading Visual-CoT's JSONL files, and finding their images."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from zebra_cot.errors import InputError
from zebra_cot.io.entries import Entry, map_entries
from zebra_cot.io.fields import Fields, List, Number, Text, validate
from zebra_cot.io.files import list_folder, path_inside
from zebra_cot.io.jsonl import read_jsonl
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import (
    SplitHints,
    UnknownSplitError,
    hints_for_file,
    most_held_out,
    stated_split,
)

# All of them are open at once.
MAX_FILES = 200
# Where an image is looked for, in this order, from the JSONL file's folder. {} is its dataset.
IMAGE_FOLDERS = "cot_image_data/{} cot/{} ../cot_image_data/{} ../cot/{} images/{} {} images ."
# Datasets whose image folder may have another name.
DATASET_ALIASES = {"textcap": "textvqa", "visual7w": "v7w", "v7w": "visual7w"}

_Pixels = Annotated[Number[float], Field(gt=-1e9, lt=1e9)]


class Line(Fields):
    """The boxes are in the pixels of an image of `width` by `height`."""

    question: Text
    answer: Text
    image: Text
    dataset: Text = Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$")
    width: _Pixels = Field(ge=1)
    height: _Pixels = Field(ge=1)
    bboxs: List[tuple[_Pixels, _Pixels, _Pixels, _Pixels]]


@dataclass(frozen=True)
class Annotation:
    where: str
    folder: Path
    line: Line
    split: str | None


def annotation_files(path: Path) -> list[Path]:
    folders = (path, path / "metadata", path / "viscot_dataset")
    found = [path, *(file for folder in folders for file in list_folder(folder))]
    files = [file for file in found if file.suffix.lower() == ".jsonl" and file.is_file()]
    if len(files) > MAX_FILES:
        raise InputError(f"{path} holds over {MAX_FILES} JSONL files. Join them into fewer.")
    return files


def read_annotations(file: Path) -> Iterator[Annotation | Reject]:
    convert = partial(_annotation, file.absolute().parent, hints_for_file(file, file))
    return map_entries(convert, read_jsonl(file))


def find_image(annotation: Annotation) -> Path:
    dataset, name = annotation.line.dataset.lower(), annotation.line.image
    for pattern in IMAGE_FOLDERS.split():
        for alias in dict.fromkeys([dataset, DATASET_ALIASES.get(dataset, dataset)]):
            folder = Path(os.path.normpath(annotation.folder / pattern.format(alias)))
            # Path.exists would raise on an overlong name.
            if folder.is_dir() and os.path.exists(path := path_inside(folder, name)):  # noqa: PTH110
                return path
    raise UnusableError("missing file", f"expected cot_image_data/{dataset}/{name[:200]}")


def _annotation(folder: Path, hints: SplitHints, entry: Entry) -> Annotation:
    line = validate(Line, entry.fields)
    try:
        written = stated_split(entry.where, entry.fields, {})
    except UnknownSplitError as error:
        raise UnusableError("bad field", "split: Write train, validation or test") from error
    # A line's `split` comes from its original dataset, so it may differ from its file's.
    split = written if written in hints else most_held_out(written, *hints)
    return Annotation(entry.where, folder, line, split)
