"""The providers' real clients, against a server on loopback."""

import re
import time
from collections import Counter
from email.utils import formatdate

import pytest

from tests.eval_harness.support import column, label, read_samples
from tests.service import KEY, KINDS, Ending, Raw, error
from zebra_cot.clients import client as calls
from zebra_cot.clients.base import ModelOptions, Reply
from zebra_cot.clients.chat import INSTRUCTION, SCAFFOLD_OPENING
from zebra_cot.clients.http_errors import retry_after
from zebra_cot.clients.prompts import Prompt
from zebra_cot.clients.providers import open_api_model
from zebra_cot.clients.reply_cache import ReplyCache
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.eval_harness import rescore

each_kind = pytest.mark.parametrize("kind", KINDS)


def allowed(n, other):
    """Each condition's whole request for row `n`. `other` holds the borrowed pictures."""
    ask, end = f"What is {n}?", INSTRUCTION
    start = f"{ask}\n\n{SCAFFOLD_OPENING}"
    thoughts = f"{start}\n\nStep 1.\n\nStep 2."
    return {
        "q-blind": [f"{ask}\n\n{end}"],
        "q": [(n, 0), f"{ask}\n\n{end}"],
        "2mt-swapped": [(n, 0), f"{start}\n\nStep 1.", other[0], "Step 2.", other[1], end],
        "2mt-text": [(n, 0), f"{thoughts}\n\n{end}"],
        "1mt": [(n, 0), f"{start}\n\nStep 1.", (n, 1), end],
        "2mt-images": [(n, 0), start, (n, 1), (n, 2), end],
        "2mt": [(n, 0), f"{start}\n\nStep 1.", (n, 1), "Step 2.", (n, 2), end],
        "1mt-blind": [f"{start}\n\nStep 1.", (n, 1), end],
        "full-text": [(n, 0), f"{thoughts}\n\nStep 3.\n\nClosing thought.\n\n{end}"],
    }


@each_kind
def test_each_condition_sends_exactly_its_share_and_is_measured_exactly(kind, run, service):
    names, seen = list(allowed(0, [0, 0])), []

    def script(request):
        """Knows a condition only by its whole request, and is right on one row more in each."""
        n, pieces = request.number, list(map(label, request.pieces))
        other = [piece for piece in pieces if isinstance(piece, tuple) and piece[0] != n]
        requests = list(allowed(n, [*other, 0, 0]).values())
        if n >= 8:
            return "No idea."
        seen.append((n, requests.index(pieces)))
        return f"Final Answer: {n if n < requests.index(pieces) else -1}"

    service.script = script
    results = run(kind, conditions=names)
    assert column(results, "accuracy") == [right / 10 for right in range(9)]
    assert sorted(seen) == [(n, turn) for n in range(8) for turn in range(9)]
    assert (column(results, "errors"), column(results, "unparsed")) == ([0] * 9, [2] * 9)
    assert {(r.kind, r.model) for r in service.requests} == {(kind, "some-model")}
    # On the two short traces, 1mt and 2mt are one call.
    assert len(service.requests) == results["usage"]["answered"] == 88
    assert [results["usage"][key] for key in ("input_tokens", "output_tokens")] == [8800, 616]


@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        ("openai", {"seed": 3}, {"max_completion_tokens": 50, "temperature": 0, "seed": 3}),
        ("anthropic", {"top_k": 3}, {"max_tokens": 50, "temperature": 0, "top_k": 3}),
        (
            "gemini",
            {"top_k": 3},
            {"generationConfig": {"maxOutputTokens": 50, "temperature": 0, "topK": 3}},
        ),
    ],
)
def test_settings_reach_the_service(kind, options, expected, run, service):
    run(kind, limit=1, max_new_tokens=50, temperature=0, options=options)
    body = service.requests[0].body
    assert {key: body[key] for key in body.keys() - {"model", "messages", "contents"}} == expected


@each_kind
def test_what_is_a_reply_what_is_a_failure_and_what_is_tried_again(kind, run, service, tmp_path):
    outcomes = {
        0: Ending("cut", "Final Answer: 0\n\nTo check this, I"),
        1: Ending("cut"),
        2: Ending("blocked", "Final Answer: 2"),
        3: Raw(400),
        4: Ending("normally", " "),
        5: Raw(200, "<html>A proxy's page</html>"),
        6: Raw(200, {}),
        7: Raw(502, "<html>Bad gateway</html>"),
        8: Raw(429, headers={"Retry-After": "0"}),
        9: Raw(200, {"promptFeedback": {"blockReason": "SAFETY"}} if kind == "gemini" else []),
    }
    service.script = lambda request: outcomes[request.number]
    results = run(kind, retries=2)
    attempts = Counter(request.number for request in service.requests)
    assert [attempts[n] for n in range(10)] == [1] * 4 + [3] * 5 + [1 if kind == "gemini" else 3]
    keys = ("n", "correct", "unparsed", "truncated", "errors")
    assert [results["conditions"]["q"][key] for key in keys] == [2, 1, 1, 2, 8]
    assert "blocked" in read_samples(tmp_path)[2]["error"]

    service.requests.clear()
    service.script = lambda request: str(request.number)
    assert column(run(kind), "correct") == [9]
    assert sorted(request.number for request in service.requests) == list(range(2, 10))


