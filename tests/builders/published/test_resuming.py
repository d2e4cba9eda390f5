"""A stopped import goes on from its last checkpoint, and ends as an unbroken one would."""

import pytest

from tests.builders.published.support import CHESS, MAZE, record, write_jsonl, write_parquet
from tests.support import folder_bytes
from zebra_cot.builders.published import import_published, importer
from zebra_cot.builders.storage import shards
from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.io.output_folders.work_area import WORK_AREA


@pytest.fixture
def converted(monkeypatch):
    """The rows converted so far. Ctrl-C comes when there are `converted.stop_at` of them."""

    class Rows(list):
        stop_at = None

    def convert(cells, *given):
        if len(rows) == rows.stop_at:
            rows.stop_at = None
            rows.clear()
            raise KeyboardInterrupt
        rows.append(cells)
        return real_convert(cells, *given)

    rows, real_convert = Rows(), importer.convert
    monkeypatch.setattr(importer, "convert", convert)
    return rows


def records():
    """With rejects early and late, and a late copy of the first row."""
    return [record(n % 11, answer="" if n in (1, 7) else "4") for n in range(12)]


@pytest.fixture
def files(tmp_path):
    for number, name in enumerate((f"{CHESS}/a", f"{CHESS}/b", f"{CHESS}/c")):
        part = records()[4 * number :][:4]
        write_parquet(tmp_path / f"in/{name}.parquet", part, row_group_size=3)
    return tmp_path / "in"


def stop(converted, count, *given, **options):
    converted.stop_at = count
    with pytest.raises(KeyboardInterrupt):
        import_published(*given, **options)


def check_as_unbroken(report, source, out):
    clean = import_published(source, out.with_name("clean"))
    assert folder_bytes(out) == folder_bytes(out.with_name("clean"))
    for count in ("rejected", "notes", "answer_types"):
        assert getattr(report, count) == getattr(clean, count)


def test_finished_files_are_not_read_again(files, converted, tmp_path):
    out = tmp_path / "out"
    stop(converted, 6, files, out)
    stop(converted, 6, files, out)
    assert [path.name for path in out.iterdir()] == [".cache"]
    report = import_published(files, out)
    assert len(converted) == 4
    assert report.rejected["duplicate of an earlier row"] == 1
    assert "Shards kept from an earlier run" in report.describe(out)
    check_as_unbroken(report, files, out)


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_one_long_file_resumes_at_a_full_shard(tmp_path, converted, monkeypatch, kind):
    monkeypatch.setattr(shards, "ROW_GROUP_ROWS", 3)
    monkeypatch.setattr(shards, "SHARD_BYTES", 1)
    source = write_jsonl(tmp_path, records())
    if kind == "parquet":
        source = write_parquet(tmp_path / "a.parquet", records(), row_group_size=3)
    stop(converted, 10, source, tmp_path / "out")
    report = import_published(source, tmp_path / "out")
    assert 2 <= len(converted) <= 6
    check_as_unbroken(report, source, tmp_path / "out")


def test_a_stop_while_publishing_loses_no_shard(files, converted, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(DatasetFolder, "publish", interrupt)
        stop(converted, None, files, tmp_path / "out")
    report = import_published(files, tmp_path / "out")
    assert len(converted) == 12 + 4
    check_as_unbroken(report, files, tmp_path / "out")


@pytest.mark.parametrize(
    ("change", "again"), [("read file", 12), ("shard", 12), ("license", 12), ("unread file", 4)]
)
def test_work_is_kept_only_while_it_is_right(files, converted, tmp_path, change, again):
    out = tmp_path / "out"
    stop(converted, 10, files, out, license="MIT" if change == "license" else None)
    if change == "shard":
        next((out / WORK_AREA).glob("*/chess/train-0.part")).write_bytes(b"PAR1")
    elif change != "license":
        name = "a" if change == "read file" else "c"
        write_parquet(files / CHESS / f"{name}.parquet", [record(n) for n in range(20, 24)])
    report = import_published(files, out)
    assert len(converted) == again
    check_as_unbroken(report, files, out)


def test_another_import_names_the_stopped_one_and_leaves_it(files, converted, tmp_path):
    stop(converted, 10, files, tmp_path / "out")
    other = write_parquet(tmp_path / MAZE / "a.parquet", [record()])
    assert import_published(other, tmp_path / "out").unfinished == ["in"]
    assert import_published(files, tmp_path / "out").resumed_shards
