import io
from collections import Counter
from pathlib import Path

import datasets
import fsspec
import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

from tests.builders.visual_2d.support import painted_photo, stored_rows
from tests.builders.visual_2d.visual_jigsaw import checkers
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.visual_2d.photo_copies import content_group, perceptual_split
from zebra_cot.builders.visual_2d.visual_jigsaw.landscape import SIDE
from zebra_cot.builders.visual_2d.visual_jigsaw.photo_source import PhotoSource
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject


def encoded(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def built(source, out):
    report = build("visual_jigsaw", out, source=source, workers=1, recipe=Recipe(image_size=256))
    return stored_rows(out), report.rejected


def read(path):
    items = list(PhotoSource().records(path))
    reasons = Counter(item.reason for item in items if isinstance(item, Reject))
    return [item for item in items if not isinstance(item, Reject)], reasons


def image_dataset(cells, column="image"):
    features = datasets.Features({column: datasets.Image(decode=False)})
    return datasets.Dataset.from_dict({column: cells}, features)


def write_parquet(folder, name, cells, column="image"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(image_dataset(cells, column).data.table, folder / name)


def cell(seed):
    return {"bytes": encoded(painted_photo(seed), "JPEG"), "path": "unused.jpg"}


def test_photos_of_any_size_and_mode_give_right_answers(tmp_path):
    grey = np.asarray(painted_photo(3).convert("L"), np.uint16) * 257
    files = {
        "wide.JPG": encoded(painted_photo(0).resize((1500, 700)).convert("CMYK"), "JPEG"),
        "deep/er/tiny.gif": encoded(painted_photo(1).resize((48, 64)), "GIF"),
        "alpha.webp": encoded(painted_photo(2).convert("RGBA"), "WEBP"),
        "sixteen bits.png": encoded(Image.fromarray(grey)),
    }
    rows, rejected = built(write(tmp_path / "in", files), tmp_path / "out")
    assert not rejected
    photos = {record.group: record.data.image for record in read(tmp_path / "in")[0]}
    assert {row["state"]["photo"] for row in rows} == set(photos)
    assert len({(row["group"], row["split"]) for row in rows}) == len(files)
    assert {row["task"] for row in rows} == {"missing_pieces", "order_tiles", "turn_tiles"}
    for row in rows:
        square = photos[row["state"]["photo"]].resize((SIDE, SIDE), box=row["state"]["crop"])
        assert getattr(checkers, row["task"])(row["state"], row["answer"], square)


def test_a_photo_is_stood_upright_by_its_exif(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    upright = painted_photo(0).crop((0, 0, 300, 432))
    write(tmp_path, {"a.png": encoded(upright.rotate(90, expand=True), exif=exif)})
    assert read(tmp_path / "a.png")[0][0].group == content_group(upright)


def test_unusable_files_are_counted(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    files = {
        "good.png": encoded(painted_photo(0)),
        "test/copy.bmp": encoded(painted_photo(0), "BMP"),
        "flat.png": encoded(Image.new("RGB", (600, 400), "teal")),
        "dot.png": encoded(Image.new("RGB", (1, 1))),
        "noise.png": encoded(Image.fromarray(noise)),
        "cut.jpg": encoded(painted_photo(1), "JPEG")[:3000],
        "empty.png": b"",
        "notes.txt": b"holiday",
        ".DS_Store": b"",
    }
    folder = write(tmp_path / "in", files)
    write(tmp_path, {"private.png": encoded(painted_photo(2))})
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    (folder / "up").symlink_to(tmp_path)
    rows, rejected = built(folder, tmp_path / "out")
    assert {row["split"] for row in rows} == {"test"}
    assert rejected == {
        "too flat or too uniform": 3,
        "not an image": 2,
        "path leaves its folder": 2,
        "damaged or oversized image": 1,
        "repeats an earlier record": 1,
    }


def test_smaller_and_recompressed_copies_nearly_always_share_a_split():
    photos = [painted_photo(seed) for seed in range(80)]
    copies = [Image.open(io.BytesIO(encoded(p.resize((200, 200)), "JPEG"))) for p in photos]
    pairs = [
        (perceptual_split(a), perceptual_split(b)) for a, b in zip(photos, copies, strict=True)
    ]
    assert sum(a != b for a, b in pairs) <= 2
    assert len(set(pairs)) > 1


def test_a_dataset_folder_keeps_its_test_rows_and_its_paths_inside(tmp_path):
    folder = tmp_path / "set"
    write(
        tmp_path, {"private.png": encoded(painted_photo(9)), "set/a.png": encoded(painted_photo(1))}
    )
    paths = ["a.png", "../private.png", str(tmp_path / "private.png"), "gone.png"]
    cells = [cell(0), None, *({"bytes": None, "path": path} for path in paths)]
    write_parquet(folder, "data/train-00000-of-00001.parquet", cells, "photo")
    write_parquet(folder, "data/test-00000-of-00001.parquet", [cell(2)], "photo")
    write(folder, {"README.md": b"---\nconfigs:\n- config_name: default\n  data_dir: data\n---\n"})
    rows, rejected = built(folder, tmp_path / "out")
    assert len({row["group"] for row in rows}) == 3
    held_out = content_group(Image.open(io.BytesIO(cell(2)["bytes"])))
    assert {row["split"] for row in rows if row["state"]["photo"] == held_out} == {"test"}
    assert rejected == {"path leaves its folder": 2, "missing file": 2}


def test_saved_datasets_and_single_files_are_read(tmp_path):
    rows = image_dataset([cell(0), cell(1)])
    rows.save_to_disk(tmp_path / "one")
    datasets.DatasetDict(test=rows).save_to_disk(tmp_path / "many")
    write_parquet(tmp_path, "test-00000.parquet", [cell(0), cell(1)])
    write_parquet(tmp_path, "my photos [1].parquet", [cell(0), cell(1)])
    for name in ("one", "my photos [1].parquet"):
        assert len(read(tmp_path / name)[0]) == 2
    for name in ("many", "test-00000.parquet"):
        assert [record.split for record in read(tmp_path / name)[0]] == ["test", "test"]


def test_a_hub_id_opens_only_its_own_files(tmp_path, monkeypatch):
    own = "hf://datasets/org/pets@abc123/train/a.png"
    others = ["hf://datasets/org/other@abc123/a.png", str(tmp_path / "a.png"), f"{own}/../../../b"]
    cells = [cell(0), *({"bytes": None, "path": path} for path in (own, *others))]
    hub = {"org/pets": {"train": image_dataset(cells).to_iterable_dataset()}}
    files = {own: encoded(painted_photo(1))}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets, "load_dataset", lambda name, streaming: hub[name])
    monkeypatch.setattr(fsspec, "open", lambda address: io.BytesIO(files[address]))
    records, reasons = read(Path("org/pets"))
    assert (len(records), reasons) == (2, {"path leaves its folder": 3})


def test_what_is_no_image_source_gives_one_line(tmp_path, monkeypatch):
    def missing(name, streaming):
        raise datasets.exceptions.DatasetNotFoundError("No such\ndataset.")

    monkeypatch.chdir(write(tmp_path, {"photos/notes.txt": b"", "broken/train.parquet": b"PAR1"}))
    datasets.Dataset.from_dict({"text": ["a"]}).to_parquet("words/train.parquet")
    messages = {
        "photos": "takes an image, a folder",
        "photos/cats": "does not exist",
        "words": "needs one Image column",
        "broken": "Cannot read the dataset",
    }
    for source, message in messages.items():
        with pytest.raises(InputError, match=message):
            built(source, tmp_path / "out")
    monkeypatch.setattr(datasets, "load_dataset", missing)
    with pytest.raises(InputError, match=r"Hub failed \(No such dataset\)"):
        built("org/typo", tmp_path / "out")
    assert not (tmp_path / "out").exists()
