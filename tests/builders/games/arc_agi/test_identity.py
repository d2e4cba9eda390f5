"""A test input keeps its split when it is turned or recoloured, or the examples change."""

from itertools import pairwise

import pytest

from tests.builders.games.arc_agi.checkers import array, panels, rules, walled
from tests.builders.games.disguises import (
    DIFFERENT,
    SAME,
    compare,
    mirrored,
    states,
    tasks,
    transposed,
)
from zebra_cot.builders.generation import sample_problem

TASKS = tasks("arc_agi")
RECOLOURED = str.maketrans("123456789", "234567891")
HALVES = {"top": "left", "left": "top", "bottom": "right", "right": "bottom"}


@pytest.mark.parametrize("name", TASKS)
def test_turned_and_recoloured_with_other_examples(name):
    for state, other in pairwise(states(TASKS[name], 2, (0, 1))):
        side, _, rest = state["rule"][0].partition("_")
        rule = [f"{HALVES[side]}_half"] if rest == "half" else state["rule"]
        test = [row.translate(RECOLOURED) for row in transposed(state["test"])]
        assert compare(TASKS[name], state, other | {"test": test, "rule": rule}) == SAME
        assert compare(TASKS[name], state, other) == DIFFERENT


@pytest.mark.parametrize(
    ("rule", "test", "verdict"),
    [
        ("crop", ["00000", "01200", "03100", "00000"], SAME),
        ("top_half", mirrored(["12", "31", "22", "03"]), SAME),
        ("bottom_half", ["12", "31", "22", "03"], DIFFERENT),
        ("crop", ["12", "01"], DIFFERENT),
    ],
)
def test_what_the_rule_cuts_off_does_not_matter(rule, test, verdict):
    patch = {"test": ["12", "31"], "rule": ["nest"]}
    assert compare(TASKS["arc_geometry"], patch, {"test": test, "rule": [rule]}) == verdict


@pytest.mark.parametrize("name", TASKS)
def test_each_panel_is_in_the_rows_split_and_their_order_does_not_matter(name):
    task = TASKS[name]
    state = sample_problem(task, 4, "test", 0, 0)
    grids, codes = panels(array(state["test"]), state["wall"]), rules(state)
    for grid, rule in zip(grids, codes, strict=True):
        assert task.belongs({"test": rows_of(grid), "rule": rule}, "test")
    swapped = {
        "test": rows_of(walled(grids[::-1], state["wall"])),
        "rule": [*codes[1], *codes[0]],
        "panel_steps": state["panel_steps"][::-1],
    }
    assert compare(task, state, state | swapped) == SAME


def rows_of(grid):
    return ["".join(map(str, row)) for row in grid]
