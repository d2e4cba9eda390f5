"""Workers and builds that die, and builds that meet."""

import logging
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.builders.faults.support import (
    ALL_ROWS,
    PLUGIN,
    ROWS,
    build_dice,
    contents,
    exit_code,
    finished_rows,
    forked,
    wait_until,
)
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.building.shard_jobs import rows_done
from zebra_cot.io.output_folders.locks import file_lock


@contextmanager
def command(folder):
    options = ["--plugin", PLUGIN, "build", "dice", "--rows", ROWS, "--workers", 2, "--out", folder]
    arguments = [sys.executable, "-m", "zebra_cot.cli", *map(str, options)]
    with subprocess.Popen(
        arguments,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        # A shell's background job ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            yield run
        finally:
            run.kill()


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("victim", ["parent", "worker", "ctrl-c"])
def test_a_death_midway_costs_no_finished_shard(dice, clean, tmp_path, victim):
    dice.hold_after(250)
    with command(tmp_path) as run:
        workers = dice.held(2)
        children = psutil.Process(run.pid).children(recursive=True)
        assert set(workers) <= {child.pid for child in children}
        if victim == "ctrl-c":
            os.killpg(run.pid, signal.SIGINT)
        else:
            os.kill(run.pid if victim == "parent" else workers[0], signal.SIGKILL)
        assert run.wait(120) != 0
        wait_until(lambda: not any(map(is_running, children)), seconds=60)
        if victim == "worker":
            assert "Error: A worker process died" in run.stderr.read()
        if victim != "parent":
            assert not list(tmp_path.rglob("scratch-*"))
    dice.release()
    dice.take_count()
    kept = finished_rows(tmp_path)
    build_dice(tmp_path)
    assert (dice.take_count(), contents(tmp_path)) == (ALL_ROWS - kept, clean)
    assert kept >= 100


def test_progress_counts_the_rows_of_unfinished_shards(dice, tmp_path, monkeypatch):
    monkeypatch.setattr("zebra_cot.builders.building.shard_jobs.PROGRESS_SECONDS", 0.001)
    dice.hold_after(190)
    process = forked(lambda: build_dice(tmp_path))
    dice.held(1)
    assert 100 < rows_done(next(tmp_path.glob(".cache/*/*/scratch-*/"))) <= 190
    dice.release()
    assert exit_code(process) == 0


@pytest.mark.parametrize("first_seed", [0, 1])
def test_two_builds_of_one_config_take_turns(dice, clean, tmp_path, first_seed):
    def second():
        os.environ["TMPDIR"] = str(tmp_path)  # as on another machine, which shares only the disk
        logging.getLogger("zebra_cot").addHandler(logging.FileHandler(log))
        build_dice(out)

    out, log = tmp_path / "out", tmp_path / "log"
    log.touch()
    dice.hold_after(150)
    processes = [forked(lambda: build_dice(out, seed=first_seed))]
    dice.held(1)
    processes.append(forked(second))
    wait_until(lambda: "Waiting for another build of dice" in log.read_text())
    dice.release()
    assert list(map(exit_code, processes)) == [0, 0]
    assert (dice.take_count(), contents(out)) == (ALL_ROWS * (1 + first_seed), clean)


def test_builds_of_different_configs_do_not_wait_or_clash(dice, tmp_path):
    def build_maze(out):
        recipe = Recipe(image_size=24, tasks="shortest_path", difficulties="easy")
        return build("maze", out, rows=1, workers=1, recipe=recipe)

    dice.hold_after(150)
    process = forked(lambda: build_dice(tmp_path / "together"))
    dice.held(1)
    assert build_maze(tmp_path / "together").unfinished == []
    dice.release()
    assert exit_code(process) == 0
    build_dice(tmp_path / "in turn")
    build_maze(tmp_path / "in turn")
    assert contents(tmp_path / "together") == contents(tmp_path / "in turn")


def test_a_lock_holds_although_its_file_comes_and_goes(tmp_path):
    def count_up():
        for _ in range(50):
            with file_lock(tmp_path / "area" / "lock"):
                counter.write_text(str(int(counter.read_text()) + 1))
            with suppress(OSError):
                (tmp_path / "area").rmdir()

    counter = tmp_path / "counter"
    counter.write_text("0")
    assert list(map(exit_code, [forked(count_up) for _ in range(4)])) == [0] * 4
    assert contents(tmp_path) == {"counter": b"200"}
