import json
import shutil
from collections import Counter
from io import BytesIO

import h5py
import numpy as np
import pytest
from PIL import Image

from zebra_cot import Trace, builders
from zebra_cot.builders import Recipe
from zebra_cot.builders.building.source_rows import source_rows
from zebra_cot.builders.registry import source_for
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject

EPISODE = "h5_ur_1rgb/wipe/success_episodes/train/0101_000000/data"
STEPS = [("Reach for the  cloth.", 0, 2), ("grab the cloth", 3, 4), ("wipe the tray", 5, 7)]


def annotation(episode=EPISODE, steps=STEPS):
    described = [
        {
            "step_description": text,
            "start_frame": f"camera_top_{start:04}.jpg",
            "end_frame": f"camera_top_{end:04}.jpg",
        }
        for text, start, end in steps
    ]
    return {"id": episode, "response": {"task_summary": "Wiping a tray", "steps": described}}


def stand_in(number, bgr, raw):
    """A red frame whose green tells its number, as OpenCV stores an array in the given order."""
    array = np.full((480, 640, 3) if raw else (48, 64, 3), (250, number * 20 % 251, 5), np.uint8)
    array = array[..., ::-1] if bgr else array
    if raw:
        return array.ravel()
    buffer = BytesIO()
    Image.fromarray(array[..., ::-1]).save(buffer, "PNG")
    return np.frombuffer(buffer.getvalue(), np.uint8)


def record(folder, episode=EPISODE, numbers=range(8), camera="camera_top", bgr=True, raw=False):
    (folder / episode).mkdir(parents=True, exist_ok=True)
    with h5py.File(folder / episode / "trajectory.hdf5", "w") as file:
        name, kind = f"observations/rgb_images/{camera}", h5py.vlen_dtype(np.uint8)
        frames = file.create_dataset(name, (max(numbers) + 1,), kind)
        for number in numbers:
            frames[number] = stand_in(number, bgr, raw)


def read(path):
    outcomes = list(source_rows(source_for("robot_planning", path), path, Recipe(), None, 1))
    reasons = [outcome.reason for outcome in outcomes if isinstance(outcome, Reject)]
    return [outcome for outcome in outcomes if not isinstance(outcome, Reject)], reasons


def build(folder, *annotations, encoding="utf-8"):
    (folder / "h5_ur_1rgb.json").write_text(json.dumps(annotations), encoding=encoding)
    return read(folder)


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize(("embodiment", "bgr"), [("ur_1rgb", True), ("agilex_3rgb", False)])
def test_each_step_gets_its_last_frame_in_true_colours(tmp_path, embodiment, bgr, raw):
    episode = EPISODE.replace("ur_1rgb", embodiment)
    record(tmp_path, episode, bgr=bgr, raw=raw)
    [(row, _)], _ = build(tmp_path, annotation(episode))
    trace = Trace.from_row(row)
    colours = [image.getpixel((9, 9)) for image in (*trace.problem_images, *trace.images)]
    assert np.allclose(colours, [(250, 20 * number, 5) for number in (0, 7, 2, 4, 7)], atol=4)
    assert row["answer"] == "1. reach for the cloth. 2. grab the cloth. 3. wipe the tray."


def test_annotations_of_one_trajectory_share_a_split(tmp_path):
    episodes = [EPISODE.replace("000000", f"{n:06}") for n in range(30)]
    episodes.append(EPISODE.replace("train", "Val"))
    for episode in episodes:
        record(tmp_path, episode)
    retold = [annotation(episode.replace("/", "\\") + "\\", STEPS[1:]) for episode in episodes]
    rows, _ = build(tmp_path, *map(annotation, episodes), *retold, encoding="utf-8-sig")
    splits = [split for _, split in rows]
    assert splits[:31] == splits[31:]
    assert splits[-1] == "validation"
    assert set(splits[:30]) == {"train"}


