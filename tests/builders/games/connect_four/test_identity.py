"""A board keeps its split if it is mirrored, or its colours or uninvolved discs change."""

from itertools import pairwise

import pytest

from tests.builders.games.disguises import DIFFERENT, SAME, compare, mirrored, states, tasks

TASKS = tasks("connect_four")


@pytest.mark.parametrize("name", TASKS)
def test_mirror_images_and_exchanged_colours(name):
    found = states(TASKS[name], 3, (0,))
    for state in found:
        exchanged = {
            "grid": [row.translate(str.maketrans("RY", "YR")) for row in state["grid"]],
            "to_move": "red" if state["to_move"] == "yellow" else "yellow",
        }
        assert compare(TASKS[name], state, state | exchanged) == SAME
        assert compare(TASKS[name], state, state | {"grid": mirrored(state["grid"])}) == SAME
        assert compare(TASKS[name], state, state | {"to_move": exchanged["to_move"]}) == DIFFERENT
    assert {compare(TASKS[name], *pair) for pair in pairwise(found)} == {DIFFERENT}


def test_only_discs_on_open_lines_matter():
    def board(*rows):
        return {"grid": ["......."] * (6 - len(rows)) + list(rows), "to_move": "red", "within": 2}

    task, state = TASKS["forced_four"], board("......R", "..RR..Y")
    assert compare(task, state, board("......Y", "......R", "..RR..Y")) == SAME
    assert compare(task, state, board("......R", "..RR.YY")) == DIFFERENT
