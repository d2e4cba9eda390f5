"""Positions in a picture: in words, and under the symmetries of a square."""

from collections.abc import Sequence

from zebra_cot.builders.drawing import Cell

NINTHS = (
    ("top left", "top centre", "top right"),
    ("middle left", "centre", "middle right"),
    ("bottom left", "bottom centre", "bottom right"),
)


def describe_position(box: tuple[float, float, float, float], size: tuple[float, float]) -> str:
    """The ninth of the picture that holds the box's centre, as in "at the top left"."""
    column = min(2, int(1.5 * (box[0] + box[2]) / size[0]))
    row = min(2, int(1.5 * (box[1] + box[3]) / size[1]))
    return f"{'in' if row == column == 1 else 'at'} the {NINTHS[row][column]}"


def square_symmetries(points: Sequence[Cell], last: int) -> list[list[Cell]]:
    """The points under each of the eight symmetries of a square that runs from 0 to `last`."""
    return [
        [(abs(across - x), abs(down - y)) for x, y in view]
        for view in (points, [(y, x) for x, y in points])
        for across in (0, last)
        for down in (0, last)
    ]
