"""Rows from ALFRED (Shridhar et al., 2020): household tasks, described by crowd workers."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from PIL import ImageOps

from zebra_cot.builders import StepRecorder, Style, register_source
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.builders.visual_3d.embodied_cot.alfred_files import (
    UPSTREAM_SPLITS,
    Description,
    read_frame,
    read_trajectory,
    trajectory_files,
    upstream_split,
)
from zebra_cot.builders.wording import sentences
from zebra_cot.hashing import digest
from zebra_cot.io.fields import validate
from zebra_cot.io.files import relative_name
from zebra_cot.io.images import as_image, decode_photo
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import HELD_OUT_FIRST, is_presplit
from zebra_cot.splits import with_rule

# Raise it whenever the definition of `Trajectory.goal` changes.
SPLIT_RULE = "v2"


@register_source
class AlfredSource(Source):
    config = "embodied_cot"
    name = "ALFRED"
    license = "MIT"
    tasks = ("alfred_steps",)
    expects = "a folder of ALFRED's traj_data.json files, each with raw_images/ beside it"

    def recognises(self, path: Path) -> bool:
        return any(trajectory_files(path))

    def records(self, path: Path) -> Iterator[Record | Reject]:
        files = {f: UPSTREAM_SPLITS[upstream_split(f) or "train"] for f in trajectory_files(path)}
        is_split = is_presplit(files.values(), path)
        splits: dict[str, str] = {}
        # Held-out files come first, so that a copy of one under train/ is held out with it.
        for file in sorted(files, key=lambda file: HELD_OUT_FIRST.index(files[file])):
            where = relative_name(path, file)
            try:
                trajectory = read_trajectory(file)
            except UnusableError as error:
                yield error.at(where)
                continue
            trial = digest(self.name, trajectory.id)
            if is_split:
                group, split = trial, splits.setdefault(trajectory.id, files[file])
            else:
                group, split = with_rule(SPLIT_RULE, digest(self.name, trajectory.goal)), None
            for number, fields in enumerate(trajectory.descriptions, 1):
                here = f"{where} annotation {number}"
                try:
                    description = validate(Description, fields)
                except UnusableError as error:
                    yield error.at(here)
                    continue
                aim, steps = description.task_desc, [*map(_sentence, description.high_descs)]
                data = (trajectory, _sentence(aim), steps, upstream_split(file))
                yield Record(digest(trial, aim, steps)[:16], here, group, data, split)

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        trajectory, aim, steps, upstream = record.data
        if len(steps) != (subgoals := len(trajectory.frames) - 1):
            raise UnusableError(
                "sentences do not match the subgoals", f"{len(steps)} for {subgoals} subgoals"
            )
        start, *frames = (
            _resized(read_frame(trajectory.folder, name), style) for name in trajectory.frames
        )
        request = (
            f"The first picture is your view at the start, and the second your view once this task "
            f"is done: {aim}\nDescribe the steps that do it, in order."
        )
        recorder = StepRecorder(rng)
        shown = {as_image(frame).tobytes() for frame in (start, frames[-1])}
        for step, frame in zip(steps, frames, strict=True):
            recorder.say(step)
            # A step that ends on the view just shown shares the next step's picture.
            if is_new := (pixels := as_image(frame).tobytes()) not in shown:
                recorder.show(frame)
                shown = {pixels}
        if not recorder.shown:
            raise UnusableError("no view but the start and the goal")
        recorder.say_one("This is the view in the goal picture.", "The view now matches the goal.")
        reveal_step = recorder.shown + (not is_new)
        explanation = recorder.explanation(start, frames[-1], request, reveal_step=reveal_step)
        state = {
            "trajectory": trajectory.id,
            "upstream_split": upstream,
            "aim": aim,
            "steps": steps,
        }
        difficulty = "easy" if subgoals <= 4 else "medium" if subgoals <= 7 else "hard"
        yield Example("alfred_steps", difficulty, state, explanation, sentences(*steps), "open")


def _sentence(text: str) -> str:
    """With a full stop, so that steps stay apart once they are joined."""
    return text if text.endswith((".", "!", "?")) else f"{text}."


def _resized(data: bytes, style: Style) -> bytes:
    """A frame that fits is stored as it is, which spares it a second compression."""
    frame = decode_photo(data)
    if max(frame.size) > style.size:
        return encode_jpeg(ImageOps.contain(frame, (style.size, style.size)))
    is_plain = frame.format in ("JPEG", "PNG") and "exif" not in frame.info
    return data if is_plain else encode_jpeg(frame)
