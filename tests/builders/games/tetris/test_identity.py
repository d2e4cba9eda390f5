"""A puzzle keeps its split when it is turned, mirrored or moved, or its pieces change."""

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

TASKS = tasks("tetris")
TRANSPOSED_WORDS = {
    "up": "left",
    "down": "right",
    "clockwise": "anticlockwise",
    "flip left to right": "flip top to bottom",
}
TRANSPOSED_WORDS |= {new: old for old, new in TRANSPOSED_WORDS.items()}


@pytest.mark.parametrize("name", TASKS)
def test_other_puzzles_are_other_problems(name):
    assert {compare(TASKS[name], *pair) for pair in pairwise(states(TASKS[name]))} == {DIFFERENT}


@pytest.mark.parametrize(
    ("name", "key"), [("tile_silhouette", "silhouette"), ("complete_grid", "grid")]
)
def test_a_region_is_the_same_in_any_orientation_and_with_any_pieces(name, key):
    for state, other in pairwise(states(TASKS[name])):
        for move in (mirrored, transposed):
            assert compare(TASKS[name], state, other | {key: move(state[key])}) == SAME


def test_a_gap_shares_its_split_with_a_silhouette_of_its_shape():
    for state in states(TASKS["tile_silhouette"]):
        grid = ["#" + row.translate(str.maketrans("#.", ".#")) for row in state["silhouette"]]
        assert TASKS["complete_grid"].group({"grid": grid}) == TASKS["tile_silhouette"].group(state)


def transposed_step(step):
    start, _, last = step.rpartition(" ")
    return TRANSPOSED_WORDS.get(step, f"{start} {TRANSPOSED_WORDS.get(last, last)}")


def test_a_transformation_is_the_same_elsewhere_or_transposed():
    task = TASKS["transform_shape"]
    for state in states(task):
        steps = state["operations"]
        moved = state | {"grid": ["." + row for row in state["grid"]], "options": []}
        turned = {"grid": transposed(state["grid"]), "operations": [*map(transposed_step, steps)]}
        assert compare(task, state, moved) == compare(task, state, turned) == SAME
        assert compare(task, state, state | {"operations": [*steps[:-1], "move 4 up"]}) == DIFFERENT


def test_a_well_is_the_same_in_a_mirror_or_on_a_buried_row():
    task = TASKS["drop_pieces"]
    for state in states(task):
        width, drops = len(state["grid"][0]), zip(state["pieces"], state["columns"], strict=True)
        mirror = {
            "grid": mirrored(state["grid"]),
            "pieces": [mirrored(piece) for piece in state["pieces"]],
            "columns": [width - left - len(piece[0]) for piece, left in drops],
        }
        assert compare(task, state, mirror) == SAME
        # The new row's hole must be under a block, or it would lower the skyline.
        hole = state["grid"][-1].index("#")
        raised = [*state["grid"], "#" * hole + "." + "#" * (width - hole - 1)]
        assert compare(task, state, state | {"grid": raised}) == SAME
