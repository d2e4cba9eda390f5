"""Canonical forms for Tetris: a region to tile, a shape's stages, or a skyline and its drops."""

from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import (
    STEPS,
    State,
    board_of,
    corner,
    up_to_symmetry,
)

REORIENTATIONS = {
    "rotate 90° clockwise": lambda point: point * 1j,
    "rotate 180°": lambda point: -point,
    "rotate 90° anticlockwise": lambda point: point * -1j,
    "flip left to right": lambda point: -point.conjugate(),
    "flip top to bottom": lambda point: point.conjugate(),
}


def tile_silhouette(state: State) -> Any:
    return up_to_symmetry(board_of(state["silhouette"], without="."))


def complete_grid(state: State) -> Any:
    return up_to_symmetry(board_of(state["grid"], without="#"))


def transform_shape(state: State) -> Any:
    """For each cell, the stages at which the shape covers it."""
    stages = [set(board_of(state["grid"], without="."))]
    for operation in state["operations"]:
        stages.append(_transformed(stages[-1], operation))
    swept = set().union(*stages)
    return up_to_symmetry({point: [point in stage for stage in stages] for point in swept})


def _transformed(shape: set[complex], operation: str) -> set[complex]:
    if operation.startswith("move"):
        _, distance, direction = operation.split()
        return {point + int(distance) * STEPS[direction[0].upper()] for point in shape}
    if operation.startswith("scale"):
        result = {2 * point + part for point in shape for part in (0, 1, 1j, 1 + 1j)}
    else:
        result = set(map(REORIENTATIONS[operation], shape))
    shift = corner(shape) - corner(result)
    return {point + shift for point in result}


def drop_pieces(state: State) -> Any:
    """Rows below the lowest column's top are buried, so depths count from there."""
    depths = [f"{''.join(column)}#".index("#") for column in zip(*state["grid"], strict=True)]
    skyline = [max(depths) - depth for depth in depths]
    drops = [
        [("." * left + row).ljust(len(skyline), ".") for row in piece]
        for piece, left in zip(state["pieces"], state["columns"], strict=True)
    ]
    return min((skyline[::way], [[row[::way] for row in d] for d in drops]) for way in (1, -1))


FORMS: dict[str, Form] = {
    form.__name__: form for form in (tile_silhouette, complete_grid, transform_shape, drop_pieces)
}
