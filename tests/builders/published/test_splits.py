"""A split that the files state is kept, by `import` and by the streams that training reads."""

import json

import pytest

from tests.builders.published.support import (
    CHESS,
    MAZE,
    read_rows,
    record,
    write_jsonl,
    write_parquet,
)
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.errors import InputError
from zebra_cot.registry import published_streams
from zebra_cot.splits import SPLITS, Placement, split_of

TRAIN, HELD_OUT = range(30), range(30, 34)


def write(path, numbers, **cells):
    records = [record(number, **cells) for number in numbers]
    if path.suffix == ".parquet":
        return write_parquet(path, records)
    images = path.parent / f"pictures-{numbers[0]}"
    text = write_jsonl(images, records).read_text().replace("images/", f"{images.name}/images/")
    (images / "zebra_cot.jsonl").unlink()
    path.write_text(text)
    return path


def by_split(rows):
    found = {}
    for row in rows:
        number = int(row["messages"][0]["content"][1]["text"].split()[-1].rstrip("?"))
        found.setdefault(row["split"], set()).add(number)
    return found


def read_both_ways(source, out):
    import_published(source, out)
    imported = by_split(read_rows(out))
    streamed = [
        {**row, "split": split}
        for split in imported
        for stream in published_streams(str(source), [], split).values()
        for row in stream
    ]
    assert by_split(streamed) == imported
    assert set(map(Placement.of, streamed)) == set(map(Placement.of, read_rows(out)))
    return imported


@pytest.mark.parametrize(
    ("train", "other", "split"),
    [
        (f"{MAZE}/train-00000-of-00001.parquet", f"{MAZE}/test-00000-of-00001.parquet", "test"),
        ("maze/Training/0.parquet", "maze/Val/0.parquet", "validation"),
        ("split=train/maze/0.parquet", "split=dev/maze/0.parquet", "validation"),
        ("maze_train.parquet", "mazeTestSet.parquet", "test"),
        ("train.jsonl", "Held-Out.jsonl", "test"),
        ("train_test/train/rows.jsonl", "train_test/eval/rows.jsonl", "test"),
    ],
)
def test_by_name(tmp_path, train, other, split):
    write(tmp_path / "in" / train, TRAIN)
    write(tmp_path / "in" / other, HELD_OUT)
    assert read_both_ways(tmp_path / "in", tmp_path / "out") == {
        "train": {*TRAIN},
        split: {*HELD_OUT},
    }
    rows = read_rows(tmp_path / "out")
    assert all(row["group"].startswith("stated:") for row in rows)
    assert {row["config"] for row in rows} == {"unsorted" if "jsonl" in train else "maze"}


@pytest.mark.parametrize(
    ("column", "train", "other", "split"),
    [
        ("split", "train", "test", "test"),
        (" Data_Split", "TRAINING ", "valid_unseen", "validation"),
        ("subset", "Train set", "Ｔest.", "test"),
    ],
)
@pytest.mark.parametrize("name", ["rows.parquet", "zebra_cot.jsonl", "train_test_val.parquet"])
def test_by_column(tmp_path, name, column, train, other, split):
    records = [record(n, **{column: train if n in TRAIN else other}) for n in range(34)]
    if name.endswith(".jsonl"):
        source = write_jsonl(tmp_path / "in", records)
    else:
        source = write_parquet(tmp_path / "in" / name, records)
    assert read_both_ways(source, tmp_path / "out") == {"train": {*TRAIN}, split: {*HELD_OUT}}


