"""A user's task with `accepts`: what it is given, and what happens without it."""

import json
from random import Random

import pytest

from zebra_cot import score
from zebra_cot.builders import Explanation, Recipe, Style, Task, register_task, registry
from zebra_cot.builders.generation import generate_row
from zebra_cot.builders.source import Example
from zebra_cot.dataset_card.row_checks import row_faults
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import ZebraAccuracy
from zebra_cot.rewards import answer_reward

OTHER_WAY = "Final Answer: down -> left -> right"


class Walk(Task):
    config = name = "walks"
    answer_type = "list"

    def sample(self, rng, difficulty, split):
        return {"moves": ["left", "down", "right"], "start": rng.random()}

    def answer(self, state):
        return ", ".join(state["moves"])

    def explain(self, state, rng, style):
        return Explanation(["Which way?"], ["I look."], 1)


class AnyWalk(Walk):
    def accepts(self, state, answer):
        assert state.keys() == {"moves", "start"}
        return sorted(answer.split(", ")) == sorted(state["moves"])


@pytest.fixture(autouse=True)
def own_registries(monkeypatch):
    registry.buildable_configs()
    for table in (registry._tasks, registry._checkers):
        monkeypatch.setitem(table, "walks", None)
        del table["walks"]


def row_of(task):
    return generate_row(task(), 0, "train", 0, Recipe())


def test_accepts_gets_a_list_without_brackets_if_the_answer_has_none():
    row = row_of(register_task(AnyWalk))
    assert score(OTHER_WAY, row).correct
    assert score("Final Answer: [left, down, right]", row).correct
    assert score("Final Answer: left, left", row).correct is False


@pytest.mark.parametrize("frame", ["{}, {}", "[{}, {}]", "{},{}", "{} -> {}", "({}, {})", "{} {}"])
def test_accepts_gets_a_list_spelled_as_the_tasks_own_answer(frame, monkeypatch):
    given = []
    monkeypatch.setitem(registry._checkers, "walks", lambda _, answer: given.append(answer))
    row = {"answer": frame.format(1, 2), "answer_type": "list", "task": "walks", "state": "{}"}
    score("Final Answer: 4, then 3", row)
    assert given == [frame.format(4, 3)]


def test_accepts_decides_for_any_answer_type():
    class AnyEven(Walk):
        answer_type = "integer"

        def answer(self, state):
            return "2"

        def accepts(self, state, answer):
            return int(answer) % 2 == 0

    row = row_of(register_task(AnyEven))
    assert [score(reply, row).correct for reply in "45"] == [True, False]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"accepts": lambda *_: False}, "rejects its own answer.*was given 'left, down, right'"),
        ({"answer_type": "integer"}, "unusable answer"),
        ({"answer_type": "expression"}, "rejects its own answer.*parses as 'expression'"),
    ],
)
def test_a_task_that_rejects_its_own_answer_makes_no_row(members, message):
    task, rng = type("Faulty", (Walk,), members)(), Random(0)
    with pytest.raises(InputError, match=message):
        Example.solve(task, task.sample(rng, "easy", "train"), "easy", rng, Style.pick(rng, 256))


def test_validation_notices_a_rejected_answer_and_needs_no_plugin():
    row = row_of(AnyWalk) | {"answer": "left, left", "images": []}
    assert list(row_faults(row, "walks")) == []
    register_task(AnyWalk)
    assert list(row_faults(row, "walks")) == ["its task rejects its own answer, 'left, left'"]
    [fault] = row_faults(row | {"answer_type": "grid"}, "walks")
    assert fault.startswith("it cannot be graded")


def without_note(row):
    state = {key: value for key, value in json.loads(row["state"]).items() if key != "needs_plugin"}
    return row | {"state": json.dumps(state)}


@pytest.mark.parametrize("stored", [dict, without_note])
@pytest.mark.parametrize(
    "grade",
    [
        lambda row: score(None, row),
        lambda row: answer_reward([OTHER_WAY], **{key: [value] for key, value in row.items()}),
        lambda row: ZebraAccuracy().compute(predictions=[OTHER_WAY], references=[row]),
    ],
)
def test_a_missing_plugin_is_an_error_wherever_rows_are_graded(stored, grade):
    with pytest.raises(InputError, match=r"'walks' is needed.*--plugin"):
        grade(stored(row_of(AnyWalk)))


def test_a_row_that_a_source_makes_itself_needs_the_plugin_too():
    task, rng = register_task(AnyWalk)(), Random(0)
    state = task.sample(rng, "easy", "train")
    example = Example(
        "walks", None, state, task.explain(state, rng, None), task.answer(state), "list"
    )
    row = Recipe().row(example, id="log-7", config="walks", group="7", source="log", license="MIT")
    assert score(OTHER_WAY, row).correct
    del registry._tasks["walks"], registry._checkers["walks"]
    with pytest.raises(InputError, match=r"'walks' is needed.*--plugin"):
        score(OTHER_WAY, row)


def test_a_task_without_a_checker_is_graded_without_its_plugin():
    assert score("left, down, right", row_of(Walk)).correct
