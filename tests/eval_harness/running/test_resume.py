import random
import subprocess
import sys
import threading

import pytest

from tests.eval_harness.support import (
    asked_number,
    column,
    picture,
    read_samples,
    scripted,
    toy_row,
    write_dataset,
)
from tests.service import KINDS, Ending, Raw
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import evaluate
from zebra_cot.eval_harness.run_folder import EvalFolder


def answer(request):
    is_right = request.number % 5 < len(request.pictures)
    return f"Final Answer: {request.number if is_right else -1}"


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_that_is_killed_amid_failures_resumes_to_the_clean_result(
    kind, service, tmp_path, monkeypatch
):
    folder = write_dataset(tmp_path / "data", test=[toy_row(number) for number in range(40)])
    options = {"base_url": service.url(kind), "concurrency": 4, "retries": 8}
    options["api_key_env"] = f"{kind.upper()}_API_KEY"
    service.script, model = answer, f"{kind}:m"
    clean = evaluate(folder, model, out=tmp_path / "clean", **options)
    assert column(clean, "accuracy") == [0.2, 0.4, 0.6, 0.2]

    rng, midway, faults, answered = random.Random(0), threading.Event(), [], []

    def flaky(request):
        if rng.random() < 0.2:
            faults.append(len(faults) % 4)
            now = {"Retry-After": "0"}
            response = (Raw(429, headers=now), Raw(500, headers=now), Ending("blocked"), None)
            return response[faults[-1]] or service.hang()
        answered.append((request.key, *request.pieces))
        if len(answered) == 80:
            midway.set()
        return answer(request)

    service.script, out = flaky, tmp_path / "run"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = [sys.executable, "-m", "zebra_cot.cli", "eval", folder, "--model", model]
    with subprocess.Popen([*command, *flags, "--timeout=0.3", "--out", out]) as process:
        reached = midway.wait(200)
        process.kill()
    assert reached
    assert set(faults) == {0, 1, 2, 3}
    assert not (out / "results.json").exists()
    saved = len((out / "calls.jsonl").read_text().splitlines()) - 1
    assert 40 < saved < 160
    with (out / "calls.jsonl").open("a") as calls:
        calls.write('{"key": "half of a li')

    # A blocked call waits for the next run, so with faults still coming it takes a few.
    service.hang = lambda: Raw(408)
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", "resumed")
    rounds = (evaluate(folder, model, out=out, **options) for _ in range(8))
    resumed = next(results for results in rounds if not any(column(results, "errors")))
    again = [call for call in answered if call[0] == "resumed"]
    assert len(again) == len(set(again)) == 160 - saved
    assert resumed | {"usage": None} == clean | {"usage": None}
    assert read_samples(out) == read_samples(tmp_path / "clean")

    service.requests.clear()
    assert evaluate(folder, model, out=out, **options)["usage"]["reused"] == 160
    assert not service.requests


def test_a_reply_is_reused_only_for_the_same_prompt_pictures_and_settings(service, tmp_path):
    usual = service.url("openai")

    def calls(model="openai:m", url=usual, row=(), **options):
        data = tmp_path / f"data{len(list(tmp_path.iterdir()))}"
        write_dataset(data, test=[toy_row(1, **dict(row))])
        results = evaluate(
            data, model, conditions="q", base_url=url, out=tmp_path / "run", **options
        )
        return results["usage"]["answered"]

    assert calls() == 1
    assert calls(concurrency=2, timeout=9, retries=0, row={"answer": "2"}) == 0
    assert calls(row={"question": [picture(1, 0), "What is 1, then?"]}) == 1
    assert calls(row={"question": [picture(2, 0), "What is 1?"]}) == 1
    changes = [{"temperature": 0}, {"seed": 1}, {"max_new_tokens": 9}, {"options": {"top_p": 1}}]
    assert [calls(**change) for change in changes] == [1] * 4
    assert calls("openai:other") == 1
    moved = usual.replace("http", "HTTP")
    assert [calls(url=moved), calls(name="mine"), calls(name="mine", url=moved)] == [1, 1, 0]


def test_a_function_resumes_only_under_a_name(dataset, tmp_path):
    names = [None, None, "mine", "mine"]
    runs = [evaluate(dataset, scripted, conditions="q", name=n, out=tmp_path) for n in names]
    assert [run["usage"]["answered"] for run in runs] == [10, 10, 10, 0]


def test_a_dry_run_counts_what_a_real_one_sends(dataset, service, tmp_path):
    options = {"base_url": service.url("openai"), "out": tmp_path / "run"}
    assert evaluate(dataset, "openai:m", dry_run=True, **options)["calls"] == 38
    assert not service.requests
    assert not options["out"].exists()
    evaluate(dataset, "openai:m", conditions="q", **options)
    service.requests.clear()
    counts = evaluate(dataset, "openai:m", dry_run=True, **options)
    evaluate(dataset, "openai:m", **options)
    assert (counts["saved"], counts["calls"]) == (10, len(service.requests))
    assert counts["pictures"] == sum(len(request.pictures) for request in service.requests)


def test_calls_run_side_by_side_but_never_past_the_bound(dataset, tmp_path):
    together, active, peaks = threading.Barrier(5, timeout=60), set(), []

    def model(prompt):
        active.add(asked_number(prompt))
        together.wait()
        peaks.append(len(active))
        together.wait()
        active.remove(asked_number(prompt))
        return "0"

    results = evaluate(dataset, model, conditions="q", concurrency=5, out=tmp_path)
    assert (column(results, "errors"), max(peaks)) == ([0], 5)
    assert [sample["answer"] for sample in read_samples(tmp_path)] == list("0123456789")


def test_two_runs_cannot_share_a_folder(dataset, tmp_path):
    with EvalFolder(tmp_path).locked(), pytest.raises(InputError, match="Another run is writing"):
        evaluate(dataset, scripted, out=tmp_path)
