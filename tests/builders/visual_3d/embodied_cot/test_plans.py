import json
import os
import subprocess
import sys
from random import Random

import pytest

from tests.builders.visual_3d.embodied_cot import checkers
from zebra_cot import score
from zebra_cot.builders.visual_3d.embodied_cot.world import VOCABULARY, World
from zebra_cot.scoring.answer_types.plans import Action

STATE = {
    "places": ["sink", "fridge", "stove", "shelf", "table", "bench"],
    "things": [
        {"name": "blue mug", "side": 0, "start": ["shelf", "plain"], "goal": ["shelf", "plain"]},
        {"name": "red bowl", "side": 1, "start": ["shelf", "hot"], "goal": ["bench", "hot"]},
        {"name": "red mug", "side": 0, "start": ["table", "dirty"], "goal": ["shelf", "cold"]},
    ],
    "decor": 0,
}
BOWL = "go_to(shelf); pick_up(red bowl); go_to(bench); put_down(red bowl); "
OPEN, CLOSE = "go_to(fridge); open(fridge); ", "go_to(fridge); close(fridge); "
TAKE, PUT = "go_to(table); pick_up(red mug); ", "go_to(shelf); put_down(red mug); "
WASH, COOL = "go_to(sink); clean(red mug); ", "go_to(fridge); cool(red mug); "
PLAN = BOWL + OPEN + TAKE + WASH + COOL + PUT + CLOSE
ROW = {
    "config": "embodied_cot",
    "task": "treat_and_place",
    "state": json.dumps(STATE),
    "answer": PLAN,
    "answer_type": "plan",
}


@pytest.mark.parametrize(
    "plan",
    [
        PLAN,
        OPEN + BOWL + TAKE + WASH + COOL + PUT + CLOSE,
        OPEN
        + TAKE
        + WASH
        + COOL
        + "put_down(red mug); "
        + BOWL
        + "go_to(fridge); pick_up(red mug); "
        + PUT
        + CLOSE,
        "".join(f"\n{n}. `{step}`" for n, step in enumerate(PLAN.split("; ")[:-1], 1)),
        PLAN.replace("pick_up", "PickUp").replace("red mug", '"Red_Mug"'),
    ],
)
def test_any_valid_plan_is_right(plan):
    assert score(f"Final Answer: {plan}", ROW).correct is True


WRONG = {
    "full shelf": OPEN + TAKE + WASH + COOL + PUT + BOWL + CLOSE,
    "opens with a full hand": BOWL + TAKE + WASH + OPEN + COOL + PUT + CLOSE,
    "cools while dirty": BOWL + OPEN + TAKE + COOL + WASH + COOL + PUT + CLOSE,
    "cools at a shut fridge": BOWL + TAKE + WASH + COOL + PUT,
    "never cools": BOWL + TAKE + WASH + PUT,
    "leaves the door open": PLAN.removesuffix(CLOSE),
    "reaches from afar": PLAN.replace("go_to(table); ", ""),
    "takes the look-alike": PLAN.replace("red bowl", "blue mug"),
    "unknown place": PLAN + "go_to(garden)",
    "unknown verb": PLAN + "throw(red mug)",
}


@pytest.mark.parametrize("fault", WRONG)
def test_an_illegal_or_unfinished_plan_is_wrong(fault):
    assert score(f"Final Answer: {WRONG[fault]}", ROW).correct is False


def test_the_rules_agree_with_the_checker_on_a_random_walk():
    rng, world, facts = Random(0), World.at_start(STATE), checkers.facts_at(STATE, "start")
    done = set()
    for _ in range(30_000):
        verb = rng.choice(list(VOCABULARY))
        name = rng.choice(world.places if verb == "go_to" else ["fridge", "shelf", *world.things])
        action = Action(verb, (name,))
        here = world.at if world.at in world.places else None
        expected = facts if verb == "go_to" else checkers.apply(facts, here, verb, name)
        assert world.allows(action) == (expected is not None)
        if expected is not None:
            world, facts = world.after(action), expected
            done.add(verb)
            for thing, (place, condition) in world.things.items():
                assert ("in", thing, place) in facts
                marks = {mark for mark in ("dirty", "hot", "cold") if (mark, thing) in facts}
                assert marks == {condition} - {"plain"}
    assert done == set(VOCABULARY)


def test_scoring_needs_no_opengl():
    script = (
        "import json, sys; from zebra_cot import score; row = json.loads(sys.argv[1]); "
        "print(score(row['answer'], row).route, {'mujoco', 'OpenGL'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, json.dumps(ROW)]
    printed = subprocess.check_output(command, env={**os.environ, "MUJOCO_GL": "none"}, text=True)
    assert printed.strip() == "checker set()"
