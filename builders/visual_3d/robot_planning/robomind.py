"""Rows from RoboMIND (Wu et al., 2025): real robots, with each step described and pictured."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random

from PIL import Image

from zebra_cot.builders import StepRecorder, Style, register_source
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.builders.visual_3d.robot_planning.robomind_files import (
    Episode,
    RobotStep,
    annotation_files,
    find_recording,
    read_episodes,
    recording_folders,
)
from zebra_cot.builders.visual_3d.robot_planning.robomind_frames import read_frames
from zebra_cot.builders.wording import counted, pick
from zebra_cot.hashing import digest
from zebra_cot.io.entries import map_entries, round_robin
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import is_presplit
from zebra_cot.splits import with_rule

# Raise it whenever the definition of `Episode.task` changes.
SPLIT_RULE = "v2"
# By the first word of the embodiment's name.
ROBOTS = {
    "agilex": "a two-armed AgileX robot",
    "franka": "a Franka robot",
    "simulation": "a simulated robot",
    "tienkung": "a Tien Kung humanoid robot",
    "ur": "a UR5e robot arm",
}


@register_source
class RoboMindSource(Source):
    config = "robot_planning"
    name = "RoboMIND"
    license = "Apache-2.0"
    tasks = ("robomind",)
    expects = (
        "a RoboMIND annotation file such as h5_ur_1rgb.json, or a folder of them, with the "
        "recordings unpacked beside it"
    )

    def recognises(self, path: Path) -> bool:
        return bool(annotation_files(path))

    def records(self, path: Path) -> Iterator[Record | Reject]:
        files = annotation_files(path)
        episodes = chain.from_iterable(map(read_episodes, files))
        is_split = is_presplit(one.split for one in episodes if isinstance(one, Episode))
        return round_robin(
            map_entries(partial(_record, recording_folders(file), is_split), read_episodes(file))
            for file in files
        )

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        episode, recording = record.data
        steps, camera = episode.steps, episode.steps[0].end.camera
        numbers = [steps[0].start.number, *(step.end.number for step in steps)]
        _check_order(steps)
        frames = read_frames(recording, episode.embodiment, camera, numbers)
        start, *pictures = (_resized(frame, style.size) for frame in frames)
        shown, repairs = _with_new_pictures(steps, start, pictures)
        recorder = StepRecorder(rng)
        for number, (text, picture) in enumerate(shown):
            recorder.say(_thought(rng, episode, text, number, len(shown)))
            recorder.show(picture)
        recorder.say(
            f"The scene now matches the goal picture, after {counted(len(steps), 'step')}."
        )
        robot = ROBOTS.get(episode.embodiment.partition("_")[0], "a robot")
        question = (
            f"The first picture shows {robot} at the start of a task, and the second shows the "
            "goal. Describe, in order, the steps that take it from the one to the other."
        )
        state = {
            "episode": str(episode.path),
            "camera": camera,
            "frames": numbers,
            "summary": episode.summary,
            "repairs": repairs,
        }
        yield Example(
            task="robomind",
            difficulty="easy" if len(steps) <= 3 else "medium" if len(steps) <= 6 else "hard",
            state=state,
            explanation=recorder.explanation(start, pictures[-1], question),
            answer=" ".join(f"{n}. {_clause(step.text)}." for n, step in enumerate(steps, 1)),
            answer_type="open",
        )


def _record(folders: list[Path], is_split: bool, episode: Episode) -> Record:
    data = episode, find_recording(episode, folders)
    recording = digest("robomind", str(episode.path))
    key = digest(
        recording, [(step.text, step.end.camera, step.end.number) for step in episode.steps]
    )[:16]
    if is_split:
        return Record(key, episode.where, recording, data, episode.split)
    # Episodes of one task have the same steps, so they must share a split.
    return Record(key, episode.where, with_rule(SPLIT_RULE, digest("robomind", episode.task)), data)


def _check_order(steps: Sequence[RobotStep]) -> None:
    if len({step.end.camera for step in steps}) > 1:
        raise UnusableError("steps name different cameras")
    reached = 0
    for number, step in enumerate(steps, 1):
        if step.end.number < max(step.start.number, reached):
            raise UnusableError(
                "steps out of order", f"step {number} ends at frame {step.end.number}"
            )
        reached = step.end.number


def _with_new_pictures(
    steps: Sequence[RobotStep], start: bytes, pictures: Sequence[bytes]
) -> tuple[list[tuple[str, bytes]], list[str]]:
    """Merge a step that changes nothing into the next one, or at the end into the last."""
    shown: list[tuple[str, bytes]] = []
    waiting: list[str] = []
    for step, picture in zip(steps, pictures, strict=True):
        waiting.append(_clause(step.text))
        if picture != (shown[-1][1] if shown else start):
            shown.append((", then ".join(waiting), picture))
            waiting = []
    if pictures[-1] == start:
        raise UnusableError("the goal looks like the start")
    last, picture = shown[-1]
    shown[-1] = ", then ".join([last, *waiting]), picture
    return shown, ["joined steps that end on the same picture"] * (len(shown) < len(steps))


def _thought(rng: Random, episode: Episode, text: str, number: int, count: int) -> str:
    if number == 0:
        aim = f"The pictures suggest this task: {_clause(episode.summary)}. "
        return f"{aim if episode.summary else ''}First, {text}."
    link = "Finally" if number == count - 1 else pick(rng, "Next", "From there", "After that")
    return f"{link}, {text}."


def _clause(text: str) -> str:
    """Without its full stop, and without a capital unless the first word is an acronym."""
    return (text[:1].lower() + text[1:] if text[1:2].islower() else text).rstrip(". ")


def _resized(frame: Image.Image, size: int) -> bytes:
    frame.thumbnail((size, size), Image.Resampling.LANCZOS)
    return encode_jpeg(frame)