def test_unsplit_episodes_of_one_task_share_a_group(tmp_path):
    episodes = [EPISODE.replace("wipe", task) for task in ("wipe", "wipe_02", "pour")]
    for episode in episodes:
        record(tmp_path, episode)
    rows, _ = build(tmp_path, *map(annotation, episodes))
    first, second, third = (row["group"] for row, _ in rows)
    assert first == second != third


def test_the_download_is_read_as_it_is_laid_out(tmp_path):
    record(tmp_path / "benchmark1_0_compressed")
    file = tmp_path / "language_description_annotation_json" / "h5_ur_1rgb.json"
    file.parent.mkdir()
    file.write_text(json.dumps([annotation()]))
    assert [len(read(path)[0]) for path in (tmp_path, file.parent, file)] == [1, 1, 1]


def test_steps_that_end_on_one_picture_are_told_together(tmp_path):
    record(tmp_path)
    steps = [("wait", 0, 0), ("reach", 0, 2), ("grab", 3, 5), ("hold", 5, 5)]
    [(row, _)], _ = build(tmp_path, annotation(steps=steps))
    first, second, _ = Trace.from_row(row).thoughts
    assert first.endswith("First, wait, then reach.")
    assert second == "Finally, grab, then hold."


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (annotation(), "repeats an earlier record"),
        (annotation(EPISODE.replace("wipe", "pour")), "missing recording"),
        (annotation(f"../{EPISODE}"), "path leaves its folder"),
        (annotation(steps=[]), "bad field"),
        (annotation(steps=[("", 0, 1)]), "bad field"),
        (None, "not a JSON object"),
        (annotation(steps=[("reach", 0, 8)]), "frame past the end"),
        (annotation(steps=[("reach", 0, 2), ("grab", 6, 4)]), "steps out of order"),
        (annotation(steps=[("wait", 3, 3)]), "the goal looks like the start"),
        (annotation("h5_ur_1rgb/left"), "missing camera"),
        (annotation("h5_ur_1rgb/holes"), "not an image"),
        (annotation("h5_ur_1rgb/cut"), "unreadable recording"),
        # Within the limit in characters, but too many bytes for the name of a folder.
        (annotation(f"h5_ur_1rgb/{'擦' * 100}"), "unreadable recording"),
    ],
)
def test_a_bad_entry_is_counted_and_the_rest_go_on(tmp_path, entry, reason):
    record(tmp_path)
    record(tmp_path, "h5_ur_1rgb/left/data", camera="camera_left")
    record(tmp_path, "h5_ur_1rgb/holes/data", numbers=[0, 7])
    record(tmp_path, "h5_ur_1rgb/cut/data")
    (tmp_path / "h5_ur_1rgb/cut/data/trajectory.hdf5").write_bytes(b"\x89HDF")
    rows, reasons = build(tmp_path, annotation(), entry)
    assert (len(rows), reasons) == (1, [reason])


@pytest.mark.parametrize(
    ("text", "message"),
    [("[{", r"cut off .* h5_ur_1rgb\.json"), ('{"id": 1}', "bad field"), ("[" * 100_000, "nested")],
    ids=["cut", "object", "deep"],
)
def test_a_file_that_is_no_list_of_annotations_is_refused(tmp_path, text, message):
    (tmp_path / "h5_ur_1rgb.json").write_text(text)
    with pytest.raises(InputError, match=message):
        builders.build("robot_planning", tmp_path / "out", source=tmp_path, workers=1)


def test_the_real_annotations_build_on_stand_in_frames(samples, tmp_path):
    for file in (samples / "sources" / "robomind").glob("*.json"):
        for entry in json.loads(shutil.copyfile(file, tmp_path / file.name).read_text()):
            steps = entry["response"]["steps"]
            names = [step[end] for step in steps for end in ("start_frame", "end_frame")]
            record(tmp_path, entry["id"], {int(name[-8:-4]) for name in names}, names[0][:-9])
    rows, reasons = read(tmp_path)
    assert (len(rows), Counter(reasons)) == (40, {"steps out of order": 3})
