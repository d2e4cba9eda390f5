import json
import shutil

import pytest
from PIL import Image

from tests.builders.visual_2d.support import stored_rows
from zebra_cot import Trace
from zebra_cot.builders import build
from zebra_cot.errors import InputError

STEPS = ["Walk to  the desk ", "Take the pen.", "Turn round."]


def add_frames(file, same=()):
    """Stand-ins for each subgoal's first and last frame, in a grey that tells which it is."""
    (file.parent / "raw_images").mkdir()
    images = json.loads(file.read_bytes()).get("images", [])
    ends = {image["high_idx"]: image["image_name"] for image in images}
    for subgoal, name in [*((-1, image["image_name"]) for image in images[:1]), *ends.items()]:
        grey = 16 * (subgoal + 1 - (subgoal in same))
        Image.new("RGB", (300, 300), (grey,) * 3).save(
            (file.parent / "raw_images" / name).with_suffix(".jpg")
        )


def trial(root, split, name, same=(), steps=STEPS, **changes):
    file = root / "alfred" / split / "task" / name / "traj_data.json"
    file.parent.mkdir(parents=True)
    fields = {
        "task_id": name,
        "images": [{"high_idx": n // 2, "image_name": f"{n}.png"} for n in range(6)],
        "turk_annotations": {
            "anns": [{"task_desc": f"Get pen {n}", "high_descs": steps} for n in range(2)]
        },
    }
    file.write_text(json.dumps(fields | changes), encoding="utf-8-sig")
    add_frames(file, same)
    return file


def built(root, source="alfred"):
    report = build("embodied_cot", root / "out", source=root / source, workers=1)
    return stored_rows(root / "out"), report.rejected


def greys(images):
    return [round(image.getpixel((0, 0))[0] / 16) for image in images]


def test_each_sentence_is_followed_by_its_subgoals_last_frame(tmp_path):
    trial(tmp_path, "train", "a")
    rows, rejected = built(tmp_path)
    trace = Trace.from_row(rows[0])
    assert (len(rows), rejected) == (2, {})
    assert (greys(trace.problem_images), greys(trace.images)) == ([0, 3], [1, 2, 3])
    assert rows[0]["answer"] == "Walk to the desk. Take the pen. Turn round."
    assert rows[0]["answer"] == " ".join(trace.thoughts[:3])


def test_a_step_that_changes_nothing_shares_the_next_picture(tmp_path):
    trial(tmp_path, "train", "a", same=[1])
    trace = Trace.from_row(built(tmp_path)[0][0])
    assert greys(trace.images) == [1, 3]
    assert trace.thoughts[1] == "Take the pen. Turn round."


def test_a_first_step_that_changes_nothing_does_not_show_the_start_again(tmp_path):
    trial(tmp_path, "train", "a", same=[0])
    trace = Trace.from_row(built(tmp_path)[0][0])
    assert greys(trace.images) == [2, 3]
    assert trace.thoughts[0] == "Walk to the desk. Take the pen."


def test_a_trajectory_keeps_to_one_split_and_held_out_ones_stay_so(tmp_path):
    for number in range(20):
        trial(tmp_path, "train", f"t{number}")
    trial(tmp_path, "valid_unseen", "t0", steps=["Go.", "Take it.", "Turn."])
    rows, _ = built(tmp_path)
    splits = {(row["state"]["trajectory"], row["split"]) for row in rows}
    assert (len(rows), len(splits)) == (42, 20)
    assert {pair for pair in splits if pair[1] != "train"} == {("t0", "validation")}


def test_unsplit_trials_of_one_errand_share_a_group(tmp_path):
    for name, target in (("a", "Mug"), ("b", "Mug"), ("c", "Pen")):
        trial(tmp_path, "train", name, pddl_params={"object_target": target})
    groups = {row["state"]["trajectory"]: row["group"] for row in built(tmp_path)[0]}
    assert groups["a"] == groups["b"] != groups["c"]


@pytest.mark.parametrize("folder", ["valid_seen", "Valid-Unseen", "Val"])
def test_one_file_of_a_held_out_folder_stays_held_out(tmp_path, folder):
    rows, _ = built(tmp_path, trial(tmp_path, folder, "a"))
    assert {row["split"] for row in rows} == {"validation"}


def test_every_fault_is_counted_with_its_reason(tmp_path):
    trial(tmp_path, "train", "good")
    trial(tmp_path, "train", "short", steps=STEPS[:2])
    trial(tmp_path, "train", "blank", steps=["Go.", " ", "Turn."])
    trial(tmp_path, "train", "gap", images=[{"high_idx": 1, "image_name": "0.png"}])
    ends = [{"high_idx": 0, "image_name": f"{n}.png"} for n in range(2)]
    trial(tmp_path, "train", "single", steps=["Go."], images=ends)
    trial(tmp_path, "train", "cut").write_text('{"task_id": ')
    trial(tmp_path, "train", "list").write_text("[]")
    (trial(tmp_path, "train", "lost").parent / "raw_images" / "3.jpg").unlink()
    (trial(tmp_path, "train", "text").parent / "raw_images" / "3.jpg").write_text("no picture")
    trial(
        tmp_path, "train", "out", steps=["Go."], images=[{"high_idx": 0, "image_name": "../0.png"}]
    )
    rows, rejected = built(tmp_path)
    assert len(rows) == 2
    assert rejected == {
        "sentences do not match the subgoals": 2,
        "bad field": 2,
        "not a JSON object": 1,
        "a subgoal has no frames": 1,
        "no view but the start and the goal": 2,
        "not valid JSON": 1,
        "missing frame": 2,
        "not an image": 2,
        "path leaves its folder": 2,
    }


def test_other_spellings_of_numbers_and_accents_read_alike(tmp_path):
    file = trial(tmp_path, "train", "a", steps=["Go to the cafe\u0301.", *STEPS[1:]])
    file.write_bytes(file.read_bytes().replace(b": 1,", b": 1.0,").replace(b": 2,", b': "2",'))
    trace = Trace.from_row(built(tmp_path)[0][0])
    assert (trace.thoughts[0], greys(trace.images)) == ("Go to the caf\u00e9.", [1, 2, 3])


def test_another_folder_is_refused(tmp_path):
    (tmp_path / "alfred").mkdir()
    with pytest.raises(InputError, match="raw_images"):
        built(tmp_path)


def test_real_annotations_with_stand_in_frames(samples, tmp_path):
    for original in (samples / "sources" / "alfred").rglob("traj_data.json"):
        file = tmp_path / original.relative_to(samples / "sources")
        file.parent.mkdir(parents=True)
        shutil.copyfile(original, file)
        add_frames(file)
    rows, rejected = built(tmp_path)
    assert len(rows) == 26
    assert rejected == {"sentences do not match the subgoals": 3, "no recorded frames": 1}
    upstream = [row["split"] for row in rows if row["state"]["upstream_split"] == "valid_unseen"]
    assert upstream == ["validation"] * 23
