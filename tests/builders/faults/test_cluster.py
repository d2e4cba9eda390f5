"""A real Dask cluster, on loopback."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import dask
import pytest
from distributed import LocalCluster

from tests.builders.faults.support import ALL_ROWS, build_dice, contents, finished_rows
from zebra_cot import manifest
from zebra_cot.builders.building import versions
from zebra_cot.builders.building.config_builder import ConfigBuilder
from zebra_cot.errors import InputError, ZebraError


@pytest.fixture(scope="module")
def scheduler(control, tmp_path_factory):
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health checks, on any port
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as cluster:
        yield cluster.scheduler_address


def test_a_plugins_build_outlives_a_killed_worker(dice, clean, scheduler, tmp_path):
    dice.hold_after(250)
    with ThreadPoolExecutor() as thread:
        try:
            running = thread.submit(build_dice, tmp_path, scheduler=scheduler)
            workers = dice.held(2)
            assert os.getpid() not in workers
            assert finished_rows(tmp_path) > 0
            os.kill(workers[0], signal.SIGKILL)
        finally:
            dice.release()
        running.result(240)
    assert contents(tmp_path) == clean
    # Only the shard that the worker had in hand is made twice.
    assert ALL_ROWS < dice.take_count() <= ALL_ROWS + 100


@pytest.mark.parametrize(
    ("module", "name", "stand_in", "message"),
    [
        (manifest, "_version", lambda library: "0.1", r"another version of datasets \(5\."),
        (
            versions,
            "_code_digest",
            lambda modules: "edited",
            "another version of the code for dice",
        ),
    ],
)
def test_workers_of_another_version_are_refused(
    dice, scheduler, tmp_path, monkeypatch, module, name, stand_in, message
):
    monkeypatch.setattr(module, name, stand_in)
    with pytest.raises(ZebraError, match=message):
        build_dice(tmp_path, scheduler=scheduler)
    assert (dice.take_count(), contents(tmp_path)) == (0, {})


def test_workers_that_cannot_see_the_folder_say_so(dice, scheduler, tmp_path, monkeypatch):
    jobs = ConfigBuilder.jobs
    monkeypatch.setattr(ConfigBuilder, "jobs", lambda self, _: jobs(self, tmp_path / "unmounted"))
    with pytest.raises(ZebraError, match="a disk that every machine has at the same path"):
        build_dice(tmp_path, scheduler=scheduler)


def test_an_address_without_a_scheduler_is_refused(dice, tmp_path):
    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            build_dice(tmp_path / "out", scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert not (tmp_path / "out").exists()
