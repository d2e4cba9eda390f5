"""The operations on a shape. All except moves keep the top left corner of its bounding box."""

from collections.abc import Sequence
from itertools import accumulate

from zebra_cot.builders.games.cells import DIRECTIONS
from zebra_cot.builders.games.tetris.shapes import (
    Shape,
    at_origin,
    corner,
    mirrored,
    shifted,
    turned,
)

# (mirror first?, quarter turns clockwise)
REORIENTATIONS = {
    "rotate 90° clockwise": (False, 1),
    "rotate 180°": (False, 2),
    "rotate 90° anticlockwise": (False, 3),
    "flip left to right": (True, 0),
    "flip top to bottom": (True, 2),
}
ENLARGE = "scale by 2"


def apply(operation: str, shape: Shape) -> Shape:
    """`operation` is a reorientation, ENLARGE, or a move such as "move 2 left"."""
    if operation.startswith("move"):
        _, distance, direction = operation.split()
        down, right = DIRECTIONS[direction]
        return shifted(shape, down * int(distance), right * int(distance))
    result = at_origin(shape)
    if operation == ENLARGE:
        block = ((0, 0), (0, 1), (1, 0), (1, 1))
        result = frozenset(cell for r, c in result for cell in shifted(block, 2 * r, 2 * c))
    else:
        is_mirrored, turns = REORIENTATIONS[operation]
        result = mirrored(result) if is_mirrored else result
        for _ in range(turns):
            result = turned(result)
    return shifted(result, *corner(shape))


def stages(start: Shape, operations: Sequence[str]) -> list[Shape]:
    """The start, and the shape after each operation."""
    return list(accumulate(operations, lambda shape, name: apply(name, shape), initial=start))
