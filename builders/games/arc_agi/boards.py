"""ARC grids as rows of digits, with basic transforms and measurements."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import connected_components

Board = tuple[str, ...]
Pair = tuple[Board, Board]
Shape = frozenset[Cell]

BLACK = "0"
MAX_SIDE = 30
COLOUR_NAMES = {
    "0": "black",
    "1": "blue",
    "2": "red",
    "3": "green",
    "4": "yellow",
    "5": "grey",
    "6": "pink",
    "7": "orange",
    "8": "cyan",
    "9": "brown",
}


def size(board: Board) -> tuple[int, int]:
    return len(board), len(board[0])


def blank(rows: int, columns: int) -> Board:
    return (BLACK * columns,) * rows


def transposed(board: Board) -> Board:
    return tuple(map("".join, zip(*board, strict=True)))


def left_right(board: Board) -> Board:
    return tuple(line[::-1] for line in board)


def upside_down(board: Board) -> Board:
    return board[::-1]


def half_turn(board: Board) -> Board:
    return left_right(board[::-1])


def coloured(board: Board) -> dict[Cell, str]:
    """The cells that are not black, in reading order."""
    return {
        (row, column): digit
        for row, line in enumerate(board)
        for column, digit in enumerate(line)
        if digit != BLACK
    }


def tally(board: Board) -> Counter[str]:
    """The number of cells of each colour except black."""
    return Counter("".join(board).replace(BLACK, ""))


def painted(board: Board, paint: Mapping[Cell, str]) -> Board:
    lines = [list(line) for line in board]
    for (row, column), digit in paint.items():
        lines[row][column] = digit
    return tuple(map("".join, lines))


def differences(first: Board, second: Board) -> list[Cell]:
    """Where two boards of one size disagree, in reading order."""
    return [
        (row, column)
        for row, (ours, theirs) in enumerate(zip(first, second, strict=True))
        if ours != theirs
        for column, digit in enumerate(ours)
        if digit != theirs[column]
    ]


def only_adds(before: Board, after: Board) -> bool:
    return size(before) == size(after) and all(
        old in (BLACK, new) for old, new in zip("".join(before), "".join(after), strict=True)
    )


def same_silhouette(first: Board, second: Board) -> bool:
    return size(first) == size(second) and coloured(first).keys() == coloured(second).keys()


def bounds(cells: Collection[Cell]) -> tuple[int, int, int, int]:
    """The first row, first column, last row and last column."""
    rows, columns = zip(*cells, strict=True)
    return min(rows), min(columns), max(rows), max(columns)


def box_cells(cells: Collection[Cell]) -> list[Cell]:
    top, left, bottom, right = bounds(cells)
    return [(row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)]


@lru_cache(maxsize=512)
def objects(board: Board) -> tuple[Shape, ...]:
    """The 4-connected components of the non-black cells, whatever their colours."""
    return tuple(connected_components(coloured(board)))


def touches_edge(shape: Shape, board: Board) -> bool:
    top, left, bottom, right = bounds(shape)
    return top == 0 or left == 0 or (bottom + 1) == len(board) or (right + 1) == len(board[0])


def as_answer(board: Board) -> str:
    return json.dumps([list(map(int, line)) for line in board])
