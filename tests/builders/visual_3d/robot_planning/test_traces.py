import json
import math
import re
import subprocess
import sys
from itertools import product
from random import Random

import pytest

from tests.builders.visual_3d.robot_planning import checkers
from zebra_cot import score
from zebra_cot.builders import Style
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.visual_3d.labels import BADGE_RADIUS, BANNER_HEIGHT
from zebra_cot.builders.visual_3d.rendering import segment
from zebra_cot.builders.visual_3d.robot_planning import arm, picture
from zebra_cot.builders.visual_3d.robot_planning.bench import Bench
from zebra_cot.builders.visual_3d.robot_planning.world import World, plan
from zebra_cot.builders.visual_3d.scene import Scene
from zebra_cot.rows import DIFFICULTIES

TASKS = {task.name: task for task in tasks_of("robot_planning")}
SWAP = {
    "table": [],
    "start": [["red cube", "blue cube"], [], []],
    "goal": [[], ["red cube", "blue cube"], []],
    "capacity": 4,
    "stacked": True,
}
ROW = {
    "config": "robot_planning",
    "task": "stack_cubes",
    "state": json.dumps(SWAP),
    "answer": "move(blue cube, pad 3); move(red cube, pad 2); move(blue cube, pad 2)",
    "answer_type": "plan",
}
# What a thought may say, and whether that holds of the places `p` and the goal `g` at the time.
CLAIMS = {
    r"uncovers the (\w+ cube)": lambda p, g, cube: [cube] in [held[-1:] for held in p],
    r"(?:leaves|the bare|emptied|is now|Only) pad (\d)": lambda p, g, n: not p[n],
    r"bottom of pad (\d), which is bare": lambda p, g, n: not p[n],
    r"the (\w+ cube), which is in place and uncovered on pad (\d)": (
        lambda p, g, cube, n: p[n][-1] == cube and p[n] == g[n][: len(p[n])]
    ),
    r"the (\w+ cube) in its place on pad \d, but it is under the (\w+ cube)": (
        lambda p, g, low, top: any(low in held[:-1] and held[-1] == top for held in p)
    ),
    r"No (?:free|top) cube": lambda p, g: (
        not any(
            [*held, other[-1]] == wanted[: len(held) + 1]
            for held, wanted in zip(p, g, strict=True)
            for other in filter(None, p)
        )
    ),
    r"(?:Pad|bin) (\d) (?:is finished|now matches)": lambda p, g, n: sorted(p[n]) == sorted(g[n]),
    r"bin (\d) (?:while that )?is full": lambda p, g, n: len(p[n]) == 3,
    r"[Bb]in (\d)(?:, which)? has room": lambda p, g, n: len(p[n]) < 3,
    r"bin (\d) holds (\d)": lambda p, g, n, count: len(p[n]) == count,
    r"The (\w+ \w+) (?:belongs in|cannot enter) bin (\d)": lambda p, g, item, n: item in g[n],
    r"bin that is full|those bins are full": lambda p, g: all(
        len(held) == 3 or set(wanted) <= set(held) for held, wanted in zip(p, g, strict=True)
    ),
    r"the (\w+ \w+) from pad (\d) to pad (\d)": lambda p, g, item, a, b: p[a] == g[b] == [item],
    r"No object belongs there|leaves that pad empty": lambda p, g: not g[p.index([], 1)],
}


@pytest.fixture(scope="module", params=list(product(TASKS, DIFFICULTIES)), ids="-".join)
def problems(request):
    name, difficulty = request.param
    return TASKS[name], [sample_problem(TASKS[name], difficulty, "train", 3, n) for n in range(3)]


def test_each_claim_holds_when_it_is_made(problems):
    task, states = problems
    for state in states:
        thoughts = task.explain(state, Random(1), Style(256)).steps[::2]
        history = checkers.run(state, task.answer(state), state["capacity"], state["stacked"])
        for thought, places in zip(thoughts, history, strict=True):
            claims = [
                (m, holds) for text, holds in CLAIMS.items() for m in re.finditer(text, thought)
            ]
            assert claims
            for match, holds in claims:
                values = [int(value) if value.isdigit() else value for value in match.groups()]
                assert holds(places, [[], *state["goal"]], *values), match[0]


def test_scoring_agrees_with_the_checker_on_altered_plans(problems):
    task, states = problems
    rng = Random(0)
    for state in states * 20:
        moves = task.answer(state).split("; ")
        first, second = rng.sample(range(len(moves)), 2)
        moves[first], moves[second] = moves[second], moves[first]
        altered = "; ".join(moves)
        assert task.accepts(state, altered) == getattr(checkers, task.name)(state, altered)


def test_both_pictures_show_every_object_clear_of_the_labels(problems):
    task, states = problems
    for state in states:
        bench = Bench(World.from_state(state), task.place_kind)
        camera, spots = picture.camera_for(bench, state), bench.spots(plan(bench.world))
        labels = [camera.project(bench.label(place)) for place in bench.world.places]
        assert all(BADGE_RADIUS < side < 512 - BADGE_RADIUS for at in labels for side in at)
        for arrangement in (spots[0], spots[-1]):
            seen = segment(Scene(picture.solids_of(bench, arrangement)), camera, 256)
            for item in arrangement:
                left, top, right, bottom = seen.box(item)
                assert seen.area(item) > 350
                assert min(left, top - BANNER_HEIGHT, 512 - right, 512 - bottom) > 0
                assert not [x for x, y in labels if left < x < right and top < y < bottom]


def test_the_arm_reaches_and_grips_what_it_moves(problems):
    task, states = problems
    for state in states:
        bench = Bench(World.from_state(state), task.place_kind)
        moves = plan(bench.world)
        for move, spots in zip(moves, bench.spots(moves)[1:], strict=True):
            solids = picture.solids_of(bench, spots, move.item)
            (held,) = (solid for solid in solids if solid.name == move.item)
            gaps = [s.centre[0] - held.centre[0] for s in solids if s.name == "finger"]
            reach = bench.grip_width(move.item) + arm.FINGER_THICKNESS / 2
            assert gaps == pytest.approx([-reach, reach])
            pose = arm.solve_ik(held.centre)
            assert math.dist(pose.elbow, pose.wrist) == pytest.approx(arm.FOREARM)


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("1. Move(Blue Block, Pad 3)\n2. Move(red, 2)\n3. Move(blue_cube, red_cube)", True),
        (f"move(blue cube, pad 2); {ROW['answer']}", True),
        ("move(red cube, pad 2); move(blue cube, pad 2)", False),
        (f"move(blue cube, pad 1); {ROW['answer']}", False),
        (f"{ROW['answer']}; move(blue cube, pad 1)", False),
        (f"{ROW['answer']}; wave(arm)", False),
        (ROW["answer"].replace("pad 3", "pad 4"), False),
        (ROW["answer"].replace("pad 3", "table"), False),
        (ROW["answer"].replace("blue cube", "cube"), False),
    ],
)
def test_any_legal_plan_is_right_and_one_illegal_step_is_wrong(reply, correct):
    assert score(f"Final Answer:\n{reply}", ROW).correct is correct


def test_scoring_a_plan_needs_neither_mujoco_nor_h5py():
    script = (
        "import sys; sys.modules.update(mujoco=None, OpenGL=None, h5py=None); "
        f"from zebra_cot import score; assert score({ROW['answer']!r}, {ROW!r}).correct"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
