"""What every task must meet. A new task is picked up here once it is registered.

Its checker is a function of its name, `(state, answer) -> bool`, in checkers.py of the folder
that mirrors its config. It is written apart from the solver.
"""

import json
import re
from functools import cache
from importlib import import_module
from itertools import combinations, pairwise
from random import Random
from types import SimpleNamespace

import pytest

from zebra_cot import Trace, score
from zebra_cot.builders import Recipe, Style
from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.builders.audit.guessing import blind_guesses, commonest_answer
from zebra_cot.builders.drawing import THEMES, label_boxes
from zebra_cot.builders.generation import generate_row, sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.hashing import digest
from zebra_cot.io.images import as_image
from zebra_cot.rows import DIFFICULTIES
from zebra_cot.scoring import ANSWER_TYPES
from zebra_cot.splits import SPLITS, split_of
from zebra_cot.subdomains import SUBDOMAINS
from zebra_cot.verifiers.answer_leaks import states_answer_early

PROBLEMS_PER_DIFFICULTY = 67
TRACES_PER_DIFFICULTY = 3
TASKS = [task for config in SUBDOMAINS for task in tasks_of(config)]


def label(task):
    return f"{task.config}-{task.name}"


def only(condition):
    """Run a test on the tasks that it is about."""
    return pytest.mark.parametrize("task", [task for task in TASKS if condition(task)], ids=label)


@pytest.fixture(scope="module", params=TASKS, ids=label)
def task(request):
    return request.param


@cache
def problems(task):
    """Over 200 problems as (difficulty, state, answer), with states as a row stores them."""
    states = [
        (difficulty, json.loads(json.dumps(sample_problem(task, difficulty, "train", 0, index))))
        for difficulty in DIFFICULTIES
        for index in range(PROBLEMS_PER_DIFFICULTY)
    ]
    return [(difficulty, state, task.answer(state)) for difficulty, state in states]


@cache
def explanations(task):
    """A few problems of each difficulty as (difficulty, answer, explanation), in every theme."""
    chosen = [
        problem
        for number, problem in enumerate(problems(task))
        if number % PROBLEMS_PER_DIFFICULTY < TRACES_PER_DIFFICULTY
    ]
    styles = [Style(theme=THEMES[number % len(THEMES)]) for number in range(len(chosen))]
    return [
        (difficulty, answer, task.explain(state, Random(number), styles[number]))
        for number, (difficulty, state, answer) in enumerate(chosen)
    ]


def pictures(parts):
    return [as_image(part) for part in parts if not isinstance(part, str)]


def texts(parts):
    return [part for part in parts if isinstance(part, str)]


def checker(task):
    category = SUBDOMAINS[task.config].category
    return getattr(import_module(f"tests.builders.{category}.{task.config}.checkers"), task.name)


def test_the_audit_has_a_canonical_form_that_keeps_problems_apart(task):
    groups = {}
    for _, state, _ in problems(task)[::5]:
        form = canonical_digest(task.name, state)
        assert groups.setdefault(form, task.group(state)) == task.group(state)
    assert len(groups) > 20


def test_declares_what_it_is(task):
    assert task.answer_type in ANSWER_TYPES
    assert task.description.endswith(".")


def test_an_independent_checker_confirms_every_answer(task):
    wrong = [state for _, state, answer in problems(task) if not checker(task)(state, answer)]
    assert not wrong


def test_the_checker_refuses_other_problems_answers(task):
    verdicts = [
        checker(task)(state, other)
        for (_, state, answer), (_, _, other) in pairwise(problems(task)[:21])
        if other != answer
    ]
    assert verdicts.count(False) > len(verdicts) / 2


def test_score_agrees_with_the_checker(task):
    for (_, state, answer), (_, _, other) in pairwise(problems(task)[::10]):
        row = {
            "task": task.name,
            "state": json.dumps(state),
            "answer": answer,
            "answer_type": task.answer_type,
            "choices": list(task.choices(state)),
        }
        assert score(f"Final Answer: {answer}", row).correct is True
        if other != answer and not checker(task)(state, other):
            assert score(f"Final Answer: {other}", row).correct is False


