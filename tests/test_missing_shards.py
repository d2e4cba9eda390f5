"""No command takes a folder with a missing or altered shard for a smaller dataset."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.dataset_card.support import write
from zebra_cot.builders import build
from zebra_cot.builders.published import export_published
from zebra_cot.builders.refine import refine
from zebra_cot.builders.storage import shards
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import evaluate
from zebra_cot.eval_harness.benchmarks.files import csv_questions, parquet_questions
from zebra_cot.trainers.data.sources import Sources

COMMANDS = {
    "train": lambda data, _: Sources(dataset=str(data)).train_rows(),
    "stream": lambda data, _: Sources(dataset=str(data), streaming=True).train_rows(),
    "eval": lambda data, out: evaluate(data, lambda trace: "4", conditions="q", out=out),
    "export": export_published,
    "refine": lambda data, out: refine(data, "reword", out, dry_run=True),
}


@pytest.fixture
def data(tmp_path, monkeypatch, service):
    monkeypatch.setattr(shards, "ROW_GROUP_ROWS", 1)
    monkeypatch.setattr(shards, "SHARD_BYTES", 1)
    return write(tmp_path / "data", rows=12, test=2)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_shard_is_named(data, tmp_path, command):
    (data / "maze/train-00007-of-00012.parquet").unlink()
    with pytest.raises(InputError, match=r"train-00007-of-00012\.parquet.*missing"):
        COMMANDS[command](data, tmp_path / "out")


@pytest.mark.parametrize("command", ["eval", "export", "refine"])
def test_an_altered_shard_of_the_same_size_is_named(data, tmp_path, command):
    path = data / "maze/test-00001-of-00002.parquet"
    path.write_bytes(path.read_bytes().replace(b"parquet-cpp", b"parquet-CPP"))
    with pytest.raises(InputError, match=r"test-00001-of-00002\.parquet.*checksum"):
        COMMANDS[command](data, tmp_path / "out")


def test_without_a_manifest_the_names_show_a_gap(data):
    for name in ("manifest.json", "README.md", "maze/train-00007-of-00012.parquet"):
        (data / name).unlink()
    with pytest.raises(InputError, match="only 11 of the 12 files"):
        COMMANDS["train"](data, None)


def test_a_benchmark_must_be_whole(tmp_path):
    pq.write_table(pa.table({"a": [1]}), tmp_path / "test-00000-of-00002.parquet")
    with pytest.raises(InputError, match="only 1 of the 2 files"):
        list(parquet_questions(tmp_path, ["test-*.parquet"], ["a"]))
    (tmp_path / "a.csv").write_text("question,answer\nWhy?,(a)\nHo")
    with pytest.raises(InputError, match="cut off"):
        list(csv_questions(tmp_path / "a.csv", ["question", "answer"]))


def test_a_build_stops_at_a_cut_source(tmp_path):
    entry = {"question": "?", "answer": "a", "image": "a.png", "dataset": "gqa"}
    line = json.dumps(entry | {"width": 9, "height": 9, "bboxs": [[0, 0, 3, 3]]})
    (tmp_path / "a.jsonl").write_text(f"{line}\n{line[:30]}")
    with pytest.raises(InputError, match=r"cut off or broken at a\.jsonl:2"):
        build("visual_search", tmp_path / "out", source=tmp_path / "a.jsonl", workers=1)
    assert not (tmp_path / "out").exists()
