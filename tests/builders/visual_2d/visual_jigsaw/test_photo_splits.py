import io
from functools import cache

import datasets
import pytest
from PIL import Image, ImageEnhance, ImageOps

from tests.builders.visual_2d.support import painted_photo
from tests.builders.visual_2d.visual_jigsaw.test_photo_source import (
    encoded,
    image_dataset,
    read,
    write,
    write_parquet,
)
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.building import command as building
from zebra_cot.builders.building.source_rows import source_rows
from zebra_cot.builders.visual_2d.photo_copies import PhotoCopies, perceptual_split
from zebra_cot.builders.visual_2d.visual_jigsaw.photo_source import PhotoSource
from zebra_cot.splits import SPLITS

DISGUISES = (
    lambda photo: Image.open(io.BytesIO(encoded(photo.resize((120, 90)), "JPEG", quality=40))),
    ImageOps.mirror,
    lambda photo: photo.rotate(90, expand=True),
    ImageOps.grayscale,
    lambda photo: ImageEnhance.Brightness(photo).enhance(0.7),
)


@cache
def photo(seed):
    return painted_photo(seed).resize((160, 160))


@cache
def hashed_out():
    """Two photos that their look alone would hold out."""
    seeds = (seed for seed in range(100) if perceptual_split(photo(seed)) != "train")
    return [encoded(photo(next(seeds))) for _ in range(2)]


def splits(path):
    return {record.where: record.split for record in read(path)[0]}


@pytest.mark.parametrize(
    ("train", "other", "split"),
    [
        ("training/a.png", "testing/b.png", "test"),
        ("train2017/a.png", "val2017/b.png", "validation"),
        ("TRAIN/a.png", "TEST/b.png", "test"),
        ("Training Set/a.png", "Validation Set/b.png", "validation"),
        ("seg_train/sea/a.png", "seg_test/sea/b.png", "test"),
        ("train/test_tube/a.png", "val/train/b.png", "validation"),
        ("train_test/train/a.png", "train_test/Eval/b.png", "test"),
        ("train_001.png", "test_001.png", "test"),
    ],
)
def test_a_stated_split_is_kept_however_it_is_spelled(tmp_path, train, other, split):
    write(tmp_path, {train: hashed_out()[0], other: encoded(photo(100))})
    assert splits(tmp_path) == {train: "train", other: split}


def test_the_source_folder_itself_may_state_the_split(tmp_path):
    write(tmp_path, {"train2017/a.png": hashed_out()[0], "val2017/b.png": encoded(photo(100))})
    assert splits(tmp_path / "train2017") == {"a.png": "train"}
    assert splits(tmp_path / "val2017") == {"b.png": "validation"}


def test_rows_stops_reading_though_the_source_has_no_test_split(tmp_path, monkeypatch):
    files = {f"train/{seed}.png": encoded(photo(seed)) for seed in range(20)}
    folder = write(tmp_path / "in", {**files, "val/a.png": encoded(photo(100))})
    seen, original = [], PhotoCopies.original
    monkeypatch.setattr(PhotoCopies, "original", lambda *args: seen.append(1) or original(*args))
    monkeypatch.setattr(building, "split_sizes", lambda rows, _: dict.fromkeys(SPLITS, rows))
    recipe = Recipe(image_size=256)
    build("visual_jigsaw", tmp_path / "out", source=folder, rows=1, workers=1, recipe=recipe)
    assert 2 <= len(seen) < 10


def test_train_alone_states_no_split(tmp_path):
    write(tmp_path, {"train/a.png": hashed_out()[0], "train/test.txt": b""})
    assert splits(tmp_path)["train/a.png"] != "train"


def test_a_dataset_states_splits_by_its_files_its_keys_or_a_column(tmp_path):
    first, second = ({"bytes": data, "path": None} for data in hashed_out())
    write_parquet(tmp_path, "files/train.parquet", [first])
    write_parquet(tmp_path, "files/Testing.parquet", [second])
    keys = {"Train": image_dataset([first]), "test_2019": image_dataset([second])}
    datasets.DatasetDict(keys).save_to_disk(tmp_path / "keys")
    column = image_dataset([first, second]).add_column("Split", ["training", "TEST"])
    column.save_to_disk(tmp_path / "column")
    column.class_encode_column("Split").save_to_disk(tmp_path / "labels")
    trained_on = read(write(tmp_path / "one", {"a.png": first["bytes"]}))[0][0].group
    for name in ("files", "keys", "column", "labels"):
        found = {record.split: record.group == trained_on for record in read(tmp_path / name)[0]}
        assert found == {"train": True, "test": False}


def test_a_column_that_says_train_overrules_neither_the_hash_nor_a_test_file(tmp_path):
    rows = image_dataset([{"bytes": hashed_out()[0], "path": None}]).add_column("split", ["train"])
    rows.save_to_disk(tmp_path / "alone")
    datasets.DatasetDict({"test": rows}).save_to_disk(tmp_path / "keys")
    assert "train" not in splits(tmp_path / "alone").values()
    assert list(splits(tmp_path / "keys").values()) == ["test"]


@pytest.mark.parametrize(("name", "is_stated"), [("a.png", False), ("val/a.png", True)])
def test_a_group_is_marked_only_if_a_file_states_its_split(tmp_path, name, is_stated):
    write(tmp_path, {name: encoded(photo(100))})
    rows = source_rows(PhotoSource(), tmp_path, Recipe(image_size=256), None, 1)
    assert {row["group"].startswith("stated:") for row, _ in rows} == {is_stated}


def test_copies_are_known_and_other_photos_are_not():
    copies = PhotoCopies()
    for seed in range(20):
        assert copies.original(photo(seed), str(seed)) == str(seed)
        assert {copies.original(change(photo(seed)), "new") for change in DISGUISES} == {str(seed)}


def test_copies_share_a_split(tmp_path):
    original = Image.open(io.BytesIO(hashed_out()[0]))
    write(tmp_path, {f"{n}.png": encoded(change(original)) for n, change in enumerate(DISGUISES)})
    assert len(splits(tmp_path)) == len(DISGUISES)
    assert len(set(splits(tmp_path).values())) == 1


def test_a_copy_of_a_test_photo_is_never_trained_on(tmp_path):
    copies = {"train/b.png": DISGUISES[0](photo(100)), "c.png": DISGUISES[1](photo(100))}
    files = {"test/a.png": photo(100), **copies}
    write(tmp_path, {name: encoded(image) for name, image in files.items()})
    assert splits(tmp_path) == {"test/a.png": "test", "c.png": "test"}
    assert read(tmp_path)[1] == {"copy of a photo in another split": 1}
