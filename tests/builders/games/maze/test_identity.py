"""A maze keeps its split when it is turned, relettered, or changed where the solver never looks."""

from itertools import pairwise

import networkx as nx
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
from tests.builders.games.maze.checkers import graph, place

TASKS = tasks("maze")


def moved(state, move_rows, move_cell, moves):
    """Also swaps the marks' letters and reorders the routes."""
    marks, turn = state.get("marks", {}), str.maketrans("UDLR", moves)
    return state | {
        "grid": move_rows(state["grid"]),
        "marks": dict(zip(reversed(marks), map(move_cell, marks.values()), strict=True)),
        "routes": [route.translate(turn) for route in reversed(state.get("routes", []))],
    }


def walled_except(state, kept):
    grid = [
        "".join(sign if (r, c) in kept else "#" for c, sign in enumerate(row))
        for r, row in enumerate(state["grid"])
    ]
    return state | {"grid": grid}


@pytest.mark.parametrize("name", TASKS)
def test_turned_mirrored_and_relettered(name):
    for state in states(TASKS[name]):
        last = len(state["grid"]) - 1
        mirror = moved(state, mirrored, lambda at, last=last: [at[0], last - at[1]], "UDRL")
        turn = moved(mirror, transposed, lambda at: at[::-1], "LRUD")
        assert compare(TASKS[name], state, mirror) == compare(TASKS[name], state, turn) == SAME


@pytest.mark.parametrize("name", TASKS)
def test_other_mazes_are_other_problems(name):
    assert {compare(TASKS[name], *pair) for pair in pairwise(states(TASKS[name]))} == {DIFFERENT}


@pytest.mark.parametrize(
    "name", ["shortest_path", "reachable_exits", "farthest_cell", "visit_marks"]
)
def test_only_the_cells_that_the_flood_covers_matter(name):
    task, changed = TASKS[name], 0
    for state in states(task, 4):
        depth = int(task.answer(state)) if name == "shortest_path" else None
        covered = nx.single_source_shortest_path_length(graph(state), place(state, "S"), depth)
        marks = {tuple(at) for at in state.get("marks", {}).values()}
        bare = walled_except(state, covered.keys() | marks)
        changed += bare != state
        assert compare(task, state, bare) == SAME
        if plain := [(r, c) for r, c in covered.keys() - marks if state["grid"][r][c] == "."][1:]:
            cut = walled_except(state, covered.keys() - {max(plain, key=covered.get)})
            if name != "shortest_path" or nx.has_path(graph(cut), *(place(cut, s) for s in "SG")):
                assert compare(task, state, cut) == DIFFERENT
    assert changed


def test_walls_off_the_routes_do_not_matter():
    task = TASKS["valid_route"]
    for state in states(task):
        walked = set()
        for route in state["routes"]:
            row, column = place(state, "S")
            walked.add((row, column))
            for move in route:
                row += (move == "D") - (move == "U")
                column += (move == "R") - (move == "L")
                walked.add((row, column))
        assert compare(task, state, walled_except(state, walked)) == SAME


def test_tasks_about_one_region_share_its_split():
    for state in states(TASKS["visit_marks"]):
        assert TASKS["farthest_cell"].group(state) == TASKS["visit_marks"].group(state)
    for state in states(TASKS["largest_region"]):
        light = state | {"shade": "light"}
        assert TASKS["count_regions"].group(light) == TASKS["largest_region"].group(state)
