"""What a run tells the scorer besides the reply."""

import pytest

from tests.eval_harness.support import read_samples, toy_row, write_dataset
from zebra_cot.clients.base import Reply
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import Judge, evaluate, rescore
from zebra_cot.eval_harness.models.function import FunctionModel


def run(tmp_path, rows, model, **options):
    dataset = write_dataset(tmp_path / "data", test=rows)
    evaluate(dataset, model, out=tmp_path / "run", conditions=["q"], **options)
    return read_samples(tmp_path / "run")


def test_a_reply_cut_off_before_its_answer_has_none_even_for_a_judge(tmp_path, monkeypatch):
    monkeypatch.setattr(
        FunctionModel, "reply", lambda *_: Reply(["I count 4, and"], truncated=True)
    )
    [sample] = run(tmp_path, [toy_row(4)], str)
    monkeypatch.undo()
    assert (sample["correct"], sample["route"], sample["truncated"]) == (False, "unparsed", True)
    rescore(tmp_path / "run", judge=Judge(lambda prompt: "Final Answer: yes", scope="all"))
    assert read_samples(tmp_path / "run") == [sample]


def test_the_unit_comes_from_the_question(tmp_path):
    rows = [toy_row(4, question=["How long is it, in centimetres?"])]
    [sample] = run(tmp_path, rows, lambda prompt: "Final Answer: 4 m")
    assert (sample["correct"], sample["extracted"]) == (False, "400")


def test_a_missing_plugin_stops_the_run_before_any_call(tmp_path):
    asked = []
    with pytest.raises(InputError, match="--plugin"):
        run(tmp_path, [toy_row(4, state={"needs_plugin": True})], asked.append)
    assert not asked