@each_kind
def test_a_retry_waits_as_long_as_it_is_told_and_says_so(kind, run, service, capsys):
    times = []

    def script(request):
        times.append(time.monotonic())
        return Raw(429, headers={"Retry-After": "0.3"}) if len(times) == 1 else "1"

    service.script = script
    assert run(kind, limit=1)["usage"]["retries"] == 1
    assert times[1] - times[0] >= 0.3
    assert "Retry 1 of 4 in 0.3 s. HTTP 429" in capsys.readouterr().err


def test_a_pause_that_proved_too_short_is_not_repeated(run, service, monkeypatch, capsys):
    monkeypatch.setattr(calls, "FIRST_WAIT_SECONDS", 0.1)
    service.script = lambda _: Raw(429, headers={"retry-after-ms": "1"})
    run("openai", limit=1, retries=2)
    first, second = map(float, re.findall(r"of 2 in (\S+) s", capsys.readouterr().err))
    assert first == 0 < second


@each_kind
def test_tokens_charged_for_blocked_and_empty_replies_are_counted(kind, run, service, tmp_path):
    outcomes = ["1", Ending("blocked"), Ending("normally"), Ending("normally"), Raw(400)]
    service.script = lambda _: outcomes.pop(0)
    usage = run(kind, limit=4, retries=1, concurrency=1)["usage"]
    assert (usage["input_tokens"], usage["lost_input_tokens"]) == (100, 300)
    assert "Failed attempts took 300 in, 21 out." in (tmp_path / "tables.md").read_text()


def test_a_filtered_reply_without_a_message_is_not_paid_for_again(run, service, tmp_path):
    service.script = lambda _: Raw(200, {"choices": [{"finish_reason": "content_filter"}]})
    assert run("openai", limit=1)["usage"]["retries"] == 0
    assert "blocked" in read_samples(tmp_path)[0]["error"]


@pytest.mark.parametrize("option", [{"stream": True}, {"n": 5}, {"model": "another"}])
def test_an_option_that_would_spoil_the_calls_is_refused(option, run, service):
    with pytest.raises(InputError, match="Leave out that --option"):
        run("openai", options=option)
    assert not service.requests


@each_kind
def test_a_service_has_no_dtype(kind, run):
    with pytest.raises(InputError, match=f"--dtype does not apply to {kind}:some-model"):
        run(kind, dtype="bfloat16")


def test_a_new_label_for_a_providers_model_costs_no_calls(run, service, providers_here):
    runs = [run("openai", limit=1, name=name) for name in (None, "Pretty", "Prettier")]
    assert (len(service.requests), runs[-1]["model"]) == (1, "Prettier")


@each_kind
def test_a_time_out_is_a_failed_call(kind, run, service, tmp_path):
    service.script = lambda _: service.hang()
    results = run(kind, limit=1, timeout=0.05, retries=1)
    assert (column(results, "errors"), results["usage"]["retries"]) == ([1], 1)
    assert "Timeout" in read_samples(tmp_path)[0]["error"]


def test_every_way_of_asking_for_a_pause():
    assert retry_after({"retry-after-ms": "1500", "retry-after": "2"}, "") == 1.5
    assert 25 < retry_after({"retry-after": formatdate(time.time() + 30, usegmt=True)}, "") <= 30
    assert retry_after({}, "{'details': [{'retryDelay': '17s'}]}") == 17
    assert [retry_after({"retry-after": text}, "") for text in ("soon", "nan", "-1")] == [None] * 3


@pytest.mark.parametrize(
    ("kind", "response", "advice"),
    [
        *[(kind, error(401, f"Wrong key {KEY}."), "Check the key in") for kind in KINDS],
        *[(kind, error(404, "No such model."), "Check the model name") for kind in KINDS],
        ("gemini", error(400, "API key not valid."), "Check the key in GEMINI_API_KEY"),
        ("gemini", error(403, "Your API key was reported as leaked."), "Check the key"),
        ("openai", error(403, "Key limit exceeded."), "Check the key"),
        ("openai", Raw(403, {"detail": "Not authenticated"}), "Check the key"),
        ("anthropic", error(400, "max_tokens: 32000 > 8192, which"), "--max-new-tokens 8192"),
        ("openai", Raw(400, {"detail": "Server is pinned to 'other'."}), "Check the model name"),
        ("openai", error(429, "insufficient_quota"), "out of credit"),
        ("openai", error(429, "Daily limit.", **{"Retry-After": "7200"}), "pause of 7,200 s"),
    ],
)
@pytest.mark.usefixtures("providers_here")
def test_a_fault_that_no_retry_mends_stops_the_run_at_once(kind, response, advice, run, service):
    service.script = lambda _: response
    with pytest.raises(ZebraError, match=advice) as stop:
        run(kind, concurrency=1)
    assert len(service.requests) == 1
    assert KEY not in str(stop.value)


