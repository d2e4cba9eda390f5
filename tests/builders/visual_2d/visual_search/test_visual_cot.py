import json
import shutil
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.builders.visual_2d.support import stored_rows
from zebra_cot import Trace, score
from zebra_cot.builders import Recipe, Style, build
from zebra_cot.builders.visual_2d.visual_search.visual_cot_files import read_annotations
from zebra_cot.builders.visual_2d.visual_search.visual_cot_trace import explain_region
from zebra_cot.errors import InputError
from zebra_cot.io.images import as_image

BOX = [300, 40, 340, 70]
LINE = {
    "question": "What colour is the patch?",
    "answer": "green",
    "image": "a.png",
    "width": 400,
    "height": 300,
    "bboxs": [BOX],
    "dataset": "gqa",
    "split": "train",
}
# What to do to an upright picture so that each EXIF orientation stands it up again.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def photo(shade=0):
    image = Image.new("RGB", (400, 300), (0, 0, shade))
    image.paste((0, 255, 0), tuple(BOX))
    return image


def save(folder, name, image, **options):
    path = folder / "cot_image_data" / "gqa" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path


def built(folder, changes=(), raw=b""):
    lines = [{**LINE, "question": f"Question {n}?", **change} for n, change in enumerate(changes)]
    (folder / "metadata").mkdir(exist_ok=True)
    text = "".join(json.dumps(line) + "\n" for line in lines)
    (folder / "metadata" / "gqa_cot_train.jsonl").write_bytes(text.encode() + raw)
    recipe = Recipe(image_size=256)
    report = build("visual_search", folder / "out", source=folder, workers=1, recipe=recipe)
    return stored_rows(folder / "out"), report


def green_box(image):
    ys, xs = np.nonzero(np.asarray(image)[..., 1] > 200)
    return [int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1]


def ends_on_the_patch(row):
    last = Trace.from_row(row).images[-1]
    left, top, right, bottom = green_box(last)
    return right - left > last.width / 3 and (right - left) / (bottom - top) == pytest.approx(
        4 / 3, 0.1
    )


def test_rows_close_in_on_the_box_by_box_and_by_zoom(tmp_path):
    save(tmp_path, "a.png", photo())
    rows, report = built(tmp_path, [{}] * 8)
    assert not report.rejected
    assert all(map(ends_on_the_patch, rows))
    assert {"draw a box" in Trace.from_row(row).text for row in rows} == {True, False}
    assert len({(row["group"], row["split"]) for row in rows}) == 1


def test_a_close_up_has_no_detail_that_the_question_lacks():
    stripes = Image.fromarray(np.tile(np.uint8([0, 255]), (2048, 1024))).convert("RGB")
    explanation = explain_region(stripes, (900, 900, 960, 960), "Q?", "A", Random(0), Style(256))
    assert np.asarray(as_image(explanation.steps[-2])).std() < 5


def test_boxes_follow_the_photo_through_every_exif_orientation(tmp_path):
    changes = []
    for orientation, turn in STORED.items():
        exif, stored = Image.Exif(), photo(orientation).transpose(turn)
        exif[0x0112] = orientation
        path = save(tmp_path, f"{orientation}.png", stored, exif=exif)
        assert green_box(ImageOps.exif_transpose(Image.open(path))) == BOX
        changes.append({"image": path.name})
        if orientation > 4:
            changes.append(
                {"image": path.name, "width": 300, "height": 400, "bboxs": [green_box(stored)]}
            )
    rows, report = built(tmp_path, changes)
    assert [row["state"]["region"] for row in rows] == [BOX] * 11
    assert all(map(ends_on_the_patch, rows))
    assert report.repaired == {
        "box turned with the image's EXIF": 4,
        "box taken to be on the upright image, not the stored one": 3,
    }


def test_faulty_boxes_are_repaired_or_rejected_with_a_count(tmp_path):
    save(tmp_path, "a.png", photo())
    save(tmp_path, "half.jpg", photo().reduce(2).convert("CMYK"))
    mended = [
        ({"bboxs": [[300, -2, 405, 70]]}, [300, 0, 400, 70]),
        ({"bboxs": [[5, 5, 5, 5], BOX, [10, 50, 20.5, 90]]}, [10, 40, 340, 90]),
        ({"image": "half.jpg"}, [150, 20, 170, 35]),
    ]
    boxes = [[[7, 7, 7, 7]], [], [[0.1, 0.1, 0.5, 0.5]], [[300, 40, 40, 30]]]
    boxes += [[[300, 40, 600, 70]], [[10, 900, 50, 950]]]
    faulty = [*({"bboxs": box} for box in boxes), {"height": 400}]
    rows, report = built(tmp_path, [change for change, _ in mended] + faulty)
    assert sorted(row["state"]["region"] for row in rows) == sorted(box for _, box in mended)
    assert report.rejected == {
        "empty box": 4,
        "box outside the image": 2,
        "image has another shape": 1,
    }
    assert "Made 3 repairs" in report.describe(tmp_path)


