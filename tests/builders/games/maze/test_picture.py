"""A maze's pixels join the cells that its state joins, and no others."""

from random import Random

import numpy as np
import pytest
from scipy import ndimage

from tests.builders.games.disguises import states, tasks
from tests.builders.games.maze.checkers import signs
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import THEMES, TINY_BELOW, Grid
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.picture import MazePainter

TASKS = tasks("maze")


def is_dark(picture):
    return (np.asarray(picture) == THEMES[0].block).all(-1)


@pytest.mark.parametrize("name", TASKS)
def test_no_tiny_picture_has_a_way_round_the_outside(name):
    for state in states(TASKS[name], 1):
        for size in (13, 20, 24, 64, 100):
            picture = TASKS[name].explain(state, Random(0), Style(size)).question[0]
            side = len(state["grid"])
            walked = is_dark(picture) == (state.get("shade") == "dark")
            cells = (signs(state) == "#") == (state.get("shade") == "dark")
            assert walked.sum() == cells.sum() * (size // side) ** 2


def test_the_pixels_show_the_mazes_regions_at_every_tiny_size():
    for state in states(TASKS["largest_region"], 1):
        maze, walls = Maze.from_state(state), signs(state) == "#"
        for size in range(13, TINY_BELOW):
            light = ~is_dark(MazePainter(maze, Style(size)).draw())
            dark = is_dark(MazePainter(maze, Style(size), light_margin=True).draw())
            for pixels, cells in ((light, ~walls), (dark, walls)):
                assert pixels.sum() == cells.sum() * (size // maze.side) ** 2
                assert ndimage.label(pixels)[1] == ndimage.label(cells)[1]


@pytest.mark.parametrize("size", [256, 300, 512, 1024])
def test_a_line_closes_a_full_size_maze_off_from_the_paper(size):
    maze, style = Maze.from_state(states(TASKS["largest_region"], 1)[-1]), Style(size)
    pixels = np.asarray(MazePainter(maze, style).draw())
    parts = ndimage.label((pixels == style.theme.cell).all(-1))[0]
    centres = map(Grid.fit(style, maze.side, maze.side).centre, maze.open_cells)
    inside = {parts[round(y * style.scale), round(x * style.scale)] for x, y in centres}
    assert parts[0, 0] not in inside
