"""Reading RoboMIND's annotation files, and finding the recordings that they describe."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from zebra_cot.io.entries import Entry, map_entries
from zebra_cot.io.fields import Fields, Sentence, validate
from zebra_cot.io.files import list_folder, path_inside
from zebra_cot.io.jsonl import read_jsonl
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import exact_split

MAX_STEPS = 40
ANNOTATION_FOLDER = "language_description_annotation_json"
RECORDING = "trajectory.hdf5"
FRAME_NAME = re.compile(r"(\w{1,60})_(\d{1,7})(?:\.(?:jpe?g|png))?", re.ASCII | re.IGNORECASE)


def _camera_and_number(name: Any) -> tuple[str, int]:
    if not (match := FRAME_NAME.fullmatch(str(name).strip())):
        raise ValueError("Frames should be named like camera_top_0042.jpg")
    return match[1].lower(), int(match[2])


class Frame(NamedTuple):
    camera: str
    number: int


class RobotStep(Fields):
    text: Sentence = Field(alias="step_description")
    start: Annotated[Frame, BeforeValidator(_camera_and_number)] = Field(alias="start_frame")
    end: Annotated[Frame, BeforeValidator(_camera_and_number)] = Field(alias="end_frame")


class _Response(Fields):
    task_summary: Sentence | Literal[""] | None = None
    steps: list[RobotStep] = Field(min_length=1, max_length=MAX_STEPS)


class _Annotation(Fields):
    id: Sentence
    response: _Response


@dataclass(frozen=True)
class Episode:
    """`path` is embodiment/task/success_episodes/split/name."""

    where: str
    path: PurePosixPath
    summary: str
    steps: list[RobotStep]

    @property
    def embodiment(self) -> str:
        return self.path.parts[0].removeprefix("h5_")

    @property
    def task(self) -> str:
        """Without the number that marks a further batch of recordings, as in pick_apple_2."""
        return re.sub(r"(?<=[a-z])[-_\d]+$", "", self.path.parts[1].lower())

    @property
    def split(self) -> str:
        return next(filter(None, map(exact_split, self.path.parts[2:])), "train")


def annotation_files(path: Path) -> list[Path]:
    """In a folder, only files named h5_*.json, since it may hold other JSON too."""
    if path.is_file():
        return [path] if path.suffix.lower() == ".json" else []
    found = [*list_folder(path), *list_folder(path / ANNOTATION_FOLDER)]
    return sorted(file for file in found if re.fullmatch(r"h5_.*\.json", file.name, re.IGNORECASE))


def recording_folders(file: Path) -> list[Path]:
    """The annotation file's folder, its parent, and the benchmark* folders of both."""
    near = file.absolute().parents[:2]
    return [*near, *(found for folder in near for found in sorted(folder.glob("benchmark*")))]


def find_recording(episode: Episode, folders: list[Path]) -> Path:
    name = f"{episode.path}/data/{RECORDING}"
    for folder in folders:
        # Recordings take terabytes, and are often linked from another disk.
        path = path_inside(folder, name, trust_links=True)
        try:
            if path.is_file():
                return path
        except OSError as error:
            raise UnusableError("unreadable recording", f"{name}: {error.strerror}") from error
    raise UnusableError("missing recording", f"unpack it to {name}, beside the annotation file")


def read_episodes(file: Path) -> Iterator[Episode | Reject]:
    return map_entries(_episode, read_jsonl(file))


def _episode(entry: Entry) -> Episode:
    annotation = validate(_Annotation, entry.fields)
    path = PurePosixPath(annotation.id.replace("\\", "/"))
    for ending in (RECORDING, "data"):
        path = path.parent if path.name == ending else path
    if len(path.parts) < 2:
        raise UnusableError("bad field", "id: It should start with EMBODIMENT/TASK")
    response = annotation.response
    return Episode(entry.where, path, response.task_summary or "", response.steps)
