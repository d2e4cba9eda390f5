"""A maze is the cells that its solution uses."""

from itertools import accumulate
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import (
    MOTIONS,
    STEPS,
    Motion,
    State,
    board_of,
    free,
    pairs,
)


def _flooded(state: State) -> dict[complex, str]:
    """The cells that a flood from the start covers, up to the wave that meets a goal."""
    maze = board_of(state["grid"], without="#")
    maze |= {complex(x, y): "mark" for y, x in state.get("marks", {}).values()}
    covered: dict[complex, str] = {}
    wave = {point for point, sign in maze.items() if sign == "S"}
    while wave and "G" not in covered.values():
        covered |= {point: maze[point] for point in wave}
        wave = {p + step for p in wave for step in STEPS.values()} & maze.keys() - covered.keys()
    return covered


def flood(state: State) -> Any:
    return free(_flooded(state))


def regions(state: State) -> Any:
    counted = "#" if state.get("shade") == "dark" else "."
    return counted, free(
        {p: sign for p, sign in board_of(state["grid"]).items() if sign == counted}
    )


def valid_route(state: State) -> Any:
    """Each route, and how far it gets. Walls off the routes stop nothing."""
    maze = board_of(state["grid"])
    start = next(point for point, sign in maze.items() if sign == "S")

    def walked(route: str, motion: Motion) -> tuple[list[tuple[int, int]], int]:
        offsets = list(accumulate(STEPS[move] for move in route))
        signs = "".join(maze[start + offset] for offset in offsets)
        return pairs(map(motion, offsets)), signs.find("#")

    return min(sorted(walked(route, motion) for route in state["routes"]) for motion in MOTIONS)


FORMS: dict[str, Form] = {
    "shortest_path": flood,
    "reachable_exits": flood,
    "farthest_cell": flood,
    "visit_marks": flood,
    "count_regions": regions,
    "largest_region": regions,
    "valid_route": valid_route,
}
