"""ALFRED's folders: the traj_data.json files, and the frames beside them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zebra_cot.builders.visual_2d.photos import inside, read_file
from zebra_cot.errors import InputError
from zebra_cot.io.limits import parse_json
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import hints_from_folder

FILE_NAME = "traj_data.json"
# As deep as data/json_2.1.0/train/TASK/TRIAL.
MAX_DEPTH = 5
MAX_BYTES, MAX_STEPS, MAX_TEXT = 5_000_000, 100, 2_000
UPSTREAM_SPLITS = {
    "train": "train",
    "valid_seen": "validation",
    "valid_unseen": "validation",
    "validation": "validation",
    "test": "test",
    "tests_seen": "test",
    "tests_unseen": "test",
}


@dataclass(frozen=True)
class Trajectory:
    """`frames` names the first frame, then the last one of each subgoal.

    `errand` is what its trials have in common, in any room: the kind of task and its objects.
    """

    id: str
    errand: Any
    folder: Path
    frames: list[str]
    annotations: list[Any]


def trajectory_files(path: Path, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """In a fixed order. A trajectory's own folder, with its hundreds of frames, is not searched."""
    try:
        if path.is_file():
            if path.suffix.lower() == ".json":
                yield path
        elif (path / FILE_NAME).exists():
            yield path / FILE_NAME
        elif depth and path.is_dir():
            for folder in sorted(filter(Path.is_dir, path.iterdir())):
                if not folder.name.startswith((".", "__MACOSX")):
                    yield from trajectory_files(folder, depth - 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def upstream_split(file: Path) -> str | None:
    """The name of the nearest split folder above a file, or above what it links to."""
    folders = [*file.absolute().parents[:3], *file.resolve().parents[:3]]
    names = (
        name
        for folder in folders
        for name in (re.sub(r"[- ]", "_", folder.name.lower()), *hints_from_folder(folder))
    )
    return next((name for name in names if name in UPSTREAM_SPLITS), None)


def read_trajectory(file: Path) -> Trajectory:
    if file.is_file() and file.stat().st_size > MAX_BYTES:
        raise UnusableError("file too large", f"over {MAX_BYTES:,} bytes")
    data = read_file(file)
    try:
        fields = parse_json(data)
    except ValueError as error:
        raise UnusableError("not JSON", str(error)[:200]) from error
    annotations = field(field(fields, "turk_annotations", dict), "anns", list)
    if "images" not in fields:
        raise UnusableError("no recorded frames", "ALFRED publishes none for its test splits")
    images = field(fields, "images", list)
    last = {_subgoal(image): field(image, "image_name", str) for image in images}
    if not 0 < len(last) <= MAX_STEPS or sorted(last) != list(range(len(last))):
        raise UnusableError("a subgoal has no frames", f"expected 1 to {MAX_STEPS}, from 0 up")
    if not annotations:
        raise UnusableError("no annotations")
    frames = [images[0]["image_name"], *(last[subgoal] for subgoal in sorted(last))]
    name, objects = clean_text(fields.get("task_id"), "task_id"), fields.get("pddl_params")
    errand = [fields.get("task_type"), objects] if objects else name
    return Trajectory(name, errand, file.parent, frames, annotations)


def _subgoal(image: Any) -> int:
    written = str(image.get("high_idx")) if isinstance(image, dict) else ""
    if not (whole := re.fullmatch(r"(\d{1,9})(?:\.0)?", written)):
        raise UnusableError("bad field", "every image needs a whole number as its 'high_idx'")
    return int(whole[1])


def field(fields: Any, name: str, kind: type) -> Any:
    if not isinstance(fields, dict) or type(fields.get(name)) is not kind:
        raise UnusableError("bad field", f"{name!r} is missing or is no {kind.__name__}")
    return fields[name]


def clean_text(value: Any, name: str) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    if not 0 < len(text) <= MAX_TEXT or re.search("[\ud800-\udfff]", text):
        raise UnusableError("bad field", f"{name!r} needs text of 1 to {MAX_TEXT:,} characters")
    return unicodedata.normalize("NFC", text)


def read_frame(folder: Path, name: str) -> bytes:
    """The files list PNG names, though the published frames were converted to JPEG."""
    for candidate in (name, f"{name.rpartition('.')[0]}.jpg"):
        try:
            return read_file(inside(folder / "raw_images", candidate))
        except UnusableError as error:
            if error.reason != "missing image":
                raise
    raise UnusableError("missing frame", f"raw_images/{name[:200]} is in ALFRED's full download")
