"""A kill or a full disk, at each change that an update makes to its folder."""

import os
import resource
import shutil
import signal
import sys
from itertools import count

import pyarrow.parquet as pq
import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard

from tests.builders.faults.support import (
    ALL_ROWS,
    before_change,
    build_dice,
    contents,
    exit_code,
    finished_rows,
    forked,
    uploaded,
)
from tests.support import plain_row
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.published import export_published
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.builders.storage.shards import is_intact
from zebra_cot.errors import DiskFullError
from zebra_cot.io.rejects import Reject
from zebra_cot.manifest import Manifest

NO_ROOM = 28


def generate(folder, version):
    build_dice(folder, rows=2, seed=version)


def stream(folder, version):
    """As `import`, `refine` and `build --source` write. The new version lacks a split."""
    with FolderUpdate(folder, "imported", {"input": "in.csv"}, may_shrink=True) as update:
        for split in ("train", "test", "validation")[: 3 - version]:
            update.add(plain_row(f"{split} {version}", "dice"), split)
        update.reject("dice", Reject(f"line {version}", "empty"))


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def on_the_card(folder):
    """The ids in the files that the card names, which is what `load_dataset` reads, but quicker."""
    _, config = DatasetCard.load(folder / "README.md").data.configs
    paths = [folder / path for split in config["data_files"] for path in split["path"]]
    return [name for path in paths for name in pq.read_table(path)["id"].to_pylist()]


def until_full(function):
    try:
        function()
    except DiskFullError as error:
        sys.exit(NO_ROOM if "Free some space" in str(error) else 1)


@pytest.mark.parametrize("write", [generate, stream])
def test_a_kill_at_any_moment_leaves_old_or_new_rows_and_can_be_finished(dice, tmp_path, write):
    old, new, folder = tmp_path / "old", tmp_path / "new", tmp_path / "folder"
    write(old, 0)
    write(new, 1)
    whole, seen, cards = [on_the_card(old), on_the_card(new)], [], set()

    def interrupted():
        before_change(moment, kill)
        write(folder, 1)

    for moment in count(1):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(old, folder)
        if (code := exit_code(forked(interrupted))) == 0:
            break
        assert code == -signal.SIGKILL
        seen.append(whole.index(on_the_card(folder)))
        if (card := (folder / "README.md").read_bytes()) not in cards:
            cards.add(card)
            loaded = load_dataset(str(folder), "dice").values()
            assert [name for split in loaded for name in split["id"]] == whole[seen[-1]]
        shards = Manifest.read(folder).configs["dice"].shards
        assert all(is_intact(folder / "dice" / shard.file, shard) for shard in shards)
        names = {name.replace("-new.", ".") for name in uploaded(folder) if ".webp" not in name}
        assert names <= uploaded(old) | uploaded(new)

        dice.take_count()
        write(folder, 1)
        assert contents(folder) == contents(new), f"after change {moment}"
        assert not (seen[-1] and dice.take_count())
    assert seen == sorted(seen)
    assert (seen[0], seen[-1], len(cards)) == (0, 1, 3)


@pytest.mark.parametrize("is_repair", [False, True])
def test_a_kill_at_any_moment_of_a_first_build_or_a_repair(dice, tmp_path, is_repair):
    new, folder = tmp_path / "new", tmp_path / "folder"
    generate(new, 0)

    def interrupted():
        before_change(moment, kill)
        generate(folder, 0)

    for moment in count(1):
        shutil.rmtree(folder, ignore_errors=True)
        if is_repair:
            shutil.copytree(new, folder)
            next(folder.glob("dice/test-*")).write_bytes(b"damaged")
        if (code := exit_code(forked(interrupted))) == 0:
            break
        assert code == -signal.SIGKILL
        generate(folder, 0)
        assert contents(folder) == contents(new), f"after change {moment}"
    assert moment > 5


def test_another_command_finishes_what_a_killed_one_was_publishing(dice, tmp_path):
    def add_maze(folder):
        with FolderUpdate(folder, "imported", {}) as update:
            update.add(plain_row("a"), "train")

    def killed_at_the_first_link():
        sys.addaudithook(lambda event, _: event == "os.link" and kill())
        stream(tmp_path / "killed", 1)

    stream(tmp_path / "killed", 0)
    assert exit_code(forked(killed_at_the_first_link)) == -signal.SIGKILL
    stream(tmp_path / "clean", 1)
    for name in ("killed", "clean"):
        add_maze(tmp_path / name)
    assert contents(tmp_path / "killed") == contents(tmp_path / "clean")


def test_a_disk_without_hard_links_will_do(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    stream(tmp_path / "clean", 1)
    stream(tmp_path / "copied", 0)
    monkeypatch.setattr(os, "link", refuse)
    stream(tmp_path / "copied", 1)
    assert contents(tmp_path / "copied") == contents(tmp_path / "clean")


def from_source(folder, version):
    puzzles = folder.parent / "puzzles.csv"
    if not puzzles.exists():
        puzzles.write_text("PuzzleId,FEN,Moves\na,6k1/p4ppp/8/8/8/8/8/4R1K1 b - - 0 1,a7a6 e1e8\n")
    build("chess", folder, source=puzzles, workers=1, recipe=Recipe(version, image_size=256))


@pytest.mark.parametrize(
    ("write", "fails_at"),
    [(generate, "shard"), (generate, "card"), (stream, "shard"), (from_source, "shard")],
)
def test_a_write_that_really_fails_loses_nothing(dice, tmp_path, write, fails_at):
    folder, new = tmp_path / "folder", tmp_path / "new"
    write(folder, 0)
    write(new, 1)
    before = on_the_card(folder)
    limit = min(path.stat().st_size for path in new.glob("*/*.parquet")) - 1

    def limit_at_the_first_link(event, _):
        if event == "os.link":
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit if fails_at == "shard" else 10**6,) * 2)
        sys.addaudithook(limit_at_the_first_link)
        until_full(lambda: write(folder, 1))

    assert exit_code(forked(limited)) == NO_ROOM
    assert on_the_card(folder) == before
    assert any(folder.glob(".cache/*/*/publishing")) == (fails_at == "card")
    write(folder, 1)
    assert contents(folder) == contents(new)


def test_a_full_disk_midway_costs_no_finished_shard(dice, clean, tmp_path):
    def fill_at_the_third_shard(event, arguments):
        if event == "os.rename" and str(arguments[1]).endswith("train-00001-of-00004.json"):
            resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))  # room for the task's log

    def limited():
        sys.addaudithook(fill_at_the_third_shard)
        until_full(lambda: build_dice(tmp_path))

    assert exit_code(forked(limited)) == NO_ROOM
    assert finished_rows(tmp_path) == 200
    dice.take_count()
    build_dice(tmp_path)
    assert (dice.take_count(), contents(tmp_path)) == (ALL_ROWS - 200, clean)


def test_a_full_disk_leaves_the_earlier_export(tmp_path):
    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        until_full(lambda: export_published(data, out))

    data, out = tmp_path / "data", tmp_path / "out"
    stream(data, 0)
    export_published(data, out)
    before = contents(out)
    stream(data, 1)
    assert exit_code(forked(limited)) == NO_ROOM
    assert contents(out) == before
