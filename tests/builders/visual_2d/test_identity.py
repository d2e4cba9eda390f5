"""A problem in disguise keeps its group and its canonical form, and another problem does not."""

from random import Random

import pytest

from tests.builders.visual_2d.disguises import differ, marks, respelled, shuffled, states
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.visual_2d.sprites import KINDS, PAINTS, PATTERNS
from zebra_cot.builders.visual_2d.visual_search import vocabulary

TASKS = {task.name: task for task in tasks_of("visual_search")}
NAMES = (
    *(PAINTS, PATTERNS, vocabulary.ROLES, vocabulary.TOWNS, vocabulary.MONTHS),
    *(vocabulary.PARTS, vocabulary.PLANTS),
    *(vocabulary.GROCERIES, [plant.capitalize() for plant in vocabulary.PLANTS]),
)


@pytest.mark.parametrize("name", TASKS)
def test_a_search_is_the_same_renamed_and_recoloured(name):
    rng = Random(0)
    for state in states(TASKS[name]):
        twin = respelled(state, shuffled(rng, *NAMES))
        assert twin != state
        assert marks(TASKS[name], twin) == marks(TASKS[name], state)


def with_figures(value, change):
    """Every figure of two digits or more, changed."""
    if isinstance(value, dict):
        return {key: with_figures(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_figures(item, change) for item in value]
    return change(value) if type(value) is int and value > 9 else value


@pytest.mark.parametrize("name", ["read_chart", "read_table", "read_receipt", "read_form"])
def test_only_the_figures_that_are_read_matter(name):
    task = TASKS[name]
    for index in range(10):
        state = sample_problem(task, 0, "train", 0, index)
        read = int(task.answer(state).replace(".", ""))
        others = with_figures(state, lambda figure, read=read: figure + (figure != read))
        assert marks(task, others) == marks(task, state)
        assert differ(task, state, with_figures(state, lambda figure: figure + 1))


def test_a_route_on_the_shelves_is_the_same_turned_and_among_other_objects():
    task = TASKS["spot_relation"]
    clockwise = {"above": "right of", "right of": "below", "below": "left of", "left of": "above"}
    for state in states(task):
        twin = {
            "shelves": [
                [sort or "grey disc" for sort in row]
                for row in zip(*state["shelves"][::-1], strict=True)
            ],
            "start": state["start"],
            "moves": [clockwise[move] for move in state["moves"]],
        }
        assert marks(task, twin) == marks(task, state)
        assert differ(task, state, respelled(state, {task.answer(state): "disc"}))


def test_a_clutter_is_the_same_mirrored_and_without_the_other_kinds():
    task, rng = TASKS["spot_attribute"], Random(0)
    for state in states(task):
        candidates = [thing for thing in state["objects"] if thing[0] == state["kind"]]
        mirrored = [[*look, 512 - x, y, 0] for *look, x, y, _ in candidates[::-1]]
        twin = respelled({**state, "objects": mirrored}, shuffled(rng, KINDS))
        assert marks(task, twin) == marks(task, state)
        moved = [[*look, x + 9, y, tilt] for *look, x, y, tilt in candidates]
        assert differ(task, state, {**state, "objects": moved})


def test_every_cut_of_a_picture_is_one_problem():
    tasks = tasks_of("visual_jigsaw")
    state = sample_problem(tasks[0], 0, "train", 0, 0)
    assert len({task.group(state) for task in tasks}) == 1
    for task in tasks:
        assert marks(task, {"scene": state["scene"]}) == marks(task, state)
        assert differ(task, state, {**state, "scene": state["scene"] + 1})
