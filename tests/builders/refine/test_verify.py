import json

from tests.builders.refine.curator import edited, honest, judgement, stored_rows, toy_dataset
from tests.eval_harness.support import label, picture, toy_row, write_dataset
from tests.service import Ending, Raw
from zebra_cot import score
from zebra_cot.builders.audit.scanning import scan_row_group
from zebra_cot.builders.published import export_published, import_published
from zebra_cot.builders.refine import filters, refine
from zebra_cot.labels import model_labels, reveal_step_estimator

MODEL = "gemini:gemini-2.5-pro"


def test_the_model_sees_each_step_with_its_picture(service, tmp_path):
    service.script = honest
    refine(
        write_dataset(tmp_path / "data", test=[toy_row(5, pictures=2)]), "verify", tmp_path / "o"
    )
    assert list(map(label, service.requests[0].pieces)) == [
        *("Question:", (5, 0)),
        *("What is 5?\n\nStep 1: Step 1.\n\nThis is picture 1:", (5, 1)),
        *("Step 2: Step 2.\n\nThis is picture 2:", (5, 2)),
        "Step 3: Closing thought.\n\nAnswer: 5",
    ]


def test_an_estimate_is_marked_and_never_replaces_a_reveal_step(service, tmp_path):
    rows = [toy_row(1, reveal_step=3, state={"size": 4}), toy_row(2)]
    service.script = honest
    report = refine(write_dataset(tmp_path / "data", test=rows), "verify", tmp_path / "once")
    assert len(report.notes) == 2
    service.script = edited(judgement, lambda reply: reply.update(reveal_step=4))
    refine(tmp_path / "once", "verify", tmp_path / "twice", model="openai:second")
    computed, estimated = stored_rows(tmp_path / "twice").values()
    assert list(computed) == [*rows[0], "split"]
    assert (computed["reveal_step"], reveal_step_estimator(computed)) == (3, None)
    assert (estimated["reveal_step"], reveal_step_estimator(estimated)) == (1, MODEL)
    assert json.loads(computed["state"])["size"] == 4
    opinions = [(entry["model"], entry["reveal_step"]) for entry in model_labels(computed)]
    assert opinions == [(MODEL, 1), ("openai:second", 4)]
    assert estimated["source"] == (
        f"test; verified by {MODEL} (model-labelled, with reveal_step estimated); "
        "verified by openai:second (model-labelled)"
    )
    assert refine(tmp_path / "twice", "verify", tmp_path / "thrice").skipped.total() == 2


def test_labels_are_not_taken_for_a_problem(service, tmp_path, monkeypatch):
    service.script = honest
    refine(toy_dataset(tmp_path / "data", 2, answer_type="text"), "verify", tmp_path / "out")
    (shard,) = (tmp_path / "out").glob("toy/test-*")
    assert scan_row_group((shard, 0, "test"))[0].facts.state is None
    monkeypatch.setattr("zebra_cot.verifiers.answers.find_checker", lambda *_: lambda *_: True)
    assert not score("Final Answer: no", stored_rows(tmp_path / "out")["toy-count-11"]).correct


def test_flagged_rows_are_kept_unless_the_user_drops_them(service, tmp_path):
    data, out = toy_dataset(tmp_path / "data", 3), tmp_path / "out"
    scripts = [
        edited(judgement, lambda reply: reply["steps"][1].update(verdict="contradicts_picture")),
        edited(judgement, lambda reply: reply.update(answer_follows=False)),
        edited(judgement, lambda reply: reply["steps"][1].update(verdict="unclear")),
    ]
    service.script = lambda request: scripts[request.number - 10](request)
    described = refine(data, "verify", out).describe()
    assert "1 have a step that contradicts its picture (model-labelled)" in described
    (entry,) = model_labels(stored_rows(out)["toy-count-10"])
    assert entry["steps"][1] == {"verdict": "contradicts_picture", "finding": "It agrees."}
    report = refine(data, "verify", out, drop_flagged=True, attempts=3)
    assert (report.rejected.total(), list(stored_rows(out))) == (2, ["toy-count-12"])
    assert len(service.requests) == 3


def test_each_bad_judgement_is_caught_and_the_row_kept_without_labels(service, tmp_path):
    planted = {
        "the verdicts do not match the steps": edited(judgement, lambda r: r["steps"].pop(1)),
        "the reveal_step is out of range": edited(judgement, lambda r: r.update(reveal_step=5)),
        "the reply does not fit the schema": lambda r: honest(r).replace("sound", "fine"),
        "the reply is not whole JSON": lambda request: honest(request)[:50],
        "the service blocked the reply": lambda _: Ending("blocked"),
        "the call failed (HTTP 429)": lambda _: Raw(429),
    }
    data = toy_dataset(tmp_path / "data", len(planted))
    service.script = lambda request: list(planted.values())[request.number - 10](request)
    report = refine(data, "verify", tmp_path / "out", retries=1, drop_flagged=True)
    assert report.rejected == dict.fromkeys(planted, 1)
    assert stored_rows(tmp_path / "out") == stored_rows(data)


def test_rows_that_fail_the_papers_filters_are_dropped_unpaid(service, tmp_path):
    whole = toy_row(1, steps=["Look.", picture(1, 1), "Remove 0.", picture(1, 1), "Done."])
    rows = [
        whole,
        toy_row(3, original={"images": ["a", "b", "a", "c"], "unmarked_images": {}}),
        toy_row(4, original={"images": list("abcd"), "unmarked_images": {"e": ""}}),
        {**toy_row(5), "images": whole["images"][:3]},
    ]
    service.script = honest
    report = refine(write_dataset(tmp_path / "data", test=rows), "verify", tmp_path / "out")
    assert report.rejected == {filters.REPEATED: 1, filters.UNUSED: 1, filters.DANGLING: 1}
    assert (list(stored_rows(tmp_path / "out")), len(service.requests)) == ([whole["id"]], 1)


def test_real_rows_keep_their_labels_through_export_and_import(samples, service, tmp_path):
    data, out, back = (tmp_path / name for name in ("data", "out", "back"))
    import_published(samples / "published", data, configs=["chess", "maze"])
    service.script = honest
    assert refine(data, "verify", out).notes == {"got an estimated reveal_step": 2}
    export_published(out, tmp_path / "export")
    import_published(tmp_path / "export", back)
    kept = ("id", "state", "reveal_step", "source", "license", "split")
    verified, again = ([[r[k] for k in kept] for r in stored_rows(f).values()] for f in (out, back))
    assert verified == again
