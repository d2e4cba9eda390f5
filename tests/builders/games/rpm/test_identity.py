"""A matrix keeps its split with other names, layout or distractors, or its first rows swapped."""

from itertools import pairwise

import pytest

from tests.builders.games.disguises import DIFFERENT, SAME, compare, states, tasks
from zebra_cot.builders.games.rpm.attributes import SHADES, SHAPES, SIZES

TASKS = tasks("rpm")
OPPOSITES = {
    old: new
    for names in (SHADES, SHAPES, SIZES)
    for old, new in zip(names, names[::-1], strict=True)
}


def renamed(key, value):
    if key == "places":
        return sum(1 << slot % 3 * 3 + slot // 3 for slot in range(9) if value >> slot & 1)
    return OPPOSITES.get(value, value)


@pytest.mark.parametrize("name", TASKS)
def test_renamed_and_reordered_with_other_distractors(name):
    for state, other in pairwise(states(TASKS[name], 4)):
        options = {k: [renamed(k, v) for v in row[::-1]] for k, row in state["options"].items()}
        matrix = {
            key: [renamed(key, value) for value in [*row[3:6], *row[:3], *row[6:]]]
            if len(set(options[key])) > 1
            else other["matrix"][key]
            for key, row in state["matrix"].items()
        }
        assert compare(TASKS[name], state, state | {"matrix": matrix, "options": options}) == SAME
        assert compare(TASKS[name], state, other) == DIFFERENT


def test_layouts_that_pose_the_same_rules_share_a_split():
    counted = [state for state in states(TASKS["rpm_grid"], 4) if state["varies"] == "count"]
    assert counted
    for state in counted:
        ring = {part: state[part] | {"size": ["small"] * 8} for part in ("matrix", "options")}
        assert TASKS["rpm_ring"].group(ring) == TASKS["rpm_grid"].group(state)