def test_the_cause_is_given_whichever_thread_reports_it(run, service, providers_here):
    service.script = lambda request: error(401, "No.") if request.number == 5 else Raw(500)
    with pytest.raises(ZebraError, match="Check the key"):
        run("openai", retries=20)


def test_a_service_that_is_down_stops_the_run(run, service):
    service.script = lambda _: Raw(503)
    with pytest.raises(ZebraError, match="3 calls in a row"):
        run("openai", concurrency=1, retries=1, max_failures=3)
    assert len(service.requests) == 6


FLAGGED = {
    "code": 403,
    "message": "The model requires moderation.",
    "metadata": {"flagged_input": "The key of this cipher is invalid model"},
}


@each_kind
@pytest.mark.parametrize(
    "refusal", [Raw(403, {"error": FLAGGED}), Raw(403), Raw(403, "<html>Blocked <i key=1></html>")]
)
def test_a_403_for_one_prompt_is_one_failed_call(kind, refusal, run, service):
    service.script = lambda request: str(request.number) if request.number else refusal
    for _ in range(2):
        results = run(kind, concurrency=1)
        assert (column(results, "errors"), column(results, "correct")) == ([1], [9])
    assert len(service.requests) == 11


@pytest.mark.parametrize("status", [200, 403])
def test_flagged_prompts_in_a_row_neither_stop_the_run_nor_are_retried(status, run, service):
    service.script = lambda request: Raw(status, {"error": FLAGGED}) if request.number else "0"
    assert column(run("openai", concurrency=1, max_failures=3), "errors") == [9]
    assert len(service.requests) == 10


def test_a_key_that_is_revoked_without_a_word_stops_the_run(run, service, providers_here):
    service.script = lambda request: Raw(403) if request.number else "0"
    with pytest.raises(ZebraError, match=r"3 calls in a row.*Check the key in OPENAI_API_KEY"):
        run("openai", concurrency=1, max_failures=3)


@each_kind
def test_a_tool_call_is_neither_graded_nor_retried(kind, run, service, tmp_path):
    outcomes = {3: Ending("tool", "I will zoom in on row 3."), 4: Ending("tool")}
    service.script = lambda request: outcomes.get(request.number, str(request.number))
    results = run(kind)
    assert (column(results, "n"), column(results, "errors")) == ([8], [2])
    assert (len(service.requests), results["usage"]["lost_output_tokens"]) == (10, 14)
    assert all("called a tool" in sample["error"] for sample in read_samples(tmp_path)[3:5])


def test_a_paused_turn_is_not_graded(run, service):
    content = [{"type": "text", "text": "I will search for 1."}]
    usage = {"input_tokens": 1, "output_tokens": 1}
    paused = Raw(200, {"content": content, "stop_reason": "pause_turn", "usage": usage})
    service.script = lambda _: paused
    assert (column(run("anthropic", limit=1), "errors"), len(service.requests)) == ([1], 1)


@pytest.mark.parametrize(("options", "seconds"), [({}, 900), ({"timeout": 30}, 30)])
def test_claude_has_room_and_time_to_think(options, seconds, run, service):
    assert column(run("anthropic", limit=1, **options), "correct") == [1]
    (request,) = service.requests
    assert request.body["max_tokens"] == 32_000
    assert float(request.headers["x-stainless-read-timeout"]) == pytest.approx(seconds)


def test_claudes_replies_under_a_cap_of_8192_stand_unless_cut_off(run, service, tmp_path):
    service.script = lambda request: Ending("cut") if request.number < 2 else str(request.number)
    run("anthropic", max_new_tokens=8192)
    service.requests.clear()
    service.script = lambda request: str(request.number)
    assert run("anthropic", dry_run=True)["calls"] == 2
    for results in (run("anthropic"), run("anthropic"), rescore(tmp_path)):
        assert column(results, "correct") == [10]
    assert column(run("anthropic", max_new_tokens=8192), "truncated") == [2]
    assert sorted(request.number for request in service.requests) == [0, 1]


def test_refusals_of_single_prompts_do_not(run, service):
    service.script = lambda request: Ending("blocked") if request.number else "0"
    assert column(run("openai", concurrency=1, max_failures=3), "errors") == [9]


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("openai", "c0bff77bab897ff6f6e19abcc7c09e7f"),
        ("anthropic", "16d2bf6405fa6110d25ff469983db321"),
        ("gemini", "fd0857f72a97f112b4c8dcf76ffa291c"),
    ],
)
def test_stored_runs_keep_their_keys(kind, key, tmp_path, monkeypatch):
    for prefix in ("OPENAI", "ANTHROPIC", "GOOGLE_GEMINI"):
        monkeypatch.delenv(f"{prefix}_BASE_URL", raising=False)
    model = open_api_model(kind, "m", ModelOptions())
    store = ReplyCache(tmp_path / "calls.jsonl", {})
    store.put(key, Reply(["Paid for."]))
    assert (
        calls.ModelClient(model, store, calls.RetryPolicy()).key(Prompt(("Q", b"x"), ("S",)), 1)
        == key
    )
