"""The operations on a shape. All except moves keep the top left corner of its bounding box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from random import Random

from zebra_cot.builders import StepState
from zebra_cot.builders.games.cells import DIRECTIONS, cell_runs
from zebra_cot.builders.games.tetris.shapes import (
    Shape,
    at_origin,
    corner,
    extent,
    mirrored,
    polyominoes,
    rotations,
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
KINDS = {
    "move": [f"move {distance} {way}" for way in DIRECTIONS for distance in (1, 2, 3)],
    "rotate": [name for name in REORIENTATIONS if name.startswith("rotate")],
    "flip": [name for name in REORIENTATIONS if name.startswith("flip")],
}
# Asymmetric shapes of five or six cells alone are too few to fill the held-out splits.
CELLS = range(5, 9)
# There are only eight orientations, so a long chain may return to one, but not this soon.
STAGES_REMEMBERED = 6


@dataclass(frozen=True)
class Stage(StepState):
    """The shape after an operation. `option` is the answer, once the shape decides it."""

    cells: Shape
    option: str | None

    def words(self) -> str:
        return f"The shape covers {cell_runs(self.cells)}."

    def answer(self) -> str | None:
        return self.option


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


def random_chain(
    rng: Random, count: int, side: int, scales: bool
) -> tuple[Shape, list[str]] | None:
    """A shape and `count` operations that keep it within a square of `side`.

    Consecutive operations differ in kind, since two of a kind would compose into one.
    """
    path, operations, kind = [rng.choice(_asymmetric())], list[str](), ""
    swept = path[0]
    # Never last, or the previous picture would already show the answer, only smaller.
    scaling = rng.randrange(count - 1) if scales else None
    for number in range(count):
        recent = {at_origin(shape) for shape in path[-STAGES_REMEMBERED:]}
        kinds = [other for other in rng.sample(list(KINDS), len(KINDS)) if other != kind]
        tries = (name for other in kinds for name in rng.sample(KINDS[other], len(KINDS[other])))
        for operation in [ENLARGE] if number == scaling else tries:
            shape, kind = apply(operation, path[-1]), operation.split()[0]
            is_new = kind == "move" or at_origin(shape) not in recent
            if is_new and max(extent(swept | shape)) <= side:
                break
        else:
            return None
        path, operations, swept = [*path, shape], [*operations, operation], swept | shape
    return path[0], operations


@cache
def _asymmetric() -> list[Shape]:
    """Shapes with no symmetry, so that every rotation and flip is visible."""
    return [
        rotation
        for size in CELLS
        for shape in polyominoes(size)
        if len({*rotations(shape), *rotations(mirrored(shape))}) == 8
        for rotation in rotations(shape)
    ]
