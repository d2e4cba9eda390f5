"""`hf upload` and `zebra-cot push`, through the real clients, to a Hub on loopback."""

import shutil
import subprocess
import sys

import pytest
from datasets import load_dataset

from tests.dataset_card.support import TRAIN, write
from tests.hub import TOKEN, Hub, Repo
from tests.support import folder_bytes, run_cli
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.dataset_card.pushing import push
from zebra_cot.errors import ZebraError
from zebra_cot.io.rejects import Reject

REPO = ("dataset", "me/zebra")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = Hub(tmp_path / "home")
    server.point_here(monkeypatch)
    yield server
    server.close()


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "data")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    recipe = Recipe(image_size=24, tasks="shortest_path", difficulties="easy")
    build("maze", folder, rows=3, workers=1, recipe=recipe)
    with FolderUpdate(folder, "generated", {}) as update:
        update.reject(None, Reject("/home/someone/private.csv, line 2", "empty"))
    (folder / "maze" / ".0123abcd.tmp").write_text("left by a killed run")
    return folder


def as_pushed(folder):
    files = folder_bytes(folder)
    return {**files, "README.md": files["README.md"].replace(b"PATH_OR_HUB_ID", b"me/zebra")}


def hf_upload(folder, env):
    command = ["upload", "me/zebra", folder, "--repo-type", "dataset"]
    script = [sys.executable, "-m", "huggingface_hub.cli.hf"]
    return subprocess.run([*script, *command], env=env, capture_output=True, text=True, timeout=300)


def cli_push(folder, env):
    return run_cli("push", folder, "me/zebra", env=env)


@pytest.mark.parametrize("send", [hf_upload, cli_push])
def test_what_arrives_loads_with_equal_rows(hub, built, tmp_path, send):
    result = send(built, hub.env())
    assert result.returncode == 0, result.stderr
    assert TOKEN not in result.stdout + result.stderr
    assert {protocol for protocol, _ in hub.received} == {"xet"}
    local = as_pushed(built) if send is cli_push else folder_bytes(built)
    arrived = hub.repos[REPO].files
    left_out = {name for name in local if arrived.get(name) != local[name]}
    assert left_out - {".gitignore"} == {"rejects.jsonl", "maze/.0123abcd.tmp"}
    here, there = (load_dataset(at, "maze", cache_dir=tmp_path) for at in (str(built), "me/zebra"))
    assert there.num_rows == {"train": 3, "validation": 20, "test": 20}
    assert all(here[split].data.equals(there[split].data) for split in here)


def test_a_rebuild_removes_what_it_replaced_and_nothing_else(hub, folder):
    (folder / "notes.txt").write_text("not for the Hub")
    push(write(folder, "chess"), "zebra")
    theirs = dict.fromkeys(
        ["LICENSE", "maze/train-00000-of-00009.parquet", "card-assets/logo.png"], b"theirs"
    )
    hub.repos[REPO].files |= theirs
    hub.received.clear()
    report = push(write(folder, rows=5, test=0), "me/zebra")
    assert "maze/test-00000-of-00001.parquet" in report.removed
    ours = {name: as_pushed(folder)[name] for name in report.files}
    assert hub.repos[REPO].files == {**ours, **theirs, ".gitattributes": b"*.parquet"}
    assert ours.keys() == folder_bytes(folder).keys() - {"notes.txt", ".gitignore"}
    assert (hub.repos[REPO].commits, len(hub.received)) == (2, 2)  # a shard and the chart


def test_dropping_a_config_takes_overwrite(hub, folder, tmp_path):
    push(write(shutil.copytree(folder, tmp_path / "more"), "chess"), "me/zebra")
    with pytest.raises(ZebraError, match=r"holds chess, which this folder lacks.*--overwrite"):
        push(folder, "me/zebra")
    assert hub.repos[REPO].commits == 1
    push(folder, "me/zebra", overwrite=True)
    assert not [name for name in hub.repos[REPO].files if "chess" in name]


@pytest.mark.parametrize("name", ["README.md", "manifest.json", TRAIN])
def test_replacing_somebody_elses_file_takes_overwrite(hub, folder, name):
    hub.repos[REPO] = Repo({name: b"theirs"})
    with pytest.raises(ZebraError, match=name):
        push(folder, "me/zebra")
    assert (hub.repos[REPO].files, hub.received) == ({name: b"theirs"}, [])
    push(folder, "me/zebra", overwrite=True)
    assert hub.repos[REPO].files[name] == as_pushed(folder)[name]


def test_private_is_never_silently_ignored(hub, folder):
    push(folder, "me/secret", private=True)
    assert hub.repos["dataset", "me/secret"].private
    hub.repos[REPO] = Repo({"README.md": b"---\nlicense: mit\n---\n"})
    with pytest.raises(ZebraError, match="exists and is public"):
        push(folder, "me/zebra", private=True)
    assert not hub.repos[REPO].commits
    push(folder, "me/zebra")  # the card that the Hub's site starts with holds nobody's work


def test_an_invalid_folder_sends_nothing(hub, folder):
    (folder / TRAIN).write_bytes(b"")
    with pytest.raises(ZebraError, match=f"nothing was sent. {TRAIN}: it has 0 bytes"):
        push(folder, "me/zebra")
    (folder / TRAIN).unlink()
    with pytest.raises(ZebraError, match=f"nothing was sent. {TRAIN}: it is missing"):
        push(folder, "me/zebra")
    assert not hub.repos


def test_a_folder_that_changes_during_the_upload_is_not_committed(hub, folder):
    hub.refuses = lambda action, *_: action == "info" and not write(folder, "chess")
    with pytest.raises(ZebraError, match="changed during the upload"):
        push(folder, "me/zebra")
    assert not hub.repos[REPO].commits


@pytest.mark.parametrize(
    ("token", "repo", "message"),
    [
        ("", "me/zebra", "needs a Hugging Face token"),
        ("hf_revoked", "me/zebra", "does not accept your token"),
        ("hf_rév", "me/zebra", "stray character"),
        (TOKEN, "lab/new", "may not write to lab/new"),
        (TOKEN, "lab/held", "may not write to lab/held"),
        (TOKEN, "me/a/b", "not a valid Hub repository name"),
    ],
)
def test_a_refusal_names_the_remedy_and_not_the_token(
    hub, folder, monkeypatch, token, repo, message
):
    hub.repos["dataset", "lab/held"] = Repo({".gitattributes": b""})
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(ZebraError, match=message) as caught:
        push(folder, repo)
    assert "hf_" not in str(caught.value)
    assert caught.value.__cause__ is None
    assert not hub.received
