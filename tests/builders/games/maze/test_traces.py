"""The sentences and pictures of maze traces, checked against networkx."""

import re
from random import Random
from statistics import mean

import networkx as nx
import numpy as np
import pytest

from tests.builders.games.maze.checkers import graph, place, signs
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import COLOURS, THEMES
from zebra_cot.builders.games.maze.picture import FRONTIER, REACHED
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.rows import DIFFICULTIES

TASKS = {task.name: task for task in tasks_of("maze")}


def traces(name, difficulties=DIFFICULTIES, size=64):
    for difficulty in difficulties:
        for index in range(8):
            state = sample_problem(TASKS[name], difficulty, "train", 1, index)
            steps = TASKS[name].explain(state, Random(index), Style(size)).steps
            yield state, " ".join(steps[::2]), steps[1::2]


def cells(text):
    return [(int(r) - 1, int(c) - 1) for r, c in re.findall(r"\((\d+), (\d+)\)", text)]


@pytest.mark.parametrize("name", ["shortest_path", "reachable_exits", "farthest_cell"])
def test_dead_ends_are_real(name):
    dead_ends = 0
    for state, text, _ in traces(name):
        maze = graph(state)
        far = nx.shortest_path_length(maze, place(state, "S"))
        for where in re.findall(r"(?:runs out at|no way on from|be entered from) ([^.]+)", text):
            for cell in cells(where):
                assert all(far[neighbour] < far[cell] for neighbour in maze[cell])
                dead_ends += 1
    assert dead_ends > 20


def test_each_tiny_picture_is_the_next_wave():
    for state, _, pictures in traces("shortest_path", ["easy"], size=24):
        far = nx.shortest_path_length(graph(state), place(state, "S"))
        assert len(pictures) == far[place(state, "G")]
        for depth, picture in enumerate(pictures, 1):
            colours = {
                "#": THEMES[0].block,
                ".": THEMES[0].cell,
                "S": COLOURS["green"],
                "G": COLOURS["red"],
            }
            expected = np.array([[colours[sign] for sign in line] for line in state["grid"]])
            for cell, steps in far.items():
                if 0 < steps <= depth:
                    expected[cell] = FRONTIER if steps == depth else REACHED
            assert np.array_equal(np.asarray(picture), expected.repeat(4, 0).repeat(4, 1))


def test_routes_fail_at_real_walls():
    for state, text, _ in traces("valid_route"):
        walls = cells(" ".join(re.findall(r"the wall at \(.*?\)", text)))
        assert [signs(state)[wall] for wall in walls] == ["#"] * 3


def test_every_sum_of_legs_is_a_sum_of_shortest_paths():
    for state, text, _ in traces("visit_marks"):
        stops = {"S": place(state, "S"), **{n: tuple(at) for n, at in state["marks"].items()}}
        sums = re.findall(r"([A-S-]+) takes ([\d +]+) = (\d+)", text)
        assert len(sums) == len(stops)
        for order, legs, total in sums:
            walk = [stops[name] for name in order.split("-")]
            lengths = [
                nx.shortest_path_length(graph(state), *leg) for leg in nx.utils.pairwise(walk)
            ]
            assert (legs, int(total)) == (" + ".join(map(str, lengths)), sum(lengths))


def test_region_sizes_add_up():
    for state, text, _ in traces("count_regions"):
        walls = (signs(state) == "#").sum()
        counted = sum(map(int, re.findall(r"covers (\d+)", text)))
        assert counted == (walls if state["shade"] == "dark" else signs(state).size - walls)
    for state, text, _ in traces("largest_region"):
        sizes = sorted(map(int, re.findall(r"region has (\d+)", text)))
        assert sizes == sorted(map(len, nx.connected_components(graph(state))))[-len(sizes) :]


@pytest.mark.parametrize("name", sorted(set(TASKS) - {"valid_route"}))
def test_harder_problems_take_more_pictures(name):
    easy, medium, hard = (mean(len(p) for *_, p in traces(name, [level])) for level in DIFFICULTIES)
    assert easy < medium < hard