@pytest.mark.parametrize("part", ["train.jsonl", "test.jsonl", "test", "train/rows.parquet"])
def test_a_part_of_the_files_keeps_its_split(tmp_path, part):
    for name in ("train.jsonl", "test.jsonl", "test/rows.parquet", "train/rows.parquet"):
        write(tmp_path / "in" / name, TRAIN)
    assert list(read_both_ways(tmp_path / "in" / part, tmp_path / "out")) == [part[:5].strip(".")]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        (f"{MAZE}/train-00000-of-00001.parquet", {}),
        ("dev/rows.jsonl", {"split": "train"}),
        ("test_project/latest.jsonl", {"subset": "test tubes"}),
    ],
)
def test_rows_that_state_no_held_out_split_are_hashed(tmp_path, name, cells):
    found = read_both_ways(write(tmp_path / name, range(60), **cells), tmp_path / "out")
    assert found.keys() > {"train"}
    for row in read_rows(tmp_path / "out"):
        assert (row["split"], ":" in row["group"]) == (split_of(row["group"]), False)


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        (
            "train-0.parquet",
            {"split": "test"},
            "train by the name 'train-0.parquet' and test by its",
        ),
        ("test/train-0.parquet", {}, "test by the name 'test' and train by the name"),
        ("dev_test.jsonl", {}, "validation by the name 'dev_test.jsonl' and test"),
        ("a.parquet", {"split": "val", "Set": "test"}, "validation by its column 'split' and test"),
        ("a.parquet", {"split": 1}, "a.parquet row 0, the column 'split' holds 1"),
    ],
)
def test_a_conflict_is_named(tmp_path, name, cells, message):
    write(tmp_path / "in" / name, HELD_OUT, **cells)
    with pytest.raises(InputError, match=message):
        import_published(tmp_path / "in", tmp_path / "out")
    with pytest.raises(InputError, match=message):
        list(published_streams(str(tmp_path / "in"), [], "train")["unsorted"])
    assert not (tmp_path / "out").exists()


def test_no_option_moves_a_row_and_the_limit_is_for_each_split(tmp_path):
    write(tmp_path / f"in/{MAZE}/train.parquet", TRAIN)
    write(tmp_path / f"in/{CHESS}/train.parquet", TRAIN)
    write(tmp_path / f"in/{CHESS}/test.parquet", HELD_OUT)
    report = import_published(tmp_path / "in", tmp_path / "a", configs="maze")
    assert report.configs["maze"].splits == {"train": 30}
    assert "Rows that keep the split that their files state: 30" in report.describe(tmp_path)
    report = import_published(tmp_path / "in", tmp_path / "b", limit=3)
    assert report.configs["chess"].splits == {"train": 3, "test": 3}
    mixed = write_jsonl(tmp_path, [record(n, split=SPLITS[n // 4]) for n in range(12)])
    report = import_published(mixed, tmp_path / "c", configs="maze", limit=2)
    assert report.configs["maze"].splits == dict.fromkeys(SPLITS, 2)
    with pytest.raises(InputError, match="validation is not among them"):
        published_streams(str(tmp_path / "in"), [], "validation")


def test_a_problem_in_two_splits_is_counted_and_a_copy_stays_held_out(tmp_path):
    write_parquet(tmp_path / "in/train.parquet", [record(0), record(1, answer="5")])
    write_parquet(tmp_path / "in/val.parquet", [record(0), record(1)])
    report = import_published(tmp_path / "in", tmp_path / "out")
    assert by_split(read_rows(tmp_path / "out")) == {"train": {1}, "validation": {0, 1}}
    assert report.rejected == {"duplicate of an earlier row": 1}
    assert report.notes["pose the problem of a row that the files put in another split"] == 1


def test_stated_splits_outlast_an_export(tmp_path):
    write(tmp_path / "in/train.parquet", TRAIN)
    write(tmp_path / "in/test.parquet", HELD_OUT)
    import_published(tmp_path / "in", tmp_path / "a")
    export = export_published(tmp_path / "a", tmp_path / "export/test.jsonl").jsonl
    import_published(export, tmp_path / "b")
    assert read_rows(tmp_path / "b") == read_rows(tmp_path / "a")
    line = json.loads(export.read_text().splitlines()[0])
    export.write_text(json.dumps(line | {"split": "test"}))
    with pytest.raises(InputError, match="test by its column 'split' and train by its 'zebra_cot'"):
        import_published(export, tmp_path / "b")
