"""RoboMIND's annotation files, and where the recordings that they describe lie."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.io.limits import LimitError, parse_json, read_at_most
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import exact_split

MAX_FILE_BYTES, MAX_STEPS, MAX_TEXT = 200_000_000, 40, 1_000
ANNOTATION_FOLDER = "language_description_annotation_json"
RECORDING = "trajectory.hdf5"
FRAME_NAME = re.compile(r"(\w{1,60})_(\d{1,7})(?:\.(?:jpe?g|png))?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Step:
    text: str
    camera: str
    start: int
    end: int


@dataclass(frozen=True)
class Annotation:
    """`episode` is embodiment/task/success_episodes/split/name."""

    where: str
    episode: PurePosixPath
    summary: str
    steps: list[Step]

    @property
    def embodiment(self) -> str:
        return self.episode.parts[0].removeprefix("h5_")

    @property
    def task(self) -> str:
        """Without the number that marks a further batch of recordings, as in pick_apple_2."""
        return re.sub(r"(?<=[a-z])[-_\d]+$", "", self.episode.parts[1].lower())

    @property
    def split(self) -> str:
        return next(filter(None, map(exact_split, self.episode.parts[2:])), "train")


def annotation_files(path: Path) -> list[Path]:
    """In a folder, only those named as RoboMIND names them, since other JSON may lie beside."""
    if path.is_file():
        return [path] if path.suffix.lower() == ".json" else []
    found = (file for folder in (path, path / ANNOTATION_FOLDER) for file in folder.glob("*"))
    return sorted(file for file in found if re.fullmatch(r"h5_.*\.json", file.name, re.IGNORECASE))


def recording_folders(file: Path) -> list[Path]:
    """Those that may hold the embodiments: the file's own, its parent, and each benchmark's."""
    near = [file.absolute().parent, file.absolute().parent.parent]
    return [
        *near,
        *(benchmark for folder in near for benchmark in sorted(folder.glob("benchmark*"))),
    ]


def find_recording(annotation: Annotation, folders: list[Path]) -> Path:
    name = annotation.episode / "data" / RECORDING
    for folder in folders:
        # Links are followed: recordings run to terabytes, and are often kept on another disk.
        try:
            if (folder / name).is_file():
                return folder / name
        except OSError as error:
            raise UnusableError("unreadable recording", f"{name}: {error.strerror}") from error
    raise UnusableError("missing recording", f"unpack it to {name}, beside the annotation file")


def read_annotations(file: Path) -> Iterator[Annotation | Reject]:
    try:
        content = read_at_most(file, MAX_FILE_BYTES)
    except LimitError as error:
        raise LimitError(f"{error} Split it into several.") from error
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    try:
        entries = parse_json(content)
    except ValueError as error:
        raise InputError(f"{file} is not JSON ({error}). Mend it or fetch it again.") from error
    if not isinstance(entries, list):
        raise InputError(f"{file} must hold a list of annotations, each with an id and a response.")
    for number, entry in enumerate(entries, 1):
        where = f"{file.name} entry {number}"
        try:
            yield _annotation(entry, where)
        except UnusableError as error:
            yield error.at(where)


def _annotation(entry: Any, where: str) -> Annotation:
    response = _field(entry, "response")
    steps = _field(response, "steps")
    if not isinstance(steps, list) or not 1 <= len(steps) <= MAX_STEPS:
        raise UnusableError("bad field", f"'steps' must list 1 to {MAX_STEPS} steps")
    summary = _text(response, "task_summary") if _field(response, "task_summary") else ""
    return Annotation(where, _episode(_text(entry, "id")), summary, [*map(_step, steps)])


def _episode(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    for ending in (RECORDING, "data"):
        path = path.parent if path.name == ending else path
    parts = path.parts
    if path.is_absolute() or len(parts) < 2 or ".." in parts or max(map(len, parts)) > 200:
        raise UnusableError("bad field", "'id' must be a path below the dataset's folder")
    return path


def _step(step: Any) -> Step:
    start, end = (FRAME_NAME.fullmatch(_text(step, key)) for key in ("start_frame", "end_frame"))
    if not (start and end):
        raise UnusableError("bad field", "frames must be named like camera_top_0042.jpg")
    return Step(_text(step, "step_description"), end[1].lower(), int(start[2]), int(end[2]))


def _field(fields: Any, name: str) -> Any:
    if not isinstance(fields, dict):
        raise UnusableError("bad field", f"expected an object with {name!r}")
    return next((value for key, value in fields.items() if key.strip().lower() == name), None)


def _text(fields: Any, name: str) -> str:
    value = _field(fields, name)
    text = " ".join(value.split()) if isinstance(value, str) else ""
    if not 0 < len(text) <= MAX_TEXT or re.search("[\0\ud800-\udfff]", text):
        raise UnusableError("bad field", f"{name!r} must be text of 1 to {MAX_TEXT:,} characters")
    return text