def test_an_image_path_may_not_leave_its_folder(tmp_path):
    inner = save(tmp_path, "birds/a.png", photo())
    photo(9).save(tmp_path / "private.png")
    (inner.parent / "link.png").symlink_to(tmp_path / "private.png")
    (inner.parent / "cut.png").write_bytes(inner.read_bytes()[:200])
    names = ["birds\\a.png", "../../private.png", str(tmp_path / "private.png"), "birds/link.png"]
    names += ["gone.png", "x" * 300, "birds", "birds/cut.png", "a\0.png"]
    changes = [*({"image": name} for name in names), {"dataset": "..", "image": "private.png"}]
    rows, report = built(tmp_path, changes)
    assert len(rows) == 1
    assert report.rejected == {
        "path leaves its folder": 3,
        "missing file": 2,
        "not a regular file": 1,
        "damaged or oversized image": 1,
        "invalid path": 1,
        "bad field": 1,
    }


def test_every_line_is_a_row_or_a_reject(tmp_path):
    save(tmp_path, "a.png", photo())
    good = json.dumps({**LINE, "answer": 12, "width": "400", "extra": [1]}).encode()
    bad = [{"answer": ""}, {"question": None}, {"question": "\ud800"}, {"width": 0}, {"bboxs": BOX}]
    bad += [{"bboxs": [[0, 0, float("nan"), 9]]}, {"Answer": "red"}]
    raw = (
        b"\xef\xbb\xbf"
        + good
        + b"\r\n\r\n"
        + good
        + b'\n[1]\n["\xff"]\n'
        + b'{"que\n'
        + b"[" * 9999
    )
    rows, report = built(tmp_path, bad, raw)
    assert [row["answer"] for row in rows] == ["12"]
    assert report.rejected == {
        "bad field": 7,
        "repeats an earlier record": 1,
        "not a JSON object": 1,
        "not UTF-8": 1,
        "not valid JSON": 1,
        "nested deeper than the limit of 50": 1,
    }
    with pytest.raises(InputError, match="over the limit of 10,000,000 characters"):
        built(tmp_path, raw=b" " * 10_000_001)


def test_one_test_question_holds_out_every_copy_of_its_photo(tmp_path):
    shutil.copy(save(tmp_path, "a.png", photo()), tmp_path / "cot_image_data/gqa/copy.png")
    rows, _ = built(tmp_path, [{}, {"split": "val"}, {"image": "copy.png", "split": "Test"}])
    assert [row["split"] for row in rows] == ["test"] * 3


def test_stated_splits_are_kept_and_a_smaller_copy_goes_with_its_photo(tmp_path):
    for number in range(30):
        grain = np.random.default_rng(number).integers(0, 256, (6, 8), np.uint8)
        save(tmp_path, f"{number}.png", image := Image.fromarray(grain).resize((400, 300)))
    save(tmp_path, "small.jpg", image.resize((200, 150)))
    lines = [{"image": f"{number}.png"} for number in range(29)]
    lines += [{"image": "small.jpg"}, {"image": "29.png", "split": "Testing"}]
    rows, _ = built(tmp_path, lines)
    held_out = {row["state"]["image"]: row["split"] for row in rows if row["split"] != "train"}
    assert held_out == {"small.jpg": "test", "29.png": "test"}


def test_a_test_file_is_held_out_though_its_lines_say_train(tmp_path):
    save(tmp_path, "a.png", photo())
    (path := tmp_path / "gqa_cot_test.jsonl").write_text(json.dumps(LINE))
    assert [entry.split for entry in read_annotations(path)] == ["test"]


def test_only_short_answers_are_graded(tmp_path):
    save(tmp_path, "a.png", photo())
    answers = {"Yes": True, "palm tree": True, "$0.9M": True, "The bicycle is red.": None}
    rows, _ = built(tmp_path, [{"answer": answer} for answer in answers])
    rows = [{**row, "state": json.dumps(row["state"])} for row in rows]
    assert {row["answer"]: score(Trace.from_row(row).text, row).correct for row in rows} == answers


def test_the_real_samples_build_on_stand_ins_of_the_stated_sizes(samples, tmp_path):
    folder = shutil.copytree(samples / "sources/visual_cot", tmp_path / "in" / "metadata")
    lines = [json.loads(line) for f in folder.iterdir() for line in f.read_bytes().splitlines()]
    for number, line in enumerate(lines):
        path = tmp_path / "in/cot_image_data" / line["dataset"] / line["image"]
        path.parent.mkdir(parents=True, exist_ok=True)
        grain = Image.fromarray(np.random.default_rng(number).integers(0, 256, (9, 9), np.uint8))
        grain.resize((line["width"], line["height"]), Image.Resampling.NEAREST).save(path)
    recipe = Recipe(image_size=256)
    report = build("visual_search", tmp_path / "out", source=folder, workers=1, recipe=recipe)
    assert len(stored_rows(tmp_path / "out")) + report.rejected.total() == len(lines) == 90
    assert report.rejected == {
        "box outside the image": 5,
        "empty box": 4,
        "repeats an earlier record": 2,
    }
    assert report.repaired == {"box clipped to the image": 1}
