"""The operations on a shape. All but the moves keep its bounding box's top left corner."""

from collections.abc import Sequence

from zebra_cot.builders.games.cells import DIRECTIONS
from zebra_cot.builders.games.tetris.shapes import (
    Shape,
    at_origin,
    corner,
    mirrored,
    shifted,
    turned,
)

# Each as a mirroring or none, and then so many quarter turns clockwise.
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
    shapes = [start]
    for operation in operations:
        shapes.append(apply(operation, shapes[-1]))
    return shapes
