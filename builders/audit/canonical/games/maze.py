"""Canonical forms for mazes: the cells that the solution uses."""

from itertools import accumulate
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import (
    STEPS,
    SYMMETRIES,
    State,
    Symmetry,
    board_of,
    pairs,
    up_to_symmetry,
)


def _flooded(state: State) -> dict[complex, str]:
    """The cells that BFS from the start visits, up to the depth of the nearest goal."""
    maze = board_of(state["grid"], without="#")
    maze |= {complex(x, y): "mark" for y, x in state.get("marks", {}).values()}
    covered: dict[complex, str] = {}
    frontier = {point for point, symbol in maze.items() if symbol == "S"}
    while frontier and "G" not in covered.values():
        covered |= {point: maze[point] for point in frontier}
        frontier = {
            p + step for p in frontier for step in STEPS.values()
        } & maze.keys() - covered.keys()
    return covered


def flood(state: State) -> Any:
    return up_to_symmetry(_flooded(state))


def regions(state: State) -> Any:
    counted = "#" if state.get("shade") == "dark" else "."
    return counted, up_to_symmetry(
        {p: symbol for p, symbol in board_of(state["grid"]).items() if symbol == counted}
    )


def valid_route(state: State) -> Any:
    """Each route and the step at which it hits a wall. Other walls are dropped."""
    maze = board_of(state["grid"])
    start = next(point for point, symbol in maze.items() if symbol == "S")

    def walked(route: str, symmetry: Symmetry) -> tuple[list[tuple[int, int]], int]:
        offsets = list(accumulate(STEPS[move] for move in route))
        symbols = "".join(maze[start + offset] for offset in offsets)
        return pairs(map(symmetry, offsets)), symbols.find("#")

    return min(
        sorted(walked(route, symmetry) for route in state["routes"]) for symmetry in SYMMETRIES
    )


FORMS: dict[str, Form] = {
    "shortest_path": flood,
    "reachable_exits": flood,
    "farthest_cell": flood,
    "visit_marks": flood,
    "count_regions": regions,
    "largest_region": regions,
    "valid_route": valid_route,
}
