"""Independent solutions: forward simulations, and rotation matrices."""

from itertools import pairwise, product

import networkx
import numpy as np
from scipy.spatial.transform import Rotation

STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def quarter(axis):
    return Rotation.from_rotvec(np.array(axis) * np.pi / 2).as_matrix().round().astype(int)


def tipping(step):
    """The rotation of a cube that tips along a (row, column) step, with x east and y north."""
    return quarter(np.cross([0, 0, 1], [step[1], -step[0], 0]))


def paper_folding(state, answer):
    """Folds forwards, and counts the layers under each punch."""
    layers, corner = np.ones((state["side"],) * 2, int), np.array([0, 0])
    for edge, width in state["folds"]:
        turns = ["top", "right", "bottom", "left"].index(edge)
        flap, rest = np.split(np.rot90(layers, turns), [width])
        rest = rest.copy()
        rest[:width] += flap[::-1]
        layers = np.rot90(rest, -turns)
        corner += {"top": (width, 0), "left": (0, width)}.get(edge, (0, 0))
    return int(answer) == sum(layers[tuple(punch - corner)] for punch in state["punches"])


def bouncing_ball(state, answer):
    """One cell a tick. It fails if the ball ever meets a corner."""
    walls = np.ones((state["side"] + 2,) * 2, bool)
    walls[1:-1, 1:-1] = False
    for row, column in state["blocks"]:
        walls[row + 1, column + 1] = True
    (row, column), (down, across) = state["ball"], state["heading"]
    pockets = [tuple(pocket) for pocket in state["pockets"]]
    for _ in range(4 * walls.size):
        if (row, column) in pockets:
            return "ABCD"[pockets.index((row, column))] == answer
        hits = walls[row + 1 + down, column + 1], walls[row + 1, column + 1 + across]
        down, across = -down if hits[0] else down, -across if hits[1] else across
        row, column = row + down, column + across
        if all(hits) or walls[row + 1, column + 1]:
            return False
    return False


def cube_views(state, answer):
    """Casts a ray through a grid of voxels for each square of the view."""
    voxels = np.full((state["side"], state["side"], 4), "", object)
    for row, column, height, colour in state["towers"]:
        voxels[row, column, :height] = colour
    facing = np.rot90(voxels, ["north", "east", "south", "west"].index(state["viewer"]))
    rays = (facing[:, column, z] for column, z in product(range(state["side"]), range(4)))
    return int(answer) == [next(filter(None, ray), "") for ray in rays].count(state["colour"])


def moved_objects(state, answer):
    board = {complex(*cell): name for name, cell in state["objects"]}
    floor = {complex(*cell) for cell in product(range(state["side"]), repeat=2)}

    def find(name):
        return next(cell for cell in board if board[cell] == name)

    for kind, name, other, way in state["moves"]:
        here, step = find(name), complex(*STEPS.get(way, (0, 0)))
        there = (find(other) if other else here) + step
        while kind == "slide" and there + step in floor - board.keys():
            there += step
        if there not in floor or (there in board) != (kind in ("swap", "exchange")):
            return False
        if displaced := board.pop(there, None):
            board[here] = displaced
        else:
            del board[here]
        board[there] = name
    name, way = state["asked"]
    return board[find(name) + complex(*STEPS[way])] == state["options"]["ABCD".index(answer)]


def rolling_die(state, answer):
    normals = np.array([(0, 0, 1), (0, -1, 0), (1, 0, 0)])
    for here, there in pairwise(state["path"]):
        normals = normals @ tipping(np.subtract(there, here)).T
    heights = zip(state["faces"], normals[:, 2], strict=True)
    return [int(answer)] == [face if z > 0 else 7 - face for face, z in heights if z]


def cube_nets(state, answer):
    """Rolls a cube over the net to stamp its faces, and then along the ant's walk on a plane."""
    letters = dict(zip(map(tuple, state["squares"]), "ABCDEF", strict=True))
    start = next(cell for cell, letter in letters.items() if letter == state["start"])
    stamped, todo = {}, [(start, np.eye(3, dtype=int))]
    while todo:
        cell, pose = todo.pop()
        if letter := letters.pop(cell, None):
            stamped[tuple(pose[2])] = letter
            todo += [
                ((cell[0] + r, cell[1] + c), tipping((r, c)) @ pose) for r, c in STEPS.values()
            ]
    pose, heading = np.eye(3, dtype=int), list(STEPS).index(state["way"])
    for turn in ["straight", *state["turns"]]:
        heading = (heading + {"left": -1, "straight": 0, "right": 1}[turn]) % 4
        pose = tipping(list(STEPS.values())[heading]) @ pose
    return len(stamped) == 6 and stamped[tuple(pose[2])] == answer


def mental_rotation(state, answer):
    def vectors(arms):
        return np.array([np.eye(3)["xyz".index(way[1])] * int(f"{way[0]}{n}") for way, n in arms])

    arms = vectors(state["arms"])
    for turn in state["turns"]:
        arms = arms @ quarter(np.cross(*vectors([(f"+{axis}", 1) for axis in turn]))).T
    options = zip("ABCD", state["options"], strict=True)
    return [answer] == [letter for letter, option in options if (vectors(option) == arms).all()]


def tangled_lines(state, answer):
    """Joins the midpoints of the tiles' edges in a graph, and takes the start's component."""
    graph, last = networkx.Graph(), 2 * len(state["tiles"]) - 1
    pairs = {"+": "up down left right", "/": "up left down right", "\\": "up right down left"}
    for row, line in enumerate(state["tiles"]):
        for column, tile in enumerate(line):
            a, b, c, d = (
                (2 * row + STEPS[way][0], 2 * column + STEPS[way][1]) for way in pairs[tile].split()
            )
            graph.add_edges_from([(a, b), (c, d)])
    start, *ends = (
        tuple(np.clip(2 * np.array(cell), -1, last)) for cell in [state["start"], *state["ends"]]
    )
    line = networkx.node_connected_component(graph, start)
    return [answer] == [letter for letter, end in zip("ABCD", ends, strict=True) if end in line]
