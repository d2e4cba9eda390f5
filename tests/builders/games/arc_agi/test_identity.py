"""A test input keeps its split when it is turned or recoloured, or the examples change."""

from itertools import pairwise

import pytest

from tests.builders.games.disguises import (
    DIFFERENT,
    SAME,
    compare,
    mirrored,
    states,
    tasks,
    transposed,
)

TASKS = tasks("arc_agi")
RECOLOURED = str.maketrans("123456789", "234567891")
HALVES = {"top": "left", "left": "top", "bottom": "right", "right": "bottom"}


@pytest.mark.parametrize("name", TASKS)
def test_turned_and_recoloured_with_other_examples(name):
    for state, other in pairwise(states(TASKS[name], 2, ("easy", "medium"))):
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
