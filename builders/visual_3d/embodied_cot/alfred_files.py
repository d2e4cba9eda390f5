"""Reading ALFRED's folders: the traj_data.json files, and the frames beside them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zebra_cot.io.fields import Fields, List, Number, Sentence, validate
from zebra_cot.io.files import list_folder, path_inside, read_file
from zebra_cot.io.jsonl import read_json
from zebra_cot.io.rejects import UnusableError
from zebra_cot.io.split_names import hints_from_folder
from zebra_cot.splits import SPLITS

FILE_NAME = "traj_data.json"
# As deep as data/json_2.1.0/train/TASK/TRIAL.
MAX_DEPTH = 5
MAX_SUBGOALS = 100
# ALFRED's own split folders, and the split that each goes to.
UPSTREAM_SPLITS = {
    **dict.fromkeys(("valid_seen", "valid_unseen"), "validation"),
    **dict.fromkeys(("tests_seen", "tests_unseen"), "test"),
    **{split: split for split in SPLITS},
}


class Description(Fields):
    """One crowd worker's words for the whole task, and for each subgoal."""

    task_desc: Sentence
    high_descs: List[Sentence]


class _Descriptions(Fields):
    # Each is checked later, so that a bad one rejects only its own row.
    anns: list[Any]


class _Frame(Fields):
    high_idx: Number[int]
    image_name: str


class _File(Fields):
    task_id: Sentence
    turk_annotations: _Descriptions
    images: List[_Frame] | None = None
    task_type: Any = None
    pddl_params: Any = None


@dataclass(frozen=True)
class Trajectory:
    """`frames` names the first frame, then the last frame of each subgoal.

    `goal` is the task type and its objects, which trials in different rooms can share.
    """

    id: str
    goal: Any
    folder: Path
    frames: list[str]
    descriptions: list[Any]


def trajectory_files(path: Path, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """Follows links, and does not search a trajectory's own folder with its hundreds of frames."""
    if path.is_file() and path.suffix.lower() == ".json":
        yield path
    elif (path / FILE_NAME).exists():
        yield path / FILE_NAME
    elif depth:
        for folder in filter(Path.is_dir, list_folder(path)):
            yield from trajectory_files(folder, depth - 1)


def upstream_split(file: Path) -> str | None:
    """The name of the nearest split folder above a file, or above its link's target."""
    folders = [*file.absolute().parents[:3], *file.resolve().parents[:3]]
    names = (
        name
        for folder in folders
        for name in (re.sub(r"[- ]", "_", folder.name.lower()), *hints_from_folder(folder))
    )
    return next((name for name in names if name in UPSTREAM_SPLITS), None)


def read_trajectory(file: Path) -> Trajectory:
    data = validate(_File, read_json(file))
    if data.images is None:
        raise UnusableError("no recorded frames", "ALFRED publishes none for its test splits")
    last = {frame.high_idx: frame.image_name for frame in data.images}
    if not 0 < len(last) <= MAX_SUBGOALS or sorted(last) != list(range(len(last))):
        raise UnusableError("a subgoal has no frames", f"expected 1 to {MAX_SUBGOALS}, from 0 up")
    if not data.turk_annotations.anns:
        raise UnusableError("no annotations")
    frames = [data.images[0].image_name, *(last[subgoal] for subgoal in sorted(last))]
    goal = [data.task_type, data.pddl_params] if data.pddl_params else data.task_id
    return Trajectory(data.task_id, goal, file.parent, frames, data.turk_annotations.anns)


def read_frame(folder: Path, name: str) -> bytes:
    """The files list PNG names, though the published frames were converted to JPEG."""
    for candidate in (name, f"{name.rpartition('.')[0]}.jpg"):
        try:
            return read_file(path_inside(folder / "raw_images", candidate))
        except UnusableError as error:
            if error.reason != "missing file":
                raise
    raise UnusableError("missing frame", f"raw_images/{name[:200]} is in ALFRED's full download")
