"""The same command again: after it finished, after damage, and after a change."""

import shutil

import pytest

from tests.builders.faults.support import (
    ALL_ROWS,
    PLUGIN,
    build_dice,
    contents,
    exit_code,
    finished_rows,
    forked,
    uploaded,
)
from tests.support import plain_row
from zebra_cot.builders import registry
from zebra_cot.builders.plugins import load_plugin_file
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.dataset_card.validation import validate
from zebra_cot.errors import InputError

SECOND = "dice/train-00001-of-00004.parquet"


@pytest.fixture
def built(dice, tmp_path):
    build_dice(tmp_path)
    dice.take_count()
    return tmp_path


def kill_midway(dice, folder, **settings):
    dice.hold_after(250)
    process = forked(lambda: build_dice(folder, **settings))
    dice.held(1)
    process.kill()
    exit_code(process)
    dice.release()
    dice.take_count()
    assert finished_rows(folder) == 200


def write_maze(folder):
    with FolderUpdate(folder, "imported", {}) as update:
        update.add(plain_row("a"), "train")


def test_a_finished_build_does_no_work_and_says_so(dice, built, clean):
    def times():
        return {path: path.stat().st_mtime_ns for path in built.rglob("*") if path.is_file()}

    before = times()
    assert "Already built, so nothing to do: dice." in build_dice(built).describe(built)
    assert (dice.take_count(), times(), contents(built)) == (0, before, clean)


@pytest.mark.parametrize("damage", ["flip", "cut", "delete"])
def test_a_damaged_shard_is_named_and_rebuilt_alone(dice, built, clean, damage):
    content = bytearray((built / SECOND).read_bytes())
    content[len(content) // 2] ^= 1
    (built / SECOND).unlink()
    if damage != "delete":
        (built / SECOND).write_bytes(content if damage == "flip" else content[:99])
    assert SECOND in str(validate(built))
    assert f"Rebuilt {SECOND}" in build_dice(built).describe(built)
    assert (dice.take_count(), contents(built)) == (100, clean)


def test_a_shard_that_comes_out_otherwise_is_not_mixed_in(
    dice, built, tmp_path_factory, monkeypatch
):
    (built / SECOND).unlink()
    monkeypatch.setenv("DICE_REMARK", "I sum them.")
    build_dice(built)
    assert dice.take_count() == ALL_ROWS
    build_dice(fresh := tmp_path_factory.mktemp("fresh"))
    assert contents(built) == contents(fresh)


def test_a_finished_build_still_mends_the_card(dice, built, clean):
    write_maze(built)
    shutil.rmtree(built / "maze")
    assert build_dice(built).forgotten == ["maze"]
    (built / "README.md").unlink()
    build_dice(built)
    assert (dice.take_count(), contents(built)) == (0, clean)


def test_unfinished_work_is_not_uploaded_and_waits_for_its_command(dice, tmp_path):
    kill_midway(dice, tmp_path)
    assert uploaded(tmp_path) == set()
    write_maze(tmp_path)
    assert build_dice(tmp_path).resumed_shards == 2
    assert dice.take_count() == ALL_ROWS - 200


def test_a_kept_shard_is_checked_before_it_is_trusted(dice, tmp_path, clean):
    kill_midway(dice, tmp_path)
    next(tmp_path.glob(".cache/**/*.parquet")).write_bytes(b"")
    build_dice(tmp_path)
    assert (dice.take_count(), contents(tmp_path)) == (ALL_ROWS - 100, clean)


@pytest.mark.parametrize("change", ["seed", "library", "plugin"])
def test_work_of_other_settings_or_code_is_dropped(
    dice, clean, tmp_path, monkeypatch, caplog, change
):
    out = tmp_path / "out"
    with monkeypatch.context() as patch:
        if change == "library":
            patch.setattr("zebra_cot.manifest._version", lambda library: "0.1")
        if change == "plugin":
            edited = tmp_path / PLUGIN.name
            edited.write_text(PLUGIN.read_text().replace("SIDES = 6", "SIDES = 8"))
            load_plugin_file(edited)
        kill_midway(dice, out, seed=int(change == "seed"))
    load_plugin_file(PLUGIN)
    build_dice(out)
    assert (dice.take_count(), contents(out)) == (ALL_ROWS, clean)
    assert "Dropped a stopped build of dice" in caplog.text


def test_a_task_changed_in_a_notebook_is_built_again(dice, tmp_path, monkeypatch):
    monkeypatch.delitem(registry._tasks, "add_dice")
    cell = {"__name__": "notebook"}
    exec(PLUGIN.read_text(), cell)
    build_dice(tmp_path, rows=1)
    assert build_dice(tmp_path, rows=1).unchanged == ["dice"]
    cell["SIDES"] = 8
    assert build_dice(tmp_path, rows=1).replaced == {"dice": 41}


@pytest.mark.parametrize("name", [SECOND, "dice", "README.md"])
def test_a_users_file_in_the_way_is_refused_before_any_work(dice, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="was not written by zebra-cot"):
        build_dice(tmp_path)
    assert (dice.take_count(), contents(tmp_path)) == (0, before)


def test_a_users_files_outlast_a_rebuild(dice, built):
    mine = {
        "dice/train-00000-of-00009.parquet": b"mine",
        ".cache/huggingface/download/a.lock": b"mine",
        "rejects.jsonl": b"",
    }
    for name, content in mine.items():
        (built / name).parent.mkdir(parents=True, exist_ok=True)
        (built / name).write_bytes(content)
    build_dice(built, rows=30)
    assert mine.items() <= contents(built).items()
