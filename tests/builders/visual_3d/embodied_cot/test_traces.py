import re
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from tests.builders.visual_2d.support import collisions, record_labels
from tests.builders.visual_3d.embodied_cot import checkers
from zebra_cot.builders import Style
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.visual_3d.embodied_cot import pictures
from zebra_cot.builders.visual_3d.embodied_cot.planner import plan
from zebra_cot.builders.visual_3d.embodied_cot.room import Room
from zebra_cot.builders.visual_3d.embodied_cot.things import mark_of
from zebra_cot.builders.visual_3d.embodied_cot.thoughts import narrate
from zebra_cot.builders.visual_3d.embodied_cot.world import World, goal_of
from zebra_cot.builders.visual_3d.rendering import segment
from zebra_cot.rows import DIFFICULTIES

THING = r"(?:red|green|blue|yellow|purple|pink) \w+"
each_task = pytest.mark.parametrize("task", tasks_of("embodied_cot"), ids=lambda task: task.name)


@cache
def states(task):
    return [sample_problem(task, level, "train", 1, n) for n in range(6) for level in DIFFICULTIES]


def check_claims(thought, facts, goal):
    """Asserts what a thought says about the room, and returns how many claims it found."""

    def within(place):
        return {fact[1] for fact in facts if fact[0] == "in" and fact[2] == place}

    def named(text):
        return set(re.findall(THING, text))

    claims = {
        rf"({THING}) is [io]n the (\w+) and must end up [io]n the (\w+)": lambda t, a, b: (
            t in within(a) and ("in", t, b) in goal
        ),
        rf"not take the ({THING}) [io]n the (\w+)": lambda t, p: ("in", t, p) in facts & goal,
        r"(\w+) already holds ([^,]+),": lambda p, ts: (
            named(ts) == within(p) and len(named(ts)) == 2
        ),
        r"the (\w+) and the (\w+) are both full": lambda a, b: len(within(a) | within(b)) == 4,
        r"the (\w+) is full": lambda p: len(within(p)) == 2,
        r"[Tt]he (\w+)(?:, which)?(?: is open and)? has room": lambda p: len(within(p)) < 2,
        r"(\w+)(?:, which)? (?:is|is still|stands) open": lambda p: ("shut", p) not in facts,
        r"[Tt]he (\w+) is shut": lambda p: ("shut", p) in facts,
        r"The (\w+) (?:stands open|is shut), with (.+?) inside": lambda p, ts: (
            named(ts) == within(p)
        ),
        r"which leaves (.+?) [io]n the (\w+)\.": lambda ts, p: named(ts) == within(p),
        r"The ([\w ]+ now stands .+?) [io]n the (\w+)\.": lambda ts, p: named(ts) == within(p),
        rf"({THING}), so it is (hot|cold)": lambda t, mark: (mark, t) in facts,
        rf"blotches off the ({THING})": lambda t: ("dirty", t) not in facts,
        r"(hand is empty|hand free)": lambda _: not within("hand"),
    }
    found = 0
    for pattern, holds in claims.items():
        for match in re.finditer(pattern, thought):
            assert holds(*match.groups()), match[0]
            found += 1
    return found


@each_task
def test_thoughts_are_true_and_their_actions_make_the_answer(task):
    for number, state in enumerate(states(task)):
        done, steps = [], plan(state)
        recorder = narrate(steps, [b"unrendered"] * len(steps), goal_of(state), Random(number))
        for thought in recorder.explanation().steps[::2]:
            facts = checkers.run(state, "; ".join(done))
            assert check_claims(thought, facts, checkers.facts_at(state, "goal"))
            done += re.findall(r"\w+\(.*?\)", thought)
        assert "; ".join(done) == task.answer(state)


@each_task
def test_the_problem_shows_most_of_every_thing_and_mark(task):
    for state in states(task)[:6]:
        room, steps = Room.of(state), plan(state)
        assert steps[-1].after.things == goal_of(state)
        for world in (steps[0].before, steps[-1].after):
            seen, scene = pictures.overview_segmentation(room, world), room.scene(world)
            for name, (_, condition) in world.things.items():
                own = [solid for solid in scene.solids if solid.name in (name, mark_of(name))]
                alone = segment(replace(scene, solids=own), room.doorway, 256)
                assert seen.area(name) >= max(300, 0.6 * alone.area(name))
                assert (seen.area(mark_of(name)) >= 100) == (condition != "plain")
            assert all(seen.area(place) > 500 for place in room.places)


def test_a_thing_under_a_label_is_not_shown(monkeypatch):
    state = states(tasks_of("embodied_cot")[0])[0]
    room, world = Room.of(state), World.at_start(state)
    assert pictures.shows_everything(room, world)
    box = pictures.overview_segmentation(room, world).box(state["things"][0]["name"])
    monkeypatch.setattr(pictures, "tags", lambda _: {"table": box})
    assert not pictures.shows_everything(room, world)


@each_task
def test_a_step_shows_what_the_next_thought_reads_from_it(task):
    for state in states(task)[:3]:
        for step in plan(state):
            seen = segment(*without_glass(*pictures.step_view(Room.of(state), step)))
            for name in [*step.after.contents(step.after.at), *step.after.contents("hand")]:
                assert seen.area(name) > 500
            if step.verb in ("heat", "cool"):
                assert seen.area(mark_of(step.target)) > 300


def without_glass(scene, camera):
    return replace(scene, solids=[solid for solid in scene.solids if solid.opacity == 1]), camera


@each_task
def test_labels_stay_apart_and_inside(task, monkeypatch):
    state = states(task)[2]
    saved = record_labels(monkeypatch)
    task.explain(state, Random(0), Style(256))
    assert {text for text, _ in saved[0]} == {"Start", *state["places"]}
    assert not [labels for labels in saved if collisions(labels, 256)]
    for other in states(task):
        assert not collisions(list(pictures.tags(Room.of(other)).items()), 512)
