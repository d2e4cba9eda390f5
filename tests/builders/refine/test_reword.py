import json

import pytest

from tests.builders.refine.curator import edited, honest, rewording, stored_rows, toy_dataset
from tests.service import KINDS, Ending, Raw
from tests.support import folder_bytes
from zebra_cot import Trace
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.refine import filters, refine
from zebra_cot.manifest import Manifest


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_thoughts_and_the_source_change(kind, service, tmp_path):
    data, out = toy_dataset(tmp_path / "data", 2), tmp_path / "out"
    untouched = folder_bytes(data)
    service.script = honest
    report = refine(data, "reword", out, model=f"{kind}:m")
    assert (
        "Refined 2 of 2 inputs.\nMade 2 calls, for 200 tokens in and 14 out." in report.describe()
    )
    assert folder_bytes(data) == untouched
    before, after = stored_rows(data), stored_rows(out)
    assert list(after) == list(before)
    for old, new in zip(before.values(), after.values(), strict=True):
        assert new == {**old, "messages": new["messages"], "source": f"test; reworded by {kind}:m"}
        old, new = Trace.from_row(old), Trace.from_row(new)
        steps = [f"Let me see. {part}" if isinstance(part, str) else part for part in old.steps]
        assert new == Trace(old.question, steps, old.answer)


def test_built_rows_keep_their_origin_through_both_modes(service, tmp_path):
    data, reworded, verified = (tmp_path / name for name in ("data", "reworded", "verified"))
    build("maze", data, rows=2, workers=1, recipe=Recipe(image_size=24, tasks="shortest_path"))
    service.script = honest
    assert refine(data, "reword", reworded, splits="train").refined == 2
    report = refine(reworded, "verify", verified, splits="train")
    assert (report.refined, report.skipped) == (2, {"not in --splits": 40})
    entry = Manifest.read(verified).configs["maze"]
    assert (entry.origin, entry.splits) == ("generated", {"train": 2, "validation": 20, "test": 20})
    assert [step["mode"] for step in entry.settings["refined"]] == ["reword", "verify"]
    assert refine(verified, "reword", tmp_path / "again", splits="train").skipped.total() == 42


def step(number, **changes):
    return edited(rewording, lambda reply: reply["steps"][number].update(changes))


def swap_pictures(reply):
    first, second = reply["steps"][:2]
    first["pictures"], second["pictures"] = second["pictures"], first["pictures"]


BLOCKED_PROMPT = {"promptFeedback": {"blockReason": "OTHER"}}
PLANTED = [
    ("the rewrite changes the answer", edited(rewording, lambda reply: reply.update(answer="7"))),
    (filters.UNUSED, step(1, pictures=[])),
    (filters.REPEATED, step(3, pictures=["picture 1"])),
    (filters.DANGLING, step(3, pictures=["picture 4"])),
    ("the rewrite moves an image", edited(rewording, swap_pictures)),
    ("the rewrite adds or leaves out a step", edited(rewording, lambda r: r["steps"].pop())),
    ("the rewrite invents a number", step(0, thought="Step 1 of 99.")),
    ("the rewrite alters a number", step(0, thought="Step 5.")),
    ("the rewrite states the answer earlier", step(0, thought="Step 1 hints at 18.")),
    ("the rewrite changes nothing", lambda request: request.text),
    ("the reply is not whole JSON", lambda request: honest(request)[:-9]),
    ("the reply was cut off", lambda request: Ending("cut", honest(request)[:-9])),
    ("the reply does not fit the schema", lambda _: '{"steps": 3}'),
    ("the reply holds control characters", step(0, thought="Step 1 is \frac.")),
    ("the service blocked the reply", lambda _: Ending("blocked")),
    ("the service blocked the reply", lambda _: Raw(200, BLOCKED_PROMPT)),
    ("the call failed (HTTP 429)", lambda _: Raw(429)),
]


def test_each_bad_reply_is_caught_and_counted_and_the_original_kept(service, tmp_path):
    data, out = toy_dataset(tmp_path / "data", len(PLANTED) + 1), tmp_path / "out"
    scripts = [*(script for _, script in PLANTED), lambda r: f"```json\n{honest(r)}\n```"]
    service.script = lambda request: scripts[request.number - 10](request)
    report = refine(data, "reword", out, retries=2)
    reasons = [reason for reason, _ in PLANTED]
    rejects = map(json.loads, (out / "rejects.jsonl").read_text().splitlines())
    assert [reject["reason"] for reject in rejects] == reasons
    assert sorted(report.rejected.elements()) == sorted(reasons)
    assert (report.refined, report.kept, report.failures) == (1, len(PLANTED), {"HTTP 429": 3})
    assert "Made 18 calls, for 1,600 tokens in and 112 out." in report.describe()
    before, after = stored_rows(data), stored_rows(out)
    assert [name for name in before if before[name] != after[name]] == ["toy-count-27"]

    # Only the call that got no reply is made again, until further attempts are asked for.
    service.script = honest
    assert refine(data, "reword", out).usage["answered"] == 1
    report = refine(data, "reword", out, attempts=2)
    assert (report.refined, report.usage["answered"], report.retried.total()) == (18, 16, 16)
    assert not (out / "rejects.jsonl").exists()


def test_imported_rows_keep_their_words(service, tmp_path):
    data = toy_dataset(tmp_path / "data", 2, original={"Question": "?"})
    assert refine(data, "reword", tmp_path / "out").skipped.total() == 2
    assert (stored_rows(tmp_path / "out"), service.requests) == (stored_rows(data), [])
