"""What every mode shares: resuming, the cap, the dry run, and keeping off the user's files."""

import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
from huggingface_hub.utils import DEFAULT_IGNORE_PATTERNS, filter_repo_objects
from typer.testing import CliRunner

from tests.builders.refine.curator import honest, stored_rows, toy_dataset
from tests.service import KEY, Ending, Raw
from tests.support import folder_bytes
from zebra_cot.builders.refine import refine
from zebra_cot.builders.refine.folder import CACHE_PATH, RefineFolder
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.cli import app
from zebra_cot.errors import InputError, ZebraError


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return toy_dataset(tmp_path_factory.mktemp("data"), 8)


@pytest.fixture
def out(service, tmp_path):
    service.script = honest
    return tmp_path / "out"


def test_a_killed_run_pays_for_no_reply_twice(data, out, service, tmp_path):
    def reply(request):
        return Ending("blocked") if request.number == 11 else honest(request)

    # Both workers hang, so each has finished with all its earlier replies.
    stuck = threading.Barrier(3)

    def stalling(request):
        if request.number < 15:
            return reply(request)
        with suppress(threading.BrokenBarrierError):
            stuck.wait()
        return service.hang()

    service.script = stalling
    command = [sys.executable, "-m", "zebra_cot.cli", "refine", data, "--mode", "reword"]
    with subprocess.Popen([*command, "--out", out, "--concurrency", "2"]) as process:
        # A run that ends by itself must fail the test at once.
        threading.Thread(target=lambda: (process.wait(), stuck.abort()), daemon=True).start()
        try:
            stuck.wait(200)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (out / "manifest.json").exists()
    with (out / CACHE_PATH).open("a") as store:
        store.write('{"key": "half of a li')

    service.requests.clear()
    service.script = reply
    report = refine(data, "reword", out)
    assert sorted(request.number for request in service.requests) == [15, 16, 17]
    assert "Made 3 calls, for 300 tokens in and 21 out. Reused 5 saved" in report.describe()

    refine(data, "reword", tmp_path / "clean")
    files, clean = folder_bytes(out), folder_bytes(tmp_path / "clean")
    sent = list(filter_repo_objects(files, ignore_patterns=DEFAULT_IGNORE_PATTERNS))
    assert CACHE_PATH.as_posix() in files.keys() - sent
    assert {name: files[name] for name in sent} == {name: clean.get(name) for name in sent}
    assert KEY.encode() not in b"".join(files.values())


def test_a_capped_run_keeps_every_row_and_goes_on_where_it_stopped(data, out, service):
    report = refine(data, "reword", out, max_calls=3)
    assert (len(service.requests), report.refined, len(stored_rows(out))) == (3, 3, 8)
    assert "--max-calls left 5 inputs waiting. Repeat the command" in report.describe()
    assert [refine(data, "reword", out, max_calls=3).refined for _ in range(3)] == [6, 8, 8]
    assert sorted(request.number for request in service.requests) == list(range(10, 18))


def test_a_dry_run_counts_what_a_real_one_sends(data, out, service):
    command = ["refine", str(data), "--mode", "verify", "--out", str(out)]
    said = CliRunner().invoke(app, [*command, "--dry-run"]).output
    assert "8 inputs need 8 calls. These hold 32 pictures" in said
    assert not service.requests
    assert not out.exists()
    assert CliRunner().invoke(app, [*command, "--splits", "test"]).exit_code == 0
    before = folder_bytes(out)
    report = refine(data, "verify", out, dry_run=True)
    assert (report.refined, report.waiting, folder_bytes(out)) == (1, 7, before)


def test_a_rate_limit_is_waited_out_and_counted(data, out, service):
    limited = [Raw(429)] * 2
    service.script = lambda request: limited.pop() if limited else honest(request)
    report = refine(data, "reword", out, concurrency=1)
    assert (report.refined, report.failures) == (8, {"HTTP 429": 2})


