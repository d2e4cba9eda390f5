import json
import re

import pytest

from tests.eval_harness.support import asked_number, column, read_samples, toy_row, write_dataset
from tests.support import folder_bytes
from zebra_cot.errors import InputError, ZebraError
from zebra_cot.eval_harness import Judge, evaluate, rescore
from zebra_cot.eval_harness.running.judge import parse_verdict

OPEN = {"answer": "Walk home.", "answer_type": "open"}
ROWS = [toy_row(0), toy_row(1), toy_row(2, **OPEN), toy_row(3, **OPEN)]
REPLIES = ["Final Answer: 0", "Final Answer: uno", "Final Answer: Go home on foot.", 'Say "yes".']


@pytest.fixture
def run(tmp_path):
    folder = write_dataset(tmp_path / "data", test=ROWS)

    def run(model=lambda prompt: REPLIES[asked_number(prompt)], **options):
        return evaluate(folder, model, conditions="q,1mt", out=tmp_path / "run", **options)

    return run


def case_in(text):
    return json.loads(re.search(r"\{.*\}", text, re.S)[0])


def lenient(text):
    is_right = case_in(text)["response"] != REPLIES[3]
    return f"No doubt about it.\nFinal Answer: {'yes' if is_right else 'no'}"


def verdicts(tmp_path):
    return [(sample["correct"], sample["route"]) for sample in read_samples(tmp_path / "run")[::2]]


def test_the_judge_takes_only_what_the_rules_cannot(run, service, tmp_path):
    service.script = lambda request: lenient(request.text)
    results = run(judge=Judge("anthropic:judge", base_url=service.url("anthropic")))
    assert verdicts(tmp_path) == [
        (True, "match"),
        (False, "unparsed"),
        (True, "judge"),
        (False, "judge"),
    ]
    assert column(results, "routes")[0] == {"judge": 2, "match": 1, "unparsed": 1}
    # The same reply under two conditions is judged once.
    assert results["judge"]["usage"]["answered"] == len(service.requests) == 2
    assert case_in(min(service.requests, key=lambda request: request.number).text) == {
        "question": "[picture]\nWhat is 2?",
        "right_answer": "Walk home.",
        "response": REPLIES[2],
    }


def test_it_may_take_everything_and_its_quarrels_with_the_rules_are_counted(run, tmp_path):
    results = run(judge=Judge(lambda prompt: lenient(prompt.question[0]), scope="all"))
    assert verdicts(tmp_path) == [(True, "judge")] * 3 + [(False, "judge")]
    assert column(results, "overruled") == [1, 1]
    # The rules find no answer in "uno", but a reply that counts as right is not also unparsed.
    assert column(results, "unparsed") == [0, 0]


def test_a_judge_without_a_verdict_has_failed_and_is_asked_again(run, service, tmp_path):
    judge = Judge("openai:judge", base_url=service.url("openai"))
    service.script = lambda _: "Hard to say."
    results = run(judge=judge)
    assert (column(results, "n"), column(results, "errors")) == ([2, 2], [2, 2])
    assert read_samples(tmp_path / "run")[4]["reply"] == REPLIES[2]
    service.script = lambda request: lenient(request.text)
    assert column(rescore(tmp_path / "run", judge=judge), "n") == [4, 4]


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("It ends on <answer>no</answer>, as the key does.\n**Final Answer:** yes", True),
        ('Final Answer: yes\n\nThe response says "Final Answer: no", as the key does.', True),
        ('The response ends on "Final Answer: yes".\nThe key differs.\n\nNo.', False),
        ('They agree. Final Answer: "yes"', True),
        ("The final answer is $\\boxed{no}$", False),
        ("Yes, they agree.", True),
        ('The response says "Final Answer: yes", and that is wrong.', None),
        ("The response is wrong, because the right answer is yes.", None),
        ("No verdict is possible.", None),
    ],
)
def test_an_answer_that_the_judge_repeats_is_not_its_verdict(words, verdict):
    assert parse_verdict(words) is verdict


def test_rescoring_calls_no_model_and_keeps_failures_and_verdicts(run, tmp_path):
    asked = []

    def model(prompt):
        asked.append(prompt)
        return REPLIES[asked_number(prompt)] if asked_number(prompt) != 1 else 1 / 0

    assert column(run(model), "open") == [2, 2]
    judged = rescore(tmp_path / "run", judge=lambda prompt: lenient(prompt.question[0]))
    assert (column(judged, "n"), column(judged, "errors")) == ([3, 3], [1, 1])
    assert rescore(tmp_path / "run")["conditions"] == judged["conditions"]
    assert column(rescore(tmp_path / "run", rules_only=True), "n") == [1, 1]
    assert read_samples(tmp_path / "run")[2]["error"].startswith("ZeroDivisionError")
    assert len(asked) == 8


def test_rescoring_takes_a_corrected_answer_but_not_another_question(run, tmp_path):
    run()
    corrected = write_dataset(tmp_path / "corrected", test=[toy_row(0, answer="5"), *ROWS[1:]])
    assert column(rescore(tmp_path / "run", dataset=corrected), "correct") == [0, 0]
    before = folder_bytes(tmp_path / "run")
    other = write_dataset(tmp_path / "other", test=[toy_row(0, question=["Who?"]), *ROWS[1:]])
    with pytest.raises(ZebraError, match="has changed since the run"):
        rescore(tmp_path / "run", dataset=other)
    assert folder_bytes(tmp_path / "run") == before


def test_rescoring_needs_a_run(tmp_path):
    with pytest.raises(InputError, match="holds no evaluation"):
        rescore(tmp_path)
