import json
import re

import pytest

from tests.builders.science.solutions import crowded_labels, problem_labels, sums, words
from zebra_cot import score
from zebra_cot.builders.registry import tasks_of

TASKS = {task.name: task for task in tasks_of("physics")}
NOT_DRAWN = ("g", "asked", "horizontal")


def numbers_in(value):
    if isinstance(value, list):
        return [number for part in value for number in numbers_in(part)]
    return [] if isinstance(value, str) or not value else [abs(value)]


@pytest.mark.parametrize("name", TASKS)
def test_every_sum_holds_with_the_digits_shown(name):
    for _, _, thoughts in words(TASKS[name]):
        found = list(sums(thoughts))
        assert found
        assert not [text for text, left, right in found if abs(left - right) > 0.004]


@pytest.mark.parametrize("name", TASKS)
def test_the_last_value_worked_out_rounds_to_the_answer(name):
    for state, _, thoughts in words(TASKS[name]):
        *_, worked, rounded = re.findall(r"−?\d+(?:\.\d+)?", thoughts[-1])
        assert f"{float(worked.replace('−', '-')):.2f}" == TASKS[name].answer(state)
        assert rounded.replace("−", "-") == TASKS[name].answer(state)


@pytest.mark.parametrize("name", TASKS)
def test_the_question_gives_unit_gravity_and_rounding_but_no_other_number(name):
    for state, question, _ in words(TASKS[name]):
        assert re.search(r"in (m/s|newtons|amperes|centimetres|metres)|many metres", question)
        assert question.endswith("Round to two decimal places.")
        assert list(map(float, re.findall(r"\d[\d.]*", question))) == numbers_in(state.get("g"))


@pytest.mark.parametrize("name", TASKS)
def test_the_picture_holds_exactly_the_givens(name):
    for state, _, _ in words(TASKS[name])[::25]:
        hidden = (*NOT_DRAWN, "angle") if state.get("angle") == 90 else NOT_DRAWN
        givens = numbers_in([value for key, value in state.items() if key not in hidden])
        shown = re.findall(r"[0-9][0-9.]*", " ".join(problem_labels(TASKS[name], state)))
        assert set(map(float, shown)) == set(givens)


@pytest.mark.parametrize("name", TASKS)
def test_labels_are_clear_of_lines_and_of_each_other(name):
    assert not crowded_labels(TASKS[name], 1)


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("Final Answer: −3.27 m/s²", True),
        (r"So $a \approx \boxed{-3.268\ \text{m/s}^2}$", True),
        ("Final Answer: a = -3.27 m/s^2", True),
        ("Final Answer: 3.27 m/s²", False),
        ("Final Answer: -3.28", False),
        ("Final Answer: -3.3", False),
    ],
)
def test_replies_are_graded_as_models_write_them(reply, correct, monkeypatch):
    assert score(reply, row_solved_as(-3.27, monkeypatch)).correct is correct


@pytest.mark.parametrize(
    ("exact", "right", "wrong"),
    [
        (12.34, ["12.34", "12.33", "12.35", "12.3412", "617/50"], ["12.3", "12.36", "12.34%"]),
        (32.6976, ["32.70", "32.7", "32.68"], ["32.67", "33", "1e999"]),
        (69.6921, ["69.69", "69.70"], ["69.7", "69.75"]),
        (0.5228, ["0.52", "0.523"], ["0.53", "0.5"]),
    ],
)
def test_the_stated_rounding_counts(exact, right, wrong, monkeypatch):
    row = row_solved_as(exact, monkeypatch)
    assert [it for it in right + wrong if score(f"Final Answer: {it}", row).correct] == right


@pytest.mark.parametrize("name", TASKS)
def test_one_decimal_is_right_only_where_the_second_is_zero(name):
    for state, _, _ in words(TASKS[name]):
        answer = TASKS[name].answer(state)
        row = {"task": name, "state": json.dumps(state), "answer": answer, "answer_type": "number"}
        assert score(f"Final Answer: {float(answer):.1f}", row).correct is answer.endswith("0")


def row_solved_as(exact, monkeypatch):
    monkeypatch.setattr(type(TASKS["incline"]), "solve", lambda self, state: exact)
    return {"task": "incline", "state": "{}", "answer": f"{exact:.2f}", "answer_type": "number"}
