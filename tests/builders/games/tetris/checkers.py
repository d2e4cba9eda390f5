"""Independent solvers for the tetris tasks, with NumPy."""

import json
from collections import Counter

import numpy as np


def array(rows, mark="#"):
    return np.array([[cell == mark for cell in row] for row in rows])


def cells(grid):
    return frozenset(map(tuple, np.argwhere(grid).tolist()))


def placements(rows, region):
    found = set()
    for turns in range(4):
        shape = sorted(cells(np.rot90(array(rows), turns)))
        for row, column in region:
            down, right = row - shape[0][0], column - shape[0][1]
            found.add(frozenset((r + down, c + right) for r, c in shape))
    return [placement for placement in found if placement <= region]


def tilings(region, pieces, copies):
    """All of them, as {cell: piece}, by Knuth's Algorithm X."""

    def extend(empty, left, options):
        if not empty:
            return [] if any(left) else [{}]
        counts = Counter(cell for _, at in options for cell in at)
        cell, found = min(empty, key=counts.__getitem__), []
        for number, at in (option for option in options if cell in option[1]):
            rest = [count - (n == number) for n, count in enumerate(left)]
            free = [(n, other) for n, other in options if rest[n] and not other & at]
            found += [x | dict.fromkeys(at, number) for x in extend(empty - at, rest, free)]
        return found

    options = [(n, at) for n, rows in enumerate(pieces) for at in placements(rows, region)]
    return extend(region, copies or [1] * len(pieces), options)


def tile_silhouette(state, answer):
    region = cells(array(state["silhouette"]))
    sets = [[state["pieces"][number] for number in numbers] for numbers in state["sets"]]
    tiles = [bool(tilings(region, pieces, state.get("copies"))) for pieces in sets]
    return tiles == [letter == answer for letter in "ABCD"]


def complete_grid(state, answer):
    grid, gap = np.array(json.loads(answer)), cells(array(state["grid"], "."))
    given = {cell: grid[cell] - 1 for cell in cells(grid)}
    is_sized = grid.shape == array(state["grid"]).shape
    return is_sized and tilings(gap, state["pieces"], state.get("copies")) == [given]


RESHAPE = {
    "rotate 90° clockwise": lambda box: np.rot90(box, -1),
    "rotate 90° anticlockwise": np.rot90,
    "rotate 180°": lambda box: np.rot90(box, 2),
    "flip left to right": np.fliplr,
    "flip top to bottom": np.flipud,
    "scale by 2": lambda box: box.repeat(2, 0).repeat(2, 1),
}


def cropped(grid):
    (top, left), (bottom, right) = np.argwhere(grid).min(0), np.argwhere(grid).max(0)
    return grid[top : bottom + 1, left : right + 1], top, left


def transformed(state):
    """The grid at the start and after each operation. Leaving the grid is an error."""
    grids = [array(state["grid"])]
    for operation in state["operations"]:
        box, top, left = cropped(grids[-1])
        if operation in RESHAPE:
            box = RESHAPE[operation](box)
        else:
            _, distance, way = operation.split()
            top += int(distance) * ((way == "down") - (way == "up"))
            left += int(distance) * ((way == "right") - (way == "left"))
        side = len(grids[0])
        grids.append(np.pad(box, [(top, side - top - len(box)), (left, side - left - len(box.T))]))
    return grids


def transform_shape(state, answer):
    result = transformed(state)[-1]
    options = zip("ABCD", state["options"], strict=True)
    return [letter for letter, rows in options if (array(rows) == result).all()] == [answer]


def heights(well):
    return [len(np.trim_zeros(column, "f")) for column in well.T]


def dropped(state):
    """For each piece: the well before, the piece at rest, and the well after any clearing."""
    well = array(state["grid"])
    for rows, left in zip(state["pieces"], state["columns"], strict=True):
        # From above the well, one row at a time.
        piece = {(row - 4, column + left) for row, column in cells(array(rows))}
        while all(r + 1 < len(well) and (r < -1 or not well[r + 1, c]) for r, c in piece):
            piece = {(row + 1, column) for row, column in piece}
        assert min(piece)[0] >= 0
        after = well.copy()
        after[tuple(zip(*piece, strict=True))] = True
        kept = after[~after.all(1)]
        after = np.pad(kept, [(len(well) - len(kept), 0), (0, 0)])
        yield well, piece, after
        well = after


def drop_pieces(state, answer):
    *_, (_, _, well) = dropped(state)
    return heights(well) == json.loads(answer)
