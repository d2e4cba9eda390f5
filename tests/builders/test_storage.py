import json
import shutil

import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard

from tests.support import folder_bytes, plain_row
from zebra_cot.builders.storage import FolderUpdate, shards
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject


def write(folder, config, rows=2, origin="generated", rejects=(), overwrite=False, **changes):
    with FolderUpdate(folder, origin, {"input": "in.csv"}, overwrite) as update:
        for number in range(rows):
            update.add(plain_row(f"{config}-{number}", config, **changes), "train")
        for reject in rejects:
            update.reject(config, reject)
    return update.report


def test_writing_one_config_leaves_the_others_alone(tmp_path):
    write(tmp_path, "chess", rejects=[Reject("line 3", "illegal move")])
    (tmp_path / "chess" / "train-notes.parquet").write_text("mine")
    before = folder_bytes(tmp_path)
    write(tmp_path, "maze", rows=3)
    after = folder_bytes(tmp_path)
    kept = [name for name in before if "-composition-" not in name]
    assert {name for name in kept if before[name] != after[name]} == {
        "README.md",
        "manifest.json",
    }
    assert load_dataset(str(tmp_path), "chess").num_rows == {"train": 2}
    assert load_dataset(str(tmp_path)).num_rows == {"train": 5}


def test_large_splits_take_several_shards_and_stale_ones_go(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "ROW_GROUP_ROWS", 2)
    monkeypatch.setattr(shards, "SHARD_BYTES", 1)
    write(tmp_path, "maze", rows=5)
    assert list(folder_bytes(tmp_path / "maze")) == [
        f"train-0000{n}-of-00003.parquet" for n in range(3)
    ]
    ids = load_dataset(str(tmp_path), "maze", split="train")["id"]
    assert list(ids) == [f"maze-{n}" for n in range(5)]
    write(tmp_path, "maze", rows=1, overwrite=True)
    assert list(folder_bytes(tmp_path / "maze")) == ["train-00000-of-00001.parquet"]


def test_another_origin_takes_overwrite(tmp_path):
    write(tmp_path, "maze", origin="imported")
    before = folder_bytes(tmp_path)
    with pytest.raises(InputError, match=r"holds imported rows\. Pass --overwrite"):
        write(tmp_path, "maze", rows=3)
    assert folder_bytes(tmp_path) == before
    assert write(tmp_path, "maze", rows=3, overwrite=True).configs["maze"].splits == {"train": 3}


def test_the_report_says_how_many_rows_were_replaced(tmp_path):
    assert "Replaced" not in write(tmp_path, "maze", rows=3).describe(tmp_path)
    assert "Replaced the 3 earlier rows of maze." in write(tmp_path, "maze", 4).describe(tmp_path)


def test_a_deleted_config_leaves_the_card_at_the_next_update(tmp_path):
    write(tmp_path, "chess", rejects=[Reject("line 3", "illegal move")])
    write(tmp_path, "maze", origin="imported")
    shutil.rmtree(tmp_path / "chess")
    shutil.rmtree(tmp_path / "maze")
    report = write(tmp_path, "maze", rows=3)
    assert (report.forgotten, report.replaced) == (["chess"], {})
    assert load_dataset(str(tmp_path)).num_rows == {"train": 3}
    assert not (tmp_path / "rejects.jsonl").exists()


def test_two_updates_may_run_at_once(tmp_path):
    with FolderUpdate(tmp_path, "generated", {}) as update:
        for number in range(150):
            update.add(plain_row(str(number)), "train")
        write(tmp_path, "chess")
    assert load_dataset(str(tmp_path)).num_rows == {"train": 152}


def test_an_interrupted_update_changes_nothing(tmp_path):
    write(tmp_path, "maze")
    before = folder_bytes(tmp_path)

    def interrupted():
        with FolderUpdate(tmp_path, "generated", {}) as update:
            for number in range(150):
                update.add(plain_row(str(number)), "train")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert folder_bytes(tmp_path) == before


@pytest.mark.parametrize(
    "name", ["README.md", "manifest.json", "maze/train-00000-of-00001.parquet"]
)
def test_files_that_are_not_ours_are_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        write(tmp_path, "maze")
    assert folder_bytes(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 2', '"format_version": 3', "Upgrade zebra-cot"),
        ('"file": "', '"file": "../../', "shards.0.file: String should match"),
        ('"maze": {', '"..": {', "cannot name a config"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, old, new, message):
    write(tmp_path, "maze")
    manifest = tmp_path / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        write(tmp_path, "chess")


def test_rejects_are_counted_listed_and_replaced_with_their_config(tmp_path):
    def listed():
        lines = (tmp_path / "rejects.jsonl").read_text().splitlines()
        return [(entry["config"], entry["where"]) for entry in map(json.loads, lines)]

    report = write(
        tmp_path, "chess", rejects=[Reject("line 1", "empty"), Reject("line 2", "empty")]
    )
    assert report.configs["chess"].rejected == {"empty": 2}
    assert "2 empty" in report.describe(tmp_path)
    write(tmp_path, "maze", rejects=[Reject("line 9", "empty")])
    assert listed() == [("chess", "line 1"), ("chess", "line 2"), ("maze", "line 9")]
    write(tmp_path, "chess")
    assert listed() == [("maze", "line 9")]
    write(tmp_path, "maze")
    assert not (tmp_path / "rejects.jsonl").exists()


@pytest.mark.parametrize("line", ["mine", "[1]", "[" * 100_000], ids=["text", "list", "deep"])
def test_a_line_of_the_rejects_that_is_not_ours_is_kept(tmp_path, line):
    (tmp_path / "rejects.jsonl").write_text(line)
    write(tmp_path, "maze", rejects=[Reject("line 9", "empty")])
    assert (tmp_path / "rejects.jsonl").read_text().splitlines()[:-1] == [line]


def test_the_card_carries_the_strictest_licence_and_shows_names_as_text(tmp_path):
    write(tmp_path, "maze")
    assert DatasetCard.load(tmp_path / "README.md").data.license == "cc-by-4.0"
    write(tmp_path, "chess", origin="imported", license="CC-BY-NC-4.0", source="<b>a|b</b>")
    card = DatasetCard.load(tmp_path / "README.md")
    assert card.data.license == "cc-by-nc-4.0"
    assert r"\<b\>a\|b\</b\>" in card.text
    write(tmp_path, "rpm", origin="source", license="unknown")
    assert DatasetCard.load(tmp_path / "README.md").data.license == "other"
