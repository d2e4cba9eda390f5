"""`zebra-cot import HUB_ID`, through the real client, against a Hub on loopback."""

import random

import pytest

from tests.builders.published.support import CHESS, MAZE, picture, read_rows, record, write_parquet
from tests.hub import Hub, Repo
from tests.support import folder_bytes, run_cli
from zebra_cot.manifest import Manifest


@pytest.fixture
def hub(tmp_path):
    server, root = Hub(tmp_path / "home"), tmp_path / "hub"
    noise = random.Random(0)
    heavy = [record(n, problem_image_1=picture(n) + noise.randbytes(50_000)) for n in range(100)]
    for name in (f"{CHESS}/train-0", f"{CHESS}/train-1", f"{MAZE}/train-0"):
        write_parquet(root / f"lab/Zebra-CoT/{name}.parquet", heavy, row_group_size=10)
    write_parquet(root / "lab/Connect-Four/data/train-0.parquet", [record()])
    for name in ("lab/Zebra-CoT", "lab/Connect-Four"):
        server.repos["dataset", name] = Repo(folder_bytes(root / name))
    env = server.env()
    server.run = lambda *args: run_cli("import", *args, "--out", "out", cwd=tmp_path, env=env)
    yield server
    server.close()


def test_a_few_rows_cost_one_row_group(hub, tmp_path):
    result = hub.run("lab/Zebra-CoT", "--config", CHESS, "--limit", 3, "--revision", "v1")
    assert result.returncode == 0, result.stderr
    rows = read_rows(tmp_path / "out")
    assert [(row["config"], row["source"]) for row in rows] == [("chess", "lab/Zebra-CoT")] * 3
    assert {name for name, _ in hub.sent} == {f"{CHESS}/train-0.parquet"}
    assert sum(size for _, size in hub.sent) < 700_000  # the file has 5 MB
    commit = hub.repos["dataset", "lab/Zebra-CoT"].sha
    assert Manifest.read(tmp_path / "out").configs["chess"].settings["revision"] == commit


def test_a_repository_of_one_subdomain(hub, tmp_path):
    assert hub.run("lab/Connect-Four").returncode == 0
    assert [row["config"] for row in read_rows(tmp_path / "out")] == ["connect_four"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["lab/Nothing"], "neither a path here nor a dataset"),
        (["lab/Zebra-CoT", "--revision", "v9"], "no such --revision"),
        (["lab/Zebra-CoT", "--config", "maze"], "reading it from the Hub failed"),
    ],
)
def test_a_failure_is_one_line_and_publishes_nothing(hub, tmp_path, args, message):
    hub.refuses = lambda action, name, start: 600_000 < start < 2_500_000  # after some rows
    result = hub.run(*args)
    assert result.returncode == 1
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_broken_connection_costs_only_the_open_file(hub, tmp_path):
    repo = hub.repos["dataset", "lab/Connect-Four"]
    path = write_parquet(tmp_path / "a.parquet", [record(1), record(2)])
    hub.repos["dataset", "lab/Maze"] = Repo(
        {
            "data/train-0.parquet": path.read_bytes(),
            "data/test-0.parquet": repo.files["data/train-0.parquet"],
        }
    )
    hub.refuses = lambda action, name, start: name == "data/train-0.parquet"
    assert "Repeat the command to resume" in hub.run("lab/Maze").stderr
    hub.refuses = lambda action, name, start: name == "data/test-0.parquet"
    assert hub.run("lab/Maze").returncode == 0
    assert Manifest.read(tmp_path / "out").configs["maze"].splits == {"train": 2, "test": 1}
