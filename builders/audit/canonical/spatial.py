"""Canonical forms of the spatial tasks."""

from collections.abc import Mapping, Sequence
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form, renamed

State = Mapping[str, Any]

STEPS = {"up": -1, "right": 1j, "down": 1, "left": -1j}


def _figure(*groups: Sequence[complex]) -> Any:
    """Groups of points up to symmetry, seen from the first. Later groups have no order."""

    def placed(turn: complex, mirror: bool) -> Any:
        found = []
        for number, group in enumerate(groups):
            offsets = [(point - groups[0][0]) * turn for point in group]
            pairs = [(round(z.real), round(-z.imag if mirror else z.imag)) for z in offsets]
            found.append(sorted(pairs) if number else pairs)
        return found

    return min(placed(1j**n, mirror) for n in range(4) for mirror in (False, True))


def _points(cells: Sequence[Sequence[int]]) -> list[complex]:
    return [complex(*cell) for cell in cells]


def _corners(side: int) -> list[complex]:
    return [complex(row, column) for row in (0, side - 1) for column in (0, side - 1)]


def paper(state: State) -> Any:
    """In half cells from the sheet's centre: the folds as vectors, and the punches."""
    edges = {"top": -1, "right": 1j, "bottom": 1, "left": -1j}
    folds = [edges[edge] * width for edge, width in state["folds"]]
    punches = [2 * point - (state["side"] - 1) * (1 + 1j) for point in _points(state["punches"])]
    return [state["side"], _figure([0, *folds], punches)]


def ball(state: State) -> Any:
    start, heading = _points([state["ball"], state["heading"]])
    around = _corners(state["side"]), _points(state["blocks"]), _points(state["pockets"])
    return _figure([start, start + heading], *around)


def towers(state: State) -> Any:
    """From the floor's centre, with the viewer's side as the second point."""
    viewer = {"north": -1, "east": 1j, "south": 1, "west": -1j}[state["viewer"]]
    kinds: dict[tuple[int, bool], list[complex]] = {}
    for row, column, height, colour in state["towers"]:
        at = 2 * complex(row, column) - (state["side"] - 1) * (1 + 1j)
        kinds.setdefault((height, colour == state["colour"]), []).append(at)
    return [sorted(kinds), _figure([0, viewer], *(kinds[kind] for kind in sorted(kinds)))]


def objects(state: State) -> Any:
    """Objects go by their first cells, and a direction by a step from its object's first cell."""
    cells = {name: complex(*cell) for name, cell in state["objects"]}
    name, way = state["asked"]
    named = []
    for _, first, second, direction in [*state["moves"], ["", name, "", way]]:
        named += [cells[first], cells[second or first], cells[first] + STEPS.get(direction, 0)]
    kinds = [move[0] for move in state["moves"]]
    return [kinds, _figure(named, list(cells.values()), _corners(state["side"]))]


def die(state: State) -> Any:
    """The path, and the direction in which each side face looks."""
    path, (top, south, east) = _points(state["path"]), state["faces"]
    sides = {south: 1, 7 - south: -1, east: 1j, 7 - east: -1j}
    return [top, _figure([*path, *(path[0] + sides[face] for face in sorted(sides))])]


def net(state: State) -> Any:
    """The ant's walk is laid out on the plane, so that a mirror swaps left and right."""
    squares = _points(state["squares"])
    walk, heading = [squares["ABCDEF".index(state["start"])]], STEPS[state["way"]]
    for turn in ["straight", *state["turns"]]:
        heading *= {"left": 1j, "straight": 1, "right": -1j}[turn]
        walk.append(walk[-1] + heading)
    return _figure(walk, squares)


def chain(state: State) -> Any:
    """Up to the names of the axes."""
    axes = [way[1] for way, _ in state["arms"]] + [axis for turn in state["turns"] for axis in turn]
    return [renamed(axes), [(way[0], length) for way, length in state["arms"]]]


def tangle(state: State) -> Any:
    """In quarter cells: the start, the frame, and a point inside each arc."""
    corners = {"/": (-1 - 1j, 1 + 1j), "\\": (-1 + 1j, 1 - 1j), "+": ()}
    bends = [
        4 * complex(row, column) + corner
        for row, line in enumerate(state["tiles"])
        for column, tile in enumerate(line)
        for corner in corners[tile]
    ]
    frame = [4 * corner for corner in _corners(len(state["tiles"]))]
    return _figure([4 * complex(*state["start"])], frame, bends)


FORMS: dict[str, Form] = {
    "paper_folding": paper,
    "bouncing_ball": ball,
    "cube_views": towers,
    "moved_objects": objects,
    "rolling_die": die,
    "cube_nets": net,
    "mental_rotation": chain,
    "tangled_lines": tangle,
}