def test_a_run_that_must_stop_says_what_it_spent_and_keeps_it(data, out, service):
    planted = {11: Ending("blocked"), 13: Raw(402)}
    service.script = lambda request: planted.get(request.number) or honest(request)
    said = r"out of credit.*refined 2 and rejected 1 \(1 the service blocked.*Made 3 calls, for 300"
    with pytest.raises(ZebraError, match=said):
        refine(data, "reword", out, concurrency=1)
    service.script = honest
    assert refine(data, "reword", out).usage["answered"] == 5


def test_the_input_is_never_the_output(data, out, service):
    out.mkdir()
    (out / "toy").symlink_to(data / "toy")
    before = folder_bytes(data)
    for target in (data, data / "refined", data.parent, data / "toy" / "..", out):
        with pytest.raises(InputError, match="overlaps the input"):
            refine(data, "reword", target, overwrite=True)
    assert (folder_bytes(data), service.requests) == (before, [])


@pytest.mark.parametrize(
    "change",
    [
        {"model": "openai:other", "max_calls": 2},
        {"temperature": 0.3, "dry_run": True},
        {"splits": "test"},
    ],
)
def test_a_trial_does_not_undo_finished_rows(data, out, service, change):
    refine(data, "reword", out)
    before = folder_bytes(out)
    with pytest.raises(InputError, match=r"of the 8 rows .* would be lost or changed.*--overwrite"):
        refine(data, "reword", out, **change)
    assert (folder_bytes(out), len(service.requests)) == (before, 8)


def test_repeating_a_run_mends_a_damaged_shard(data, out, service):
    refine(data, "reword", out)
    before = folder_bytes(out)
    next(out.glob("toy/train-*")).write_bytes(b"")
    refine(data, "reword", out)
    assert folder_bytes(out) == before


def test_the_counts_are_right_at_ctrl_c_and_after_it(data, out, service, monkeypatch, caplog):
    def interrupt(update, row, split):
        if len(service.requests) == 4:
            raise KeyboardInterrupt

    service.script = lambda request: Ending("blocked") if request.number == 11 else honest(request)
    with monkeypatch.context() as patch:
        patch.setattr(FolderUpdate, "add", interrupt)
        with pytest.raises(KeyboardInterrupt):
            refine(data, "reword", out, concurrency=1)
    assert "refined 3 and rejected 1 (1 the service blocked the reply). Made 4 calls" in caplog.text
    report = refine(data, "reword", out)
    assert (report.inputs, report.refined, report.rejected.total()) == (8, 7, 1)
    assert (report.usage["answered"], report.usage["reused"], len(service.requests)) == (4, 4, 8)
    assert len((out / "rejects.jsonl").read_text().splitlines()) == 1


def test_other_rows_are_replaced_only_on_request(data, out, service):
    toy_dataset(out, 2)
    with pytest.raises(InputError, match="Pass --overwrite"):
        refine(data, "reword", out)
    assert not service.requests
    assert refine(data, "reword", out, overwrite=True).refined == 8
    with pytest.raises(InputError, match="Pass --overwrite"):
        refine(data, "verify", out)
    with RefineFolder(out).locked(), pytest.raises(InputError, match="Another run"):
        refine(data, "reword", out)


@pytest.mark.parametrize(
    ("mode", "options", "advice"),
    [
        ("rewrod", {}, "Did you mean 'reword'"),
        ("reword", {"model": "gemini-2.5-pro"}, "Give gemini:NAME"),
        ("reword", {"drop_flagged": True}, "--drop-flagged does not apply"),
        ("reword", {"configs": "toys"}, "Did you mean 'toy'"),
        ("verify", {"splits": "validation"}, "no rows in the chosen"),
        ("verify", {"max_calls": -1}, "--max-calls must be"),
        ("verify", {"attempts": 0}, "--attempts must be"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(mode, options, advice, data, out):
    with pytest.raises(InputError, match=advice):
        refine(data, mode, out, **options)
    assert not out.exists()
