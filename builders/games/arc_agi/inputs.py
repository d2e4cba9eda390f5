"""Samples input grids on which a given rule has an effect."""

from collections.abc import Callable, Collection, Sequence
from random import Random

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import (
    BLACK,
    Board,
    blank,
    bounds,
    box_cells,
    coloured,
    painted,
)
from zebra_cot.builders.games.arc_agi.completion_steps import REFLECTIONS
from zebra_cot.builders.games.cells import neighbours

# Arguments: the rng, the names of the rule's steps, the palette and the maximum side.
InputSampler = Callable[[Random, Collection[str], Sequence[str], int], Board | None]
Piece = dict[Cell, str]

PLACING_TRIES = 12


def pattern(rng: Random, steps: Collection[str], palette: Sequence[str], side: int) -> Board | None:
    """A small random pattern, with a black margin if the rule crops it."""
    longest = 3 if "nest" in steps or "triple" in steps else side // 2
    rows, columns = (rng.randint(2 if longest == 3 else 3, longest) for _ in range(2))
    rows *= 2 if "top_half" in steps or "bottom_half" in steps else 1
    columns *= 2 if "left_half" in steps or "right_half" in steps else 1
    digits = [BLACK, *rng.sample(palette, 3)]
    board = tuple("".join(rng.choices(digits, k=columns)) for _ in range(rows))
    if len(set("".join(board))) < 3:
        return None
    if "crop" not in steps:
        return board
    return _scatter(
        rng, blank(rows + rng.randint(2, 4), columns + rng.randint(2, 4)), [coloured(board)]
    )


def plain_objects(
    rng: Random, steps: Collection[str], palette: Sequence[str], side: int
) -> Board | None:
    """Objects of different sizes and colours."""
    shapes = _shapes(rng, side, smallest=3)
    if "erase_lone" in steps:
        shapes = shapes[:2] + [[(0, 0)]] * rng.randint(2, 4)
    digits = rng.sample(palette, len(shapes))
    pieces = [dict.fromkeys(shape, digit) for shape, digit in zip(shapes, digits, strict=True)]
    return _scatter(rng, _empty(rng, side), pieces)


def spotted_objects(
    rng: Random, steps: Collection[str], palette: Sequence[str], side: int
) -> Board | None:
    """Objects of different sizes, each with a spot of a second colour if the rule uses one."""
    shapes = _shapes(rng, side, smallest=4)
    if "paint_interior" in steps:
        shapes[0] = _rectangle(3, rng.randint(3, 4))
        if len(set(map(len, shapes))) < len(shapes):
            return None
    spotted = any(name.startswith(("spread", "swap")) for name in steps)
    pieces = []
    for shape in shapes:
        body, spot = rng.sample(palette, 2)
        pieces.append(dict.fromkeys(shape, body) | ({rng.choice(shape): spot} if spotted else {}))
    return _scatter(rng, _empty(rng, side), pieces)


def fragments(
    rng: Random, steps: Collection[str], palette: Sequence[str], side: int
) -> Board | None:
    """Dots to join, rings to fill and shapes to complete, with room for their mirror images."""
    reflect = next((REFLECTIONS[name] for name in steps if name in REFLECTIONS), None)
    shapes = [shape for name in steps for shape in _fragments_for(rng, name)]
    wanted = 2 if reflect or "outline" in steps else 3
    shapes += [_blob(rng, rng.randint(3, 5)) for _ in range(wanted - len(shapes))]
    digits = rng.sample(palette, len(shapes))
    pieces = [dict.fromkeys(shape, digit) for shape, digit in zip(shapes, digits, strict=True)]
    board = _scatter(rng, _empty(rng, side), pieces, reflect)
    if board is None or reflect is None or len(steps) > 1:
        return board
    # A symmetry step on its own repairs a pattern, so part of the mirror image is already there.
    image = coloured(reflect(board))
    return painted(board, {cell: digit for cell, digit in image.items() if rng.random() < 0.4})


def _fragments_for(rng: Random, step: str) -> list[list[Cell]]:
    across, down = rng.randint(2, 4), rng.randint(2, 4)
    row_pair, column_pair = [(0, 0), (0, across)], [(0, 0), (down, 0)]
    if step in ("join_across", "join_down"):
        return [row_pair, column_pair]
    if step == "join_both":
        return [[*row_pair, (down, 0), (down, across)][: rng.randint(3, 4)]]
    if step.startswith(("ray", "beam")):
        return [[(0, 0)]] * rng.randint(1, 2)
    if step == "fill_enclosed":
        rows, columns = rng.choice([(3, 3), (3, 4), (4, 3)])
        cells = _rectangle(rows, columns)
        return [[(r, c) for r, c in cells if r in (0, rows - 1) or c in (0, columns - 1)]]
    return [_blob(rng, rng.randint(4, 6))] if step == "fill_boxes" else []


def _empty(rng: Random, side: int) -> Board:
    return blank(rng.randint(side - 1, side), rng.randint(side - 1, side))


def _rectangle(rows: int, columns: int) -> list[Cell]:
    return box_cells([(0, 0), (rows - 1, columns - 1)])


def _shapes(rng: Random, side: int, smallest: int) -> list[list[Cell]]:
    count = 3 if side < 10 else rng.randint(3, 4)
    return [_blob(rng, area) for area in rng.sample(range(smallest, 9), count)]


def _blob(rng: Random, area: int) -> list[Cell]:
    """A random polyomino within a 3 by 3 box, or sometimes a rectangle."""
    if area % 2 == 0 and rng.random() < 0.4:
        return _rectangle(*rng.sample([2, area // 2], 2))
    cells = [(1, 1)]
    for _ in range(area - 1):
        beside = [near for cell in cells for near in sorted(neighbours(cell))]
        cells.append(
            rng.choice([c for c in beside if c not in cells and 0 <= min(c) <= max(c) < 3])
        )
    return cells


def _scatter(
    rng: Random,
    board: Board,
    pieces: Sequence[Piece],
    reflect: Callable[[Board], Board] | None = None,
) -> Board | None:
    """Place the pieces at random, with a gap between their bounding boxes and mirror images."""
    empty = board
    taken: set[Cell] = set()
    for piece in sorted(pieces, key=lambda piece: -len(box_cells(piece))):
        top, left, bottom, right = bounds(piece)
        for _ in range(PLACING_TRIES):
            down = rng.randrange(-top, len(board) - bottom)
            across = rng.randrange(-left, len(board[0]) - right)
            moved = {(r + down, c + across): digit for (r, c), digit in piece.items()}
            if taken.isdisjoint(box_cells(moved)):
                image = coloured(reflect(painted(empty, moved))) if reflect else {}
                if not image or _surroundings(image).isdisjoint(moved):
                    break
        else:
            return None
        board = painted(board, moved)
        taken |= _surroundings(moved) | (_surroundings(image) if image else set())
    return board


def _surroundings(cells: Collection[Cell]) -> set[Cell]:
    top, left, bottom, right = bounds(cells)
    return set(box_cells([(top - 1, left - 1), (bottom + 1, right + 1)]))
