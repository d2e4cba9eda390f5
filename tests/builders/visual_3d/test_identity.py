"""A transformed problem keeps its group and its canonical form, and another problem does not."""

import re
from collections import defaultdict
from copy import deepcopy
from random import Random

import pytest

from tests.builders.visual_2d.disguises import differ, marks, respelled, shuffled, states
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.visual_3d.embodied_cot import base as rooms
from zebra_cot.builders.visual_3d.embodied_cot.things import KINDS, PAINTS
from zebra_cot.builders.visual_3d.multi_hop_counting import base as counting
from zebra_cot.builders.visual_3d.multi_hop_counting import operations, things
from zebra_cot.builders.visual_3d.robot_planning import objects as arm_objects


def each_task(*configs):
    tasks = [task for config in configs for task in tasks_of(config)]
    return pytest.mark.parametrize("task", tasks, ids=lambda task: task.name)


@pytest.fixture(autouse=True)
def _without_rendering(monkeypatch):
    monkeypatch.setattr(rooms, "shows_everything", lambda *_: True)
    monkeypatch.setattr(counting, "_least_visible", lambda _: 0.8)


@each_task("embodied_cot")
def test_an_errand_is_the_same_with_other_things_in_another_room(task):
    rng = Random(0)
    for state in states(task):
        moving = [thing for thing in state["things"] if thing["start"] != thing["goal"]]
        bare = {"things": moving[::-1], "places": state["places"][::-1], "decor": 0}
        assert marks(task, respelled(bare, shuffled(rng, PAINTS, KINDS))) == marks(task, state)
        assert differ(task, state, {**state, "things": moving[1:]})
        elsewhere = next(place for place in state["places"] if place != moving[0]["goal"][0])
        moving[0] = {**moving[0], "goal": [elsewhere, moving[0]["goal"][1]]}
        assert differ(task, state, {**state, "things": moving})


def test_heating_a_cold_thing_is_heating_a_plain_one_but_not_cooling_it():
    task = next(task for task in tasks_of("embodied_cot") if task.name == "treat_and_place")

    def errand(was, wanted):
        thing = {"name": "red mug", "side": 0, "start": ["desk", was], "goal": ["sofa", wanted]}
        return {"places": ["desk", "sofa", "sink", "stove", "fridge"], "things": [thing]}

    assert marks(task, errand("cold", "hot")) == marks(task, errand("plain", "hot"))
    assert differ(task, errand("plain", "cold"), errand("plain", "hot"))
    assert differ(task, errand("dirty", "hot"), errand("plain", "hot"))


@pytest.mark.parametrize("level", range(3))
def test_no_room_plan_is_in_two_splits_whatever_its_things_are_called(level):
    splits = defaultdict(set)
    for task in tasks_of("embodied_cot"):
        for split, count in (("train", 400), ("test", 30)):
            for index in range(count):
                plan = task.answer(sample_problem(task, level, split, 0, index))
                splits[re.sub(r"\(\w+ \w+\)", "(thing)", plan)].add(split)
    assert not [plan for plan, homes in splits.items() if len(homes) > 1]


@each_task("robot_planning")
def test_an_arm_problem_is_the_same_renamed_mirrored_and_without_bystanders(task):
    rng = Random(0)
    for state in states(task):
        plan = task.answer(state)
        twin = {**state, "table": state["table"][::-1]}
        for moment in ("start", "goal"):
            places = [[item for item in held if item in plan] for held in state[moment][::-1]]
            twin[moment] = places if state["stacked"] else [held[::-1] for held in places]
        twin = respelled(twin, shuffled(rng, arm_objects.COLOUR_NAMES, arm_objects.SHAPES))
        assert marks(task, twin) == marks(task, state)
        assert differ(task, state, {**state, "goal": [*state["goal"][1:], state["goal"][0]]})


def test_the_order_of_a_tower_matters():
    task = next(task for task in tasks_of("robot_planning") if task.name == "stack_cubes")
    tower = ["red cube", "blue cube"]
    state = {"table": [], "start": [tower, [], []], "capacity": 4, "stacked": True}
    assert differ(task, *({**state, "goal": [[], goal, []]} for goal in (tower, tower[::-1])))


@each_task("multi_hop_counting")
def test_a_count_is_the_same_renamed_mirrored_and_with_a_bystander(task):
    rng = Random(0)
    for state in states(task):
        words = shuffled(rng, things.COLOUR_NAMES, things.SHAPES)
        twin = respelled(state, {**words, "left": "right", "right": "left"})
        twin["objects"].insert(0, ["grey", "disc"])
        twin["places"] = [[0, 0, 0], *([-x, y, heading] for x, y, heading in state["places"])]
        twin["groups"].reverse()
        assert marks(task, twin) == marks(task, state)

        fewer = deepcopy(state)
        last = operations.changes(state)[-1].after
        place = min(
            thing.slot for group in state["groups"] for thing in things.members(last, group)
        )
        fewer["objects"][place] = ["grey", "disc"]
        assert differ(task, state, fewer)


@each_task("embodied_cot", "robot_planning", "multi_hop_counting")
def test_easy_problems_are_many(task):
    """Among 150 samples from 4,000 problems, about 3 would repeat."""
    forms = [marks(task, sample_problem(task, 0, "train", 0, n))[1] for n in range(150)]
    assert len(set(forms)) >= 144
