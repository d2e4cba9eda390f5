"""Independent solvers for the maze tasks, with networkx and SciPy."""

from itertools import pairwise, permutations

import networkx as nx
import numpy as np
from scipy import ndimage


def signs(state):
    return np.array([list(line) for line in state["grid"]])


def place(state, sign):
    ((row, column),) = np.argwhere(signs(state) == sign).tolist()
    return row, column


def graph(state):
    grid = signs(state)
    maze = nx.grid_2d_graph(*grid.shape)
    maze.remove_nodes_from(map(tuple, np.argwhere(grid == "#").tolist()))
    return maze


def shortest_path(state, answer):
    ends = place(state, "S"), place(state, "G")
    return int(answer) == nx.shortest_path_length(graph(state), *ends)


def reachable_exits(state, answer):
    component = nx.node_connected_component(graph(state), place(state, "S"))
    return set(answer.split(", ")) == {
        n for n, at in state["marks"].items() if tuple(at) in component
    }


def count_regions(state, answer):
    walls = signs(state) == "#"
    if state["shade"] == "dark":
        return int(answer) == ndimage.label(walls, np.ones((3, 3)))[1]
    return int(answer) == ndimage.label(~walls)[1]


def largest_region(state, answer):
    return int(answer) == max(map(len, nx.connected_components(graph(state))))


def valid_route(state, answer):
    steps = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}

    def gets_through(route):
        cells = np.cumsum([place(state, "S"), *(steps[move] for move in route)], axis=0).tolist()
        path = list(map(tuple, cells))
        return nx.is_simple_path(graph(state), path) and path[-1] == place(state, "G")

    routes = dict(zip("ABCD", state["routes"], strict=True))
    return [letter for letter, route in routes.items() if gets_through(route)] == [answer]


def farthest_cell(state, answer):
    *_, last = nx.bfs_layers(graph(state), [place(state, "S")])
    return [f"({row + 1}, {column + 1})" for row, column in last] == [answer]


def visit_marks(state, answer):
    maze, start = graph(state), place(state, "S")
    marks = [tuple(cell) for cell in state["marks"].values()]
    far = {stop: nx.shortest_path_length(maze, stop) for stop in [start, *marks]}
    walks = ([start, *order] for order in permutations(marks))
    return int(answer) == min(sum(far[a][b] for a, b in pairwise(walk)) for walk in walks)
