"""A split that the files state is kept, by `import` and by the streams that training reads."""

import json

import pytest

from tests.builders.published.support import (
    CHESS,
    MAZE,
    marker,
    read_rows,
    record,
    write_jsonl,
    write_parquet,
)
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.builders.published.streaming import stream_published
from zebra_cot.errors import InputError
from zebra_cot.splits import SPLITS, SplitMethod, split_of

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
        for stream in stream_published(str(source), [], split).values()
        for row in stream
    ]
    assert by_split(streamed) == imported
    assert set(map(SplitMethod.of, streamed)) == set(map(SplitMethod.of, read_rows(out)))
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
        list(stream_published(str(tmp_path / "in"), [], "train")["unsorted"])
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
        stream_published(str(tmp_path / "in"), [], "validation")


@pytest.mark.parametrize("by_column", [False, True])
def test_a_held_out_question_is_never_trained_on(tmp_path, by_column):
    other_question = record(2, question=f"{marker('problem_image_1')} And what of 7?")
    train = [record(0), record(1, trace="Other words."), other_question, record(3)]
    held_out = [record(0), record(1), record(2)]
    if by_column:
        marked = [r | {"split": "train"} for r in train] + [r | {"split": "val"} for r in held_out]
        write_jsonl(tmp_path / "in", marked)
    else:
        write_parquet(tmp_path / "in/train.parquet", train)
        write_parquet(tmp_path / "in/val.parquet", held_out)
    report = import_published(tmp_path / "in", tmp_path / "out")
    assert by_split(read_rows(tmp_path / "out")) == {"train": {3, 7}, "validation": {0, 1, 2}}
    assert report.rejected == {"repeats the question of a held-out row": 2}
    assert report.notes["pose the problem of a row that the files put in another split"] == 1

    rows = list(stream_published(str(tmp_path / "in"), [], "train")["unsorted"])
    assert ["held-out row" in (row["unusable"] or "") for row in rows] == [True, True, False, False]
    import_published(tmp_path / "in", tmp_path / "few", limit=1)
    assert by_split(read_rows(tmp_path / "few")) == {"train": {7}, "validation": {0}}


@pytest.mark.parametrize("rest", ["rows.jsonl", "train.parquet"])
def test_a_test_file_is_read_with_the_files_beside_it(tmp_path, rest):
    write(tmp_path / "in" / rest, TRAIN)
    write(tmp_path / "in/test.jsonl", HELD_OUT)
    (tmp_path / "in/scores.jsonl").write_text('{"loss": 1}\n')
    found = read_both_ways(tmp_path / "in", tmp_path / "out")
    assert found["test"] >= {*HELD_OUT}
    assert set().union(*found.values()) == {*TRAIN, *HELD_OUT}


def test_a_part_does_not_replace_the_whole(tmp_path):
    train, test = write(tmp_path / "train.jsonl", TRAIN), write(tmp_path / "test.jsonl", HELD_OUT)
    import_published(train, tmp_path / "out")
    with pytest.raises(InputError, match="gives only other splits"):
        import_published(test, tmp_path / "out")
    train.write_text("".join(train.read_text().splitlines(keepends=True)[:10]))
    with pytest.raises(InputError, match="gives only 10 this time"):
        import_published(train, tmp_path / "out")
    assert by_split(read_rows(tmp_path / "out")) == {"train": {*TRAIN}}


def test_accents_share_a_group_however_they_are_encoded(tmp_path):
    questions = "Caf\u00e9 1?", "Cafe\u0301 1?"
    rows = [record(question=question, problem_image_1=None) for question in questions]
    import_published(write_jsonl(tmp_path / "in", rows), tmp_path / "out")
    first, second = read_rows(tmp_path / "out")
    assert first["group"] == second["group"]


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