def test_blind_guesses_do_badly(task):
    rows = [
        SimpleNamespace(answer=answer, choices=list(task.choices(state)), wording=None)
        for _, state, answer in problems(task)
    ]
    assert all(len(set(row.choices)) == len(row.choices) for row in rows)
    assert all(bool(row.choices) == (task.answer_type == "choice") for row in rows)
    assert not [str(s) for s in [commonest_answer(rows), *blind_guesses(rows)] if s.too_good]


def test_problems_do_not_repeat(task):
    states = {digest(state) for _, state, _ in problems(task)}
    assert len(states) >= 0.99 * len(problems(task))


def test_thoughts_and_pictures_take_turns(task):
    for _, _, explanation in explanations(task):
        kinds = "".join("t" if isinstance(part, str) else "p" for part in explanation.steps)
        assert re.fullmatch("(tp)+t", kinds)
        assert task.textual or pictures(explanation.question)
        for text in texts([*explanation.question, *explanation.steps]):
            assert text == text.strip() != ""
            assert not re.search(r"\bNone\b|Final Answer|THOUGHT|<image|\.\.(?![. ])| [,.] ", text)


def test_each_picture_is_new_square_and_legible(task):
    for _, _, explanation in explanations(task):
        images = pictures([*explanation.question, *explanation.steps])
        assert {image.size for image in images} == {(512, 512)}
        assert len({image.tobytes() for image in images}) == len(images)
        for image in images:
            labels = label_boxes(image)
            assert not [text for text, box in labels if min(box) < 0 or max(box) > 512]
            assert not [
                (first, second)
                for (first, a), (second, b) in combinations(labels, 2)
                if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
            ]


def test_the_answer_is_not_given_away_early(task):
    for difficulty, answer, explanation in explanations(task):
        count = len(pictures(explanation.steps))
        assert 1 <= explanation.reveal_step <= count + 1
        if task.examines_options:
            ruled_out = [set(options) for options in explanation.ruled_out]
            assert len(ruled_out) == count
            assert all(earlier <= later for earlier, later in pairwise(ruled_out))
            assert answer not in ruled_out[-1]
            assert answer in (explanation.shortlist or [answer])
        elif difficulty != "easy":
            assert count >= 3
            assert explanation.reveal_step > 2


@only(lambda task: task.examines_options and task.answer_type == "choice")
def test_eliminating_all_other_options_counts_as_revealing(task):
    for _, state, _ in problems(task)[::20]:
        explanation = task.explain(state, Random(0), Style(256))
        hidden = explanation.ruled_out[: explanation.reveal_step - 1]
        assert all(len(options) < len(task.choices(state)) - 1 for options in hidden)


@only(lambda task: not task.examines_options)
def test_harder_rows_never_reveal_early(task):
    for difficulty, state, _ in problems(task)[3::12]:
        if difficulty != "easy":
            assert task.explain(state, Random(0), Style(256)).reveal_step > 2


def test_wording_varies(task):
    _, state, _ = problems(task)[0]
    tellings = (task.explain(state, Random(seed), Style(256)) for seed in range(4))
    assert len({tuple(texts(telling.steps)) for telling in tellings}) > 1


@pytest.mark.parametrize("split", SPLITS)
def test_a_row_is_reproducible_and_in_its_own_split(task, split):
    difficulty = DIFFICULTIES[SPLITS.index(split)]
    row = generate_row(task, difficulty, split, 0, Recipe(seed=7, image_size=256))
    assert split_of(row["group"]) == split
    assert score(Trace.from_row(row).text, row).correct is True
    assert not states_answer_early(Trace.from_row(row), row)
    if split == "train":
        assert row == generate_row(task, difficulty, split, 0, Recipe(seed=7, image_size=256))
        # Seed plus index would make seed 7's first problem seed 0's eighth.
        assert sample_problem(task, difficulty, split, 7, 0) != sample_problem(
            task, difficulty, split, 0, 7
        )


@only(lambda task: task.draws_tiny)
def test_grid_tasks_draw_tiny(task):
    for _, state, _ in problems(task)[::20]:
        explanation = task.explain(state, Random(0), Style(64))
        images = pictures([*explanation.question, *explanation.steps])
        assert {image.size for image in images} == {(64, 64)}
        assert not any(label_boxes(image) for image in images)
        assert all(a.tobytes() != b.tobytes() for a, b in pairwise(images))
