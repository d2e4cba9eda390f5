"""Canonical forms for checkers: the captures, without the pieces that take part in none.

The board is seen from the side of the player to move, whose men go down it. That player's men and
kings are `m` and `k`, and the opponent's `M` and `K`.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import SYMMETRIES, Board, State, corner, pairs

DIRECTIONS = {"m": [1 + 1j, -1 + 1j], "M": [1 - 1j, -1 - 1j]}
DIRECTIONS |= dict.fromkeys("kK", DIRECTIONS["m"] + DIRECTIONS["M"])
SQUARES = [complex(x, y) for y in range(8) for x in range(8) if (x + y) % 2]


def longest_capture(state: State) -> Any:
    """The capture routes, up to translation, rotation and reflection."""
    routes = list(_captures(_board(state), is_mover=True))
    forms = []
    for symmetry in SYMMETRIES:
        origin = corner(symmetry(point) for route in routes for point in route)
        forms.append(sorted(pairs(symmetry(point) - origin for point in route) for route in routes))
    return min(forms)


def exchanges(state: State) -> Any:
    """Each step that forces a capture, with all the captures that follow, and any options."""
    board = _board(state)
    steps = [
        [start, start + way]
        for start, piece in board.items()
        for way in DIRECTIONS[piece]
        if piece.islower() and _is_empty(board, start + way)
    ]
    trees = [(pairs(step), _tree(_after(board, step), is_mover=False)) for step in steps]
    options = [
        pairs(_square(state, number) for number in move.split("-"))
        for move in state.get("options", ())
    ]
    return sorted(tree for tree in trees if tree[1]), sorted(options)


def _square(state: State, number: str) -> complex:
    return SQUARES[int(number) - 1 if state["fen"][0] == "B" else -int(number)]


def _board(state: State) -> Board:
    turn, *sides = state["fen"].split(":")
    return {
        _square(state, name.lstrip("K")): ("mk" if side[0] == turn else "MK")[name[0] == "K"]
        for side in sides
        for name in side[1:].split(",")
        if name
    }


def _is_empty(board: Board, point: complex) -> bool:
    return point in SQUARES and point not in board


def _tree(board: Board, is_mover: bool) -> list[Any]:
    routes = _captures(board, is_mover)
    return sorted((pairs(route), _tree(_after(board, route), not is_mover)) for route in routes)


def _captures(board: Board, is_mover: bool) -> Iterator[list[complex]]:
    for start, piece in board.items():
        if piece.islower() == is_mover:
            yield from (route for route in _runs(board, [start]) if route[1:])


def _runs(board: Board, route: list[complex]) -> Iterator[list[complex]]:
    piece, here = board[route[-1]], route[-1]
    jumps = [
        [here, here + 2 * way]
        for way in DIRECTIONS[piece]
        if board.get(here + way, piece).islower() != piece.islower()
        and _is_empty(board, here + 2 * way)
    ]
    if not jumps:
        yield route
    for jump in jumps:
        yield from _runs(_after(board, jump, crowns=False), [*route, jump[1]])


def _after(board: Board, route: list[complex], crowns: bool = True) -> Board:
    gone = {route[0], *((a + b) / 2 for a, b in pairwise(route))}
    piece = board[route[0]]
    if crowns and route[-1].imag in (0, 7):
        piece = "k" if piece.islower() else "K"
    return {point: symbol for point, symbol in board.items() if point not in gone} | {
        route[-1]: piece
    }


FORMS: dict[str, Form] = {
    "longest_capture": longest_capture,
    "forced_shot": exchanges,
    "best_of_four": exchanges,
}
